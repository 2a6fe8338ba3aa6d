import { Table } from '../../src/kernel/roles.ts';
import type { HostUsage } from '../../src/nova/views.ts';
import { initialClaims } from '../claims.ts';
import { bootOf, type CloudView, type Deployment, groupOf, hostOf } from '../deployment.ts';
import { usageWith } from '../usage.ts';

// Indexes over the instance actors. A query reads these, so its footprint is only the column that it needs.

/** A server's `host`, or `null` if it has none or is destroyed. */
export const HOST_OF = new Table<string | null, Deployment>(
  'host of',
  (server, env) => bootOf(env, server).initial_host ?? null,
);

export const SERVERS_ON = new Table<readonly string[], Deployment>(
  'servers on',
  (host, env) => env.initialServers.get(host) ?? [],
);

/** A deleted server stays a member. */
export const MEMBERS = new Table<readonly string[], Deployment>('members of', (group, env) =>
  [...env.initialServers.values()]
    .flat()
    .filter((server) => groupOf(env, server)?.name === group)
    .sort(),
);

export const NODES = new Table<HostUsage, Deployment>(
  'compute node',
  (host, env) => usageWith(env, host, initialClaims(env, host)),
  { forgettable: true },
);

export const DISABLED = new Table<boolean, Deployment>('disabled', (host, env) => hostOf(env, host).disabled);

/** Kept only for added hosts. */
export const REGISTERED = new Table<boolean, Deployment>('registered', () => false);

export const isRegistered = (view: CloudView, host: string): boolean =>
  !view.env.addedHosts.has(host) || view.get(REGISTERED, host);

export const registeredHosts = (view: CloudView): string[] =>
  [...view.env.hosts.keys()].filter((host) => isRegistered(view, host));

/** Stands for a node row's `updated_at`. Only releases with long-lived host states look at it. */
export const NODE_CLOCK = new Table<number, Deployment>('node clock', () => 0);
