import { assign, emit } from 'xstate';
import { acquire, ask, drive, type Granted, Procedure, release, sendAtOnce } from '../../../src/kernel/effects.ts';
import { defineActor } from '../../../src/kernel/statechart.ts';
import type { Claim } from '../../claims.ts';
import { TRACKER_LOCK } from '../../compute/services.ts';
import { applying, DRIVER_ERROR, RETURNED, type Result, raised } from '../../copies.ts';
import { hasCrashed } from '../../database/liveness.ts';
import { readServer } from '../../database/updates.ts';
import type { CloudStore } from '../../deployment.ts';
import { note } from '../../facts.ts';
import { DROP_LIVE_CLAIM, FINISH_LIVE, MIGRATE_LIVE, PREPARE_LIVE, RECOUNT } from '../../move-roles.ts';
import { hypervisorAt } from '../../roles.ts';
import {
  announce,
  branch,
  callTo,
  claimIn,
  FINAL,
  type Handling,
  handling,
  kept,
  migrationIn,
  raising,
  reallocate,
  type Steps,
  save,
  step,
  subroutine,
  unwind,
  writeMigration,
} from '../handling.ts';
import { passingTracker } from '../tracking.ts';

/** The guest changes hosts in one instant, unless the destination is broken. */
const handOver = new Procedure(
  'handOver',
  null,
  (store: CloudStore, move: { guest: Claim; host: string; to: string }): Result => {
    const { guest, host, to } = move;
    const { server } = guest;
    if (store.actor(hypervisorAt(to)).value === 'broken' || hasCrashed(store, to)) return raised(DRIVER_ERROR);
    store.emit(sendAtOnce(hypervisorAt(host), { type: 'handOver', server }));
    store.emit(sendAtOnce(hypervisorAt(to), { type: 'takeOver', guest }));
    store.emit(note({ type: 'guestHandedOver', server, host, to }));
    return RETURNED;
  },
);

const destOf = (context: Handling): string => migrationIn(context).dest ?? '';

