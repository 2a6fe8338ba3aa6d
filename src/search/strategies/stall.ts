import type { Random } from '../../base/random.ts';
import type { Pending } from '../../kernel/pending.ts';
import type { Step } from '../../kernel/step.ts';
import type { World } from '../../kernel/world.ts';
import type { Ordering, SearchTarget, Strategy } from '../strategy.ts';
import { Crowd, isCrowd } from './crowd.ts';

const STALL_CHANCES = [0, 0.02, 0.05, 0.12];
/** A driver's work takes far longer than any message, so much can happen while it lasts. */
const DRIVER_STALL_CHANCES = [0, 0.5, 1];
/** How much of a phase the requests' arrivals are spread over. */
const STAGGERS = [0, 0.2, 1, 2];

/**
 * Uniform stepping, except that requests arrive at different times and an item is now and then held up for many
 * steps. Requests still collide as they do in lockstep, but a delete can come at the very end of a build.
 */
class Stall implements Ordering {
  readonly #random: Random;
  readonly #phaseSteps: readonly number[];
  readonly #stallChance: number;
  readonly #driverStallChance: number;
  readonly #stagger: number;
  /** Held items, and the step at which each goes free. */
  readonly #held = new Map<Pending, number>();
  readonly #crowd = new Crowd((item) => this.#held.get(item) ?? this.#now + this.#random.exponential() * this.#free);
  /** How many items of a crowd are not held, which is how many steps each of them waits on average. */
  #free = 0;
  #now = 0;

  constructor(random: Random, target: SearchTarget) {
    this.#random = random;
    this.#phaseSteps = target.phaseSteps;
    this.#stallChance = random.pick(STALL_CHANCES);
    this.#driverStallChance = random.pick(DRIVER_STALL_CHANCES);
    this.#stagger = random.pick(STAGGERS);
  }

  choose({ pending }: World): Pending {
    if (this.#held.size === 0) return this.#random.pick(pending);
    if (isCrowd(pending)) return this.#chooseInCrowd(pending);
    let chosen = pending[0] as Pending;
    let earliest = Infinity;
    let free = 0;
    for (const item of pending) {
      const until = this.#held.get(item) ?? 0;
      if (until <= this.#now) {
        if (++free === 1 || this.#random.below(free) === 0) chosen = item;
      } else if (free === 0 && until < earliest) {
        chosen = item;
        earliest = until;
      }
    }
    if (free === 0) this.#now = earliest;
    this.#held.delete(chosen);
    return chosen;
  }

  saw(taken: Pending, step: Step, world: World): void {
    this.#now++;
    const length = this.#phaseSteps[world.rests - 1] ?? 0;
    for (const item of step.sent) {
      if (item.kind === 'request')
        this.#held.set(item, this.#now + this.#random.fraction() ** 2 * length * this.#stagger);
      else if (this.#random.chance(item.kind === 'driver' ? this.#driverStallChance : this.#stallChance))
        this.#held.set(item, this.#now + (this.#random.exponential() * length) / (item.kind === 'driver' ? 2 : 5));
    }
    this.#crowd.saw(taken, step);
  }

  #chooseInCrowd(pending: readonly Pending[]): Pending {
    this.#free = Math.max(pending.length - this.#held.size, 1);
    const chosen = this.#crowd.choose(pending);
    this.#now = Math.max(this.#now, this.#held.get(chosen) ?? 0);
    this.#held.delete(chosen);
    return chosen;
  }
}

export const stall: Strategy = (random, target) => new Stall(random, target);
