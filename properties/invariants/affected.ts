// Where servers move, a check of a host reads its guests' rows, and a check of a server reads its hosts. So on a large
// cloud a write to one calls for a look at the other.

import { guestsOn } from '../../actors/compute/accounting.ts';
import { serverOfMigration } from '../../actors/copies.ts';
import { bootOf, type CloudStore, type Deployment, hostIn, isComputeProcess } from '../../actors/deployment.ts';
import { lifeAt } from '../../actors/move-roles.ts';
import { excluding, including } from '../../actors/names.ts';
import type { Key } from '../../src/kernel/keys.ts';
import { Table } from '../../src/kernel/roles.ts';

/** The servers that had a guest on a host at the last rest, or a message in its queue. */
const SERVERS_AT = new Table<readonly string[], Deployment>('history: servers at', (host, env) =>
  including([], env.initialServers.get(host) ?? []),
);

/** The same, by server. */
const HOSTS_OF = new Table<readonly string[], Deployment>('history: hosts of', (server, env) => {
  const host = bootOf(env, server).initial_host;
  return host === undefined ? [] : [host];
});

/** Brings both tables up to date, and gives the servers that the host has or had. */
function revisit(store: CloudStore, host: string): readonly string[] {
  const before = store.get(SERVERS_AT, host);
  const guests = guestsOn(store, host).map(({ server }) => server);
  const now = including(store.actor(lifeAt(host)).context.queuedFor, guests);
  store.set(SERVERS_AT, host, now);
  const servers = including(before, now);
  for (const server of servers) {
    const change = now.includes(server) ? including : excluding;
    if (now.includes(server) !== before.includes(server))
      store.set(HOSTS_OF, server, change(store.get(HOSTS_OF, server), host));
  }
  return servers;
}

/** It goes by the keys' names alone, so that no table can be forgotten. Call it once at each rest. */
export function affectedBy(store: CloudStore, touched: readonly Key[]): [servers: string[], hosts: string[]] {
  const { env } = store;
  const [servers, hosts] = [new Set<string>(), new Set<string>()];
  for (const { name } of touched) {
    for (const server of [name, serverOfMigration(name)]) if (env.servers.has(server)) servers.add(server);
    for (const host of [name, isComputeProcess(name) ? hostIn(name) : name]) if (env.hosts.has(host)) hosts.add(host);
  }
  for (const host of hosts) for (const server of revisit(store, host)) servers.add(server);
  for (const server of servers) for (const host of store.get(HOSTS_OF, server)) hosts.add(host);
  return [[...servers], [...hosts]];
}
