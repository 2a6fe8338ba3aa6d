import { assign, emit } from 'xstate';
import { acquire, all, drive, type Granted, release } from '../../../src/kernel/effects.ts';
import { defineActor } from '../../../src/kernel/statechart.ts';
import { NO_ROOM } from '../../compute/fitting.ts';
import { TRACKER_LOCK } from '../../compute/services.ts';
import { applying, BEING_DELETED, type MoveContext, NOT_FOUND } from '../../copies.ts';
import { note } from '../../facts.ts';
import { CLAIM_MOVE, REBUILD, RELEASE_MOVE } from '../../move-roles.ts';
import { hypervisorAt } from '../../roles.ts';
import type { VmState } from '../../vm-states.ts';
import {
  announce,
  branch,
  checkOwnRules,
  checkPolicy,
  FINAL,
  type Handling,
  handling,
  kept,
  locally,
  raise,
  reallocate,
  type Steps,
  save,
  startGuest,
  step,
  subroutine,
  unwind,
  updateUsage,
  writeMigration,
} from '../handling.ts';

interface Context extends Handling {
  readonly source: string | null;
  readonly stateBefore: VmState;
  /** The claim aborts with a clone that was made before it, which keeps the context if the API had loaded that. */
  readonly staleContext?: MoveContext | null;
}

