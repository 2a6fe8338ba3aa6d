import { compile, type Model, type ModelOptions } from '../cloud/compile.ts';
import { outcomeOf } from '../cloud/read-outcome.ts';
import { traceOf } from '../cloud/tracing.ts';
import { type Choice, choiceOf } from '../kernel/choice.ts';
import type { Move } from '../kernel/pending.ts';
import type { World } from '../kernel/world.ts';
import { narrate } from '../report/narrate.ts';
import type { Scenario } from '../scenario/types.ts';
import { Follower } from '../search/follow.ts';
import { type Finding, noteFindings, type Pilot, play } from '../search/play.ts';
import { type Recording, record } from '../search/record.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { Sentence, Trace } from '../trace/trace.ts';

/**
 * The cloud after some step, with the way there. It never changes, so going back is only a matter of keeping it.
 * Each has its own model, because a request made by hand changes the scenario from then on.
 */
export class Position {
  readonly model: Model;
  readonly world: World;
  readonly findings: readonly Finding[];
  readonly previous: Position | undefined;
  /** The step that led here. Only the moment before the first step has none. */
  readonly choice: Choice | undefined;
  readonly says: readonly Sentence[];
  readonly step: number;

  private constructor(state: Pick<Position, 'model' | 'world' | 'findings' | 'previous' | 'choice' | 'says'>) {
    this.model = state.model;
    this.world = state.world;
    this.findings = state.findings;
    this.previous = state.previous;
    this.choice = state.choice;
    this.says = state.says;
    this.step = state.previous ? state.previous.step + 1 : 0;
  }

  /** The moment after the first step, which checks the cloud as it stands and issues the first requests. */
  static first(model: Model): Position {
    const world = model.kernel.begin();
    const before = new Position({ model, world, findings: [], previous: undefined, choice: undefined, says: [] });
    return before.after(before.moves()[0] as Move);
  }

  /** Follows choices by what they mean, from the start. */
  static replaying(model: Model, choices: readonly Choice[]): Position {
    const first = Position.first(model);
    return first.following(new Follower(model.kernel, choices.slice(1), { finish: false }));
  }

  moves(): Move[] {
    return this.model.kernel.moves(this.world);
  }

  nameOf(move: Move): Choice {
    return choiceOf(move, move.pending.background ? this.world.background : this.world.pending);
  }

  after(move: Move): Position {
    const { model } = this;
    const choice = this.nameOf(move);
    const { world, step } = model.kernel.step(this.world, move);
    const findings = [...this.findings];
    noteFindings(findings, step, this.step + 1);
    return new Position({
      model,
      world,
      findings,
      previous: this,
      choice,
      says: narrate(choice, step, model.env),
    });
  }

  following(pilot: Pilot, steps = Infinity): Position {
    let position: Position = this;
    const saw: Pilot['saw'] = (move, step, world) => {
      pilot.saw(move, step, world);
      position = position.after(move);
    };
    const next: Pilot['next'] = (world) => (position.step - this.step < steps ? pilot.next(world) : undefined);
    play(this.model.kernel, { next, saw }, { from: this.world.draft() });
    return position;
  }

  /** The same moment of a changed scenario, or with other properties checked. */
  recompile(scenario: Scenario, options: ModelOptions = {}): Position {
    const model = compile(scenario, { ...this.model.options, ...options });
    const { world, findings } = play(model.kernel, new Follower(model.kernel, this.choices(), { finish: false }));
    return new Position({ ...this, model, world, findings });
  }

  /** This moment as the successor of one that was recast on the way, so that going back also undoes the change. */
  instead(previous: Position): Position {
    return new Position({ ...this, previous });
  }

  /** The moments from step 1 up to this one. */
  history(): Position[] {
    const positions: Position[] = [];
    for (let position: Position | undefined = this; position?.choice; position = position.previous)
      positions.push(position);
    return positions.reverse();
  }

  choices(): Choice[] {
    return this.history().map(({ choice }) => choice as Choice);
  }

  outcome(): Outcome {
    return outcomeOf(this.model.kernel.view(this.world));
  }

  recording(): Recording {
    const { kernel } = this.model;
    return record(kernel, new Follower(kernel, this.choices(), { finish: false }));
  }

  trace(): Trace {
    return traceOf(this.model, this.recording());
  }
}
