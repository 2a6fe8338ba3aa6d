// Searches the runs that go on from a position for a step that meets a goal.

import { factsOf } from '../../actors/facts.ts';
import { NeedWatch } from '../check/exercise.ts';
import type { Model } from '../cloud/compile.ts';
import { type Choice, choiceOf } from '../kernel/choice.ts';
import type { Cells } from '../kernel/footprint.ts';
import { Kernel, type KernelOptions } from '../kernel/kernel.ts';
import type { Move, Pending } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import type { World } from '../kernel/world.ts';
import { LIMITS } from '../scenario/limits.ts';
import { ReducedSearch } from '../search/exhaustive/reduced.ts';
import { choicesAlong, type Midst, type Observer } from '../search/exhaustive/search.ts';
import { Follower } from '../search/follow.ts';
import { type Pilot, play } from '../search/play.ts';
import { READS_A_STEP } from '../search/record.ts';
import type { Fit, Goal } from './goals.ts';
import { samplerOn } from './searches.ts';

const STEPS_BETWEEN_LOOKS = 100;

/** The start's model with only the monitors that the goal needs. */
function modelFor({ start: { model }, monitors }: Goal, options: KernelOptions = {}): Model {
  return { ...model, kernel: new Kernel({ ...model.kernel.system, monitors }, { ...model.options, ...options }) };
}

/** Takes the steps so far again, since a world belongs to its kernel. */
function resume({ kernel }: Model, { start }: Goal, needs?: NeedWatch): Midst {
  const follower = new Follower(kernel, start.choices(), { finish: false });
  let queued: Pending[] = [];
  const saw: Pilot['saw'] = (move, step, world) => {
    follower.saw(move);
    needs?.saw(step, world);
    queued = [...queued, ...step.queued].filter((grant) => !step.sent.includes(grant));
  };
  const { world } = play(kernel, { next: (now) => follower.next(now), saw });
  return { world, queued };
}

export class Hunt {
  /** The choices from the start of the hunt to the first step that met the goal, and to the first that came near. */
  readonly ways: Partial<Record<NonNullable<Fit>, readonly Choice[]>> = {};
  readonly needs: NeedWatch;
  runs = 0;
  /** Whether every order has been covered. */
  isComplete = false;
  readonly #goal: Goal;
  readonly #model: Model;
  readonly #from: World;

  constructor(goal: Goal) {
    this.#goal = goal;
    this.#model = modelFor(goal);
    this.needs = new NeedWatch(this.#model);
    this.#from = resume(this.#model, goal, this.needs).world;
  }

  /** Samples until it has made this many runs in all. */
  sample(runs: number): this {
    for (; this.runs < runs && !this.#isOver; this.runs++) {
      const sampler = samplerOn(this.#model, this.runs);
      const choices: Choice[] = [];
      const pilot: Pilot = {
        next: (world) => {
          if (this.#isOver) return undefined;
          const move = sampler.next(world);
          choices.push(choiceOf(move, move.pending.background ? world.background : world.pending));
          return move;
        },
        saw: (move, step, world) => {
          sampler.saw(move, step, world);
          this.#judge(
            step,
            world,
            () => choices.at(-1) as Choice,
            () => [...choices],
          );
        },
      };
      play(this.#model.kernel, pilot, { from: this.#from.draft() });
    }
    return this;
  }

  /** Tries to cover every order in about this many steps. */
  exhaust(budget: number): this {
    if (this.#isOver || this.#model.kernel.system.incremental) return this;
    const model = modelFor(this.#goal, { stepping: 'table', maxTableNodes: Infinity });
    const { kernel } = model;
    const midst = resume(model, this.#goal);
    let cost = 0;
    const observer: Observer = {
      seesEveryStep: this.#goal.words !== undefined,
      sawStep: (step, path, before) => {
        cost += step.reads.length / READS_A_STEP;
        const choice = (): Choice => choiceOf(path().at(-1) as Move, []);
        this.#judge(step, before, choice, () => choicesAlong(kernel, path(), midst.world.draft()), model);
      },
      awaits: (step) => this.needs.awaits(step),
      sawEnd() {},
    };
    const search = new ReducedSearch(kernel, observer, { maxSteps: LIMITS.stepsPerRun, from: midst });
    for (; cost < budget && !this.#isOver; cost += STEPS_BETWEEN_LOOKS)
      this.isComplete = search.advance(STEPS_BETWEEN_LOOKS);
    if (this.isComplete) kernel.requireUnchanged();
    return this;
  }

  get #isOver(): boolean {
    return this.isComplete || this.ways.met !== undefined;
  }

  #judge(step: Step, world: Cells, choice: () => Choice, way: () => Choice[], { kernel } = this.#model): void {
    if (this.#goal.properties) for (const fact of factsOf(step)) this.needs.sawFact(fact, kernel.view(world));
    const fit = this.#goal.fit(step, choice);
    if (fit) this.ways[fit] ??= way();
  }
}
