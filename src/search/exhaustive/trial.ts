import type { LockState } from '../../kernel/actor-runtime.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { Key } from '../../kernel/keys.ts';
import type { Move, Option, Pending } from '../../kernel/pending.ts';
import { Handler } from '../../kernel/roles.ts';
import type { Step } from '../../kernel/step.ts';
import type { ActorCell } from '../../kernel/store.ts';
import type { System } from '../../kernel/system.ts';
import { READ, type Use, WRITE } from './access-sets.ts';
import type { Board } from './board.ts';
import type { Forgetting } from './forgetting.ts';
import { asksFor, isAmong, isLock, type LockPolicy } from './locks.ts';
import type { Relevance } from './relevance.ts';
import type { Taken } from './search.ts';
import type { Symmetry } from './symmetry.ts';

/** What decides how steps are joined, and what they are taken to touch. */
export interface Joining {
  readonly kernel: Kernel;
  readonly symmetry: Symmetry;
  readonly locks: LockPolicy;
  readonly forgetting: Forgetting;
  readonly relevance: Relevance;
  readonly commutes: System['commutes'];
}

/** The handler that an item is for, if it has no options. */
function handlerAwaiting({ options }: Pending, kernel: Kernel): Key | undefined {
  const message = options.length === 1 ? options[0]?.message : undefined;
  return message?.type === 'event' && message.to.role instanceof Handler ? kernel.keyOf(message.to) : undefined;
}

/** The end of a handler frees its name for another, so it is no private matter. */
const leavesRunning = ({ writes, values, violations }: Step, own: Key): boolean =>
  violations.length === 0 && values[writes.indexOf(own)] !== null;

/**
 * Works out one transaction (Lipton, 1975), by taking its steps on the board. A step that touches only its own handler
 * commutes with every other, since a handler waits for one thing at a time. So it joins the step before it, as does a
 * release. A request for a lock joins the steps after it instead.
 */
export class Trial {
  readonly taken: Taken[] = [];
  /** All that the transaction depends on, in order of first use. */
  readonly reads = new Set<Key>();
  readonly values = new Map<Key, unknown>();
  readonly uses = new Map<Key, number>();
  readonly usesOfStates: Use[] = [];
  /** What it leaves pending, what it leaves in a lock's queue, and what it lets out of one. */
  readonly sent: Pending[] = [];
  readonly queued: Pending[] = [];
  readonly granted: Pending[] = [];
  /** What it adds to the two halves of the fingerprint, by renaming. */
  readonly changes: Int32Array;
  /** The lock with which it begins, if requests for that are put off while it is held. */
  acquires: Key | undefined;
  readonly #joining: Joining;
  readonly #board: Board;

  constructor(joining: Joining, board: Board) {
    this.#joining = joining;
    this.#board = board;
    this.changes = new Int32Array(joining.symmetry.renamings.count * 2);
  }

  /** Leaves the board as it was. */
  run(move: Move, joins: boolean): this {
    const first = this.#preview(move);
    const lock = this.#askedPlainly(first);
    this.#take(first, lock);
    if (joins) {
      if (lock && this.#joining.locks.putsOff(lock)) this.acquires = lock;
      if (this.acquires) this.#goOnToShared();
      this.#takePrivateSteps();
    }
    for (const { pending, step } of this.taken.toReversed()) this.#board.revert(pending, step);
    return this;
  }

  #goOnToShared(): void {
    while (this.sent.length === 1 && this.sent[0]?.options.length === 1) {
      const next = this.#previewOf(this.sent[0]);
      const foreign = next.step.reads.findIndex(isLock);
      // What a transaction holds must not depend on whether another lock is free.
      if (foreign >= 0) {
        this.#consult(next.step.reads.slice(0, foreign));
        return;
      }
      const isPrivate = this.#isPrivate(next);
      this.#take(next);
      if (!isPrivate) return;
    }
  }

