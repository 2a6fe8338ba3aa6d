import { assign, emit, setup } from 'xstate';
import { acquire, all, ask, call, release, send } from '../../src/kernel/effects.ts';
import { checkPolicy, type PolicyReply } from '../database/groups.ts';
import { CONDUCTOR, type Types } from '../deployment.ts';
import { report } from '../facts.ts';
import type { BuildOrder, Done, DriverReply, SaveReply, TrackerReply } from '../messages.ts';
import { deleteAllocations } from '../placement/allocations.ts';
import { instanceAt, trackerAt } from '../roles.ts';
import { type Attempt, accountsForLeftovers, blameFor, faultOf, handBack, hasLateCheck } from './build-result.ts';
import {
  buildSlots,
  destroyGuest,
  instanceLock,
  publishUsage,
  spawnGuest,
  TRACKER_LOCK,
  tellSchedulers,
} from './services.ts';

type Events = SaveReply | TrackerReply | PolicyReply | DriverReply | Done;

/** The guards and actions of a build attempt. The statechart that uses them is in build.ts. */
export const buildSteps = setup({
  types: {} as Types<Attempt, Events, BuildOrder>,
  guards: {
    hasLateCheck: ({ context }) => hasLateCheck(context),
    hasLimits: ({ context }) => context.limits !== undefined,
    wasDeleted: ({ context }) => context.deleted,
    canRetry: ({ context }) => context.retry !== null && context.failure !== 'cleanup',
    leavesGuestToTerminate: ({ context }) => context.env.quirks.deleted_build_keeps_guest,
    accountsForLeftoverGuest: ({ context, event }) =>
      event.type === 'spawnFailed' && event.guestRemains && accountsForLeftovers(context.env),
    keepsAllocation: ({ context }) =>
      context.failure === 'policy' && context.env.quirks.policy_failure_keeps_allocation,
  },
  actions: {
    lockInstance: emit(({ context }) => acquire(instanceLock(context.server))),
    takeSlot: emit(({ context }) => acquire(buildSlots(context.env))),
    lockTracker: emit(acquire(TRACKER_LOCK)),
    unlockTracker: emit(release(TRACKER_LOCK)),
    reportStart: emit(({ context: { server, host, attempt } }) =>
      report({ type: 'buildStarted', server, host, attempt }),
    ),

    saveStart: emit(({ context }) => call(instanceAt(context.server), { type: 'startBuild' })),
    saveHost: emit(({ context }) => call(instanceAt(context.server), { type: 'setHost', host: context.host })),
    clearHost: emit(({ context }) => call(instanceAt(context.server), { type: 'setHost', host: null })),
    saveSpawning: emit(({ context }) => call(instanceAt(context.server), { type: 'beginSpawn' })),
    saveActive: emit(({ context }) => call(instanceAt(context.server), { type: 'activate' })),
    saveScheduling: emit(({ context: { env, server } }) =>
      call(instanceAt(server), { type: 'reschedule', guarded: !env.quirks.reschedule_overwrites_delete }),
    ),
    saveFault: emit(({ context }) => call(instanceAt(context.server), { type: 'fail', fault: faultOf(context) })),

    testClaim: emit(({ context: { server, host, limits = [] } }) =>
      call(trackerAt(host), { type: 'test', server, limits }),
    ),
    addUsage: emit(({ context: { server, host } }) => call(trackerAt(host), { type: 'claim', server })),
    dropUsage: emit(({ context: { server, host } }) => call(trackerAt(host), { type: 'drop', server })),
    publishUsage: emit(({ context, event }) => publishUsage(context.host, event)),
    checkPolicy: emit(({ context: { server, host } }) => ask(checkPolicy, { server, host })),
    spawnGuest: emit(({ context }) => spawnGuest(context.host, context.server)),
    destroyGuest: emit(({ context }) => destroyGuest(context.host, context.server)),
    deleteAllocation: emit(({ context }) => ask(deleteAllocations, [context.server])),
    reportKept: emit(({ context: { server, host } }) =>
      report({ type: 'allocationKept', server, host, after: 'policy' }),
    ),

    noteDeleted: assign({ deleted: true }),
    noteClaimFailure: assign({ failure: 'claim' }),
    notePolicyFailure: assign({ failure: 'policy' }),
    noteDriverFailure: assign(({ event }) => ({
      failure: event.type === 'spawnFailed' && event.guestRemains ? 'cleanup' : 'driver',
    })),
    // From here on only the host matters, and forgetting the rest lets equal states merge.
    forgetRetry: assign({ retry: null }),

    castReschedule: emit(({ context }) => handBack(context, CONDUCTOR)),
    announceSuccess: emit(({ context: { env, server, host } }) =>
      all(tellSchedulers(env, host, { type: 'arrived', server }), send(trackerAt(host), { type: 'buildSucceeded' })),
    ),
    blameHost: emit(({ context }) => {
      const failure = blameFor(context);
      return all(
        failure !== null && send(trackerAt(context.host), { type: 'buildFailed', server: context.server, failure }),
      );
    }),
  },
});
