import { Procedure, send } from '../../src/kernel/effects.ts';
import type { RequestSpec } from '../../src/nova/topology.ts';
import type { GuestCell, HostView, RequestView } from '../../src/nova/views.ts';
import { pickWindows } from '../../src/ranking/ranker.ts';
import { type CloudStore, hostOf } from '../deployment.ts';
import { note } from '../facts.ts';
import type { GroupSnapshot, NodeSnapshot, OnHost } from '../messages.ts';
import { CACHE } from '../roles.ts';
import { hostView, requestView } from '../views.ts';
import { needsInstances } from './instance-lists.ts';
import { SCALES } from './scales.ts';

// A worker's own computations. They are procedures because they read its cache.

/** Ranked hosts that have not been picked yet. */
export interface RankedHosts {
  readonly hosts: readonly string[];
  /** How many at the front may be picked next. */
  readonly open: number;
  /** How many at the front stand in random order. */
  readonly tied: number;
}

export const NO_HOSTS: RankedHosts = { hosts: [], open: 0, tied: 0 };

/** A shuffle is made one pick at a time, so that only the part of the order that is used becomes a choice. */
export function afterPick({ hosts, tied }: RankedHosts, picked: string): RankedHosts {
  const index = hosts.indexOf(picked);
  const stillTied = index < tied ? tied - 1 : tied;
  return { hosts: hosts.toSpliced(index, 1), open: Math.max(stillTied, 1), tied: stillTied };
}

export interface Round {
  readonly worker: string;
  readonly server: string;
  readonly spec: RequestSpec;
  readonly round: number;
  readonly group: GroupSnapshot | null;
  readonly nodes: readonly NodeSnapshot[];
  readonly tried?: readonly string[];
  /** The guest's cells as the round before has left them. */
  readonly cells?: readonly GuestCell[];
}

export interface Shown {
  readonly seen: readonly HostView[];
  readonly request: RequestView;
}

/** What the filters were shown is given only where a hook will be shown it too. */
export type RankedReply = { readonly type: 'ranked'; readonly ranked: RankedHosts; readonly shown?: Shown };

/** The next round starts from the survivors of this one. */
export function inOrderOf({ hosts }: RankedHosts, nodes: readonly NodeSnapshot[]): NodeSnapshot[] {
  const byHost = new Map(nodes.map((node) => [node.host, node]));
  return hosts.map((host) => byHost.get(host) as NodeSnapshot);
}

interface Decision extends Shown {
  readonly ranked: RankedHosts;
}

/** A member that is missing from a trusted list, or is still on it, is the cause of many a bad choice. */
function noteCacheRead(
  store: CloudStore,
  { server, worker, group }: Round,
  nodes: readonly NodeSnapshot[],
  seen: readonly HostView[],
): void {
  const cached = seen.filter((_, index) => nodes[index]?.instances === null);
  if (cached.length === 0) return;
  const wanted = new Set(group?.members);
  const members: OnHost[] = [];
  for (const { name: host, instances } of cached)
    for (const other of instances) if (wanted.has(other)) members.push({ server: other, host });
  store.emit(note({ type: 'cacheRead', server, worker, members }));
}

export function decide(store: CloudStore, args: Round): Decision {
  const { env } = store;
  const { worker, server, spec, round, group, nodes } = args;
  const usesCache = needsInstances(env, spec);
  const none: readonly string[] = [];
  const skipsDownHosts = spec.forced_host !== undefined && !env.quirks.forced_host_may_be_down;
  const eligible = skipsDownHosts ? nodes.filter(({ expired }) => !expired) : nodes;
  const seen = eligible.map((node) => {
    const { host, instances } = node;
    const known = instances ?? (usesCache ? store.actor(CACHE.at(worker, host)).context.instances : none);
    return hostView(hostOf(env, host), node, known);
  });
  if (
    round === 0 &&
    (spec.group?.policy.startsWith('soft-') || (spec.group?.policy === 'anti-affinity' && env.flow.membersOnHost))
  )
    noteCacheRead(store, args, eligible, seen);
  const request = {
    ...requestView(env.release, server, spec, group),
    retry_hosts: args.tried,
    ...(args.cells && { numa: args.cells }),
  };
  const bounds = env.flow.freshBounds ? undefined : store.actor(SCALES.at(worker)).context.bounds;
  const ranking = env.ranker.order(seen, request, round, bounds);
  if (bounds && ranking.bounds !== bounds)
    store.emit(send(SCALES.at(worker), { type: 'widen', bounds: ranking.bounds }));
  const order = ranking.hosts.map(({ name }) => name);
  store.emit(note({ type: 'ranked', server, worker, round, request, seen, order, bounds }));
  const { first, tied } = pickWindows(ranking.weights, env.settings.filter_scheduler);
  return { ranked: { hosts: order, open: first, tied }, seen, request };
}

export const rankHosts = new Procedure('rankHosts', null, (store: CloudStore, args: Round): RankedReply => {
  const { ranked, seen, request } = decide(store, args);
  const { admit, withdraw, alternates } = store.env.hooks;
  if (admit || withdraw) return { type: 'ranked', ranked, shown: { seen, request } };
  return { type: 'ranked', ranked, ...(alternates && { shown: { seen: [], request } }) };
});
