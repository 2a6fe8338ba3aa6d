import type { Kernel } from '../../kernel/kernel.ts';
import type { Option, Pending } from '../../kernel/pending.ts';
import type { Step } from '../../kernel/step.ts';
import type { World } from '../../kernel/world.ts';
import { type AccessSets, NO_ACCESS } from './access-sets.ts';
import { unsound } from './search.ts';

const UNCHOSEN = 0;
const CHOSEN = 1;
const EXPLORED = 2;
const NOWHERE = -1;

/** Gives the threads that hold the lock for which a queued grant waits. */
type HoldersOf = (grant: Pending) => readonly string[];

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
    if (parent && !world.finished) this.#addQueued(parent);
  }

  /** For a first state that is in mid-run, and so has no parent to say which grants wait. */
  startWith(queued: readonly Pending[]): void {
    for (const grant of queued) this.#add(grant);
  }

  /** The grants that waited before the parent's step or were queued by it, less those that it let out. */
  #addQueued(parent: Frame): void {
    const { sent, queued } = parent.step as Step;
    for (let index = parent.enabled; index < parent.count; index++) {
      if (!sent.includes(parent.items[index] as Pending)) this.#add(parent.items[index] as Pending);
    }
    for (let index = 0; index < queued.length; index++) {
      const grant = queued[index] as Pending;
      if (sent.includes(grant)) continue;
      if (this.#indexOf(grant, 0) !== NOWHERE) unsound(`one handler waits twice for "${grant.what}"`);
      this.#add(grant);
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
   * step. Returns whether that chose any, or would have, which only steers what is tried first elsewhere.
   */
  learnFrom(child: Frame, accesses: number, sets: AccessSets, holdersOf: HoldersOf): boolean {
    const taken = this.pending;
    let ownFuture = accesses;
    let hasConflict = false;
    for (let at = 0; at < child.count; at++) {
      const item = child.items[at] as Pending;
      const future = child.futures[at] as number;
      // Going first with a duplicate of the taken item would be sound, but would only repeat this very step.
      const first = item === taken ? NOWHERE : this.#indexOf(item, 0);
      if (this.#mayStemFromStep(item, first)) ownFuture = sets.join(ownFuture, future);
      // Duplicates are one object, so any one of them would do. Treating them alike needs no rule for which.
      for (let index = first; index !== NOWHERE; index = this.#indexOf(item, index + 1)) {
        this.#extendFuture(index, future, sets);
        if (sets.conflict(accesses, future) && this.#letOvertake(index, holdersOf)) hasConflict = true;
      }
    }
    // Its duplicates need no share: they are one object, so the parent joins all their futures.
    this.#extendFuture(this.#index, ownFuture, sets);
    return hasConflict;
  }

  /** Whether the step answers for an item that is there after it. `before` is where the item was until then. */
  #mayStemFromStep(item: Pending, before: number): boolean {
    const { sent, queued } = this.step as Step;
    if (before === NOWHERE) {
      const isKnown = sent.includes(item) || queued.includes(item) || item === this.pending || item.kind === 'rest';
      if (!isKnown) unsound(`"${item.what}" is pending, but no step sent it`);
      return true;
    }
    // A grant that the step lets out of a queue has a future of its own here. Crediting the step too would be sound,
    // but would make a lock's holder conflict with all that its waiters touch.
    if (this.#isQueued(before)) return false;
    // Nothing tells a duplicate that the step sent from the older item, so both are credited with what either does.
    return sent.includes(item);
  }

  /** Chooses what has to go first for this item to come before the step. Returns whether there is any such item. */
  #letOvertake(index: number, holdersOf: HoldersOf): boolean {
    if (this.#isQueued(index)) return this.#chooseWhatCouldGrant(this.items[index] as Pending, holdersOf);
    this.choose(index);
    return true;
  }

  /**
   * A queued grant cannot happen before a holder moves, which takes an item of the holder's own thread: only handlers
   * may hold locks. Returns whether any item but the one explored could be that.
   */
  #chooseWhatCouldGrant(grant: Pending, holdersOf: HoldersOf): boolean {
    // The set grows while it is walked, by the threads that a holder itself waits for.
    const threads = new Set(holdersOf(grant));
    if (threads.size === 0) unsound(`a grant waits for "${grant.what}", which nobody holds`);
    let choseAnother = false;
    for (const thread of threads) {
      let canMove = false;
      for (let index = 0; index < this.count; index++) {
        const item = this.items[index] as Pending;
        if (item.thread !== thread) continue;
        canMove = true;
        if (this.#isQueued(index)) {
          for (const holder of holdersOf(item)) threads.add(holder);
        } else {
          this.choose(index);
          if (index !== this.#index) choseAnother = true;
        }
      }
      if (!canMove) unsound(`thread "${thread}" holds up a grant of "${grant.what}", but has nothing pending`);
    }
    return choseAnother;
  }

  #isQueued(index: number): boolean {
    return index >= this.enabled;
  }

  #indexOf(item: Pending, from: number): number {
    for (let index = from; index < this.count; index++) if (this.items[index] === item) return index;
    return NOWHERE;
  }

  #extendFuture(index: number, accesses: number, sets: AccessSets): void {
    this.futures[index] = sets.join(this.futures[index] as number, accesses);
  }

  #add(item: Pending): void {
    this.items[this.count] = item;
    this.futures[this.count] = NO_ACCESS;
    this.#marks[this.count++] = UNCHOSEN;
  }
}
