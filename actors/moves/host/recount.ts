import { assign, emit } from 'xstate';
import {
  acquire,
  ask,
  call,
  callLocally,
  type Granted,
  Procedure,
  reply,
  type Timeout,
} from '../../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../../src/kernel/statechart.ts';
import type { HostUsage } from '../../../src/nova/views.ts';
import type { Claim } from '../../claims.ts';
import { isDeletedInCell } from '../../compute/accounting.ts';
import { recountCells } from '../../compute/cell-books.ts';
import { abandonAudit, TRACKER_LOCK, viaConductor } from '../../compute/services.ts';
import { type Copy, type Migration, RETURNED, type Result, type Returned } from '../../copies.ts';
import { type RowsReply, readRows, writeNode } from '../../database/hosts.ts';
import { saveMigration } from '../../database/migrations.ts';
import { type CloudStore, computeProcess, type Deployment, type Types } from '../../deployment.ts';
import type { Done, Tracked, UsageReply } from '../../messages.ts';
import { RECOUNT } from '../../move-roles.ts';
import { type ConsumersReply, deleteAllocations, listConsumers } from '../../placement/allocations.ts';
import { AUDIT, trackerAt } from '../../roles.ts';
import { holdsNothing } from '../tracking.ts';
import {
  type CopiesReply,
  countOf,
  type MigrationsReply,
  type Readings,
  readMigrationsAt,
  readMover,
  readServersOn,
  showsMove,
} from './counting.ts';

interface Context extends Readings {
  readonly env: Deployment;
  /** The migrations whose server is still to be looked at. */
  readonly unread: readonly Migration[];
  readonly usage: HostUsage | null;
}

type CountedReply = {
  readonly type: 'counted';
  readonly tracked: readonly Tracked[];
  readonly moving: readonly Claim[];
};
type Answers =
  | Granted
  | Timeout
  | CopiesReply
  | MigrationsReply
  | CountedReply
  | UsageReply
  | ConsumersReply
  | RowsReply
  | Done
  | Result;

const countMoves = new Procedure(
  'countMoves',
  null,
  (store: CloudStore, readings: Readings): CountedReply => ({ type: 'counted', ...countOf(store, readings) }),
);

const residentFor = ({ residents, unread }: Context): Copy | undefined =>
  residents.find(({ server }) => server === unread[0]?.server);

/** Nova takes a migration for abandoned if its server's context names another. */
const isAbandoned = ([{ name }, { context }]: Context['moves'][number]): boolean =>
  context !== null && context.migration !== name;

/** A migration's allocation is never looked at. */
const strangers = ({ env, residents }: Context, { consumers }: ConsumersReply): string[] =>
  consumers.filter((consumer) => env.servers.has(consumer) && !residents.some(({ server }) => server === consumer));

const deleted = ({ rows }: RowsReply): string[] => rows.filter(isDeletedInCell).map(({ server }) => server);

/**
 * The resource audit where servers move. It reads the host's servers, then its migrations, then each mover that it has
 * not seen, and a move that gets ahead between those reads is counted wrongly or not at all.
 */
