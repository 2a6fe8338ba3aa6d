import { assign, emit } from 'xstate';
import {
  acquire,
  all,
  ask,
  call,
  callLocally,
  cast,
  type Effect,
  type Granted,
  perform,
  release,
  send,
  setTimer,
  type Timeout,
  type TimerRang,
} from '../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import { unfitted } from '../../src/resources/cells.ts';
import { type Result, TIMED_OUT } from '../copies.ts';
import { checkPolicy, hasLateCheck, type PolicyReply } from '../database/groups.ts';
import { bootOf, computeProcess, type Deployment, dispatchers, type Types } from '../deployment.ts';
import { note } from '../facts.ts';
import type { Failure, InstanceFault } from '../faults.ts';
import { checkOwn, hasOwnChecks } from '../hooks/own-checks.ts';
import type { BuildOrder, DestroyReply, Done, SaveReply, SpawnReply, TrackerReply, UsageReply } from '../messages.ts';
import { LATE_CHECK } from '../move-roles.ts';
import { releaseAllocations } from '../placement/allocations.ts';
import { BUILD, RESCHEDULE, trackerAt } from '../roles.ts';
import { askingAgain, needsFit } from './fitting.ts';
import {
  BUILD_END,
  buildSlots,
  destroyGuest,
  forgive,
  instanceLock,
  publishUsage,
  STARTING,
  save,
  spawnGuest,
  TRACKER_LOCK,
  tellSchedulers,
  viaConductor,
} from './services.ts';

/** One attempt to build a server, and how it has gone so far. */
interface Attempt extends BuildOrder {
  readonly env: Deployment;
  readonly failure: Failure | null;
  /** The driver's failure, if a timeout came while it was handled. Python 3 keeps it in the traceback. */
  readonly replaced?: Failure;
  /** What the tracker counted when it dropped the claim. */
  readonly dropped?: UsageReply;
  /** A save was refused, because the server is being deleted or is gone. */
  readonly deleted: boolean;
  readonly restarted: boolean;
}

const RETRIED: readonly (Failure | null)[] = ['claim', 'policy', 'driver', 'timeout', 'overtaken'];

/** What the host's `failed_builds` is raised for, if this failed attempt raises it. */
function blameFor({ env, failure, deleted }: Attempt): Failure | 'deleted' | null {
  if (!env.flow.failedBuilds || env.settings.compute.consecutive_build_service_disable_threshold === 0) return null;
  if (failure !== null && failure !== 'policy' && failure !== 'claim') return failure;
  if (deleted) return env.quirks.delete_counts_as_failed_build ? 'deleted' : null;
  const { failed_claim_counts_as_failed_build, late_check_counts_as_failed_build } = env.quirks;
  return (failure === 'claim' ? failed_claim_counts_as_failed_build : late_check_counts_as_failed_build)
    ? failure
    : null;
}

/** The fault of an attempt that cannot be rescheduled. */
function faultOf({ env, failure, replaced }: Attempt): InstanceFault {
  // The release that stopped blaming the host did so by giving the late check an exception of its own.
  const isToldApart = failure === 'policy' && env.flow.failedBuilds && !env.quirks.late_check_counts_as_failed_build;
  return {
    name: isToldApart ? 'RescheduledByPolicyException' : env.flow.buildFaults[failure ?? 'driver'],
    shows: replaced ?? failure,
  };
}

/** Casts the server back to whoever finds it another host. */
function handBack({ env, server, flavor, cells, attempt, failure, retry: before }: Attempt): Effect {
  if (!before || !failure) throw new Error(`"${server}" cannot be rescheduled`);
  const retry = { ...before, driverFailed: before.driverFailed || failure === 'driver' };
  return all(
    note({ type: 'rescheduled', server, attempt }),
    cast({
      role: RESCHEDULE,
      name: `${server}#${attempt + 1}`,
      on: dispatchers(env),
      order: { server, flavor, cells, attempt, failure, retry },
    }),
  );
}

/** Whether a guest that could not be cleaned up keeps its host and its resources. */
function accountsForLeftovers({ quirks }: Deployment): boolean {
  return !quirks.failed_cleanup_forgets_guest || quirks.error_servers === 'release_when_clean';
}

/** Where nothing handles a timeout, the build just ends, and leaves the row as it is. */
const givenUp = { target: 'releasingAllocation', actions: 'markTimeout' } as const;

