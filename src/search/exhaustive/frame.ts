import type { Kernel } from '../../kernel/kernel.ts';
import type { Option, Pending } from '../../kernel/pending.ts';
import type { Step } from '../../kernel/step.ts';
import type { World } from '../../kernel/world.ts';
import { type AccessSets, NO_ACCESS } from './access-sets.ts';

const UNCHOSEN = 0;
const CHOSEN = 1;
const EXPLORED = 2;

/** One state on the path of the reduced search. Frames are reused, so only the first `count` entries are valid. */
export class Frame {
  /** The first `enabled` can happen now. The rest are grants that wait in a lock's queue. */
  readonly items: Pending[] = [];
  /** For each item, all that it and its descendants touch in any run from here to the next rest. */
  readonly futures: number[] = [];
  count = 0;
  enabled = 0;
  /** Only a state that branched is stored: from any other, the search soon runs into one that is. */
  isWorthStoring = false;
  /** The step being explored. */
  step: Step | undefined = undefined;
  readonly #marks: number[] = [];
  #index = -1;
  #options: readonly Option[] = [];
  #optionIndex = 0;

  get pending(): Pending {
    return this.items[this.#index] as Pending;
  }

  get option(): Option {
    return this.#options[this.#optionIndex] as Option;
  }

  reset(due: readonly Pending[], world: World, parent: Frame | undefined): void {
    this.count = 0;
    this.#index = -1;
    this.#optionIndex = this.#options.length;
    this.isWorthStoring = false;
    if (!world.finished) {
      for (let index = 0; index < due.length; index++) this.#add(due[index] as Pending);
      for (let index = 0; index < world.background.length; index++) this.#add(world.background[index] as Pending);
    }
    this.enabled = this.count;
    if (!parent || world.finished) return;
    const { sent, queued } = parent.step as Step;
    for (let index = parent.enabled; index < parent.count; index++) {
      if (!sent.includes(parent.items[index] as Pending)) this.#add(parent.items[index] as Pending);
    }
    for (let index = 0; index < queued.length; index++) {
      if (!sent.includes(queued[index] as Pending)) this.#add(queued[index] as Pending);
    }
  }

  choose(index: number): void {
    if (this.#marks[index] === UNCHOSEN) this.#marks[index] = CHOSEN;
  }

  chooseAll(): void {
    for (let index = 0; index < this.enabled; index++) this.choose(index);
  }

  /** Moves on to the next option, or the next chosen item. Returns false when there is none. */
  pickNext(kernel: Kernel, world: World): boolean {
    const isSecond = this.#index >= 0;
    if (++this.#optionIndex >= this.#options.length) {
      let index = 0;
      while (index < this.enabled && this.#marks[index] !== CHOSEN) index++;
      if (index === this.enabled) return false;
      this.#marks[index] = EXPLORED;
      this.#index = index;
      this.#options = kernel.optionsOf(world, this.pending);
      this.#optionIndex = 0;
    }
    if (isSecond) this.isWorthStoring = true;
    return true;
  }

  /**
   * Takes over the futures of the state that the step led to, and chooses the items whose future conflicts with the
   * step. Returns whether that chose any, or would have.
   */
  learnFrom(
    child: Frame,
    accesses: number,
    sets: AccessSets,
    holdersBefore: (grant: Pending) => readonly string[],
  ): boolean {
    const { items, futures, pending: taken } = this;
    const { sent } = this.step as Step;
    let ownFuture = accesses;
    let hasConflict = false;
    for (let at = 0; at < child.count; at++) {
      const item = child.items[at] as Pending;
      const future = child.futures[at] as number;
      let isNew = true;
      for (let index = 0; index < this.count; index++) {
        if (items[index] !== item || item === taken) continue;
        // A grant that the step lets out of a queue belongs to its waiter's future, not to the step's.
        if (index >= this.enabled || !sent.includes(item)) isNew = false;
        futures[index] = sets.join(futures[index] as number, future);
        if (!sets.conflict(accesses, future)) continue;
        if (index < this.enabled) this.choose(index);
        if (index < this.enabled || this.#chooseWhatCouldGrant(item, holdersBefore)) hasConflict = true;
      }
      if (isNew) ownFuture = sets.join(ownFuture, future);
    }
    for (let index = 0; index < this.enabled; index++) {
      if (items[index] === taken) futures[index] = sets.join(futures[index] as number, ownFuture);
    }
    return hasConflict;
  }

  /**
   * A queued grant cannot happen before a holder moves, which takes an item of the holder's own thread: only handlers
   * may hold locks. Returns whether any item but the one explored could be that.
   */
  #chooseWhatCouldGrant(grant: Pending, holdersBefore: (grant: Pending) => readonly string[]): boolean {
    const threads = new Set(holdersBefore(grant));
    let choseAnother = false;
    for (const thread of threads) {
      for (let index = 0; index < this.count; index++) {
        const item = this.items[index] as Pending;
        if (item.thread !== thread) continue;
        if (index >= this.enabled) for (const holder of holdersBefore(item)) threads.add(holder);
        else if (index !== this.#index) choseAnother = true;
        if (index < this.enabled) this.choose(index);
      }
    }
    return choseAnother;
  }

  #add(item: Pending): void {
    this.items[this.count] = item;
    this.futures[this.count] = NO_ACCESS;
    this.#marks[this.count++] = UNCHOSEN;
  }
}
