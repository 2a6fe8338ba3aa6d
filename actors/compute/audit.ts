import { assign, emit } from 'xstate';
import { acquire, all, ask, call, type Granted, Procedure, type Timeout } from '../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import type { HostUsage } from '../../src/nova/views.ts';
import type { Raised } from '../copies.ts';
import { abandonBuilds, type RowsReply, readRows, readRowsOn, writeNode } from '../database/hosts.ts';
import type { CloudStore, Types } from '../deployment.ts';
import type { AuditOrder, Done, Tracked, UsageReply } from '../messages.ts';
import { excluding } from '../names.ts';
import { type ConsumersReply, deleteAllocations, listConsumers } from '../placement/allocations.ts';
import { AUDIT, castTerminate, trackerAt } from '../roles.ts';
import { auditCounts, isDeletedInCell } from './accounting.ts';
import { abandonAudit, STARTING, TRACKER_LOCK, tellSchedulers, viaConductor } from './services.ts';

interface Count {
  readonly tracked: readonly Tracked[];
  /** Servers in ERROR here that the `error_servers` policy does not count. */
  readonly writtenOff: readonly string[];
  /** Servers here whose delete is under way. Nova goes by the row that it has listed, and so frees nothing. */
  readonly terminated: readonly string[];
}

interface Context extends AuditOrder, Count {
  readonly usage: HostUsage | null;
}

type CountedReply = { readonly type: 'counted' } & Count;
type Rows = RowsReply['rows'];

const countRows = new Procedure(
  'countRows',
  null,
  (store: CloudStore, args: { host: string; rows: Rows }): CountedReply => {
    const counts = ({ server, state }: Rows[number]): boolean => auditCounts(store, args.host, server, state);
    return {
      type: 'counted',
      tracked: args.rows
        .filter(counts)
        .map(({ server, flavor, cells, state }) => ({ server, flavor, cells, building: state === 'building' })),
      terminated: args.rows.filter(({ state }) => state === 'terminated').map(({ server }) => server),
      writtenOff: args.rows.filter((row) => row.state === 'error' && !counts(row)).map(({ server }) => server),
    };
  },
);

function uncounted({ tracked, terminated }: Context, { consumers }: ConsumersReply): string[] {
  return excluding(consumers, [...tracked.map(({ server }) => server), ...terminated]);
}

function releasable({ writtenOff }: Context, { rows }: RowsReply): string[] {
  return rows.filter((row) => isDeletedInCell(row) || writtenOff.includes(row.server)).map(({ server }) => server);
}

/**
 * The resource audit: counts the rows that name this host, under the tracker's lock. It never repairs an allocation,
 * and removes one only if its server's row is marked deleted. At start-up it first clears what the restart cut short.
 */
export const auditMachine = defineActor({
  role: AUDIT,
  types: {} as Types<
    Context,
    Granted | Timeout | RowsReply | CountedReply | UsageReply | ConsumersReply | Done | Raised
  >,
  guards: {
    hasPlacement: ({ context }) => context.env.hasPlacement,
    findsInterrupted: ({ context }) => context.env.flow.interruptedBuilds,
    isStarting: ({ context }) => context.atStartup,
    recoversBuilds: ({ context }) => context.atStartup && context.env.flow.recoversAtStartup,
    hasUncounted: ({ context, event }) => uncounted(context, narrow(event, 'consumers')).length > 0,
    foundReleasable: ({ context, event }) => releasable(context, narrow(event, 'rows')).length > 0,
  },
  calls: {
    closeHost: () => acquire(STARTING),
    lockTracker: () => acquire(TRACKER_LOCK),
    listConsumers: ({ context }) => ask(listConsumers, context.host),
    abandonBuilds: ({ context, event }) =>
      viaConductor(
        ask(abandonBuilds, { host: context.host, allocated: event.type === 'consumers' ? event.consumers : [] }),
      ),
    listServers: ({ context }) => viaConductor(ask(readRowsOn, context.host)),
    countRows: ({ context, event }) => ask(countRows, { host: context.host, rows: narrow(event, 'rows').rows }),
    resetTracker: ({ context: { host, tracked } }) => call(trackerAt(host), { type: 'recount', tracked }),
    readUncounted: ({ context, event }) => viaConductor(ask(readRows, uncounted(context, narrow(event, 'consumers')))),
    deleteAllocations: ({ context, event }) => ask(deleteAllocations, releasable(context, narrow(event, 'rows'))),
    publishUsage: ({ context: { host, usage } }) =>
      viaConductor(ask(writeNode, { host, usage: usage as HostUsage, audited: true })),
  },
  actions: {
    resumeDeletes: emit(({ context: { host }, event }) =>
      all(narrow(event, 'rows').rows.map(({ server }) => castTerminate({ server, host, resumed: true }))),
    ),
    announceServers: emit(({ context: { env, host }, event }) => {
      const { found: servers = [] } = narrow(event, 'rows');
      return all(servers.length > 0 && tellSchedulers(env, host, { type: 'listed', servers }));
    }),
    abandon: emit(({ context: { env, host } }) => abandonAudit(env, host)),
    keepCount: assign(({ event }) => {
      const { tracked, writtenOff, terminated } = narrow(event, 'counted');
      return { tracked, writtenOff, terminated };
    }),
    keepUsage: assign(({ event }) => ({ usage: narrow(event, 'usage').usage })),
  },
}).createMachine({
  id: 'audit',
  context: ({ input: { env, order } }) => ({ env, ...order, tracked: [], writtenOff: [], terminated: [], usage: null }),
  initial: 'received',
  states: {
    received: { always: [{ guard: 'isStarting', target: 'starting' }, { target: 'waitingForTracker' }] },
    starting: { entry: 'closeHost', on: { granted: 'waitingForTracker' } },
    waitingForTracker: {
      entry: 'lockTracker',
      on: { granted: [{ guard: 'recoversBuilds', target: 'recovering' }, { target: 'listingServers' }] },
    },
    recovering: {
      always: [{ guard: 'findsInterrupted', target: 'findingInterrupted' }, { target: 'abandoningBuilds' }],
    },
    findingInterrupted: { entry: 'listConsumers', on: { consumers: 'abandoningBuilds' } },
    // A host that gets no answer here exits, and is started again.
    abandoningBuilds: {
      entry: 'abandonBuilds',
      on: { rows: { target: 'listingServers', actions: ['resumeDeletes', 'announceServers'] }, timeout: 'recovering' },
    },
    listingServers: { entry: 'listServers', on: { rows: 'counting', timeout: { target: 'done', actions: 'abandon' } } },
    counting: { entry: 'countRows', on: { counted: { target: 'resettingTracker', actions: 'keepCount' } } },
    resettingTracker: {
      entry: 'resetTracker',
      on: {
        usage: [
          { guard: 'hasPlacement', target: 'listingAllocations', actions: 'keepUsage' },
          { target: 'publishing', actions: 'keepUsage' },
        ],
        raised: 'done',
      },
    },
    listingAllocations: {
      entry: 'listConsumers',
      on: { consumers: [{ guard: 'hasUncounted', target: 'lookingUpOwners' }, { target: 'publishing' }] },
    },
    lookingUpOwners: {
      entry: 'readUncounted',
      on: {
        rows: [{ guard: 'foundReleasable', target: 'releasingAllocations' }, { target: 'publishing' }],
        timeout: 'done',
      },
    },
    releasingAllocations: { entry: 'deleteAllocations', on: { done: 'publishing' } },
    publishing: { entry: 'publishUsage', on: { done: 'done', timeout: 'done' } },
    done: { type: 'final' },
  },
});
