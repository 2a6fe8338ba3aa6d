import { type AnyStateMachine, assign, emit, setup } from 'xstate';
import { acquire, all, ask, call, cast } from '../../src/kernel/effects.ts';
import { Procedure } from '../../src/kernel/system.ts';
import type { HostUsage } from '../../src/nova/views.ts';
import { auditCounts } from '../accounting.ts';
import { abandonBuilds, type RowsReply, readRows, readRowsOn, writeNode } from '../database/hosts.ts';
import { type CloudStore, computeProcess, type Types } from '../deployment.ts';
import type { AuditOrder, Done, Tracked, TrackerReply } from '../messages.ts';
import { excluding } from '../names.ts';
import { type ConsumersReply, deleteAllocations, listConsumers } from '../placement/allocations.ts';
import { TERMINATE, trackerAt } from '../roles.ts';
import { TRACKER_LOCK } from './services.ts';

interface Count {
  readonly tracked: readonly Tracked[];
  /** Servers in ERROR here that the `error_servers` policy does not count. */
  readonly writtenOff: readonly string[];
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
      tracked: args.rows.filter(counts).map(({ server, state }) => ({ server, building: state === 'building' })),
      writtenOff: args.rows.filter((row) => row.state === 'error' && !counts(row)).map(({ server }) => server),
    };
  },
);

const consumersIn = (event: object): readonly string[] => (event as ConsumersReply).servers;
const rowsIn = (event: object): Rows => (event as RowsReply).rows;

function uncounted({ tracked }: Context, event: object): string[] {
  return excluding(consumersIn(event), ...tracked.map(({ server }) => server));
}

function releasable({ writtenOff }: Context, event: object): string[] {
  const rows = rowsIn(event).filter(({ server, state }) => state === 'destroyed' || writtenOff.includes(server));
  return rows.map(({ server }) => server);
}

/**
 * The resource audit: counts the rows that name this host, under the tracker's lock. It never repairs an allocation,
 * and removes one only if its server's row is marked deleted. At start-up it first clears what the restart cut short.
 */
export const auditMachine: AnyStateMachine = setup({
  types: {} as Types<Context, RowsReply | CountedReply | TrackerReply | ConsumersReply | Done, AuditOrder>,
  guards: {
    recoversBuilds: ({ context }) => context.atStartup,
    hasUncounted: ({ context, event }) => uncounted(context, event).length > 0,
    foundReleasable: ({ context, event }) => releasable(context, event).length > 0,
  },
  actions: {
    lockTracker: emit(acquire(TRACKER_LOCK)),
    listConsumers: emit(({ context }) => ask(listConsumers, context.host)),
    abandonBuilds: emit(({ context, event }) =>
      ask(abandonBuilds, { host: context.host, allocated: consumersIn(event) }),
    ),
    resumeDeletes: emit(({ context: { host }, event }) =>
      all(
        ...rowsIn(event).map(({ server }) =>
          cast({ role: TERMINATE, name: server, on: computeProcess(host), order: { server, host } }),
        ),
      ),
    ),
    listServers: emit(({ context }) => ask(readRowsOn, context.host)),
    countRows: emit(({ context, event }) => ask(countRows, { host: context.host, rows: rowsIn(event) })),
    keepCount: assign(({ event }) => ({ tracked: (event as Count).tracked, writtenOff: (event as Count).writtenOff })),
    resetTracker: emit(({ context: { host, tracked } }) => call(trackerAt(host), { type: 'recount', tracked })),
    keepUsage: assign(({ event }) => ({ usage: 'usage' in event ? event.usage : null })),
    readUncounted: emit(({ context, event }) => ask(readRows, uncounted(context, event))),
    deleteAllocations: emit(({ context, event }) => ask(deleteAllocations, releasable(context, event))),
    publishUsage: emit(({ context: { host, usage } }) =>
      ask(writeNode, { host, usage: usage as HostUsage, audited: true }),
    ),
  },
}).createMachine({
  id: 'audit',
  context: ({ input: { env, order } }) => ({ env, ...order, tracked: [], writtenOff: [], usage: null }),
  initial: 'waitingForTracker',
  states: {
    waitingForTracker: {
      entry: 'lockTracker',
      on: { granted: [{ guard: 'recoversBuilds', target: 'findingInterrupted' }, { target: 'listingServers' }] },
    },
    findingInterrupted: { entry: 'listConsumers', on: { consumers: 'abandoningBuilds' } },
    abandoningBuilds: { entry: 'abandonBuilds', on: { rows: { target: 'listingServers', actions: 'resumeDeletes' } } },
    listingServers: { entry: 'listServers', on: { rows: 'counting' } },
    counting: { entry: 'countRows', on: { counted: { target: 'resettingTracker', actions: 'keepCount' } } },
    resettingTracker: { entry: 'resetTracker', on: { usage: { target: 'listingAllocations', actions: 'keepUsage' } } },
    listingAllocations: {
      entry: 'listConsumers',
      on: { consumers: [{ guard: 'hasUncounted', target: 'lookingUpOwners' }, { target: 'publishing' }] },
    },
    lookingUpOwners: {
      entry: 'readUncounted',
      on: { rows: [{ guard: 'foundReleasable', target: 'releasingAllocations' }, { target: 'publishing' }] },
    },
    releasingAllocations: { entry: 'deleteAllocations', on: { done: 'publishing' } },
    publishing: { entry: 'publishUsage', on: { done: 'done' } },
    done: { type: 'final' },
  },
});
