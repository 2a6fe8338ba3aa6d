import type { AnyStateMachine } from 'xstate';
import { assign, emit, setup } from 'xstate';
import { acquire, all, ask, call, cast, type Effect, release, send } from '../../src/kernel/effects.ts';
import { checkPolicy, type PolicyReply } from '../database/groups.ts';
import { bootOf, CONDUCTOR, type Deployment, type Types } from '../deployment.ts';
import { report } from '../facts.ts';
import type { BuildOrder, Done, DriverReply, Failure, InstanceFault, SaveReply, TrackerReply } from '../messages.ts';
import { deleteAllocations } from '../placement/allocations.ts';
import { instanceAt, RESCHEDULE, trackerAt } from '../roles.ts';
import {
  buildSlots,
  destroyGuest,
  instanceLock,
  publishUsage,
  spawnGuest,
  TRACKER_LOCK,
  tellSchedulers,
} from './services.ts';

/** One attempt to build a server, and how it has gone so far. */
export interface Attempt extends BuildOrder {
  readonly env: Deployment;
  readonly failure: Failure | null;
  /** A save was refused, because the server is being deleted or is gone. */
  readonly deleted: boolean;
}

export function hasLateCheck({ env, server }: Attempt): boolean {
  const policy = bootOf(env, server).group?.policy;
  const isHard = policy === 'affinity' || policy === 'anti-affinity';
  return isHard && !env.settings.workarounds.disable_group_policy_check_upcall;
}

/** What the host's `failed_builds` is raised for, if this failed attempt raises it. */
export function blameFor({ env, failure, deleted }: Attempt): Failure | 'deleted' | null {
  if (env.settings.compute.consecutive_build_service_disable_threshold === 0) return null;
  if (failure === 'driver' || failure === 'cleanup') return failure;
  if (deleted) return env.quirks.delete_counts_as_failed_build ? 'deleted' : null;
  return env.quirks.late_check_counts_as_failed_build ? failure : null;
}

/** The fault of an attempt that cannot be rescheduled. */
export function faultOf({ env, failure }: Attempt): InstanceFault {
  if (failure === 'cleanup') return { name: 'BuildAbortException', shows: failure };
  // The release that stopped blaming the host did so by giving the late check an exception of its own.
  const isToldApart = failure === 'policy' && !env.quirks.late_check_counts_as_failed_build;
  return { name: isToldApart ? 'RescheduledByPolicyException' : 'RescheduledException', shows: failure };
}

/** Casts the server back to whoever finds it another host. */
export function handBack({ server, attempt, failure, retry: before }: Attempt, on: string | readonly string[]): Effect {
  if (!before || !failure) throw new Error(`"${server}" cannot be rescheduled`);
  const retry = { ...before, driverFailed: before.driverFailed || failure === 'driver' };
  return all(
    report({ type: 'rescheduled', server, attempt }),
    cast({ role: RESCHEDULE, name: `${server}#${attempt + 1}`, on, order: { server, attempt, failure, retry } }),
  );
}

/** Whether a guest that could not be cleaned up keeps its host and its resources. */
export function accountsForLeftovers({ quirks }: Deployment): boolean {
  return !quirks.failed_cleanup_forgets_guest || quirks.error_servers === 'release_when_clean';
}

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

