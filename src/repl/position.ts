import { compile, type Model, type ModelOptions } from '../cloud/compile.ts';
import { outcomeOf } from '../cloud/read-outcome.ts';
import { eventsOf, traceOf } from '../cloud/tracing.ts';
import { type Choice, choiceOf } from '../kernel/choice.ts';
import type { Key } from '../kernel/keys.ts';
import type { Move } from '../kernel/pending.ts';
import type { World } from '../kernel/world.ts';
import { guarded } from '../plugins/plugin-set.ts';
import { narrate } from '../report/narrate.ts';
import type { Scenario } from '../scenario/types.ts';
import { alignedChoices } from '../search/align.ts';
import { Follower } from '../search/follow.ts';
import { type Finding, noteFindings, type Pilot, play } from '../search/play.ts';
import { type Recording, record } from '../search/record.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { Sentence, Trace, TraceEvent } from '../trace/trace.ts';

/** Whether to stop at a position. Its world comes with it, as the position has not got it yet. */
export type Condition = (position: Position, world: World) => boolean;

/** A kept world costs as much as is in flight, so with more in flight fewer are kept. */
const stepsBetweenKeptWorlds = ({ pending }: World): number => Math.max(256, pending.length / 16);

const MOST_RECENT = 4;
/** The worlds of the positions that were last looked at, oldest first. */
const recentWorlds = new WeakMap<Model, Map<Position, World>>();

type State = Pick<Position, 'model' | 'findings' | 'previous' | 'choice' | 'says' | 'writes'> & {
  readonly cameFrom?: Position;
};

/**
 * The cloud after some step, with the way there. It never changes, so going back is only a matter of keeping it.
 * Each has its own model, because a request made by hand changes the scenario from then on. Only some keep their
 * world; the others take the steps from there again.
 */
export class Position {
  readonly model: Model;
  readonly findings: readonly Finding[];
  readonly previous: Position | undefined;
  /** Where going back leads. It is `previous`, unless a change of the scenario split some of the steps taken. */
  readonly cameFrom: Position | undefined;
  /** The step that led here. Only the moment before the first step has none. */
  readonly choice: Choice | undefined;
  readonly says: readonly Sentence[];
  readonly writes: readonly Key[];
  readonly step: number;
  readonly #kept: World | undefined;
  readonly #stepsSinceKept: number;

  private constructor(state: State, kept: World | undefined) {
    this.model = state.model;
    this.findings = state.findings;
    this.previous = state.previous;
    this.cameFrom = state.cameFrom ?? state.previous;
    this.choice = state.choice;
    this.says = state.says;
    this.writes = state.writes;
    this.step = state.previous ? state.previous.step + 1 : 0;
    this.#kept = kept;
    this.#stepsSinceKept = kept || !state.previous ? 0 : state.previous.#stepsSinceKept + 1;
  }

  /** The moment after the first step, which checks the cloud as it stands and issues the first requests. */
  static first(model: Model): Position {
    const state = { model, findings: [], previous: undefined, choice: undefined, says: [], writes: [] };
    const before = new Position(state, model.kernel.begin());
    return before.after(before.moves()[0] as Move);
  }

  /** Follows choices by what they mean, from the start. */
  static replaying(model: Model, choices: readonly Choice[]): Position {
    const first = Position.first(model);
    return first.following(new Follower(model.kernel, choices.slice(1), { finish: false }));
  }

