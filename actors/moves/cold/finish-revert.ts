import { assign } from 'xstate';
import { defineActor } from '../../../src/kernel/statechart.ts';
import { applying, isOpen } from '../../copies.ts';
import { FINISH_REVERT } from '../../move-roles.ts';
import {
  branch,
  clearFlavors,
  FINAL,
  type Handling,
  handling,
  kept,
  migrationIn,
  NO_FLAVORS,
  raise,
  reallocate,
  restartGuest,
  type Steps,
  save,
  step,
  unwind,
  updateUsage,
  writeMigration,
} from '../handling.ts';

const REVERTING = { expects: ['resize_reverting'] } as const;

/** The source's part of a revert. It makes no claim and no late check, and tells no scheduler. */
export const finishRevertMachine = defineActor({
  role: FINISH_REVERT,
  types: {} as Steps<Handling>,
  guards: {
    isClosedAlready: ({ context }) => !isOpen(migrationIn(context).status),
    clearsFlavorsLate: ({ context }) => context.env.quirks.flavors_cleared_late,
  },
  calls: {
    saveOldHost: ({ context }) => {
      const { oldFlavor: flavor } = context.copy;
      if (!flavor) return raise('AttributeError');
      // Nova's destination has saved the old cells already, unless a fix has it leave that to the source.
      return save(context, { flavor, host: migrationIn(context).source, ...applying(context.copy, 'from') }, REVERTING);
    },
    countArrival: ({ context }) => updateUsage(context, true),
    closeMigration: ({ context }) => writeMigration(context, { status: 'reverted' }),
    restoreAllocation: ({ context }) => reallocate(context, 'restore'),
    restartGuest: ({ context }) => restartGuest(context, context.copy),
    saveLaunch: ({ context }) => save(context, {}, { ...REVERTING, context: null, touches: true }),
    saveActive: ({ context }) =>
      save(context, { state: 'active', task: null, ...(!context.env.quirks.flavors_cleared_late && NO_FLAVORS) }),
    clearFlavors: ({ context }) => clearFlavors(context),
    unwind: ({ context }) =>
      unwind(context, ['errorServer', 'clearFlavors', 'recordFault', 'errorMigration', 'clearTask']),
    unwindLate: ({ context }) => unwind(context, ['recordFault', 'errorMigration', 'clearTask']),
  },
  actions: { keep: assign(({ event }) => kept(event)) },
}).createMachine({
  id: 'finishRevert',
  context: ({ input }) => handling(FINISH_REVERT, input),
  initial: 'changingHost',
  states: {
    changingHost: step('saveOldHost', 'hostChanged'),
    hostChanged: branch('isClosedAlready', 'restoringAllocation', 'countingArrival'),
    countingArrival: step('countArrival', 'closingMigration'),
    closingMigration: step('closeMigration', 'restoringAllocation'),
    restoringAllocation: step('restoreAllocation', 'startingGuest'),
    startingGuest: step('restartGuest', 'savingLaunch'),
    savingLaunch: step('saveLaunch', 'savingActive'),
    savingActive: step('saveActive', 'active'),
    active: branch('clearsFlavorsLate', 'clearingFlavors', 'done'),
    clearingFlavors: step('clearFlavors', 'done', 'failingLate'),
    failing: step('unwind', 'done', 'done'),
    failingLate: step('unwindLate', 'done', 'done'),
    done: FINAL,
  },
});
