import type { AnyActorScope, AnyMachineSnapshot, AnyStateMachine, EventObject } from 'xstate';
import type { Effect } from './effects.ts';
import { asFlat } from './flat.ts';
import type { Footprint } from './footprint.ts';
import type { Key } from './keys.ts';
import type { Pending } from './pending.ts';
import { type ActorInput, type Lock, Table } from './system.ts';

export interface Transition {
  readonly snapshot: AnyMachineSnapshot;
  readonly effects: readonly Effect[];
}

/** The part of a step that differs between the kernel and a runtime with started actors and real locks. */
export interface ActorRuntime {
  start(key: Key, machine: AnyStateMachine, input: ActorInput<unknown, unknown>): Transition;
  advance(key: Key, snapshot: AnyMachineSnapshot, event: EventObject): Transition;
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

let emitted: Effect[] = [];

// XState's own `transition()` builds a throwaway actor on each call. One inert scope does the same job.
const scope = {
  self: {},
  id: '',
  sessionId: '',
  logger: (): void => {},
  system: { _sendInspectionEvent: (): void => {} },
  stopChild: (): void => {},
  defer: (work: () => void): void => work(),
  emit: (effect: Effect): number => emitted.push(effect),
  actionExecutor: (action: { exec?: (info: unknown, params: unknown) => void; info: unknown; params: unknown }): void =>
    action.exec?.(action.info, action.params),
} as unknown as AnyActorScope;

function collect(compute: () => AnyMachineSnapshot): Transition {
  const effects: Effect[] = [];
  emitted = effects;
  const snapshot = compute();
  if (snapshot.status === 'error') throw snapshot.error;
  return { snapshot, effects };
}

export function initialTransition(machine: AnyStateMachine, input: ActorInput<unknown, unknown>): Transition {
  return asFlat(machine)?.start(input) ?? collect(() => machine.getInitialSnapshot(scope, input));
}

/** Machines as pure transitions, and locks as cells of the world. */
export const pureRuntime: ActorRuntime = {
  start: (_key, machine, input) => initialTransition(machine, input),
  advance: (_key, snapshot, event) =>
    asFlat(snapshot.machine)?.advance(snapshot, event) ??
    collect(() => snapshot.machine.transition(snapshot, event, scope)),

  acquire(footprint, process, lock, grant) {
    if (lock.slots === null) return grant;
    const key = footprint.keys.of(LOCKS, lock.name, process);
    const { holders, waiting } = footprint.read(key) as LockState;
    const isFree = holders.length < lock.slots;
    footprint.write(
      key,
      isFree ? { holders: [...holders, grant.thread].sort(), waiting } : { holders, waiting: [...waiting, grant] },
    );
    return isFree ? grant : undefined;
  },

  release(footprint, process, lock, thread) {
    if (lock.slots === null) return undefined;
    const key = footprint.keys.of(LOCKS, lock.name, process);
    const { holders, waiting } = footprint.read(key) as LockState;
    const [next, ...others] = waiting;
    const remaining = holders.toSpliced(holders.indexOf(thread), 1);
    footprint.write(key, { holders: next ? [...remaining, next.thread].sort() : remaining, waiting: others });
    return next;
  },
};
