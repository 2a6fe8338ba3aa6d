import { assign, emit } from 'xstate';
import { all, ask, orElse, send } from '../../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../../src/kernel/statechart.ts';
import { tellSchedulers } from '../../compute/services.ts';
import { type Copy, NOT_FOUND, raised, TIMED_OUT } from '../../copies.ts';
import { findMigration, saveMigration } from '../../database/migrations.ts';
import { lifeAt, type Move, REALLOCATE, RECOUNT, RESUME_DELETE, START_UP } from '../../move-roles.ts';
import { excluding } from '../../names.ts';
import { type ConsumersReply, listConsumers } from '../../placement/allocations.ts';
import {
  branch,
  type Place,
  placeOf,
  raising,
  removeGuest,
  restartGuest,
  type Steps,
  save,
  subroutine,
} from '../handling.ts';
import { type CopiesReply, readServersOn } from './counting.ts';
import {
  type Evacuation,
  type EvacuationsReply,
  failUnclaimed,
  mayBelongToOthers,
  type Repair,
  readEvacuations,
  repairFor,
  syncStatus,
} from './recovery.ts';

interface Context extends Place {
  /** The servers whose rows named this host as it started. */
  readonly found: readonly string[];
  readonly evacuated: readonly string[];
  /** What each of the three loops has left to do. */
  readonly guests: readonly Evacuation[];
  readonly evacuations: readonly Evacuation[];
  readonly repairs: readonly Copy[];
}

const nextGuest = ({ guests }: Context): Evacuation => guests[0] as Evacuation;
const nextEvacuation = ({ evacuations }: Context): Evacuation => evacuations[0] as Evacuation;
const repaired = ({ repairs }: Context): Move => ({ copy: repairs[0] as Copy, migration: null });

const needs =
  (repair: Repair) =>
  ({ context: { repairs } }: { context: Context }): boolean =>
    repairs[0] !== undefined && repairFor(repairs[0]) === repair;

/** A call whose exception Nova only logs. */
const attempt = <const Made extends string, const Next extends string>(
  made: Made,
  next: Next,
): { entry: Made; on: { returned: Next; raised: Next } } => ({
  entry: made,
  on: { returned: next, raised: next },
});

/**
 * A host's start where servers move. It destroys the guest of every server that has an evacuation from here, even one
 * that has only been accepted, repairs what the stop cut short, and audits. Only then does it take messages.
 */