/** Nova tries no other host after a failure while networks and disks are set up. */
const setupFailures = {
  refused: { target: 'abortingClaim', actions: 'markDeleted' },
  timeout: { target: 'abortingClaim', actions: 'markSetupTimeout' },
} as const;

type Answers =
  Granted | Timeout | TimerRang | SaveReply | TrackerReply | PolicyReply | SpawnReply | DestroyReply | Done | Result;

/** One attempt to build a server on one host. The claim comes before the late check, and is visible to others. */
export const buildMachine = defineActor({
  role: BUILD,
  types: {} as Types<Attempt, Answers>,
  guards: {
    hostHasRestarted: ({ context }) => context.restarted,
    hasLateCheck: ({ context }) => hasLateCheck(context.env, context.server),
    hasOwnChecks: ({ context }) => hasOwnChecks(context.env, context.server),
    canBeInterrupted: ({ context }) => context.env.canInterrupt(context.server),
    seesMigrations: ({ context }) => hasLateCheck(context.env, context.server) && context.env.hasMoves,
    isViolation: ({ event }) => narrow(event, 'raised').error !== TIMED_OUT,
    hasLimits: ({ context }) => context.limits !== undefined,
    needsFit: ({ context }) => needsFit(context.env, context),
    resetsLater: ({ context }) => context.env.endsApart(context, 'notice'),
    countsLater: ({ context }) => blameFor(context) !== null && context.env.endsApart(context, 'reschedule'),
    wasDeleted: ({ context }) => context.deleted,
    canRetry: ({ context }) => context.retry !== null && RETRIED.includes(context.failure),
    destroysOwnGuest: ({ context }) => !context.env.quirks.deleted_build_keeps_guest,
    wasOvertaken: ({ context, event }) => narrow(event, 'refused').taskCleared === true && context.env.hasPlacement,
    // This was run only on releases with Placement.
    savesOnceMore: ({ context }) => context.env.hasPlacement,
    isWithinClaim: ({ context }) => context.env.flow.activatesWithinClaim,
    abortClearsHost: ({ context }) => context.env.flow.abortClearsHost,
    accountsForLeftoverGuest: ({ context, event }) =>
      narrow(event, 'spawnFailed').guestRemains && accountsForLeftovers(context.env),
    failedPolicy: ({ context }) => context.failure === 'policy',
    keepsAllocation: ({ context }) =>
      context.failure === 'policy' && context.env.quirks.policy_failure_keeps_allocation,
  },
  calls: {
    awaitHost: () => acquire(STARTING),
    lockInstance: ({ context }) => acquire(instanceLock(context.server)),
    takeSlot: ({ context }) => acquire(buildSlots(context.env)),
    lockTracker: () => acquire(TRACKER_LOCK),
    saveStart: ({ context }) => save(context.server, { type: 'startBuild' }),
    saveHost: ({ context }) => save(context.server, { type: 'setHost', host: context.host, cells: context.cells }),
    clearHost: ({ context }) => save(context.server, { type: 'setHost', host: null }),
    saveNetworking: ({ context }) => save(context.server, { type: 'beginNetworking' }),
    saveMapping: ({ context: { env, server } }) =>
      save(server, { type: 'beginMapping', guarded: !env.quirks.device_mapping_overwrites_delete }),
    saveSpawning: ({ context: { env, server } }) =>
      save(server, { type: 'beginSpawn', expected: env.canInterrupt(server) ? 'block_device_mapping' : null }),
    saveActive: ({ context }) => save(context.server, { type: 'activate' }),
    saveScheduling: ({ context: { env, server } }) =>
      save(server, {
        type: 'reschedule',
        guarded: !env.quirks.reschedule_overwrites_delete,
        clearsHost: env.flow.abortClearsHost,
      }),
    saveAnyway: ({ context }) => save(context.server, { type: 'saveAnyway' }),
    saveFault: ({ context }) =>
      save(context.server, {
        type: 'fail',
        fault: faultOf(context),
        clearsHost: context.env.flow.abortClearsHost,
        isFirst: true,
      }),
    saveFaultAgain: ({ context }) =>
      save(context.server, {
        type: 'fail',
        fault: { ...faultOf(context), name: 'MessagingTimeout', isSecond: true },
        clearsHost: true,
      }),
    saveFaultInPlace: ({ context }) => save(context.server, { type: 'fail', fault: faultOf(context) }),
    testClaim: ({ context: { server, flavor, host, limits = [] } }) =>
      call(trackerAt(host), { type: 'test', claim: { server, flavor }, limits }),
    fitClaim: ({ context: { env, server, flavor, cells, host } }) =>
      call(trackerAt(host), {
        type: 'fit',
        claim: askingAgain(env, { server, flavor, cells }),
        claimant: bootOf(env, server).forced_host === undefined ? 'scheduled' : 'forced',
      }),
    addUsage: ({ context: { server, flavor, cells, host } }) =>
      call(trackerAt(host), { type: 'claim', claim: { server, flavor, cells } }),
    dropUsage: ({ context: { server, host } }) => call(trackerAt(host), { type: 'drop', server }),
    publishUsage: ({ context, event }) => publishUsage(context.host, narrow(event, 'usage')),
    publishDropped: ({ context }) => publishUsage(context.host, context.dropped as UsageReply),
    checkPolicy: ({ context: { server, host } }) => viaConductor(ask(checkPolicy, { server, host })),
    checkPolicyWithMoves: ({ context: { server, host, attempt } }) =>
      callLocally({
        role: LATE_CHECK,
        name: `build(${server}#${attempt})`,
        on: computeProcess(host),
        order: { server },
      }),
    checkOwn: ({ context: { server, host, flavor } }) => checkOwn({ server, host, flavor }),
    spawnGuest: ({ context: { server, flavor, cells, host } }) => spawnGuest(host, { server, flavor, cells }),
    destroyGuest: ({ context }) => destroyGuest(context.host, context.server),
    deleteAllocation: ({ context }) => releaseAllocations(context.env, [context.server]),
    pause: () => setTimer(BUILD_END, 0),
  },
  actions: {
    passOn: emit(release(STARTING)),
    unlockTracker: emit(release(TRACKER_LOCK)),
    noteStart: emit(({ context: { server, host, attempt } }) => note({ type: 'buildStarted', server, host, attempt })),

    noteKept: emit(({ context: { server, host } }) => note({ type: 'allocationKept', server, host, after: 'policy' })),

    keepCells: assign(({ event }) => ({ cells: narrow(event, 'fits').cells })),
    unfitCells: assign(({ context: { cells } }) => ({ cells: cells && unfitted(cells) })),
    keepUsage: assign(({ event }) => ({ dropped: narrow(event, 'usage') })),
    forgetUsage: assign({ dropped: undefined }),
    markDeleted: assign({ deleted: true }),
    // An exception replaces whichever was being handled.
    markTimeout: assign(({ context: { env, failure } }) => ({
      failure: 'timeout',
      deleted: false,
      ...(env.hasPlacement && (failure === 'driver' || failure === 'cleanup') && { replaced: failure }),
    })),
    markSetupTimeout: assign({ failure: 'setup' }),
    markActivationTimeout: assign({ failure: 'activation' }),
    markOvertaken: assign({ failure: 'overtaken' }),
    markClaimFailure: assign({ failure: 'claim' }),
    markPolicyFailure: assign({ failure: 'policy' }),
    markDriverFailure: assign(({ event }) => ({
      failure: narrow(event, 'spawnFailed').guestRemains ? 'cleanup' : 'driver',
    })),
    // From here on only the host matters, and forgetting the rest lets equal states merge.
    forgetRetry: assign({ retry: null }),

    castReschedule: emit(({ context }) => handBack(context)),
    announceSuccess: emit(({ context: { env, server, host } }) =>
      tellSchedulers(env, host, { type: 'arrived', server }),
    ),
    forgiveHost: emit(({ context }) => perform(forgive, context.host)),
    blameHost: emit(({ context }) => {
      const failure = blameFor(context);
      return all(
        failure !== null && send(trackerAt(context.host), { type: 'buildFailed', server: context.server, failure }),
      );
    }),
  },
}).createMachine({
  id: 'build',
  context: ({ input: { env, order, restarted } }) => ({
    env,
    ...order,
    restarted: restarted && !env.hasMoves,
    failure: null,
    deleted: false,
  }),
  initial: 'received',
  states: {
    received: { always: [{ guard: 'hostHasRestarted', target: 'waitingForHost' }, { target: 'waitingForInstance' }] },
    waitingForHost: { entry: 'awaitHost', exit: 'passOn', on: { granted: 'waitingForInstance' } },
    waitingForInstance: { entry: 'lockInstance', on: { granted: 'waitingForSlot' } },
    waitingForSlot: { entry: 'takeSlot', on: { granted: 'starting' } },
    starting: {
      entry: ['noteStart', 'saveStart'],
      on: { saved: 'claiming', refused: { target: 'releasingAllocation', actions: 'markDeleted' }, timeout: givenUp },
    },
    claiming: {
      exit: 'unlockTracker',
      initial: 'waitingForTracker',
      states: {
        waitingForTracker: {
          entry: 'lockTracker',
          on: {
            granted: [
              { guard: 'hasLimits', target: 'testingLimits' },
              { guard: 'needsFit', target: 'fitting' },
              { target: 'settingHost' },
            ],
          },
        },
        testingLimits: { entry: 'testClaim', on: { fits: 'settingHost' } },
        fitting: { entry: 'fitClaim', on: { fits: { target: 'settingHost', actions: 'keepCells' } } },
        settingHost: { entry: 'saveHost', on: { saved: 'addingUsage' } },
        addingUsage: { entry: 'addUsage', on: { usage: 'publishing' } },
        publishing: { entry: 'publishUsage' },
      },
      on: {
        done: [
          { guard: 'seesMigrations', target: 'checkingPolicyWithMoves' },
          { guard: 'hasLateCheck', target: 'checkingPolicy' },
          { target: 'policyHeld' },
        ],
        timeout: { target: 'aborted', actions: 'markTimeout' },
        insufficient: { target: 'aborted', actions: 'markClaimFailure' },
        raised: { target: 'aborted', actions: 'markClaimFailure' },
        refused: { target: 'releasingAllocation', actions: 'markDeleted' },
      },
    },
    checkingPolicyWithMoves: {
      entry: 'checkPolicyWithMoves',
      on: {
        returned: 'policyHeld',
        raised: [
          { guard: 'isViolation', target: 'abortingClaim', actions: 'markPolicyFailure' },
          { target: 'abortingClaim', actions: 'markTimeout' },
        ],
      },
    },
    checkingPolicy: {
      entry: 'checkPolicy',
      on: {
        policyHolds: 'policyHeld',
        policyViolated: { target: 'abortingClaim', actions: 'markPolicyFailure' },
        timeout: { target: 'abortingClaim', actions: 'markTimeout' },
      },
    },
    policyHeld: { always: [{ guard: 'hasOwnChecks', target: 'checkingOwn' }, { target: 'settingUp' }] },
    checkingOwn: {
      entry: 'checkOwn',
      on: {
        returned: 'settingUp',
        raised: { target: 'abortingClaim', actions: 'markPolicyFailure' },
        timeout: { target: 'abortingClaim', actions: 'markTimeout' },
      },
    },
    // If nothing can come between the three saves before the spawn, the last stands for them all.
    settingUp: { always: [{ guard: 'canBeInterrupted', target: 'networking' }, { target: 'preparing' }] },
    networking: { entry: 'saveNetworking', on: { saved: 'mappingDevices', ...setupFailures } },
    mappingDevices: { entry: 'saveMapping', on: { saved: 'preparing', ...setupFailures } },
    preparing: {
      entry: 'saveSpawning',
      on: {
        saved: 'spawning',
        refused: [
          { guard: 'wasOvertaken', target: 'abortingClaim', actions: 'markOvertaken' },
          { target: 'abortingClaim', actions: 'markDeleted' },
        ],
        timeout: { target: 'abortingClaim', actions: 'markTimeout' },
      },
    },
    spawning: {
      entry: 'spawnGuest',
      on: {
        spawned: { target: 'saving', actions: 'forgetRetry' },
        spawnFailed: [
          { guard: 'accountsForLeftoverGuest', target: 'failingInPlace', actions: 'markDriverFailure' },
          { target: 'abortingClaim', actions: 'markDriverFailure' },
        ],
      },
    },
    saving: {
      entry: 'saveActive',
      on: {
        saved: [
          { guard: 'resetsLater', target: 'announced', actions: 'announceSuccess' },
          { target: 'active', actions: 'announceSuccess' },
        ],
        refused: [
          { guard: 'wasOvertaken', target: 'cleaningUp', actions: 'markOvertaken' },
          { guard: 'destroysOwnGuest', target: 'destroyingGuest', actions: 'markDeleted' },
          { guard: 'isWithinClaim', target: 'abortingClaim', actions: 'markDeleted' },
          { target: 'cleaningUp', actions: 'markDeleted' },
        ],
        timeout: [
          { guard: 'isWithinClaim', target: 'abortingClaim', actions: 'markActivationTimeout' },
          { target: 'cleaningUp', actions: 'markActivationTimeout' },
        ],
      },
    },
    // The fields of the failed save are still dirty, and the clean-up of the networks saves them with no guard.
    cleaningUp: {
      entry: 'saveAnyway',
      on: {
        saved: 'aborted',
        refused: { target: 'aborted', actions: 'markDeleted' },
        timeout: [{ guard: 'savesOnceMore', target: 'activatingAgain', actions: 'markTimeout' }, givenUp],
      },
    },
    // An exception that escapes the build has its task cleared, and that save carries what the last failed to write.
    activatingAgain: {
      entry: 'saveAnyway',
      on: { saved: 'republishing', refused: 'releasingAllocation', timeout: 'releasingAllocation' },
    },
    republishing: {
      exit: 'unlockTracker',
      initial: 'waitingForTracker',
      states: {
        waitingForTracker: { entry: 'lockTracker', on: { granted: 'countingUsage' } },
        countingUsage: { entry: 'addUsage', on: { usage: 'publishing' } },
        publishing: { entry: 'publishUsage' },
      },
      on: { done: 'releasingAllocation', raised: 'releasingAllocation', timeout: 'releasingAllocation' },
    },
    failingAgain: {
      entry: 'saveFaultAgain',
      on: { saved: 'releasingAllocation', refused: 'releasingAllocation', timeout: 'releasingAllocation' },
    },
    destroyingGuest: { entry: 'destroyGuest', on: { destroyed: 'abortingClaim', destroyFailed: 'failed' } },
    // The usage that is published is that of before the save, and so can miss another build's failure.
    abortingClaim: {
      exit: ['unlockTracker', 'forgetUsage', 'unfitCells'],
      initial: 'waitingForTracker',
      states: {
        waitingForTracker: { entry: 'lockTracker', on: { granted: 'droppingUsage' } },
        droppingUsage: {
          entry: 'dropUsage',
          on: {
            usage: { target: 'dropped', actions: 'keepUsage' },
            untracked: { guard: 'abortClearsHost', target: 'clearingUntracked' },
          },
        },
        dropped: { always: [{ guard: 'abortClearsHost', target: 'clearingHost' }, { target: 'publishing' }] },
        clearingHost: { entry: 'clearHost', on: { saved: 'publishing' } },
        clearingUntracked: { entry: 'clearHost' },
        publishing: { entry: 'publishDropped' },
      },
      on: {
        done: 'aborted',
        saved: 'aborted',
        untracked: 'aborted',
        raised: 'aborted',
        refused: { target: 'aborted', actions: 'markDeleted' },
        timeout: { target: 'aborted', actions: 'markTimeout' },
      },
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
      on: {
        saved: 'releasingForRetry',
        refused: { target: 'releasingAllocation', actions: 'markDeleted' },
        timeout: givenUp,
      },
    },
    releasingForRetry: {
      entry: 'deleteAllocation',
      on: {
        done: [
          { guard: 'countsLater', target: 'handedBack', actions: 'castReschedule' },
          { target: 'failed', actions: 'castReschedule' },
        ],
      },
    },
    failing: {
      entry: 'saveFault',
      on: {
        saved: [{ guard: 'keepsAllocation', target: 'failed', actions: 'noteKept' }, { target: 'releasingAllocation' }],
        timeout: [{ guard: 'savesOnceMore', target: 'failingAgain', actions: 'markTimeout' }, givenUp],
        // Nova passes over a server that is gone by now, so the build ends as its failure has it.
        refused: [
          { guard: 'keepsAllocation', target: 'failed' },
          { guard: 'failedPolicy', target: 'releasingAllocation' },
          { target: 'releasingAllocation', actions: 'markDeleted' },
        ],
      },
    },
    failingInPlace: { entry: 'saveFaultInPlace', on: { saved: 'failed', refused: 'failed', timeout: 'failed' } },
    releasingAllocation: { entry: 'deleteAllocation', on: { done: 'failed' } },
    // The last message goes out before `failed_builds` changes, so what follows from it can publish the old count.
    announced: { entry: 'pause', on: { timer: 'active' } },
    handedBack: { entry: 'pause', on: { timer: 'failed' } },
    active: { type: 'final', entry: 'forgiveHost' },
    failed: { type: 'final', entry: 'blameHost' },
  },
});
