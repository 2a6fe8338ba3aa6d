import { Random } from '../../../base/random.ts';
import type { Kernel } from '../../../kernel/kernel.ts';
import { play } from '../../play.ts';
import { Sampler } from '../../sampler.ts';
import { estimatedSteps, type Ordering, type SearchTarget, type Strategy } from '../../strategy.ts';
import { uniform } from '../uniform.ts';
import { Lesson, STEPS_OF_A_LESSON } from './lesson.ts';
import { Orders, type Reversal } from './orders.ts';
import { Reversing } from './reversing.ts';

/** Each job and shard makes all the lessons for itself, so they are few. */
const MOST_LESSONS = 500;
const STEPS_OF_ALL_LESSONS = 60_000;
/** A reversal repeats the options and faults before it, so only a fresh run draws the earliest of them anew. */
const FRESH_EVERY = { withFaults: 3, without: 8 };

/** The first runs of one seed, each of which is steered by what those before it have shown. */
class Course {
  readonly seed: number;
  readonly lessons: number;
  readonly #orders = new Orders();
  /** That of each lesson that has been learnt, and of the next. A fresh run has none. */
  readonly #reversals: (Reversal | undefined)[] = [undefined];
  readonly #random: Random;
  readonly #freshEvery: number;

  constructor(target: SearchTarget, seed: number) {
    this.seed = seed;
    this.lessons = Math.min(Math.ceil(STEPS_OF_ALL_LESSONS / estimatedSteps(target)), MOST_LESSONS);
    this.#random = new Random(seed, -1);
    const hasFaults = Object.values(target.kernel.system.budgets ?? {}).some((budget) => budget > 0);
    this.#freshEvery = hasFaults ? FRESH_EVERY.withFaults : FRESH_EVERY.without;
  }

  get learnt(): number {
    return this.#reversals.length - 1;
  }

  reversalFor(run: number, random: Random, laterShare: number): Reversal | undefined {
    if (run < this.lessons) return this.#reversals[run];
    return random.chance(laterShare) ? this.#orders.draw(random) : undefined;
  }

  /** Learns from the run as it is made, if it is the next lesson. */
  watch(run: number, ordering: Ordering): Ordering {
    if (run !== this.learnt || run >= this.lessons) return ordering;
    return new Lesson(ordering, (turns, steps) => {
      // Another copy of this run may have ended first.
      if (run !== this.learnt) return;
      this.#orders.learn(turns, steps);
      const isFresh = (run + 1) % this.#freshEvery === 0;
      this.#reversals.push(isFresh ? undefined : this.#orders.attempt(this.#random));
    });
  }
}

/**
 * Steers toward pairs of conflicting steps that have not been seen in both orders: a run holds one step of a pair back
 * until the other has happened (Sen, PLDI 2008). The paper takes its pairs from a race detector and starts each run
 * anew. Here they come from the footprints of the seed's first runs, and a run starts by repeating the one that showed
 * its pair, so that one reversal builds on another. `fresh` orders the runs that reverse nothing, and
 * `laterShare` of the runs after the lessons reverse a pair.
 */
export function steering(fresh: Strategy, laterShare: number): Strategy {
  const courses = new WeakMap<Kernel, Course>();
  return function steered(random, target, id) {
    const { kernel } = target;
    const { seed, run } = id;
    const known = courses.get(kernel);
    const course = known?.seed === seed ? known : new Course(target, seed);
    courses.set(kernel, course);
    // These were left to other jobs or shards, or were cut short.
    for (let missed = course.learnt; missed < Math.min(run, course.lessons); missed++)
      play(kernel, new Sampler(target, steered, seed, missed), { pauseAt: STEPS_OF_A_LESSON });
    const reversal = course.reversalFor(run, random, laterShare);
    // Threads in lockstep show the most conflicts, so that is how a course begins.
    const unsteered = run === 0 ? uniform : fresh;
    return course.watch(run, reversal ? new Reversing(random, kernel, reversal) : unsteered(random, target, id));
  };
}

export const pairs = steering(uniform, 0.85);
