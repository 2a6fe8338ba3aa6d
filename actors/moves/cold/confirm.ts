import { assign, emit } from 'xstate';
import { acquire, ask, type Granted, reply } from '../../../src/kernel/effects.ts';
import { defineActor } from '../../../src/kernel/statechart.ts';
import { instanceLock } from '../../compute/services.ts';
import { NOT_FOUND } from '../../copies.ts';
import { readContext, readServer } from '../../database/updates.ts';
import { CONFIRM } from '../../move-roles.ts';
import {
  announce,
  answerOf,
  branch,
  clearFlavors,
  dropClaim,
  type Handling,
  handling,
  kept,
  locally,
  migrationIn,
  NO_FLAVORS,
  raise,
  raising,
  reallocate,
  removeGuest,
  type Steps,
  save,
  step,
  unwind,
} from '../handling.ts';

/** The source's confirm of a cold move. It trusts the status that its message carries, and Nova sets no task for it. */
export const confirmMachine = defineActor({
  role: CONFIRM,
  types: {} as Steps<Handling, Granted>,
  guards: {
    isGone: ({ context }) => context.error === NOT_FOUND,
    isConfirmedAlready: ({ context: { env, copy } }) => !env.quirks.confirm_clears_delete && copy.state !== 'resized',
    hasContext: ({ context }) => context.yes,
    clearsFlavorsLate: ({ context }) => context.env.quirks.flavors_cleared_late || context.error !== null,
    hasFailed: ({ context }) => context.error !== null,
  },
  calls: {
    lockInstance: ({ context }) => acquire(instanceLock(context.copy.server)),
    readServer: ({ context }) => raising(ask(readServer, context.copy.server)),
    readContext: ({ context }) => raising(ask(readContext, context.copy)),
    missContext: () => raise('AttributeError'),
    removeGuest: ({ context }) =>
      migrationIn(context).dest === context.host ? locally() : removeGuest(context, context.copy.server),
    dropClaim: ({ context }) => dropClaim(context, context.copy.oldFlavor, 'confirmed'),
    saveActive: ({ context }) => {
      const { env, copy } = context;
      const keepsDelete = copy.task === 'deleting' && !env.quirks.confirm_clears_delete;
      const cleared = !env.quirks.flavors_cleared_late && NO_FLAVORS;
      const changes = { state: 'active', ...(!keepsDelete && { task: null }), ...cleared } as const;
      return save(context, changes, { expects: [null, 'deleting', 'resize_confirming'] });
    },
    dropAllocation: ({ context }) => reallocate(context, 'drop'),
    tellSchedulers: ({ context }) => announce(context, 'left'),
    clearFlavors: ({ context }) => clearFlavors(context),
    unwind: ({ context }) => unwind(context, ['errorServer', 'recordFault', 'errorMigration']),
    unwindUnread: ({ context }) => unwind(context, ['recordFault', 'errorMigration']),
  },
  actions: {
    keep: assign(({ event }) => kept(event)),
    forgive: assign({ error: null }),
    answer: emit(({ context }) => reply(answerOf(context))),
  },
}).createMachine({
  id: 'confirm',
  context: ({ input }) => handling(CONFIRM, input),
  initial: 'waitingForInstance',
  states: {
    waitingForInstance: { entry: 'lockInstance', on: { granted: 'readingServer' } },
    readingServer: step('readServer', 'serverRead', 'serverUnread'),
    serverUnread: { always: [{ guard: 'isGone', target: 'done', actions: 'forgive' }, { target: 'failingUnread' }] },
    serverRead: branch('isConfirmedAlready', 'done', 'readingContext'),
    readingContext: step('readContext', 'contextRead', 'droppingAllocation'),
    contextRead: branch('hasContext', 'removingGuest', 'missingContext'),
    missingContext: step('missContext', 'droppingAllocation', 'droppingAllocation'),
    removingGuest: step('removeGuest', 'droppingClaim', 'droppingAllocation'),
    droppingClaim: step('dropClaim', 'savingActive', 'droppingAllocation'),
    // What follows the save is done whether or not anything before it has failed.
    savingActive: step('saveActive', 'droppingAllocation', 'droppingAllocation'),
    droppingAllocation: step('dropAllocation', 'announcing'),
    announcing: step('tellSchedulers', 'announced'),
    announced: branch('clearsFlavorsLate', 'clearingFlavors', 'done'),
    clearingFlavors: step('clearFlavors', 'flavorsCleared'),
    flavorsCleared: branch('hasFailed', 'failing', 'done'),
    failing: step('unwind', 'done', 'done'),
    failingUnread: step('unwindUnread', 'done', 'done'),
    done: { type: 'final', entry: 'answer' },
  },
});
