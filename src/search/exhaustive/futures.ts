import type { Pending } from '../../kernel/pending.ts';
import type { World } from '../../kernel/world.ts';
import type { Frame } from './frame.ts';
import { unsound } from './search.ts';
import { ABSENT, StateSet } from './state-set.ts';

const CHUNK_BITS = 18;
const CHUNK = 1 << CHUNK_BITS;

/** For each state that has been explored, all that each of its items can go on to touch. */
export class FutureStore {
  readonly states = new StateSet();
  /** For each state a checksum of its items, and then their futures. */
  readonly #chunks: Int32Array[] = [];
  #used = 0;
  readonly #rankByItem = new Map<Pending, number>();
  readonly #order: number[] = [];
  readonly #ranks: number[] = [];

  /** Fills in the frame's futures, if the state is known. */
  recall(world: World, { items, futures, count }: Frame): boolean {
    const start = this.states.get(world.fingerprintHigh, world.fingerprintLow);
    if (start === ABSENT) return false;
    const order = this.#canonicalOrder(items, count);
    if (this.#read(start) !== this.#checksum(count)) unsound('a stored state was met again with other items');
    for (let place = 0; place < count; place++) futures[order[place] as number] = this.#read(start + 1 + place);
    return true;
  }

  remember(world: World, { items, futures, count }: Frame): void {
    if (!this.states.add(world.fingerprintHigh, world.fingerprintLow, this.#used)) return;
    const order = this.#canonicalOrder(items, count);
    this.#append(this.#checksum(count));
    for (let place = 0; place < count; place++) this.#append(futures[order[place] as number] as number);
  }

  #read(at: number): number {
    return (this.#chunks[at >>> CHUNK_BITS] as Int32Array)[at & (CHUNK - 1)] as number;
  }

  #append(value: number): void {
    const at = this.#used++;
    if (at >>> CHUNK_BITS === this.#chunks.length) this.#chunks.push(new Int32Array(CHUNK));
    (this.#chunks[at >>> CHUNK_BITS] as Int32Array)[at & (CHUNK - 1)] = value;
  }

  /** Stands for the items that were last put in order: how many, and which. */
  #checksum(count: number): number {
    let sum = count;
    for (let place = 0; place < count; place++) sum = (Math.imul(sum, 0x9e3779b1) + (this.#ranks[place] as number)) | 0;
    return sum;
  }

  /** Two paths to one state can hold its items in different orders. The first `count` entries are valid. */
  #canonicalOrder(items: readonly Pending[], count: number): readonly number[] {
    const order = this.#order;
    const ranks = this.#ranks;
    for (let index = 0; index < count; index++) {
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
      rank = this.#rankByItem.size;
      this.#rankByItem.set(item, rank);
    }
    return rank;
  }
}
