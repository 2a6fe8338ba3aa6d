import { assign, emit } from 'xstate';
import { acquire, ask, call, release } from '../../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../../src/kernel/statechart.ts';
import { unfitted } from '../../../src/resources/cells.ts';
import { askingAgain, NO_ROOM, needsFit } from '../../compute/fitting.ts';
import { instanceLock, TRACKER_LOCK } from '../../compute/services.ts';
import { cellChange, withChanges } from '../../copies.ts';
import { note } from '../../facts.ts';
import { RESPAWN } from '../../move-roles.ts';
import { deleteAllocations } from '../../placement/allocations.ts';
import { trackerAt } from '../../roles.ts';
import {
  announce,
  branch,
  checkOwnRules,
  checkPolicy,
  claimIn,
  FINAL,
  type Handling,
  handling,
  kept,
  type Steps,
  save,
  startGuest,
  step,
  unwind,
} from '../handling.ts';
import { publish, type TrackerAnswer } from '../tracking.ts';

/** The destination's part of an unshelve. It claims as a build does, but makes no late check and is never retried. */
export const respawnMachine = defineActor({
  role: RESPAWN,
  types: {} as Steps<Handling, TrackerAnswer>,
  guards: {
    skipsLateCheck: ({ context }) => context.env.quirks.unshelve_skips_late_check,
    needsFit: ({ context }) => needsFit(context.env, context.copy),
  },
  calls: {
    lockInstance: ({ context }) => acquire(instanceLock(context.copy.server)),
    saveSpawning: ({ context }) => save(context, { task: 'spawning' }),
    lockTracker: () => acquire(TRACKER_LOCK),
    fitClaim: ({ context: { env, host, copy } }) =>
      call(trackerAt(host), { type: 'fit', claim: askingAgain(env, claimIn(copy)), claimant: 'scheduled' }),
    saveHost: ({ context }) => save(context, { host: context.host }),
    addUsage: ({ context: { host, copy } }) =>
      call(trackerAt(host), { type: 'claim', claim: claimIn(copy), isUnshelve: true }),
    publishUsage: ({ context, event }) => publish(context, narrow(event, 'usage')),
    checkPolicy: ({ context }) => checkPolicy(context),
    checkOwn: ({ context }) => checkOwnRules(context),
    startGuest: ({ context }) => startGuest(context, context.copy),
    saveActive: ({ context }) =>
      save(context, { state: 'active', task: null, isOff: false }, { expects: ['spawning'] }),
    tellSchedulers: ({ context }) => announce(context, 'arrived'),
    clearHost: ({ context }) => {
      const { copy } = context;
      return save(context, { host: null, ...cellChange(copy, copy.cells && unfitted(copy.cells)) });
    },
    dropUsage: ({ context: { host, copy } }) => call(trackerAt(host), { type: 'drop', server: copy.server }),
    deleteAllocation: ({ context }) => ask(deleteAllocations, [context.copy.server]),
    unwind: ({ context }) => unwind(context, ['recordFault', 'clearTask']),
  },
  actions: {
    keep: assign(({ event }) => kept(event)),
    noteTry: emit(({ context: { copy, host } }) => note({ type: 'hostTried', server: copy.server, host })),
    unlockTracker: emit(release(TRACKER_LOCK)),
    keepCells: assign(({ context: { copy }, event }) => ({
      copy: withChanges(copy, cellChange(copy, narrow(event, 'fits').cells)),
    })),
    keepRefusal: assign({ error: NO_ROOM }),
    forgetHost: assign(({ context }) => ({ copy: withChanges(context.copy, { host: null }) })),
  },
}).createMachine({
  id: 'respawn',
  context: ({ input }) => handling(RESPAWN, input),
  entry: 'noteTry',
  initial: 'waitingForInstance',
  states: {
    waitingForInstance: { entry: 'lockInstance', on: { granted: 'savingSpawning' } },
    savingSpawning: step('saveSpawning', 'claiming'),
    claiming: {
      exit: ['keep', 'unlockTracker'],
      initial: 'waitingForTracker',
      states: {
        waitingForTracker: {
          entry: 'lockTracker',
          on: { granted: [{ guard: 'needsFit', target: 'fitting' }, { target: 'settingHost' }] },
        },
        fitting: { entry: 'fitClaim', on: { fits: { target: 'settingHost', actions: 'keepCells' } } },
        settingHost: { entry: 'saveHost', on: { returned: { target: 'addingUsage', actions: 'keep' } } },
        addingUsage: { entry: 'addUsage', on: { usage: 'publishing' } },
        publishing: { entry: 'publishUsage' },
      },
      on: {
        done: 'claimed',
        insufficient: { target: 'releasingAllocation', actions: 'keepRefusal' },
        raised: 'releasingAllocation',
      },
    },
    claimed: branch('skipsLateCheck', 'checkingOwn', 'checkingPolicy'),
    checkingPolicy: step('checkPolicy', 'checkingOwn', 'abortingClaim'),
    checkingOwn: step('checkOwn', 'spawning', 'abortingClaim'),
    spawning: step('startGuest', 'savingActive', 'abortingClaim'),
    savingActive: step('saveActive', 'announcing'),
    announcing: step('tellSchedulers', 'done'),
    abortingClaim: {
      exit: ['keep', 'unlockTracker'],
      initial: 'waitingForTracker',
      states: {
        waitingForTracker: { entry: 'lockTracker', on: { granted: 'clearingHost' } },
        clearingHost: {
          entry: 'clearHost',
          exit: 'keep',
          on: { returned: 'droppingUsage', raised: 'droppingUnpublished' },
        },
        droppingUnpublished: { entry: 'dropUsage' },
        droppingUsage: { entry: 'dropUsage', on: { usage: 'publishing' } },
        publishing: { entry: 'publishUsage' },
      },
      on: {
        done: 'releasingAllocation',
        usage: 'releasingAllocation',
        untracked: 'releasingAllocation',
        raised: 'releasingAllocation',
      },
    },
    releasingAllocation: { entry: 'deleteAllocation', on: { done: { target: 'failing', actions: 'forgetHost' } } },
    failing: step('unwind', 'done', 'done'),
    done: FINAL,
  },
});
