import TinyQueue from 'tinyqueue';
import type { Pending } from '../../kernel/pending.ts';
import type { Step } from '../../kernel/step.ts';

const MOST_SCANNED = 300;

/** Whether so much is in flight that a look at every item would cost more than the step. */
export const isCrowd = (pending: readonly Pending[]): boolean => pending.length > MOST_SCANNED;

interface Ranked {
  readonly rank: number;
  readonly item: Pending;
}

/** A crowd's items in a heap. Each is ranked once, when it is sent, and the lowest rank goes first. */
export class Crowd {
  readonly #rankOf: (item: Pending) => number;
  #heap: TinyQueue<Ranked> | undefined;
  #chosen: Pending | undefined;

  constructor(rankOf: (item: Pending) => number) {
    this.#rankOf = rankOf;
  }

  choose(pending: readonly Pending[]): Pending {
    if (this.#heap?.length !== pending.length) {
      const ranked = pending.map((item) => ({ rank: this.#rankOf(item), item }));
      this.#heap = new TinyQueue(ranked, (a, b) => a.rank - b.rank);
    }
    this.#chosen = (this.#heap.pop() as Ranked).item;
    return this.#chosen;
  }

  saw(taken: Pending, { sent }: Step): void {
    if (taken !== this.#chosen) this.rankAnew();
    this.#chosen = undefined;
    if (!this.#heap) return;
    for (const item of sent) if (!item.background) this.#heap.push({ rank: this.#rankOf(item), item });
  }

  rankAnew(): void {
    this.#heap = undefined;
  }
}
