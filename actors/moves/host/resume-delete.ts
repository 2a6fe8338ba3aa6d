import { assign, emit } from 'xstate';
import { acquire, ask, type Granted, release, reply, type Timeout } from '../../../src/kernel/effects.ts';
import { defineActor } from '../../../src/kernel/statechart.ts';
import { save as saveRow, TRACKER_LOCK } from '../../compute/services.ts';
import { RETURNED } from '../../copies.ts';
import type { Done, SaveReply } from '../../messages.ts';
import { RESUME_DELETE } from '../../move-roles.ts';
import { deleteAllocations } from '../../placement/allocations.ts';
import { announce, branch, type Handling, handling, kept, removeGuest, type Steps, save, step } from '../handling.ts';
import { passingTracker } from '../tracking.ts';

interface Context extends Handling {
  /** The row was saved as deleted before the host started, so Nova takes the guest for gone. */
  readonly wasMarked: boolean;
}

/** A starting host's end of a delete. It takes no lock on the server, and its tracker counts nothing yet. */
export const resumeDeleteMachine = defineActor({
  role: RESUME_DELETE,
  types: {} as Steps<Context, Granted | Done | SaveReply | Timeout>,
  guards: { wasMarked: ({ context }) => context.wasMarked },
  calls: {
    removeGuest: ({ context }) => removeGuest(context, context.copy.server),
    saveDeleted: ({ context }) => save(context, { state: 'terminated', task: null, isOff: true }),
    lockTracker: () => acquire(TRACKER_LOCK),
    deleteAllocation: ({ context }) => ask(deleteAllocations, [context.copy.server]),
    tellSchedulers: ({ context }) => announce(context, 'left'),
    destroyRow: ({ context: { copy } }) => saveRow(copy.server, { type: 'destroy', ifHostless: copy.host === null }),
    saveError: ({ context }) => save(context, { state: 'error' }),
  },
  actions: {
    keep: assign(({ event }) => kept(event)),
    unlockTracker: emit(release(TRACKER_LOCK)),
    answer: emit(reply(RETURNED)),
  },
}).createMachine({
  id: 'resumeDelete',
  context: ({ input }) => ({ ...handling(RESUME_DELETE, input), wasMarked: input.order.copy.state === 'terminated' }),
  initial: 'received',
  states: {
    received: branch('wasMarked', 'destroyingRowFirst', 'removingGuest'),
    destroyingRowFirst: { entry: 'destroyRow', on: { saved: 'passingTracker', refused: 'done', timeout: 'done' } },
    removingGuest: step('removeGuest', 'savingDeleted'),
    savingDeleted: step('saveDeleted', 'passingTracker'),
    passingTracker: passingTracker('releasingAllocation'),
    releasingAllocation: { entry: 'deleteAllocation', on: { done: 'announcing' } },
    announcing: step('tellSchedulers', 'announced'),
    announced: branch('wasMarked', 'done', 'destroyingRow'),
    destroyingRow: { entry: 'destroyRow', on: { saved: 'done', refused: 'failing', timeout: 'failing' } },
    failing: step('saveError', 'done', 'done'),
    done: { type: 'final', entry: 'answer' },
  },
});