export const startUpMachine = defineActor({
  role: START_UP,
  types: {} as Steps<Context, CopiesReply | EvacuationsReply | ConsumersReply>,
  guards: {
    hasGuestLeft: ({ context }) => context.guests.length > 0,
    mayCancel: ({ context }) =>
      !context.env.quirks.start_races_evacuation &&
      ['accepted', 'pre-migrating'].includes(nextGuest(context).migration.status),
    wasCancelled: ({ event }) => narrow(event, 'returned').yes === true,
    hasGuest: ({ context }) => nextGuest(context).hasGuest,
    hasEvacuationLeft: ({ context }) => context.evacuations.length > 0,
    trims: ({ context }) => !nextEvacuation(context).isGone && context.env.quirks.evacuation_keeps_source_allocation,
    finishesDelete: needs('finishDelete'),
    fails: needs('fail'),
    clearsTask: needs('clearTask'),
    restartsGuest: needs('restartGuest'),
    abortsMigration: needs('abortMigration'),
    clearsAnyTask: ({ context }) => context.env.quirks.start_clears_tasks_of_others,
    isGone: ({ event }) => narrow(event, 'raised').error === NOT_FOUND,
    foundMigration: ({ event }) => Boolean(narrow(event, 'returned').migration),
  },
  calls: {
    listServers: ({ context }) => orElse(ask(readServersOn, context.host), raised(TIMED_OUT)),
    listEvacuations: ({ context }) => orElse(ask(readEvacuations, context.host), raised(TIMED_OUT)),
    cancelEvacuation: ({ context }) =>
      raising(
        ask(saveMigration, {
          name: nextGuest(context).migration.name,
          status: 'cancelled',
          ifAmong: ['accepted', 'pre-migrating', 'failed', 'error', 'cancelled'],
        }),
      ),
    removeGuest: ({ context }) => removeGuest(context, nextGuest(context).migration.server),
    trimAllocation: ({ context }) => {
      const { server, name } = nextEvacuation(context).migration;
      return subroutine(context, REALLOCATE, { how: 'trim', server, migration: name, host: context.host });
    },
    completeEvacuation: ({ context }) =>
      raising(ask(saveMigration, { name: nextEvacuation(context).migration.name, status: 'completed' })),
    resumeDelete: ({ context }) => subroutine(context, RESUME_DELETE, repaired(context)),
    saveError: ({ context }) => save(repaired(context), { state: 'error', task: null }),
    clearTask: ({ context }) => save(repaired(context), { task: null }),
    restartGuest: ({ context }) => restartGuest(context, repaired(context).copy),
    findRunning: ({ context }) =>
      raising(ask(findMigration, { server: repaired(context).copy.server, status: 'running' })),
    errorMigration: ({ event }) =>
      raising(ask(saveMigration, { name: narrow(event, 'returned').migration?.name ?? '', status: 'error' })),
    endMigrating: ({ context }) => save(repaired(context), { task: null }, { expects: ['migrating'] }),
    listConsumers: ({ context }) => ask(listConsumers, context.host),
    failUnclaimed: ({ context: { env, found, evacuated }, event }) =>
      raising(
        ask(
          failUnclaimed,
          excluding(narrow(event, 'consumers').consumers, [...found, ...evacuated]).filter((consumer) =>
            env.servers.has(consumer),
          ),
        ),
      ),
    recount: ({ context }) => subroutine(context, RECOUNT, { host: context.host }),
    syncStatus: ({ context }) => ask(syncStatus, context.host),
  },
  actions: {
    announce: emit(({ context: { env, host } }) =>
      all(!env.quirks.start_races_evacuation && send(lifeAt(host), { type: 'announce' })),
    ),
    keepServers: assign(({ event }) => {
      const { copies } = narrow(event, 'copies');
      return {
        found: copies.map(({ server }) => server),
        repairs: copies.filter((copy) => repairFor(copy) !== undefined),
      };
    }),
    keepEvacuations: assign(({ context: { env, repairs }, event }) => {
      const { quirks } = env;
      const hasReturned = ({ migration, isHere }: Evacuation): boolean =>
        isHere && migration.status === 'done' && migration.dest !== null;
      const found = narrow(event, 'evacuations').evacuations.filter(
        (each) => quirks.start_trusts_old_evacuation || !hasReturned(each),
      );
      const evacuated = found.map(({ migration }) => migration.server);
      return {
        evacuated,
        guests: found,
        evacuations: found.filter(
          (each) =>
            (each.hasGuest || !each.isGone) && (quirks.start_races_evacuation || each.migration.status === 'done'),
        ),
        repairs: repairs.filter(
          (copy) =>
            !evacuated.includes(copy.server) && (quirks.start_clears_tasks_of_others || !mayBelongToOthers(copy)),
        ),
      };
    }),
    nextGuest: assign(({ context }) => ({ guests: context.guests.slice(1) })),
    nextEvacuation: assign(({ context }) => ({ evacuations: context.evacuations.slice(1) })),
    nextRepair: assign(({ context }) => ({ repairs: context.repairs.slice(1) })),
    tellSchedulers: emit(({ context: { env, host, found } }) =>
      all(found.length > 0 && tellSchedulers(env, host, { type: 'listed', servers: found })),
    ),
    startAgain: emit(({ context }) => send(lifeAt(context.host), { type: 'restart' })),
    openHost: emit(({ context }) => send(lifeAt(context.host), { type: 'started' })),
  },
}).createMachine({
  id: 'startUp',
  context: ({ input }) => ({
    ...placeOf(START_UP, input),
    found: [],
    evacuated: [],
    guests: [],
    evacuations: [],
    repairs: [],
  }),
  entry: 'announce',
  initial: 'listingServers',
  states: {
    listingServers: {
      entry: 'listServers',
      on: { copies: { target: 'listingEvacuations', actions: 'keepServers' }, raised: 'crashed' },
    },
    listingEvacuations: {
      entry: 'listEvacuations',
      on: { evacuations: { target: 'guests', actions: 'keepEvacuations' }, raised: 'crashed' },
    },

    guests: branch('hasGuestLeft', 'guest', 'evacuations'),
    guest: branch('mayCancel', 'cancellingEvacuation', 'abandonedGuest'),
    cancellingEvacuation: {
      entry: 'cancelEvacuation',
      on: {
        returned: [{ guard: 'wasCancelled', target: 'guestDealtWith' }, { target: 'abandonedGuest' }],
        raised: 'crashed',
      },
    },
    abandonedGuest: branch('hasGuest', 'removingGuest', 'guestDealtWith'),
    removingGuest: attempt('removeGuest', 'guestDealtWith'),
    guestDealtWith: { entry: 'nextGuest', always: 'guests' },

    evacuations: branch('hasEvacuationLeft', 'evacuation', 'repairs'),
    evacuation: branch('trims', 'trimmingAllocation', 'completingEvacuation'),
    trimmingAllocation: attempt('trimAllocation', 'completingEvacuation'),
    completingEvacuation: {
      entry: 'completeEvacuation',
      on: { returned: { target: 'evacuations', actions: 'nextEvacuation' }, raised: 'crashed' },
    },

    repairs: {
      always: [
        { guard: 'finishesDelete', target: 'finishingDelete' },
        { guard: 'fails', target: 'failingServer' },
        { guard: 'clearsTask', target: 'clearingTask' },
        { guard: 'restartsGuest', target: 'restartingGuest' },
        { guard: 'abortsMigration', target: 'findingMigration' },
        { target: 'listingAllocations' },
      ],
    },
    finishingDelete: { entry: 'resumeDelete', on: { returned: 'repaired' } },
    failingServer: {
      entry: 'saveError',
      on: { returned: 'repaired', raised: [{ guard: 'isGone', target: 'repaired' }, { target: 'crashed' }] },
    },
    restartingGuest: attempt('restartGuest', 'clearingTask'),
    clearingTask: { entry: 'clearTask', on: { returned: 'repaired', raised: 'crashed' } },
    findingMigration: {
      entry: 'findRunning',
      on: {
        returned: [
          { guard: 'foundMigration', target: 'failingMigration' },
          { guard: 'clearsAnyTask', target: 'endingMigration' },
          { target: 'repaired' },
        ],
        raised: 'crashed',
      },
    },
    failingMigration: { entry: 'errorMigration', on: { returned: 'endingMigration', raised: 'crashed' } },
    endingMigration: { entry: 'endMigrating', on: { returned: 'repaired', raised: 'crashed' } },
    repaired: { entry: 'nextRepair', always: 'repairs' },

    listingAllocations: { entry: 'listConsumers', on: { consumers: 'failingUnclaimed' } },
    failingUnclaimed: {
      entry: 'failUnclaimed',
      on: { returned: { target: 'recounting', actions: 'tellSchedulers' }, raised: 'crashed' },
    },
    recounting: { entry: 'recount', on: { returned: 'syncingStatus' } },
    syncingStatus: { entry: 'syncStatus', on: { returned: 'started' } },
    // An exception ends the service, and its supervisor starts it again.
    crashed: { type: 'final', entry: ['tellSchedulers', 'startAgain'] },
    started: { type: 'final', entry: 'openHost' },
  },
});
