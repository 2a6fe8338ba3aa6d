import type { AnyStateMachine } from 'xstate';
import { buildSteps } from './build-steps.ts';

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
