import { ask, type Call, Procedure } from '../../src/kernel/effects.ts';
import type { RequestSpec } from '../../src/nova/topology.ts';
import { weighsImageProperties } from '../../src/ranking/weighers/image-properties.ts';
import { SERVERS_ON } from '../database/tables.ts';
import { type CloudStore, DATABASE, type Deployment, groupOf } from '../deployment.ts';
import { note } from '../facts.ts';
import type { NodeSnapshot, OnHost } from '../messages.ts';
import { refersToServers } from '../placement/candidates.ts';
import { CACHE } from '../roles.ts';

// How a selection learns which servers are on each host: from the worker's cache where that is trusted, and otherwise
// from the database, one host after another. A server that moves between two reads is seen twice, or not at all.

/** Nova loads the servers of every host for every request. The model does so only when something will look. */
export function needsInstances(env: Deployment, spec: RequestSpec): boolean {
  return env.pluginsRankHosts || refersToServers(spec) || weighsImageProperties(env.settings.filter_scheduler);
}

/** Whether any selection could go by what the hosts tell the schedulers. */
export function readsNotices(env: Deployment): boolean {
  return (
    env.settings.filter_scheduler.track_instance_changes &&
    [...env.servers.values()].some((spec) => needsInstances(env, spec))
  );
}

interface Reading {
  readonly worker: string;
  readonly nodes: readonly NodeSnapshot[];
}

/** The next host to read, and whether another follows it. */
type UntrustedReply = { readonly type: 'untrusted'; readonly host: string; readonly isLast: boolean };
export type CacheReply = UntrustedReply | { readonly type: 'allKnown' };

export const findUntrusted = new Procedure(
  'findUntrusted',
  null,
  (store: CloudStore, { worker, nodes }: Reading): CacheReply => {
    let host: string | undefined;
    for (let index = nodes.findLastIndex(({ instances }) => instances !== null) + 1; index < nodes.length; index++) {
      const next = (nodes[index] as NodeSnapshot).host;
      if (store.isInWatchedState(CACHE.at(worker, next))) continue;
      if (host !== undefined) return { type: 'untrusted', host, isLast: false };
      host = next;
    }
    return host === undefined ? { type: 'allKnown' } : { type: 'untrusted', host, isLast: true };
  },
);

type List = { readonly host: string; readonly servers: readonly string[] };
export type InstancesReply = (List & { readonly type: 'hostInstances' }) | (List & { readonly type: 'instances' });

function membersAmong(env: Deployment, server: string, { host, servers }: List): OnHost[] {
  const group = groupOf(env, server);
  return servers.filter((other) => group && groupOf(env, other) === group).map((other) => ({ server: other, host }));
}

const readHostInstances = new Procedure(
  'readHostInstances',
  DATABASE,
  (store: CloudStore, { server, host }: OnHost): InstancesReply => {
    const list = { host, servers: store.get(SERVERS_ON, host) };
    store.emit(note({ type: 'hostInstancesRead', server, host, members: membersAmong(store.env, server, list) }));
    return { type: 'hostInstances', ...list };
  },
);

/** The last read has a name of its own, by which saved traces that read all hosts in one step find their place. */
const readInstances = new Procedure(
  'readInstances',
  DATABASE,
  (store: CloudStore, { server, host, earlier }: OnHost & { earlier: readonly OnHost[] }): InstancesReply => {
    const list = { host, servers: store.get(SERVERS_ON, host) };
    store.emit(
      note({ type: 'instancesRead', server, members: [...earlier, ...membersAmong(store.env, server, list)] }),
    );
    return { type: 'instances', ...list };
  },
);

export function readNextHost(
  env: Deployment,
  server: string,
  nodes: readonly NodeSnapshot[],
  { host, isLast }: UntrustedReply,
): Call<InstancesReply> {
  if (!isLast) return ask(readHostInstances, { server, host });
  const earlier = nodes.flatMap((node) =>
    membersAmong(env, server, { host: node.host, servers: node.instances ?? [] }),
  );
  return ask(readInstances, { server, host, earlier });
}

export function withInstances(nodes: readonly NodeSnapshot[], { host, servers }: List): NodeSnapshot[] {
  return nodes.map((node) => (node.host === host ? { ...node, instances: servers } : node));
}
