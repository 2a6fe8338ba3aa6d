import { Procedure, send } from '../../src/kernel/effects.ts';
import type { Flavor, GuestCell, HostUsage } from '../../src/nova/views.ts';
import type { Claim } from '../claims.ts';
import { type CloudStore, DATABASE } from '../deployment.ts';
import { note } from '../facts.ts';
import type { Done, NodeSnapshot } from '../messages.ts';
import { excluding, including } from '../names.ts';
import { instanceAt, rowOf } from '../roles.ts';
import type { VmState } from '../vm-states.ts';
import { BURIAL } from './burials.ts';
import { hasExpired, isSeenUp } from './liveness.ts';
import { DISABLED, HOST_OF, NODE_CLOCK, NODES, REGISTERED, registeredHosts, SERVERS_ON } from './tables.ts';

export const indexHost = new Procedure(
  'indexHost',
  DATABASE,
  (store: CloudStore, { server, from, to }: { server: string; from: string | null; to: string | null }) => {
    if (from === to) return undefined;
    store.set(HOST_OF, server, to);
    if (from !== null) store.set(SERVERS_ON, from, excluding(store.get(SERVERS_ON, from), server));
    if (to !== null) store.set(SERVERS_ON, to, including(store.get(SERVERS_ON, to), server));
    return undefined;
  },
);

export const writeNode = new Procedure(
  'writeNode',
  DATABASE,
  (store: CloudStore, { host, usage, audited }: { host: string; usage: HostUsage; audited: boolean }): Done => {
    const { hasPlacement, quirks } = store.env;
    const advancesClock = !hasPlacement && (audited || !quirks.tracker_keeps_old_timestamp);
    if (advancesClock) store.set(NODE_CLOCK, host, store.get(NODE_CLOCK, host) + 1);
    store.set(NODES, host, usage);
    store.emit(note({ type: 'nodeWritten', host, usage }));
    return { type: 'done' };
  },
);

export type StatusReply = Done & { readonly isUp?: boolean };

export const writeStatus = new Procedure(
  'writeStatus',
  DATABASE,
  (store: CloudStore, { host, disabled }: { host: string; disabled: boolean }): StatusReply => {
    store.set(DISABLED, host, disabled);
    if (store.env.addedHosts.has(host)) store.set(REGISTERED, host, true);
    store.emit(note({ type: 'statusSet', host, disabled }));
    return { type: 'done', isUp: store.env.hasMoves ? isSeenUp(store, host) : undefined };
  },
);

/** Without `hosts` it is for all of them. */
type HostsQuery = { readonly server: string; readonly hosts?: readonly string[] };
export type NodesReply = { readonly type: 'nodes'; readonly nodes: readonly NodeSnapshot[] };

export const readNodes = new Procedure('readNodes', DATABASE, (store: CloudStore, query: HostsQuery): NodesReply => {
  const nodes = (query.hosts ?? registeredHosts(store)).map((host) => ({
    host,
    usage: store.get(NODES, host),
    updatedAt: store.env.hasPlacement ? 0 : store.get(NODE_CLOCK, host),
    disabled: store.get(DISABLED, host),
    expired: !isSeenUp(store, host),
    instances: null,
  }));
  store.emit(note({ type: 'nodesRead', server: query.server, nodes }));
  return { type: 'nodes', nodes };
});

export type HostsReply = {
  readonly type: 'hosts';
  readonly lists: readonly (readonly [host: string, servers: readonly string[]])[];
};

/** The hosts that have servers, with those servers. */
export const loadHosts = new Procedure('loadHosts', DATABASE, (store: CloudStore, _: null): HostsReply => {
  const lists = [...store.env.hosts.keys()].map((host) => [host, store.get(SERVERS_ON, host)] as const);
  return { type: 'hosts', lists: lists.filter(([, servers]) => servers.length > 0) };
});

export type ReloadReply = { readonly type: 'reloaded'; readonly instances: readonly string[] };

