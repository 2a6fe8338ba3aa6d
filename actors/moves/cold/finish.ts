import { assign } from 'xstate';
import { defineActor } from '../../../src/kernel/statechart.ts';
import { applying, withChanges } from '../../copies.ts';
import { FINISH_RESIZE, FINISH_REVERT } from '../../move-roles.ts';
import {
  announce,
  branch,
  castTo,
  dropClaim,
  FINAL,
  type Handling,
  handling,
  kept,
  migrationIn,
  noteFault,
  type Steps,
  save,
  startGuest,
  step,
  unwind,
  updateUsage,
  writeMigration,
} from '../handling.ts';

const isResize = (context: Handling): boolean => migrationIn(context).type === 'resize';

/** The destination's last part of a cold move, after which the server waits in VERIFY_RESIZE. */
export const finishResizeMachine = defineActor({
  role: FINISH_RESIZE,
  types: {} as Steps<Handling>,
  guards: {
    // On its own host the server is counted in both sizes until the confirm or the revert.
    countsArrival: ({ context }) =>
      !context.env.quirks.audit_miscounts_arrival && migrationIn(context).source !== context.host,
    strandsGuest: ({ context }) => context.env.quirks.failed_finish_strands_guest,
  },
  calls: {
    saveFlavor: ({ context }) => {
      const { flavor: oldFlavor, newFlavor } = context.copy;
      const flavor = isResize(context) ? (newFlavor ?? oldFlavor) : oldFlavor;
      return save(
        context,
        { oldFlavor, flavor, ...applying(context.copy, 'to'), task: 'resize_finish' },
        { expects: ['resize_migrated'] },
      );
    },
    countArrival: ({ context }) => updateUsage(context, true),
    startGuest: ({ context }) => startGuest(context, context.copy),
    markFinished: ({ context }) => writeMigration(context, { status: 'finished' }),
    saveResized: ({ context }) =>
      save(context, { state: 'resized', task: null, isOff: false }, { expects: ['resize_finish'] }),
    tellSchedulers: ({ context }) => announce(context, 'arrived'),
    recordFault: ({ context }) => noteFault(context, context.error),
    saveReverting: ({ context }) => save(context, { task: 'resize_reverting' }, { expects: ['resize_finish'] }),
    dropClaim: ({ context }) => dropClaim(context, context.copy.newFlavor),
    castToSource: ({ context }) => castTo(context, FINISH_REVERT, migrationIn(context).source),
    unwind: ({ context }) =>
      unwind(context, ['errorServer', 'dropAllocation', 'recordFault', 'errorMigration', 'clearTask']),
  },
  actions: {
    keep: assign(({ event }) => kept(event)),
    takeBackFlavor: assign(({ context }) => {
      const { copy } = context;
      return { copy: isResize(context) ? withChanges(copy, { flavor: copy.oldFlavor ?? copy.flavor }) : copy };
    }),
  },
}).createMachine({
  id: 'finishResize',
  context: ({ input }) => handling(FINISH_RESIZE, input),
  initial: 'savingFlavor',
  states: {
    savingFlavor: step('saveFlavor', 'flavorSaved'),
    flavorSaved: branch('countsArrival', 'countingArrival', 'startingGuest'),
    countingArrival: step('countArrival', 'startingGuest'),
    startingGuest: step('startGuest', 'markingFinished', 'notStarted'),
    markingFinished: step('markFinished', 'savingResized'),
    savingResized: step('saveResized', 'announcing'),
    announcing: step('tellSchedulers', 'done'),
    notStarted: {
      always: [{ guard: 'strandsGuest', target: 'failing', actions: 'takeBackFlavor' }, { target: 'recordingFault' }],
    },
    recordingFault: step('recordFault', 'savingReverting'),
    savingReverting: step('saveReverting', 'droppingClaim'),
    droppingClaim: step('dropClaim', 'handingBack'),
    handingBack: step('castToSource', 'done'),
    failing: step('unwind', 'done', 'done'),
    done: FINAL,
  },
});