  #takePrivateSteps(): void {
    for (let at = 0; at < this.sent.length; ) {
      const pending = this.sent[at] as Pending;
      const next = handlerAwaiting(pending, this.#joining.kernel) && this.#previewOf(pending);
      if (next && this.#isPrivate(next)) this.#take(next);
      else at++;
    }
  }

  #isPrivate({ pending, step }: Taken): boolean {
    const own = handlerAwaiting(pending, this.#joining.kernel);
    const foreign = step.reads.findIndex((key) => key !== own && !this.#onlyReleases(step, key));
    this.#consult(foreign < 0 ? step.reads : step.reads.slice(0, foreign));
    return own !== undefined && foreign < 0 && leavesRunning(step, own);
  }

  /** The lock that a step asks for, if that is all that it does. */
  #askedPlainly({ pending, step }: Taken): Key | undefined {
    const [own, lock, more] = step.reads;
    if (!own || !lock || more || own !== handlerAwaiting(pending, this.#joining.kernel)) return undefined;
    const isAll = step.sent.length + step.queued.length === 1 && leavesRunning(step, own);
    // A holder that lets go and asks again in one step can be overtaken only by those who have queued.
    const isHolder = (this.#board.get(own) as ActorCell).locks.some(({ name }) => name === lock.name);
    return isAll && !isHolder && isLock(lock) && asksFor(step, lock, this.#board) ? lock : undefined;
  }

  #onlyReleases(step: Step, key: Key): boolean {
    return isLock(key) && !asksFor(step, key, this.#board) && this.#joining.locks.putsOff(key);
  }

  #preview({ pending, option }: Move): Taken {
    return { pending, option, step: this.#joining.kernel.tabled(this.#board, pending, option) };
  }

  #previewOf(pending: Pending): Taken {
    return this.#preview({ pending, option: pending.options[0] as Option });
  }

  #consult(keys: readonly Key[]): void {
    for (const key of keys) this.reads.add(key);
  }

  #take(next: Taken, askedPlainly?: Key): void {
    const { pending, step } = next;
    const { images, reads } = this.#joining.symmetry.mirror(this.#board, next);
    for (const [renaming, { deltaHigh, deltaLow }] of images.entries()) {
      (this.changes[renaming * 2] as number) += deltaHigh;
      (this.changes[renaming * 2 + 1] as number) += deltaLow;
    }
    this.#joining.forgetting.leaveOut(step, this.#board, this.changes);
    const waited = step.writes.filter(isLock).flatMap((lock) => this.#review(step, lock, lock === askedPlainly));
    this.#consult(reads);
    for (const key of reads) {
      const how = (this.uses.get(key) ?? 0) | this.#useOf(next, key);
      if (how !== 0) this.uses.set(key, how);
      this.usesOfStates.push(...this.#joining.relevance.usesOfState(key, step, this.#board));
    }
    for (const [index, key] of step.writes.entries()) this.values.set(key, step.values[index]);
    if (this.taken.length > 0) this.sent.splice(this.sent.indexOf(pending), 1);
    this.queued.push(...step.queued);
    for (const item of step.sent) {
      const at = this.queued.indexOf(item);
      if (at >= 0) this.queued.splice(at, 1);
      (at < 0 && isAmong(waited, item) ? this.granted : this.sent).push(item);
    }
    this.taken.push(next);
    this.#board.commit(pending, step);
  }

  /** Tells the policy if the step shows that requests for a lock must queue. Returns those that do so already. */
  #review(step: Step, lock: Key, isPlain: boolean): readonly Pending[] {
    const { symmetry, locks } = this.#joining;
    const { waiting } = this.#board.get(lock) as LockState;
    if (waiting.length > 0 || (!isPlain && asksFor(step, lock, this.#board))) {
      for (let renaming = 0; renaming < symmetry.renamings.count; renaming++)
        locks.requireQueue(symmetry.renamings.rename(renaming, lock.name));
    }
    return waiting;
  }

  #useOf({ pending, step }: Taken, key: Key): number {
    if (this.#onlyReleases(step, key)) return 0;
    if (this.#joining.relevance.hasParts(key) && !step.inspected.includes(key)) return 0;
    if (this.#joining.commutes?.(pending, key)) return WRITE;
    const at = step.writes.indexOf(key);
    return at < 0 || step.values[at] === this.#board.get(key) ? READ : READ | WRITE;
  }
}