  /** A move is good only for the world that it came from, so use it before you look at other positions. */
  get world(): World {
    if (this.#kept) return this.#kept;
    const world = recentWorlds.get(this.model)?.get(this) ?? this.#retraced();
    this.#remember(world);
    return world;
  }

  moves(): Move[] {
    return this.model.kernel.moves(this.world);
  }

  nameOf(move: Move, world = this.world): Choice {
    return choiceOf(move, move.pending.background ? world.background : world.pending);
  }

  /** Runs work that may call plugins, and tests them before its result is believed. */
  guarded<Result>(work: () => Result): Result {
    const { plugins } = this.model.options;
    const result = guarded(plugins, work);
    plugins?.verify();
    return result;
  }

  after(move: Move): Position {
    return this.following({ next: () => move }, () => true);
  }

  /** Goes on until the pilot has no move, the run ends or the condition is met. */
  following(pilot: Pick<Pilot, 'next'> & Partial<Pilot>, isMet: Condition = () => false): Position {
    const { model } = this;
    const world = this.world.draft();
    let position: Position = this;
    this.guarded(() => {
      while (!world.finished) {
        const move = pilot.next(world);
        if (!move) return;
        const choice = this.nameOf(move, world);
        const step = model.kernel.apply(world, move.pending, move.option);
        pilot.saw?.(move, step, world);
        const findings = step.violations.length > 0 ? [...position.findings] : undefined;
        if (findings) noteFindings(findings, step, position.step + 1);
        const says = narrate(choice, step, model.env);
        const state = { model, findings: findings ?? position.findings, previous: position, choice, says };
        const isKept = position.#stepsSinceKept >= stepsBetweenKeptWorlds(world);
        position = new Position({ ...state, writes: step.writes }, isKept ? world.draft() : undefined);
        if (isMet(position, world)) return;
      }
    });
    position.#remember(world);
    return position;
  }

  /** The same moment of a changed scenario, or with other properties checked. */
  recompile(scenario: Scenario, options: ModelOptions = {}): Position {
    const model = compile(scenario, { ...this.model.options, ...options });
    // With its first move a scenario gets other machines, whose steps have other names.
    if (model.env.hasMoves && !this.model.env.hasMoves && this.step > 1)
      return Position.replaying(
        model,
        this.guarded(() => alignedChoices(model.kernel, this.recording())),
      );
    const follower = new Follower(model.kernel, this.choices(), { finish: false });
    const { world, findings, steps } = this.guarded(() => play(model.kernel, follower));
    if (steps !== this.step) return Position.replaying(model, this.choices());
    return new Position({ ...this, model, findings }, world);
  }

  /** This moment as the successor of one that was recast on the way, so that going back also undoes the change. */
  instead(start: Position): Position {
    const hasSameSteps = start.step + 1 === this.step && start.model.env.hasMoves === this.model.env.hasMoves;
    return new Position({ ...this, previous: hasSameSteps ? start : this.previous, cameFrom: start }, this.world);
  }

  /** This moment with its own steps, from which going back leads to another. */
  reachedFrom(cameFrom: Position): Position {
    return new Position({ ...this, cameFrom }, this.world);
  }

  /** The moments after that step at which the exploration has been, on its way to this one. */
  way(afterStep = 0): Position[] {
    return this.#chain('cameFrom', afterStep);
  }

  /** The moments after that step, up to this one. */
  history(afterStep = 0): Position[] {
    return this.#chain('previous', afterStep);
  }

  choices(afterStep = 0): Choice[] {
    return this.history(afterStep).map(({ choice }) => choice as Choice);
  }

  outcome(): Outcome {
    return outcomeOf(this.model.kernel.view(this.world));
  }

  trace(): Trace {
    return this.guarded(() => traceOf(this.model, this.recording()));
  }

  events(): TraceEvent[] {
    return this.guarded(() => eventsOf(this.model, this.recording()));
  }

  recording(): Recording {
    const { kernel } = this.model;
    return record(kernel, new Follower(kernel, this.choices(), { finish: false }));
  }

  #chain(link: 'previous' | 'cameFrom', afterStep: number): Position[] {
    const positions: Position[] = [];
    for (let position: Position | undefined = this; position && position.step > afterStep; position = position[link])
      positions.push(position);
    return positions.reverse();
  }

  #retraced(): World {
    const { kernel } = this.model;
    const keptAt = this.step - this.#stepsSinceKept;
    const from = (this.history(keptAt - 1)[0] as Position).world.draft();
    const follower = new Follower(kernel, this.choices(keptAt), { finish: false });
    return this.guarded(() => play(kernel, follower, { from }).world);
  }

  #remember(world: World): void {
    const recent = recentWorlds.get(this.model) ?? new Map<Position, World>();
    recentWorlds.set(this.model, recent);
    recent.delete(this);
    recent.set(this, world);
    if (recent.size > MOST_RECENT) recent.delete(recent.keys().next().value as Position);
  }
}
