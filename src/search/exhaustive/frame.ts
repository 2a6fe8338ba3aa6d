import type { Move, Pending } from '../../kernel/pending.ts';
import { type AccessSets, NO_ACCESS } from './access-sets.ts';
import type { Touch } from './accesses.ts';
import { unsound } from './search.ts';
import type { Item, Transaction, Way } from './transactions.ts';

const UNCHOSEN = 0;
const CHOSEN = 1;
const EXPLORED = 2;
const QUEUED = 3;
/** The source of an item that the step before has sent. */
const NEW = -1;

/** What a frame asks of the world that it stands for. */
export interface Surroundings {
  /** The ways of an item, less the faults that are not on offer. */
  waysOf(item: Item): readonly Way[];
  transactionOf(way: Way): Transaction;
  /** The threads that hold the lock for which a grant waits. */
  holdersOf(grant: Pending): readonly string[];
}

const NO_WAYS: readonly Way[] = [];

/** One state on the path of the reduced search. Frames are reused, so only the first `count` entries are valid. */
export class Frame {
  /** What is pending, and the grants that wait in a lock's queue. */
  readonly items: Item[] = [];
  /** For each item, all that it and its descendants touch in any run from here to the next rest. */
  readonly futures: number[] = [];
  count = 0;
  /** Only a state that branched is stored: from any other, the search soon runs into one that is. */
  isWorthStoring = false;
  /** The forgettable cells that some run from here reads, as an access set. */
  live = NO_ACCESS;
  /** The one being explored. */
  transaction: Transaction | undefined = undefined;
  /** For each item, the transaction of its first way, if that has been looked up. */
  readonly #firsts: (Transaction | undefined)[] = [];
  readonly #marks: number[] = [];
  /** For each item, its index in the frame before. */
  readonly #sources: number[] = [];
  #index = -1;
  #ways = NO_WAYS;
  #wayIndex = 0;

  get way(): Way {
    return this.#ways[this.#wayIndex] as Way;
  }

  clear(): void {
    this.count = 0;
    this.#index = -1;
    this.#ways = NO_WAYS;
    this.isWorthStoring = false;
    this.live = NO_ACCESS;
  }

  add(item: Item, isQueued: boolean, source = NEW, first?: Transaction): void {
    this.#firsts[this.count] = first;
    this.items[this.count] = item;
    this.futures[this.count] = NO_ACCESS;
    this.#sources[this.count] = source;
    this.#marks[this.count++] = isQueued ? QUEUED : UNCHOSEN;
  }