export const reloadHost = new Procedure(
  'reloadHost',
  DATABASE,
  (store: CloudStore, host: string): ReloadReply => ({ type: 'reloaded', instances: store.get(SERVERS_ON, host) }),
);

export type RowsReply = {
  readonly type: 'rows';
  readonly rows: readonly (Claim & { readonly state: VmState; readonly buried: boolean })[];
  /** For a compute that has restarted, every server whose row names it. */
  readonly found?: readonly string[];
};

function rowsOf(store: CloudStore, servers: readonly string[]): RowsReply {
  return {
    type: 'rows',
    rows: servers.map((server) => {
      const { flavor, cells, state, buried } = rowOf(store, server);
      return { server, flavor, cells, state, buried };
    }),
  };
}

export const readRows = new Procedure('readRows', DATABASE, rowsOf);

export const readRowsOn = new Procedure('readRowsOn', DATABASE, (store: CloudStore, host: string) =>
  rowsOf(store, store.get(SERVERS_ON, host)),
);

/** For a compute that has restarted: sends its interrupted builds to ERROR, and returns its interrupted deletes. */
export const abandonBuilds = new Procedure(
  'abandonBuilds',
  DATABASE,
  (store: CloudStore, { host, allocated }: { host: string; allocated: readonly string[] }): RowsReply => {
    const own = store.get(SERVERS_ON, host);
    const deleting: string[] = [];
    for (const server of including(own, allocated)) {
      const { state, task } = rowOf(store, server);
      if (state === 'building') store.emit(send(instanceAt(server), { type: 'fail', fault: null }));
      else if (own.includes(server) && (state === 'terminated' || task === 'deleting')) deleting.push(server);
    }
    return { ...rowsOf(store, deleting), found: own };
  },
);

interface Whereabouts {
  readonly host: string | null;
  readonly expired: boolean;
  /** These are read only where a delete can miss. */
  readonly isGone?: boolean;
  readonly isDeleting?: boolean;
  /** These are read only with moves. */
  readonly flavor?: Flavor;
  /** It has run, and may still have ports although it has no host, so its row is not destroyed at once. */
  readonly mayHavePorts?: boolean;
  /** It has its fault, in a burial whose end can be cut short. */
  readonly sawFault?: true;
  /** Read only if the delete will save them again. */
  readonly cells?: readonly GuestCell[];
}

export type LookupReply = (Whereabouts & { readonly type: 'found' }) | (Whereabouts & { readonly type: 'foundAgain' });

function whereabouts(store: CloudStore, server: string, fact: 'lookedUp' | 'lookedUpAgain'): Whereabouts {
  const host = store.get(HOST_OF, server);
  store.emit(note({ type: fact, server, host }));
  const { hasMoves, deletesCanMiss } = store.env;
  const expired = !hasMoves && host !== null && hasExpired(store, host);
  if (!deletesCanMiss) return { host, expired };
  const { isGone, state, task, launched, flavor } = rowOf(store, server);
  const found = { host, expired, isGone: isGone || state === 'orphaned', isDeleting: task === 'deleting' };
  if (!hasMoves) return found;
  const mayHavePorts = launched !== undefined && (state === 'shelved_offloaded' || state === 'error');
  return { ...found, flavor, mayHavePorts };
}

export const lookUp = new Procedure('lookUp', DATABASE, (store: CloudStore, server: string) => ({
  type: 'found' as const,
  ...whereabouts(store, server, 'lookedUp'),
  ...(store.get(BURIAL, server) !== null && { sawFault: true as const }),
  ...(store.env.hasCells && store.env.quirks.saves_rewrite_cells && { cells: rowOf(store, server).cells }),
}));

export const lookUpAgain = new Procedure('lookUpAgain', DATABASE, (store: CloudStore, server: string) => ({
  type: 'foundAgain' as const,
  ...whereabouts(store, server, 'lookedUpAgain'),
}));
