import { NO_ACCESS } from './access-sets.ts';
import { NO_DIGEST } from './forgetting.ts';
import type { Frame } from './frame.ts';
import type { Records } from './records.ts';
import { unsound } from './search.ts';
import { ABSENT } from './state-set.ts';
import { StoredSets } from './stored-sets.ts';
import type { Item } from './transactions.ts';
import type { Walk } from './walk.ts';

/** A record holds the live cells, the digest of their values, a checksum of the items, and then the futures. */
const [LIVE, LIVE_HIGH, LIVE_LOW, CHECKSUM, FUTURES] = [0, 1, 2, 3, 4];

/**
 * For each state that has been explored, all that each of its items can go on to touch. It is stored as it is under the
 * renaming with the least fingerprint, and then stands for every state that agrees with it but for what is dead.
 */
export class FutureStore {
  readonly #records: Records;
  readonly #walk: Walk;
  readonly #stored: StoredSets;
  readonly #order: number[] = [];
  readonly #ranks: number[] = [];
  readonly #record: number[] = [];

  constructor(records: Records, walk: Walk) {
    this.#records = records;
    this.#walk = walk;
    this.#stored = new StoredSets(records, walk.sets, walk.symmetry.renamings);
  }

  /** Fills in the futures of the present state, if it is known. */
  recall(): boolean {
    const records = this.#records;
    const { board, depth, frame, prints, forgetting } = this.#walk;
    const least = prints.leastAt(depth);
    const first = records.find(prints.highAt(depth, least), prints.lowAt(depth, least));
    if (first === ABSENT) return false;
    const { words } = records;
    for (let renaming = least; renaming >= 0; renaming = prints.nextEqual(depth, renaming)) {
      let place = ABSENT;
      let live = NO_ACCESS;
      let digest = NO_DIGEST;
      for (let start = first; start !== ABSENT; start = records.after(start)) {
        if (words[start + LIVE] !== place) {
          place = words[start + LIVE] as number;
          live = this.#stored.setAt(place, renaming);
          digest = forgetting.digestOf(live, board, renaming);
        }
        if (words[start + LIVE_HIGH] !== digest.high || words[start + LIVE_LOW] !== digest.low) continue;
        if (words[start + CHECKSUM] !== this.#sort(frame, renaming))
          unsound('a stored state was met again with other items');
        for (let at = 0; at < frame.count; at++)
          frame.futures[this.#order[at] as number] = this.#stored.setAt(
            words[start + FUTURES + at] as number,
            renaming,
          );
        frame.live = live;
        return true;
      }
    }
    return false;
  }

  /** Returns false if the state has no item, and another thread has stored it meanwhile. */
  remember(): boolean {
    const { board, depth, frame, prints, forgetting, sets } = this.#walk;
    const { futures, count, live } = frame;
    const order = this.#order;
    const ranks = this.#ranks;
    const record = this.#record;
    const renaming = prints.leastAt(depth);
    const { high, low } = forgetting.digestOf(live, board, renaming);
    record[LIVE] = this.#stored.placeOf(live, renaming);
    record[LIVE_HIGH] = high;
    record[LIVE_LOW] = low;
    record[CHECKSUM] = this.#sort(frame, renaming);
    for (let at = 0; at < count; at++) {
      let future = futures[order[at] as number] as number;
      // Items of one rank may come in either order.
      for (let other = ranks.indexOf(ranks[at] as number); other < count && ranks[other] === ranks[at]; other++)
        future = sets.join(future, futures[order[other] as number] as number);
      record[FUTURES + at] = this.#stored.placeOf(future, renaming);
    }
    return this.#records.add(
      prints.highAt(depth, renaming),
      prints.lowAt(depth, renaming),
      record,
      FUTURES + count,
      count === 0,
    );
  }

  /** Two paths to one state can hold its items in different orders. Returns a checksum of the items. */
  #sort({ items, count }: Frame, renaming: number): number {
    const order = this.#order;
    const ranks = this.#ranks;
    let sum = count;
    for (let index = 0; index < count; index++) {
      const rank = (items[index] as Item).ranks[renaming] as number;
      let place = index;
      for (; place > 0 && (ranks[place - 1] as number) > rank; place--) {
        ranks[place] = ranks[place - 1] as number;
        order[place] = order[place - 1] as number;
      }
      ranks[place] = rank;
      order[place] = index;
      sum = (sum + rank) | 0;
    }
    return sum;
  }
}