  /** Adds the items that there are after the parent's transaction. */
  follow(parent: Frame): void {
    const { sent, queued, granted, writeMask } = parent.transaction as Transaction;
    for (let index = 0; index < parent.count; index++) {
      const item = parent.items[index] as Item;
      if (index === parent.#index || item.pending.kind === 'rest') continue;
      // A grant that is let out of a queue keeps a future of its own. Crediting the step with it would be sound, but
      // would make a lock's holder conflict with all that its waiters touch.
      const isQueued = parent.#marks[index] === QUEUED && !granted.includes(item);
      const first = parent.#firsts[index];
      this.add(item, isQueued, index, first && (first.readMask & writeMask) === 0 ? first : undefined);
    }
    for (let index = 0; index < sent.length; index++) this.add(sent[index] as Item, false);
    for (let index = 0; index < queued.length; index++) this.add(queued[index] as Item, true);
  }

  /** Whether nothing has to happen. */
  isAtRest(): boolean {
    for (let index = 0; index < this.count; index++)
      if (this.#marks[index] !== QUEUED && !(this.items[index] as Item).pending.background) return false;
    return true;
  }

  /** A rest is the last item. */
  get offersRest(): boolean {
    return (this.items[this.count - 1] as Item).pending.kind === 'rest';
  }

  firstOf(index: number, surroundings: Surroundings): Transaction {
    this.#firsts[index] ??= surroundings.transactionOf((this.items[index] as Item).ways[0] as Way);
    return this.#firsts[index];
  }

  /** The transaction of the way that was picked last. */
  picked(surroundings: Surroundings): Transaction {
    const { way } = this;
    return way === (this.items[this.#index] as Item).ways[0]
      ? this.firstOf(this.#index, surroundings)
      : surroundings.transactionOf(way);
  }

  pick({ pending, option }: Move): void {
    this.#index = this.items.findIndex((item) => item.pending === pending);
    this.#ways = (this.items[this.#index] as Item).ways.filter((way) => way.option === option);
    this.#wayIndex = 0;
  }

  isQueued(index: number): boolean {
    return this.#marks[index] === QUEUED;
  }

  choose(index: number): void {
    if (this.#marks[index] === UNCHOSEN) this.#marks[index] = CHOSEN;
  }

  unchoose(): void {
    for (let index = 0; index < this.count; index++) if (!this.isQueued(index)) this.#marks[index] = UNCHOSEN;
    this.#index = -1;
    this.#ways = NO_WAYS;
  }

  chooseAll(): void {
    for (let index = 0; index < this.count; index++) this.choose(index);
  }

  /** Moves on to the next way, or the next chosen item. Returns false when there is none. */
  pickNext(surroundings: Surroundings, variant: number): boolean {
    const isSecond = this.#index >= 0;
    if (++this.#wayIndex >= this.#ways.length) {
      const index = this.#nextChosen(variant);
      if (index < 0) return false;
      this.#marks[index] = EXPLORED;
      this.#index = index;
      this.#ways = surroundings.waysOf(this.items[index] as Item);
      this.#wayIndex = 0;
    }
    if (isSecond) this.isWorthStoring = true;
    return true;
  }

  /**
   * Takes over the futures of the state that the transaction led to, and chooses the items whose future conflicts with
   * it. Returns whether that chose any, or would have, which only steers what is tried first elsewhere.
   */
  learnFrom(child: Frame, { own, probe }: Touch, sets: AccessSets, surroundings: Surroundings): boolean {
    const { futures } = this;
    let ownFuture = own;
    let hasConflict = false;
    for (let at = 0; at < child.count; at++) {
      const future = child.futures[at] as number;
      const index = child.#sources[at] as number;
      if (index === NEW) {
        ownFuture = sets.join(ownFuture, future);
        continue;
      }
      futures[index] = sets.join(futures[index] as number, future);
      if (sets.conflict(probe, future) && this.#letOvertake(index, surroundings)) hasConflict = true;
    }
    const { guard } = (this.transaction as Transaction).accesses;
    futures[this.#index] = sets.join(futures[this.#index] as number, guard ? guard.behind(ownFuture) : ownFuture);
    return hasConflict;
  }

  #nextChosen(variant: number): number {
    for (let passed = 0; passed < this.count; passed++) {
      const index = (passed + variant) % this.count;
      if (this.#marks[index] === CHOSEN) return index;
    }
    return -1;
  }

  /** Chooses what has to go first for this item to come before the step. Returns whether there is any such item. */
  #letOvertake(index: number, surroundings: Surroundings): boolean {
    const grant = this.#awaitedAt(index, surroundings);
    if (grant) return this.#chooseWhatCouldGrant(grant, surroundings);
    this.choose(index);
    return true;
  }

  #awaitedAt(index: number, surroundings: Surroundings): Pending | undefined {
    const { pending, ways } = this.items[index] as Item;
    if (this.#marks[index] === QUEUED) return pending;
    return ways.length === 1 && !pending.background ? this.firstOf(index, surroundings).awaits : undefined;
  }

  /**
   * A lock cannot be had before a holder moves, which takes an item of the holder's own thread: only handlers may hold
   * locks. Returns whether any item but the one explored could be that.
   */
  #chooseWhatCouldGrant(grant: Pending, surroundings: Surroundings): boolean {
    // The list grows while it is walked, by the threads that a holder itself waits for.
    const threads = [...surroundings.holdersOf(grant)];
    if (threads.length === 0) unsound(`a grant waits for "${grant.what}", which nobody holds`);
    let choseAnother = false;
    for (const thread of threads) {
      let canMove = false;
      for (let index = 0; index < this.count; index++) {
        if ((this.items[index] as Item).pending.thread !== thread) continue;
        canMove = true;
        const awaited = this.#awaitedAt(index, surroundings);
        if (awaited) threads.push(...surroundings.holdersOf(awaited).filter((holder) => !threads.includes(holder)));
        else this.choose(index);
        if (!awaited && index !== this.#index) choseAnother = true;
      }
      if (!canMove) unsound(`thread "${thread}" holds up a grant of "${grant.what}", but has nothing pending`);
    }
    return choseAnother;
  }
}