/** One attempt to build a server on one host. The claim comes before the late check, and is visible to others. */
export const buildMachine: AnyStateMachine = buildSteps.createMachine({
  id: 'build',
  context: ({ input: { env, order } }) => ({ env, ...order, failure: null, deleted: false }),
  initial: 'waitingForInstance',
  states: {
    waitingForInstance: { entry: 'lockInstance', on: { granted: 'waitingForSlot' } },
    waitingForSlot: { entry: 'takeSlot', on: { granted: 'starting' } },
    starting: {
      entry: ['reportStart', 'saveStart'],
      on: { saved: 'claiming', refused: { target: 'releasingAllocation', actions: 'noteDeleted' } },
    },
    claiming: {
      entry: 'lockTracker',
      exit: 'unlockTracker',
      initial: 'waitingForTracker',
      states: {
        waitingForTracker: {
          on: { granted: [{ guard: 'hasLimits', target: 'testingLimits' }, { target: 'settingHost' }] },
        },
        testingLimits: { entry: 'testClaim', on: { fits: 'settingHost' } },
        settingHost: { entry: 'saveHost', on: { saved: 'addingUsage' } },
        addingUsage: { entry: 'addUsage', on: { usage: 'publishing' } },
        publishing: { entry: 'publishUsage' },
      },
      on: {
        done: [{ guard: 'hasLateCheck', target: 'checkingPolicy' }, { target: 'preparing' }],
        insufficient: { target: 'aborted', actions: 'noteClaimFailure' },
        refused: { target: 'releasingAllocation', actions: 'noteDeleted' },
      },
    },
    checkingPolicy: {
      entry: 'checkPolicy',
      on: { policyHolds: 'preparing', policyViolated: { target: 'abortingClaim', actions: 'notePolicyFailure' } },
    },
    preparing: {
      entry: 'saveSpawning',
      on: { saved: 'spawning', refused: { target: 'abortingClaim', actions: 'noteDeleted' } },
    },
    spawning: {
      entry: 'spawnGuest',
      on: {
        spawned: { target: 'saving', actions: 'forgetRetry' },
        spawnFailed: [
          { guard: 'accountsForLeftoverGuest', target: 'failingInPlace', actions: 'noteDriverFailure' },
          { target: 'abortingClaim', actions: 'noteDriverFailure' },
        ],
      },
    },
    saving: {
      entry: 'saveActive',
      on: {
        saved: 'active',
        refused: [
          { guard: 'leavesGuestToTerminate', target: 'releasingAllocation', actions: 'noteDeleted' },
          { target: 'destroyingGuest', actions: 'noteDeleted' },
        ],
      },
    },
    destroyingGuest: { entry: 'destroyGuest', on: { destroyed: 'abortingClaim', destroyFailed: 'failed' } },
    abortingClaim: {
      entry: 'lockTracker',
      exit: 'unlockTracker',
      initial: 'waitingForTracker',
      states: {
        waitingForTracker: { on: { granted: 'clearingHost' } },
        clearingHost: {
          entry: 'clearHost',
          on: { saved: 'droppingUsage', refused: { target: 'droppingUsage', actions: 'noteDeleted' } },
        },
        droppingUsage: { entry: 'dropUsage', on: { usage: 'publishing' } },
        publishing: { entry: 'publishUsage' },
      },
      on: { done: 'aborted', untracked: 'aborted' },
    },
    aborted: {
      always: [
        { guard: 'wasDeleted', target: 'releasingAllocation' },
        { guard: 'canRetry', target: 'handingBack' },
        { target: 'failing' },
      ],
    },
    handingBack: {
      entry: 'saveScheduling',
      on: { saved: 'releasingForRetry', refused: { target: 'releasingAllocation', actions: 'noteDeleted' } },
    },
    releasingForRetry: { entry: 'deleteAllocation', on: { done: { target: 'failed', actions: 'castReschedule' } } },
    failing: {
      entry: 'saveFault',
      on: {
        saved: [
          { guard: 'keepsAllocation', target: 'failed', actions: 'reportKept' },
          { target: 'releasingAllocation' },
        ],
        refused: { target: 'releasingAllocation', actions: 'noteDeleted' },
      },
    },
    failingInPlace: { entry: 'saveFault', on: { saved: 'failed', refused: 'failed' } },
    releasingAllocation: { entry: 'deleteAllocation', on: { done: 'failed' } },
    active: { type: 'final', entry: 'announceSuccess' },
    failed: { type: 'final', entry: 'blameHost' },
  },
});
