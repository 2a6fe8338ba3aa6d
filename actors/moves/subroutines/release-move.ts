import { assign, emit } from 'xstate';
import { acquire, ask, call, reply } from '../../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../../src/kernel/statechart.ts';
import { TRACKER_LOCK } from '../../compute/services.ts';
import { applying, cellChange } from '../../copies.ts';
import { readContext } from '../../database/updates.ts';
import { note } from '../../facts.ts';
import { RELEASE_MOVE, type Release } from '../../move-roles.ts';
import { trackerAt } from '../../roles.ts';
import {
  answerOf,
  branch,
  type Handling,
  handling,
  kept,
  locally,
  raising,
  type Steps,
  save,
  step,
  writeMigration,
} from '../handling.ts';
import { publish, type TrackerAnswer } from '../tracking.ts';

const clearsCells = ({ env, copy }: Handling): boolean =>
  !env.quirks.dropped_claim_keeps_cells && (copy.context?.to ?? copy.context?.from) !== undefined;

/** Gives up a host's part in a move: the source's at a confirm, and the destination's at a revert or a failure. */
export const releaseMoveMachine = defineActor({
  role: RELEASE_MOVE,
  types: {} as Steps<Handling & Release, TrackerAnswer>,
  guards: {
    isConfirm: ({ context }) => context.closesAs === 'confirmed',
    isRevert: ({ context }) => context.closesAs === 'reverted',
    clearsCells: ({ context }) => clearsCells(context),
  },
  calls: {
    readContext: ({ context }) => raising(ask(readContext, context.copy)),
    saveContext: ({ context }) => save(context, applying(context.copy, 'from')),
    clearCells: ({ context }) => {
      const { copy, host } = context;
      const { migration = '', from } = copy.context ?? {};
      const isArrived = copy.host === host && copy.task === 'resize_reverting';
      return save(context, isArrived ? cellChange(copy, undefined) : {}, { context: { migration, from } });
    },
    dropContext: ({ context }) => save(context, {}, { context: null }),
    lockTracker: () => acquire(TRACKER_LOCK),
    closeMigration: ({ context }) =>
      context.closesAs ? writeMigration(context, { status: context.closesAs }) : locally(),
    dropUsage: ({ context: { host, copy, migration, flavor, closesAs, subtracts } }) => {
      const ifMoving = migration?.type === 'resize' ? null : copy.flavor;
      const other = flavor?.name === copy.flavor.name ? copy.oldFlavor : copy.flavor;
      const { server, context } = copy;
      const [own, left] = closesAs === 'confirmed' ? [context?.from, context?.to] : [context?.to, context?.from];
      const cells = subtracts === undefined ? own : (subtracts ?? undefined);
      const stays = migration?.source === migration?.dest && other ? { server, flavor: other, cells: left } : null;
      return call(trackerAt(host), { type: 'dropMove', server, flavor, ifMoving, cells, stays });
    },
    publishUsage: ({ context, event }) => publish(context, narrow(event, 'usage')),
  },
  actions: {
    keep: assign(({ event }) => kept(event)),
    noteDrop: emit(({ context: { copy, host } }) => note({ type: 'moveClaimDropped', server: copy.server, host })),
    answer: emit(({ context }) => reply({ ...answerOf(context), copy: context.copy, migration: context.migration })),
  },
}).createMachine({
  id: 'releaseMove',
  context: ({ input }) => handling(RELEASE_MOVE, input),
  initial: 'waitingForTracker',
  states: {
    waitingForTracker: { entry: 'lockTracker', on: { granted: 'closingMigration' } },
    closingMigration: step('closeMigration', 'closed', 'done'),
    closed: branch('isRevert', 'readingContext', 'droppingUsage'),
    readingContext: step('readContext', 'droppingUsage', 'done'),
    droppingUsage: {
      entry: 'dropUsage',
      on: { usage: { target: 'publishing', actions: 'noteDrop' }, raised: { target: 'done', actions: 'keep' } },
    },
    publishing: { entry: 'publishUsage', exit: 'keep', on: { done: 'published', raised: 'done' } },
    published: {
      always: [
        { guard: 'isConfirm', target: 'droppingContext' },
        { guard: 'clearsCells', target: 'clearingCells' },
        { guard: 'isRevert', target: 'savingContext' },
        { target: 'done' },
      ],
    },
    clearingCells: step('clearCells', 'done', 'done'),
    savingContext: step('saveContext', 'done', 'done'),
    droppingContext: step('dropContext', 'done', 'done'),
    done: { type: 'final', entry: 'answer' },
  },
});
