import { assign, emit } from 'xstate';
import { reply } from '../../../src/kernel/effects.ts';
import { defineActor } from '../../../src/kernel/statechart.ts';
import { BEING_DELETED, NOT_FOUND, raised, WRONG_TASK } from '../../copies.ts';
import { type Cleanup, UNWIND, type Unwinding } from '../../move-roles.ts';
import {
  clearFlavors,
  type Handling,
  kept,
  noteFault,
  placeOf,
  reallocate,
  type Steps,
  save,
  step,
  updateUsage,
  writeMigration,
} from '../handling.ts';

type Context = Handling & Omit<Unwinding, 'error'> & { readonly layer: Cleanup | null };

/** Nova's handlers leave an exception alone that says that somebody else has the server. */
const SKIPPED_FOR: Partial<Record<Cleanup, readonly (string | null)[]>> = {
  recordFault: [NOT_FOUND],
  clearTask: [BEING_DELETED, WRONG_TASK],
};

const isAt =
  (layer: Cleanup) =>
  ({ context }: { context: Context }): boolean =>
    context.layer === layer;

/** These layers log an exception of their own, and pass on the one in hand. */
const quietly = <const Made extends string>(
  made: Made,
): { entry: Made; exit: 'keepQuietly'; on: { returned: 'next'; raised: 'next' } } => ({
  entry: made,
  exit: 'keepQuietly',
  on: { returned: 'next', raised: 'next' },
});

/**
 * Takes an exception through the layers of handling that Nova wraps round a compute's handler. None of their saves is
 * guarded, and each also writes what an earlier save failed to.
 */
export const unwindMachine = defineActor({
  role: UNWIND,
  types: {} as Steps<Context>,
  guards: {
    errsMigration: isAt('errorMigration'),
    rollsBack: (args) => isAt('errorServer')(args) && args.context.rollBackTo !== undefined,
    errsServer: isAt('errorServer'),
    restores: isAt('restoreAllocation'),
    drops: isAt('dropAllocation'),
    clearsFlavors: isAt('clearFlavors'),
    recordsFault: isAt('recordFault'),
    clearsTask: isAt('clearTask'),
  },
  calls: {
    errorMigration: ({ context }) => writeMigration(context, { status: 'error' }),
    saveError: ({ context }) => save(context, { state: 'error' }),
    saveRollback: ({ context }) => save(context, { state: context.rollBackTo, task: null }),
    restoreAllocation: ({ context }) => reallocate(context, 'restore'),
    dropAllocation: ({ context }) => reallocate(context, 'drop'),
    clearFlavors: ({ context }) => clearFlavors(context),
    recordFault: ({ context }) => noteFault(context, context.error),
    clearTask: ({ context }) => save(context, { task: null }),
    updateUsage: ({ context }) => updateUsage(context),
  },
  actions: {
    takeLayer: assign(({ context: { cleanups, error } }) => {
      const index = cleanups.findIndex((each) => !SKIPPED_FOR[each]?.includes(error));
      return { layer: cleanups[index] ?? null, cleanups: cleanups.slice(index + 1) };
    }),
    keep: assign(({ event }) => kept(event)),
    keepQuietly: assign(({ context, event }) => ({ ...kept(event), error: context.error })),
    answer: emit(({ context: { error, copy, migration } }) => reply({ ...raised(error ?? ''), copy, migration })),
  },
}).createMachine({
  id: 'unwind',
  context: ({ input }) => ({ ...placeOf(UNWIND, input), ...input.order, yes: false, layer: null }),
  initial: 'next',
  states: {
    next: {
      entry: 'takeLayer',
      always: [
        { guard: 'errsMigration', target: 'failingMigration' },
        { guard: 'rollsBack', target: 'rollingBack' },
        { guard: 'errsServer', target: 'failingServer' },
        { guard: 'restores', target: 'restoringAllocation' },
        { guard: 'drops', target: 'droppingAllocation' },
        { guard: 'clearsFlavors', target: 'clearingFlavors' },
        { guard: 'recordsFault', target: 'recordingFault' },
        { guard: 'clearsTask', target: 'clearingTask' },
        { target: 'done' },
      ],
    },
    failingMigration: quietly('errorMigration'),
    rollingBack: step('saveRollback', 'updatingUsage', 'next'),
    failingServer: quietly('saveError'),
    restoringAllocation: step('restoreAllocation', 'next', 'next'),
    droppingAllocation: step('dropAllocation', 'next', 'next'),
    clearingFlavors: step('clearFlavors', 'next', 'next'),
    recordingFault: step('recordFault', 'next', 'next'),
    clearingTask: { entry: 'clearTask', exit: 'keepQuietly', on: { returned: 'updatingUsage', raised: 'next' } },
    updatingUsage: quietly('updateUsage'),
    done: { type: 'final', entry: 'answer' },
  },
});
