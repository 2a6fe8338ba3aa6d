import { type AnyStateMachine, emit, setup } from 'xstate';
import { acquire, ask, call, release } from '../../src/kernel/effects.ts';
import type { Types } from '../deployment.ts';
import { report } from '../facts.ts';
import type { Done, DriverReply, SaveReply, TrackerReply } from '../messages.ts';
import { deleteAllocations } from '../placement/allocations.ts';
import { instanceAt, trackerAt } from '../roles.ts';
import { destroyGuest, instanceLock, publishUsage, TRACKER_LOCK, tellSchedulers } from './services.ts';

interface Order {
  readonly server: string;
  readonly host: string;
}

/** A compute's part of a delete. It waits for a build of that server on this host, but not for one elsewhere. */
export const terminateMachine: AnyStateMachine = setup({
  types: {} as Types<Order, SaveReply | TrackerReply | DriverReply | Done, Order>,
  actions: {
    lockInstance: emit(({ context }) => acquire(instanceLock(context.server))),
    reportStart: emit(({ context: { server, host } }) => report({ type: 'terminating', server, host })),
    destroyGuest: emit(({ context }) => destroyGuest(context.host, context.server)),
    saveTerminated: emit(({ context }) => call(instanceAt(context.server), { type: 'markTerminated' })),
    saveFault: emit(({ context }) =>
      call(instanceAt(context.server), {
        type: 'fail',
        fault: { name: 'InstanceTerminationFailure', shows: 'cleanup' },
      }),
    ),
    lockTracker: emit(acquire(TRACKER_LOCK)),
    unlockTracker: emit(release(TRACKER_LOCK)),
    dropUsage: emit(({ context: { server, host } }) => call(trackerAt(host), { type: 'drop', server })),
    publishUsage: emit(({ context, event }) => publishUsage(context.host, event)),
    deleteAllocation: emit(({ context }) => ask(deleteAllocations, [context.server])),
    tellSchedulers: emit(({ context: { env, server, host } }) => tellSchedulers(env, host, { type: 'left', server })),
    destroyRow: emit(({ context }) => call(instanceAt(context.server), { type: 'destroy' })),
  },
}).createMachine({
  id: 'terminate',
  context: ({ input: { env, order } }) => ({ env, ...order }),
  initial: 'waitingForInstance',
  states: {
    waitingForInstance: { entry: 'lockInstance', on: { granted: 'destroyingGuest' } },
    destroyingGuest: {
      entry: ['reportStart', 'destroyGuest'],
      on: { destroyed: 'savingDeleted', destroyFailed: 'failing' },
    },
    failing: { entry: 'saveFault', on: { saved: 'done', refused: 'done' } },
    savingDeleted: { entry: 'saveTerminated', on: { saved: 'releasingUsage', refused: 'done' } },
    releasingUsage: {
      entry: 'lockTracker',
      exit: 'unlockTracker',
      initial: 'waitingForTracker',
      states: {
        waitingForTracker: { on: { granted: 'droppingUsage' } },
        droppingUsage: { entry: 'dropUsage', on: { usage: 'publishing' } },
        publishing: { entry: 'publishUsage' },
      },
      on: { done: 'releasingAllocation', untracked: 'releasingAllocation' },
    },
    releasingAllocation: { entry: 'deleteAllocation', on: { done: 'destroyingRow' } },
    destroyingRow: { entry: ['tellSchedulers', 'destroyRow'], on: { saved: 'done', refused: 'done' } },
    done: { type: 'final' },
  },
});