/** The destination's part of an evacuation. It clears the task before it saves its own name, and is never retried. */
export const rebuildMachine = defineActor({
  role: REBUILD,
  types: {} as Steps<Context, Granted>,
  guards: {
    racesStart: ({ context }) => context.env.quirks.start_races_evacuation,
    isCommitted: ({ context }) => context.yes,
    keepsSource: ({ context }) => context.env.quirks.evacuation_keeps_source_allocation,
    clearsTaskEarly: ({ context }) => context.env.quirks.evacuation_clears_task_early,
    takesNoLock: ({ context }) => context.env.quirks.evacuation_ends_outside_lock,
    countsArrival: ({ context }) => !context.env.quirks.audit_miscounts_arrival,
    wasDeleted: ({ context: { error } }) => error === NOT_FOUND || error === BEING_DELETED,
  },
  calls: {
    claim: ({ context }) =>
      subroutine(context, CLAIM_MOVE, {
        copy: context.copy,
        migration: context.migration,
        flavor: context.copy.flavor,
      }),
    checkPolicy: ({ context }) => checkPolicy(context),
    checkOwn: ({ context }) => checkOwnRules(context),
    checkAbsent: ({ context: { copy, host } }) =>
      drive({
        device: hypervisorAt(host),
        channel: 'rpc',
        done: { type: 'checkAbsent', server: copy.server },
        failures: [],
      }),
    commit: ({ context }) => writeMigration(context, { status: 'migrating', ifAmong: ['pre-migrating'] }),
    giveWay: () => raise(NO_ROOM),
    saveRebuilding: ({ context }) => save(context, { task: 'rebuilding', isOff: true }, { expects: ['rebuilding'] }),
    saveMapping: ({ context }) => save(context, { task: 'rebuild_block_device_mapping' }, { expects: ['rebuilding'] }),
    saveSpawning: ({ context }) =>
      save(context, { task: 'rebuild_spawning' }, { expects: ['rebuild_block_device_mapping'] }),
    startGuest: ({ context }) => startGuest(context, { ...context.copy, ...applying(context.copy, 'to') }),
    trimSource: ({ context }) => reallocate(context, 'trim', context.source),
    saveActive: ({ context }) =>
      save(context, { state: 'active', task: null, isOff: false }, { expects: ['rebuild_spawning'] }),
    tellSchedulers: ({ context }) => announce(context, 'arrived'),
    lockTracker: () => acquire(TRACKER_LOCK),
    saveNewHost: ({ context }) =>
      save(context, { host: context.host, ...applying(context.copy, 'to') }, { context: null }),
    markDone: ({ context }) => writeMigration(context, { status: 'done' }),
    countArrival: ({ context }) => updateUsage(context, true),
    dropClaim: ({ context }) => {
      const { copy, migration, staleContext } = context;
      const subtracts = staleContext === undefined ? undefined : (staleContext?.to ?? null);
      return subroutine(context, RELEASE_MOVE, { copy, migration, flavor: copy.flavor, closesAs: null, subtracts });
    },
    dropContext: ({ context }) =>
      context.staleContext === null
        ? locally()
        : save({ ...context, copy: { ...context.copy, changed: [] } }, {}, { context: null }),
    markFailed: ({ context }) => writeMigration(context, { status: 'failed' }),
    trimDestination: ({ context }) => reallocate(context, 'trim', context.host),
    // Only a failed claim, or a late check with no exception of its own, leaves the server's state alone.
    unwind: ({ context }) => {
      const rollsBack = context.error === NO_ROOM || context.error === 'RescheduledException';
      if (!rollsBack) return unwind(context, ['errorServer', 'recordFault', 'clearTask']);
      const again = context.env.quirks.start_races_evacuation ? (['clearTask'] as const) : [];
      return unwind(
        { ...context, error: 'BuildAbortException' },
        ['errorServer', 'recordFault', ...again],
        context.stateBefore,
      );
    },
  },
  actions: {
    keep: assign(({ event }) => kept(event)),
    unlockTracker: emit(({ context }) =>
      all(!context.env.quirks.evacuation_ends_outside_lock && release(TRACKER_LOCK)),
    ),
    noteTry: emit(({ context: { copy, host } }) => note({ type: 'hostTried', server: copy.server, host })),
  },
}).createMachine({
  id: 'rebuild',
  context: ({ input }) => ({
    ...handling(REBUILD, input),
    source: input.order.copy.host,
    stateBefore: input.order.copy.state,
    ...(input.env.flow.evacuationLoadsContext &&
      input.env.quirks.move_drop_subtracts_blindly && { staleContext: input.order.copy.context }),
  }),
  entry: 'noteTry',
  initial: 'claiming',
  states: {
    claiming: step('claim', 'checkingPolicy', 'markingFailed'),
    checkingPolicy: step('checkPolicy', 'checkingOwn', 'droppingClaim'),
    checkingOwn: step('checkOwn', 'checkingHypervisor', 'droppingClaim'),
    checkingHypervisor: step('checkAbsent', 'checked', 'droppingClaim'),
    checked: branch('racesStart', 'savingRebuilding', 'committing'),
    committing: step('commit', 'commitTried', 'droppingClaim'),
    commitTried: branch('isCommitted', 'savingRebuilding', 'givingWay'),
    givingWay: step('giveWay', 'droppingClaim', 'droppingClaim'),
    savingRebuilding: step('saveRebuilding', 'mappingDevices', 'droppingClaim'),
    mappingDevices: step('saveMapping', 'savingSpawning', 'droppingClaim'),
    savingSpawning: step('saveSpawning', 'spawning', 'droppingClaim'),
    spawning: step('startGuest', 'spawned', 'droppingClaim'),
    spawned: branch('keepsSource', 'toActivate', 'trimmingSource'),
    trimmingSource: step('trimSource', 'toActivate', 'droppingClaim'),
    toActivate: branch('clearsTaskEarly', 'savingActive', 'announcing'),
    savingActive: step('saveActive', 'announcing', 'droppingClaim'),
    announcing: step('tellSchedulers', 'announced'),
    announced: branch('takesNoLock', 'changingHost', 'waitingForTracker'),
    waitingForTracker: { entry: 'lockTracker', on: { granted: 'changingHost' } },
    changingHost: step('saveNewHost', 'markingDone', 'notEnded'),
    markingDone: step('markDone', 'ended', 'notEnded'),
    ended: { entry: 'unlockTracker', ...branch('countsArrival', 'countingArrival', 'counted') },
    countingArrival: step('countArrival', 'counted'),
    counted: branch('clearsTaskEarly', 'done', 'savingActiveLast'),
    savingActiveLast: step('saveActive', 'done'),
    notEnded: { entry: 'unlockTracker', always: 'failing' },

    droppingClaim: step('dropClaim', 'droppingContext', 'markingFailed'),
    droppingContext: { entry: 'dropContext', on: { returned: 'markingFailed', raised: 'markingFailed' } },
    markingFailed: step('markFailed', 'markedFailed'),
    markedFailed: branch('wasDeleted', 'done', 'trimmingDestination'),
    trimmingDestination: step('trimDestination', 'failing'),
    failing: step('unwind', 'done', 'done'),
    done: FINAL,
  },
});
