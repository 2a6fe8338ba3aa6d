import type { AnyStateMachine, EventObject } from 'xstate';
import { advance, flatMachine, type Snapshot, type Transition } from './flat.ts';
import type { Footprint } from './footprint.ts';
import type { Key } from './keys.ts';
import type { Pending } from './pending.ts';
import { type ActorInput, type Lock, Table } from './roles.ts';

/** The part of a step that differs between the kernel and a runtime with started actors and real locks. */
export interface ActorRuntime {
  start(key: Key, machine: AnyStateMachine, input: ActorInput<unknown, unknown>): Transition;
  advance(key: Key, snapshot: Snapshot, event: EventObject): Transition;
  /** Returns the grant if the lock is to be had now. */
  acquire(footprint: Footprint, process: string, lock: Lock, grant: Pending): Pending | undefined;
  /** Returns the grant of the next waiter, if this step is the one to post it. */
  release(footprint: Footprint, process: string, lock: Lock, thread: string): Pending | undefined;
}

export interface LockState {
  /** The thread of each holder, sorted. */
  readonly holders: readonly string[];
  readonly waiting: readonly Pending[];
}

export const LOCKS = new Table<LockState>('lock', () => ({ holders: [], waiting: [] }));

const joined = (holders: readonly string[], thread: string): string[] =>
  holders.length === 0 ? [thread] : [...holders, thread].sort();

/** Machines as pure transitions, and locks as cells of the world. */
export const pureRuntime: ActorRuntime = {
  start: (_key, machine, input) => flatMachine(machine).start(input),
  advance: (_key, snapshot, event) => advance(snapshot, event),

  acquire(footprint, process, lock, grant) {
    if (lock.slots === null) return grant;
    const key = footprint.keys.of(LOCKS, lock.name, process);
    const { holders, waiting } = footprint.read(key) as LockState;
    const isFree = holders.length < lock.slots;
    footprint.write(
      key,
      isFree ? { holders: joined(holders, grant.thread), waiting } : { holders, waiting: [...waiting, grant] },
    );
    return isFree ? grant : undefined;
  },

  release(footprint, process, lock, thread) {
    if (lock.slots === null) return undefined;
    const key = footprint.keys.of(LOCKS, lock.name, process);
    const { holders, waiting } = footprint.read(key) as LockState;
    const next = waiting[0];
    const remaining = holders.toSpliced(holders.indexOf(thread), 1);
    footprint.write(key, { holders: next ? joined(remaining, next.thread) : remaining, waiting: waiting.slice(1) });
    return next;
  },
};
