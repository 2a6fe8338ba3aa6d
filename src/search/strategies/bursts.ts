import type { Random } from '../../base/random.ts';
import type { Pending } from '../../kernel/pending.ts';
import type { World } from '../../kernel/world.ts';
import type { Ordering, Strategy } from '../strategy.ts';
import { isCrowd } from './crowd.ts';

/** The longest that a burst can be, in steps: a nudge, part of a request, a whole one, or until the thread ends. */
const REACHES = [6, 20, 60, 60, Infinity];

/**
 * Runs one thread for a while, then another. Most races need only a few switches, each in the right place
 * (Musuvathi and Qadeer, PLDI 2007). Their search bounds the switches; this one draws the gaps between them.
 */
class Bursts implements Ordering {
  readonly #random: Random;
  #thread = '';
  #stepsLeft = 0;

  constructor(random: Random) {
    this.#random = random;
  }

  choose({ pending }: World): Pending {
    const own = this.#stepsLeft-- > 0 ? this.#ownItem(pending) : undefined;
    if (own) return own;
    let item = this.#random.pick(pending);
    // A second draw makes a real switch likelier, without ruling out that the same thread goes on.
    if (item.thread === this.#thread) item = this.#random.pick(pending);
    this.#thread = item.thread;
    this.#stepsLeft = (1 - this.#random.fraction()) * this.#random.pick(REACHES) - 1;
    return item;
  }

  /** What the thread has just sent is at the far end of a crowd. */
  #ownItem(pending: readonly Pending[]): Pending | undefined {
    if (isCrowd(pending)) return pending.findLast(({ thread }) => thread === this.#thread);
    return pending.find(({ thread }) => thread === this.#thread);
  }
}

export const bursts: Strategy = (random) => new Bursts(random);
