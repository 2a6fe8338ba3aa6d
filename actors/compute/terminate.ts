import { assign, emit } from 'xstate';
import { acquire, call, type Granted, release, reply, type Timeout } from '../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import { type Raised, RETURNED } from '../copies.ts';
import type { Types } from '../deployment.ts';
import { note } from '../facts.ts';
import type { InstanceFault } from '../faults.ts';
import type { DestroyReply, Done, SaveReply, TerminateOrder, TrackerReply } from '../messages.ts';
import { releaseAllocations } from '../placement/allocations.ts';
import { TERMINATE, trackerAt } from '../roles.ts';
import { destroyGuest, instanceLock, publishUsage, STARTING, save, TRACKER_LOCK, tellSchedulers } from './services.ts';

const NOT_DESTROYED: InstanceFault = { name: 'InstanceTerminationFailure', shows: 'cleanup' };
const UNANSWERED: InstanceFault = { name: 'MessagingTimeout', shows: 'timeout' };
const HOST_CHANGED: InstanceFault = { name: 'ObjectActionError', shows: null };

interface Context extends TerminateOrder {
  readonly restarted: boolean;
  /** The row was between two hosts when it was saved, so it is destroyed only on condition that it still has none. */
  readonly wasHostless: boolean;
}

function faultAfter({ type, error }: { readonly type: string; readonly error?: string }): InstanceFault {
  if (error !== undefined) return { name: error, shows: null };
  if (type === 'timeout') return UNANSWERED;
  return type === 'refused' ? HOST_CHANGED : NOT_DESTROYED;
}

/** A compute's part of a delete. It waits for a build of that server on this host, but not for one elsewhere. */
export const terminateMachine = defineActor({
  role: TERMINATE,
  types: {} as Types<Context, Granted | Timeout | SaveReply | TrackerReply | DestroyReply | Done | Raised>,
  guards: {
    hostHasRestarted: ({ context }) => context.restarted && !context.resumed && !context.env.hasMoves,
    // Nova then takes no lock and tells its tracker nothing, which the next audit corrects. This was run only on
    // releases with Placement. Mitaka destroys the row earlier, and is taken to be without it.
    isElsewhere: ({ context, event }) => context.env.hasPlacement && narrow(event, 'saved').host !== context.host,
    hostChanged: ({ event }) => narrow(event, 'refused').hostChanged === true,
  },
  calls: {
    awaitHost: () => acquire(STARTING),
    lockInstance: ({ context }) => acquire(instanceLock(context.server)),
    destroyGuest: ({ context }) => destroyGuest(context.host, context.server),
    saveTerminated: ({ context }) => save(context.server, { type: 'markTerminated', sawCells: context.cells }),
    saveFault: ({ context, event }) => save(context.server, { type: 'fail', fault: faultAfter(event) }),
    lockTracker: () => acquire(TRACKER_LOCK),
    dropUsage: ({ context: { server, host, flavor, cells } }) =>
      call(trackerAt(host), { type: 'drop', server, flavor, cells }),
    publishUsage: ({ context, event }) => publishUsage(context.host, narrow(event, 'usage')),
    deleteAllocation: ({ context }) => releaseAllocations(context.env, [context.server]),
    destroyRow: ({ context }) => save(context.server, { type: 'destroy', ifHostless: context.wasHostless }),
  },
  actions: {
    noteStart: emit(({ context: { server, host } }) => note({ type: 'terminating', server, host })),
    keepHostless: assign(({ event }) => ({
      wasHostless: narrow(event, 'saved').host === null,
    })),
    answer: emit(reply(RETURNED)),
    passOn: emit(release(STARTING)),
    unlockTracker: emit(release(TRACKER_LOCK)),
    tellSchedulers: emit(({ context: { env, server, host } }) => tellSchedulers(env, host, { type: 'left', server })),
  },
}).createMachine({
  id: 'terminate',
  context: ({ input: { env, order, restarted } }) => ({ env, ...order, restarted, wasHostless: false }),
  initial: 'received',
  states: {
    received: { always: [{ guard: 'hostHasRestarted', target: 'waitingForHost' }, { target: 'waitingForInstance' }] },
    waitingForHost: { entry: 'awaitHost', exit: 'passOn', on: { granted: 'waitingForInstance' } },
    waitingForInstance: { entry: 'lockInstance', on: { granted: 'destroyingGuest' } },
    destroyingGuest: {
      entry: ['noteStart', 'destroyGuest'],
      on: { destroyed: 'savingDeleted', destroyFailed: 'failing' },
    },
    failing: { entry: 'saveFault', on: { saved: 'done', refused: 'done', timeout: 'clearingTask' } },
    // The save that clears the task also carries what the last one failed to write.
    clearingTask: { entry: 'saveFault', on: { saved: 'done', refused: 'done', timeout: 'done' } },
    savingDeleted: {
      entry: 'saveTerminated',
      on: {
        saved: [
          { guard: 'isElsewhere', target: 'releasingAllocation', actions: 'keepHostless' },
          { target: 'releasingUsage' },
        ],
        refused: 'done',
        timeout: 'failing',
      },
    },
    releasingUsage: {
      exit: 'unlockTracker',
      initial: 'waitingForTracker',
      states: {
        waitingForTracker: { entry: 'lockTracker', on: { granted: 'droppingUsage' } },
        droppingUsage: { entry: 'dropUsage', on: { usage: 'publishing' } },
        publishing: { entry: 'publishUsage' },
      },
      on: { done: 'releasingAllocation', untracked: 'releasingAllocation', raised: 'failing', timeout: 'failing' },
    },
    releasingAllocation: { entry: 'deleteAllocation', on: { done: 'destroyingRow' } },
    destroyingRow: {
      entry: ['tellSchedulers', 'destroyRow'],
      on: {
        saved: 'done',
        refused: [{ guard: 'hostChanged', target: 'failing' }, { target: 'done' }],
        timeout: 'failing',
      },
    },
    done: { type: 'final', entry: 'answer' },
  },
});
