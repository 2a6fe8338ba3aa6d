import { LOCKS, type LockState } from '../../kernel/actor-runtime.ts';
import type { Cells } from '../../kernel/footprint.ts';
import type { Key } from '../../kernel/keys.ts';
import type { Pending } from '../../kernel/pending.ts';
import type { Step } from '../../kernel/step.ts';
import { Refuted } from './assumptions.ts';

export const isLock = ({ family }: Key): boolean => family === LOCKS;

/** The grants in a lock's queue are copies, so they are known by their handler. */
export const isAmong = (waiting: readonly Pending[], { kind, what, to }: Pending): boolean =>
  kind === 'grant' && waiting.some((grant) => grant.to === to && grant.what === what);

/** Whether the step asks for this lock, and does not only release it. */
export function asksFor({ sent, queued }: Step, lock: Key, before: Cells): boolean {
  const { waiting } = before.get(lock) as LockState;
  return [...sent, ...queued].some(
    (item) => item.kind === 'grant' && item.what === lock.name && item.origin === lock.scope && !isAmong(waiting, item),
  );
}

/**
 * Knows for which locks requests must queue. If every request for a lock is a step that does nothing else, then one
 * that would queue can as well be put off until the lock is free. A release then commutes with all that can happen
 * beside it. Locks go by their names alone, so that one host teaches what holds on the others.
 */
export class LockPolicy {
  readonly #queues = new Map<string, boolean>();
  /** Once it is settled, requests queue for every lock that is new to it. Until then it decides as it meets each. */
  isSettled: boolean;

  constructor(queueing: readonly string[], putOff?: readonly string[]) {
    for (const name of putOff ?? []) this.#queues.set(name, false);
    for (const name of queueing) this.#queues.set(name, true);
    this.isSettled = putOff !== undefined;
  }

  /** Returns the locks for which requests are put off, so that another thread can do just the same. */
  settle(): string[] {
    this.isSettled = true;
    return [...this.#queues].flatMap(([name, queues]) => (queues ? [] : name));
  }

  putsOff({ name }: Key): boolean {
    if (!this.#queues.has(name)) this.#queues.set(name, this.isSettled);
    return this.#queues.get(name) === false;
  }

  /** Throws `Refuted` if a request for it has been put off already. */
  requireQueue(name: string): void {
    if (this.#queues.get(name) === false) throw new Refuted({ lock: name });
    this.#queues.set(name, true);
  }
}
