import { Table } from '../../src/kernel/system.ts';
import type { HostUsage } from '../../src/nova/views.ts';
import { nodeUsage } from '../../src/resources/usage.ts';
import { bootOf, type Deployment, hostOf } from '../deployment.ts';

// Indexes over the instance actors. A query reads these, so its footprint is only the column that it needs.

/** A server's `host`, or `null` if it has none or is destroyed. */
export const HOST_OF = new Table<string | null>(
  'host of',
  (server, env: Deployment) => bootOf(env, server).initial_host ?? null,
);

export const SERVERS_ON = new Table<readonly string[]>(
  'servers on',
  (host, env: Deployment) => env.initialServers.get(host) ?? [],
);

/** A deleted server stays a member. */
export const MEMBERS = new Table<readonly string[]>('members of', (group, env: Deployment) =>
  [...env.initialServers.values()]
    .flat()
    .filter((server) => bootOf(env, server).group?.name === group)
    .sort(),
);

export const NODES = new Table<HostUsage>('compute node', (host, env: Deployment) => {
  const flavors = (env.initialServers.get(host) ?? []).map((server) => bootOf(env, server).flavor);
  return nodeUsage(hostOf(env, host), flavors, 0, 0);
});

export const DISABLED = new Table<boolean>('disabled', (host, env: Deployment) => hostOf(env, host).disabled);

/** Stands for a node row's `updated_at`. Only releases with long-lived host states look at it. */
export const NODE_CLOCK = new Table<number>('node clock', () => 0);
