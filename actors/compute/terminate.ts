import { emit } from 'xstate';
import { acquire, call, type Granted, release, type Timeout } from '../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import type { Types } from '../deployment.ts';
import { note } from '../facts.ts';
import type { DestroyReply, Done, InstanceFault, OnHost, SaveReply, TrackerReply } from '../messages.ts';
import { releaseAllocations } from '../placement/allocations.ts';
import { TERMINATE, trackerAt } from '../roles.ts';
import { destroyGuest, instanceLock, publishUsage, STARTING, save, TRACKER_LOCK, tellSchedulers } from './services.ts';

const NOT_DESTROYED: InstanceFault = { name: 'InstanceTerminationFailure', shows: 'cleanup' };
const TIMED_OUT: InstanceFault = { name: 'MessagingTimeout', shows: 'timeout' };

/** A compute's part of a delete. It waits for a build of that server on this host, but not for one elsewhere. */
export const terminateMachine = defineActor({
  role: TERMINATE,
  types: {} as Types<
    OnHost & { readonly restarted: boolean },
    Granted | Timeout | SaveReply | TrackerReply | DestroyReply | Done
  >,
  guards: { hostHasRestarted: ({ context }) => context.restarted },
  calls: {
    awaitHost: () => acquire(STARTING),
    lockInstance: ({ context }) => acquire(instanceLock(context.server)),
    destroyGuest: ({ context }) => destroyGuest(context.host, context.server),
    saveTerminated: ({ context }) => save(context.server, { type: 'markTerminated' }),
    saveFault: ({ context, event }) =>
      save(context.server, { type: 'fail', fault: event.type === 'timeout' ? TIMED_OUT : NOT_DESTROYED }),
    lockTracker: () => acquire(TRACKER_LOCK),
    dropUsage: ({ context: { server, host } }) => call(trackerAt(host), { type: 'drop', server }),
    publishUsage: ({ context, event }) => publishUsage(context.host, narrow(event, 'usage')),
    deleteAllocation: ({ context }) => releaseAllocations(context.env, [context.server]),
    destroyRow: ({ context }) => save(context.server, { type: 'destroy' }),
  },
  actions: {
    noteStart: emit(({ context: { server, host } }) => note({ type: 'terminating', server, host })),
    passOn: emit(release(STARTING)),
    unlockTracker: emit(release(TRACKER_LOCK)),
    tellSchedulers: emit(({ context: { env, server, host } }) => tellSchedulers(env, host, { type: 'left', server })),
  },
}).createMachine({
  id: 'terminate',
  context: ({ input: { env, order, restarted } }) => ({ env, ...order, restarted }),
  initial: 'received',
  states: {
    received: { always: [{ guard: 'hostHasRestarted', target: 'waitingForHost' }, { target: 'waitingForInstance' }] },
    waitingForHost: { entry: 'awaitHost', exit: 'passOn', on: { granted: 'waitingForInstance' } },
    waitingForInstance: { entry: 'lockInstance', on: { granted: 'destroyingGuest' } },
    destroyingGuest: {
      entry: ['noteStart', 'destroyGuest'],
      on: { destroyed: 'savingDeleted', destroyFailed: 'failing' },
    },
    failing: { entry: 'saveFault', on: { saved: 'done', refused: 'done', timeout: 'done' } },
    savingDeleted: { entry: 'saveTerminated', on: { saved: 'releasingUsage', refused: 'done', timeout: 'failing' } },
    releasingUsage: {
      exit: 'unlockTracker',
      initial: 'waitingForTracker',
      states: {
        waitingForTracker: { entry: 'lockTracker', on: { granted: 'droppingUsage' } },
        droppingUsage: { entry: 'dropUsage', on: { usage: 'publishing' } },
        publishing: { entry: 'publishUsage' },
      },
      on: { done: 'releasingAllocation', untracked: 'releasingAllocation', timeout: 'failing' },
    },
    releasingAllocation: { entry: 'deleteAllocation', on: { done: 'destroyingRow' } },
    destroyingRow: {
      entry: ['tellSchedulers', 'destroyRow'],
      on: { saved: 'done', refused: 'done', timeout: 'failing' },
    },
    done: { type: 'final' },
  },
});