/** The source's part of a live migration, from its queue to the clean-up or the rollback. */
export const migrateLiveMachine = defineActor({
  role: MIGRATE_LIVE,
  types: {} as Steps<Handling, Granted>,
  guards: {
    driverRollsBack: ({ context }) => context.error === DRIVER_ERROR,
    hasCells: ({ context }) => context.copy.cells !== undefined,
    needsDestination: ({ context }) => context.env.quirks.live_rollback_needs_destination,
    endsUnderLock: ({ context: { env, copy } }) =>
      copy.cells !== undefined && !env.quirks.live_migration_ends_outside_lock,
    wasRunning: ({ context }) => migrationIn(context).status === 'running',
    cleanupCanFail: ({ context }) => context.env.cleanupCanFail,
    ignoresDestination: ({ context }) => context.env.quirks.failed_live_finish_keeps_source !== 'never',
    leavesRowBehind: ({ context }) => context.env.quirks.failed_live_finish_keeps_source === 'always',
    keepsAllocation: ({ context }) => context.env.quirks.failed_live_finish_keeps_allocation,
  },
  calls: {
    markQueued: ({ context }) => writeMigration(context, { status: 'queued' }),
    takeSlot: ({ context }) =>
      acquire({
        name: 'live migration slot',
        slots: context.env.settings.DEFAULT.max_concurrent_live_migrations || null,
      }),
    markPreparing: ({ context }) => writeMigration(context, { status: 'preparing' }),
    callPrepare: ({ context }) => callTo(context, PREPARE_LIVE, destOf(context)),
    markRunning: ({ context }) => writeMigration(context, { status: 'running' }),
    migrateGuest: ({ context: { host, copy } }) => {
      const done = { type: 'migrateGuest', server: copy.server } as const;
      const failed = { ...done, fails: 'cleanly' } as const;
      const failures = [
        { label: 'fail', budget: 'spawn_failures', event: failed },
        { label: 'error', budget: 'driver_errors', event: failed },
      ];
      return drive({ device: hypervisorAt(host), channel: 'transfer', done, failures });
    },
    handOver: ({ context }) => {
      const guest = claimIn({ ...context.copy, ...applying(context.copy, 'to') });
      return ask(handOver, { guest, host: context.host, to: destOf(context) });
    },
    cleanUp: ({ context: { host, copy } }) => {
      const done = { type: 'cleanUp', server: copy.server } as const;
      const failures = [{ label: 'fail', budget: 'cleanup_failures', event: { ...done, fails: 'cleanly' } as const }];
      return drive({ device: hypervisorAt(host), channel: 'rpc', done, failures });
    },
    lockTracker: () => acquire(TRACKER_LOCK),
    callFinish: ({ context }) => callTo(context, FINISH_LIVE, destOf(context)),
    callTakeOver: ({ context }) => callTo(context, FINISH_LIVE, destOf(context), { keepsTask: true }),
    recount: ({ context }) => subroutine(context, RECOUNT, { host: context.host }),
    tellSchedulers: ({ context }) =>
      announce(context, context.env.quirks.live_migration_misinforms_schedulers ? 'arrived' : 'left'),
    markCompleted: ({ context }) => writeMigration(context, { status: 'completed' }),
    dropAllocation: ({ context }) => reallocate(context, 'drop'),
    restoreAllocation: ({ context }) => reallocate(context, 'restore'),
    callDrop: ({ context }) => callTo(context, DROP_LIVE_CLAIM, destOf(context)),
    clearTask: ({ context }) => save(context, { task: null }, { expects: ['migrating'], context: null }),
    markFailed: ({ context }) => writeMigration(context, { status: 'failed' }),
    markError: ({ context }) => writeMigration(context, { status: 'error' }),
    recordFault: ({ context }) => unwind(context, ['recordFault']),
    // With the fix the task stays until the last save, so that no other request can come between.
    saveNewHost: ({ context }) =>
      save(
        context,
        {
          host: destOf(context),
          ...applying(context.copy, 'to'),
          ...(context.env.quirks.failed_live_finish_keeps_allocation && { task: null }),
        },
        { context: null },
      ),
    readServer: ({ context }) => raising(ask(readServer, context.copy.server)),
    saveError: ({ context }) => save(context, { state: 'error', task: null }),
    unwindUnqueued: ({ context }) => unwind(context, ['recordFault', 'errorMigration']),
  },
  actions: { keep: assign(({ event }) => kept(event)), unlockTracker: emit(release(TRACKER_LOCK)) },
}).createMachine({
  id: 'migrateLive',
  context: ({ input }) => handling(MIGRATE_LIVE, input),
  initial: 'queueing',
  states: {
    queueing: step('markQueued', 'waitingForSlot', 'failingUnqueued'),
    waitingForSlot: { entry: 'takeSlot', on: { granted: 'markingPreparing' } },
    markingPreparing: step('markPreparing', 'preparingDestination', 'done'),
    preparingDestination: step('callPrepare', 'markingRunning', 'notPrepared'),
    notPrepared: step('markError', 'restoringAllocation', 'done'),
    markingRunning: step('markRunning', 'migratingGuest', 'done'),
    migratingGuest: step('migrateGuest', 'handingOver', 'notMigrated'),
    handingOver: step('handOver', 'handedOver', 'restoringAllocation'),
    notMigrated: branch('driverRollsBack', 'restoringAllocation', 'failing'),
    handedOver: branch('cleanupCanFail', 'cleaningUp', 'waitingForTracker'),
    cleaningUp: step('cleanUp', 'waitingForTracker', 'notFinished'),
    waitingForTracker: passingTracker('finishingAtDestination'),
    finishingAtDestination: step('callFinish', 'recounting', 'destinationFailed'),
    destinationFailed: branch('ignoresDestination', 'recounting', 'notFinished'),
    recounting: { entry: 'recount', on: { returned: 'announcing' } },
    announcing: step('tellSchedulers', 'completing'),
    completing: step('markCompleted', 'droppingAllocation', 'notFinished'),
    droppingAllocation: step('dropAllocation', 'done', 'notFinished'),

    restoringAllocation: step('restoreAllocation', 'restored', 'notRolledBack'),
    restored: branch('hasCells', 'droppingClaim', 'clearingTask'),
    droppingClaim: step('callDrop', 'clearingTask', 'claimKept'),
    claimKept: branch('needsDestination', 'notRolledBack', 'clearingTask'),
    clearingTask: step('clearTask', 'markingFailed', 'notRolledBack'),
    markingFailed: step('markFailed', 'done', 'notRolledBack'),
    notRolledBack: step('recordFault', 'rollbackFailed', 'rollbackFailed'),
    rollbackFailed: branch('wasRunning', 'failing', 'done'),

    notFinished: step('recordFault', 'finishFailed', 'finishFailed'),
    finishFailed: {
      always: [
        { guard: 'leavesRowBehind', target: 'failing' },
        { guard: 'endsUnderLock', target: 'askingDestination' },
        { target: 'changingHost' },
      ],
    },
    askingDestination: step('callTakeOver', 'changingHost', 'changingHost'),
    changingHost: step('saveNewHost', 'hostChanged'),
    hostChanged: branch('keepsAllocation', 'failing', 'droppingAfterAll'),
    droppingAfterAll: step('dropAllocation', 'failing'),

    failing: step('markError', 'refreshing', 'done'),
    refreshing: step('readServer', 'savingError', 'done'),
    savingError: step('saveError', 'done', 'done'),
    failingUnqueued: step('unwindUnqueued', 'done', 'done'),
    done: FINAL,
  },
});
