import type { Pending } from '../../kernel/pending.ts';
import type { World } from '../../kernel/world.ts';
import { ABSENT, StateSet } from './state-set.ts';

const CHUNK_BITS = 18;
const CHUNK = 1 << CHUNK_BITS;

/** For each state that has been explored, all that each of its items can go on to touch. */
export class FutureStore {
  readonly states = new StateSet();
  readonly #chunks: Int32Array[] = [];
  #used = 0;
  readonly #rankByItem = new WeakMap<Pending, number>();
  readonly #rankByText = new Map<string, number>();
  readonly #order: number[] = [];
  readonly #ranks: number[] = [];

  /** Fills `futures`, in the order of `items`, if the state is known. */
  recall(world: World, items: readonly Pending[], futures: number[]): boolean {
    const start = this.states.get(world.fingerprintHigh, world.fingerprintLow);
    if (start === ABSENT) return false;
    const order = this.#canonicalOrder(items);
    for (let place = 0; place < items.length; place++) {
      const at = start + place;
      futures[order[place] as number] = (this.#chunks[at >>> CHUNK_BITS] as Int32Array)[at & (CHUNK - 1)] as number;
    }
    return true;
  }

  remember(world: World, items: readonly Pending[], futures: readonly number[]): void {
    if (!this.states.add(world.fingerprintHigh, world.fingerprintLow, this.#used)) return;
    const order = this.#canonicalOrder(items);
    for (let place = 0; place < items.length; place++) {
      const at = this.#used++;
      if (at >>> CHUNK_BITS === this.#chunks.length) this.#chunks.push(new Int32Array(CHUNK));
      (this.#chunks[at >>> CHUNK_BITS] as Int32Array)[at & (CHUNK - 1)] = futures[order[place] as number] as number;
    }
  }

  /** Two paths to one state can hold its items in different orders. The first `items.length` entries are valid. */
  #canonicalOrder(items: readonly Pending[]): readonly number[] {
    const order = this.#order;
    const ranks = this.#ranks;
    for (let index = 0; index < items.length; index++) {
      const rank = this.#rankOf(items[index] as Pending);
      let place = index;
      for (; place > 0 && (ranks[place - 1] as number) > rank; place--) {
        ranks[place] = ranks[place - 1] as number;
        order[place] = order[place - 1] as number;
      }
      ranks[place] = rank;
      order[place] = index;
    }
    return order;
  }

  #rankOf(item: Pending): number {
    let rank = this.#rankByItem.get(item);
    if (rank === undefined) {
      const text = JSON.stringify(item);
      rank = this.#rankByText.get(text) ?? this.#rankByText.size;
      this.#rankByText.set(text, rank);
      this.#rankByItem.set(item, rank);
    }
    return rank;
  }
}
