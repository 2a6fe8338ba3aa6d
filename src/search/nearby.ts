import { Random } from '../base/random.ts';
import type { Choice } from '../kernel/choice.ts';
import type { Move } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import type { Draft } from '../kernel/world.ts';
import { Follower } from './follow.ts';
import type { Pilot } from './play.ts';
import { choicesOf, playing, recording } from './record.ts';
import { Sampler } from './sampler.ts';
import { pct } from './strategies/pct.ts';
import { uniform } from './strategies/uniform.ts';
import type { SearchTarget } from './strategy.ts';
import type { Work } from './work.ts';

const DETOUR_STEPS = [3, 10, 40, Infinity];
const STEPS_TO_SEARCH = 40_000;
const MOST_RUNS = 300;

/** Follows a schedule, leaves it at a random step for a sampled detour, and then takes it up again. */
export class Detour implements Pilot {
  readonly #follower: Follower;
  readonly #sampler: Sampler;
  readonly #from: number;
  readonly #to: number;
  #steps = 0;

  constructor(target: SearchTarget, choices: readonly Choice[], run: number) {
    const random = new Random(1, run);
    this.#follower = new Follower(target.kernel, choices);
    this.#sampler = new Sampler(target, random.pick([pct, uniform]), 0, run);
    this.#from = random.below(choices.length);
    this.#to = this.#from + random.pick(DETOUR_STEPS);
  }

  next(world: Draft): Move | undefined {
    return this.#steps >= this.#from && this.#steps < this.#to ? this.#sampler.next(world) : this.#follower.next(world);
  }

  saw(move: Move, step: Step, world: Draft): void {
    this.#steps++;
    this.#follower.saw(move);
    this.#sampler.saw(move, step, world);
  }
}

export const runsNear = (choices: readonly Choice[]): number =>
  Math.min(MOST_RUNS, Math.floor(STEPS_TO_SEARCH / Math.max(choices.length, 1)));

/**
 * Looks for a known violation near its old schedule, since a change to the model can move a race by a few steps
 * without closing it. Gives the choices of a run that shows it.
 */
export function* findNearby(
  target: SearchTarget,
  choices: readonly Choice[],
  properties: readonly string[],
): Work<Choice[] | undefined> {
  for (let run = 0; run < runsNear(choices); run++) {
    const { findings } = yield* playing(target.kernel, new Detour(target, choices, run));
    if (!findings.some(({ property }) => properties.includes(property))) continue;
    return choicesOf((yield* recording(target.kernel, new Detour(target, choices, run))).entries);
  }
  return undefined;
}