export const recountMachine = defineActor({
  role: RECOUNT,
  types: {} as Types<Context, Answers>,
  guards: {
    // Before it applied contexts, Nova counted the servers before it read the migrations.
    crashesOnServers: ({ context: { env, host }, event }) => {
      if (env.quirks.audit_counts_foreign_cells !== 'of_source') return false;
      const counted = narrow(event, 'copies').copies.filter((copy) => !holdsNothing(env, copy));
      return recountCells(env, host, counted, []).failure !== undefined;
    },
    knowsMover: ({ context }) => residentFor(context) !== undefined,
    hasUnread: ({ context }) => context.unread.length > 0,
    hasAbandoned: ({ context }) => context.moves.some(isAbandoned),
    hasStrangers: ({ context, event }) => strangers(context, narrow(event, 'consumers')).length > 0,
    foundDeleted: ({ event }) => deleted(narrow(event, 'rows')).length > 0,
  },
  calls: {
    lockTracker: () => acquire(TRACKER_LOCK),
    listServers: ({ context }) => viaConductor(ask(readServersOn, context.host)),
    listMigrations: ({ context }) => viaConductor(ask(readMigrationsAt, context.host)),
    readMover: ({ context }) => viaConductor(ask(readMover, context.unread[0]?.server ?? '')),
    errorMigration: ({ context }) =>
      viaConductor(ask(saveMigration, { name: context.moves.find(isAbandoned)?.[0].name ?? '', status: 'error' })),
    count: ({ context: { host, residents, moves, due } }) => ask(countMoves, { host, residents, moves, due }),
    resetTracker: ({ context, event }) => {
      const { tracked, moving } = narrow(event, 'counted');
      return call(trackerAt(context.host), { type: 'recount', tracked, moving });
    },
    listConsumers: ({ context }) => ask(listConsumers, context.host),
    readStrangers: ({ context, event }) => viaConductor(ask(readRows, strangers(context, narrow(event, 'consumers')))),
    deleteAllocations: ({ event }) => ask(deleteAllocations, deleted(narrow(event, 'rows'))),
    publishUsage: ({ context: { host, usage } }) =>
      viaConductor(ask(writeNode, { host, usage: usage as HostUsage, audited: true })),
  },
  actions: {
    keepResidents: assign(({ event }) => ({ residents: narrow(event, 'copies').copies })),
    keepMigrations: assign(({ event }) => {
      const { migrations: unread, due } = narrow(event, 'migrations');
      return { unread, due };
    }),
    pairUp: assign(({ context, event }) => {
      const [migration, ...unread] = context.unread;
      const copy = residentFor(context) ?? narrow(event, 'copies').copies[0];
      return {
        unread,
        moves:
          migration && copy && showsMove(context.env, copy)
            ? [...context.moves, [migration, copy] as const]
            : context.moves,
      };
    }),
    forgetAbandoned: assign(({ context: { moves } }) => ({ moves: moves.toSpliced(moves.findIndex(isAbandoned), 1) })),
    keepUsage: assign(({ event }) => ({ usage: narrow(event, 'usage').usage, moves: [], due: undefined })),
    abandon: emit(({ context: { env, host } }) => abandonAudit(env, host)),
    answer: emit(reply(RETURNED)),
  },
}).createMachine({
  id: 'recount',
  context: ({ input: { env, order } }) => ({ env, ...order, residents: [], unread: [], moves: [], usage: null }),
  initial: 'waitingForTracker',
  states: {
    waitingForTracker: { entry: 'lockTracker', on: { granted: 'listingServers' } },
    listingServers: {
      entry: 'listServers',
      on: {
        copies: [
          { guard: 'crashesOnServers', target: 'counting', actions: 'keepResidents' },
          { target: 'listingMigrations', actions: 'keepResidents' },
        ],
        timeout: 'abandoned',
      },
    },
    listingMigrations: {
      entry: 'listMigrations',
      on: { migrations: { target: 'pairing', actions: 'keepMigrations' }, timeout: 'abandoned' },
    },
    pairing: {
      always: [
        { guard: 'knowsMover', target: 'paired', actions: 'pairUp' },
        { guard: 'hasUnread', target: 'readingMover' },
        { guard: 'hasAbandoned', target: 'closingAbandoned' },
        { target: 'counting' },
      ],
    },
    paired: { always: 'pairing' },
    readingMover: { entry: 'readMover', on: { copies: { target: 'pairing', actions: 'pairUp' }, timeout: 'done' } },
    closingAbandoned: {
      entry: 'errorMigration',
      on: { returned: { target: 'pairing', actions: 'forgetAbandoned' }, raised: 'done', timeout: 'done' },
    },
    abandoned: { entry: 'abandon', always: 'done' },
    counting: { entry: 'count', on: { counted: 'resettingTracker' } },
    resettingTracker: {
      entry: 'resetTracker',
      on: { usage: { target: 'listingAllocations', actions: 'keepUsage' }, raised: 'done' },
    },
    listingAllocations: {
      entry: 'listConsumers',
      on: { consumers: [{ guard: 'hasStrangers', target: 'lookingUpOwners' }, { target: 'publishing' }] },
    },
    lookingUpOwners: {
      entry: 'readStrangers',
      on: {
        rows: [{ guard: 'foundDeleted', target: 'releasingAllocations' }, { target: 'publishing' }],
        timeout: 'done',
      },
    },
    releasingAllocations: { entry: 'deleteAllocations', on: { done: 'publishing' } },
    publishing: { entry: 'publishUsage', on: { done: 'done', timeout: 'done' } },
    done: { type: 'final', entry: 'answer' },
  },
});

/** The periodic audit, which is a recount and nothing else. A start and a live migration's end hold one too. */
export const periodicRecountMachine = defineActor({
  role: AUDIT,
  types: {} as Types<{ readonly host: string; readonly name: string }, Returned>,
  calls: {
    recount: ({ context: { host, name } }) =>
      callLocally({ role: RECOUNT, name: `audit(${name})`, on: computeProcess(host), order: { host } }),
  },
}).createMachine({
  id: 'periodicRecount',
  context: ({ input: { env, name, order } }) => ({ env, name, host: order.host }),
  initial: 'recounting',
  states: { recounting: { entry: 'recount', on: { returned: 'done' } }, done: { type: 'final' } },
});
