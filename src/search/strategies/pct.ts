import type { Random } from '../../base/random.ts';
import type { Pending } from '../../kernel/pending.ts';
import type { Step } from '../../kernel/step.ts';
import type { World } from '../../kernel/world.ts';
import type { Ordering, SearchTarget, Strategy } from '../strategy.ts';
import { Crowd, isCrowd } from './crowd.ts';

const DEMOTIONS_A_PHASE = [1, 2, 4, 6, 10, 16];

/**
 * Probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, ASPLOS 2010): the thread with
 * the highest priority runs, and at a few random steps the running thread drops to the bottom. One request can thus
 * run far ahead of another. The paper fixes the number of such steps; here each step has an equal chance of being
 * one, since the length of a run is only estimated.
 */
class Pct implements Ordering {
  readonly #random: Random;
  readonly #phaseSteps: readonly number[];
  readonly #demotions: number;
  readonly #priorities = new Map<string, number>();
  readonly #crowd = new Crowd(({ thread }) => -this.#priorityOf(thread));
  #lowest = 0;
  #meanGap = 1;
  #stepsToDemotion = 0;

  constructor(random: Random, target: SearchTarget) {
    this.#random = random;
    this.#phaseSteps = target.phaseSteps;
    this.#demotions = random.pick(DEMOTIONS_A_PHASE);
  }

  choose({ pending }: World): Pending {
    let best = pending[0] as Pending;
    let bestPriority = -Infinity;
    let equals = 0;
    if (pending.length === 1) return best;
    if (isCrowd(pending)) return this.#crowd.choose(pending);
    for (const item of pending) {
      const priority = this.#priorityOf(item.thread);
      if (priority > bestPriority) equals = 0;
      // The items of one thread share its priority, and each is as likely as the others.
      if (priority >= bestPriority && (++equals === 1 || this.#random.below(equals) === 0)) {
        best = item;
        bestPriority = priority;
      }
    }
    return best;
  }

  saw(taken: Pending, step: Step, world: World): void {
    this.#crowd.saw(taken, step);
    if (taken.kind === 'rest') this.#meanGap = (this.#phaseSteps[world.rests - 1] ?? 1) / this.#demotions;
    else if (--this.#stepsToDemotion > 0) return;
    this.#priorities.set(taken.thread, --this.#lowest);
    this.#crowd.rankAnew();
    this.#stepsToDemotion = this.#random.exponential() * this.#meanGap;
  }

  #priorityOf(thread: string): number {
    let priority = this.#priorities.get(thread);
    if (priority === undefined) {
      // A thread that starts late may fall below those already demoted, or a delete could never wait for a build.
      priority = this.#lowest + this.#random.fraction() * (1 - this.#lowest) * 2 - (this.#lowest < 0 ? 1 : 0);
      this.#priorities.set(thread, priority);
    }
    return priority;
  }
}

export const pct: Strategy = (random, target) => new Pct(random, target);
