import { ask, type Call, call, Procedure, send } from '../../src/kernel/effects.ts';
import { Table } from '../../src/kernel/roles.ts';
import { type Claim, demandFor } from '../claims.ts';
import { type CloudStore, type Deployment, PLACEMENT } from '../deployment.ts';
import type { AllocateReply, Done } from '../messages.ts';
import { including } from '../names.ts';
import { providerAt } from '../roles.ts';

/** The providers on which a consumer holds an allocation. */
export const ALLOCATED_ON = new Table<readonly string[], Deployment>('allocations of', (consumer, env) => {
  const host = env.servers.get(consumer)?.initial_host;
  return host === undefined || !env.hasPlacement ? [] : [host];
});

/** How often a consumer has claimed a host that it held already, which changes nothing but its generation. */
export const RECLAIMS = new Table<number, Deployment>('reclaims of', () => 0);

export const indexConsumer = new Procedure(
  'indexConsumer',
  PLACEMENT,
  (store: CloudStore, { consumer, host }: { consumer: string; host: string }) => {
    const hosts = store.get(ALLOCATED_ON, consumer);
    if (store.env.hasMoves && hosts.includes(host)) store.set(RECLAIMS, consumer, store.get(RECLAIMS, consumer) + 1);
    store.set(ALLOCATED_ON, consumer, including(hosts, host));
    return undefined;
  },
);

/** Deletes whatever these consumers hold, wherever it is. Holding nothing is no error. */
export const deleteAllocations = new Procedure(
  'deleteAllocations',
  PLACEMENT,
  (store: CloudStore, consumers: readonly string[]): Done => {
    for (const consumer of consumers) {
      const hosts = store.get(ALLOCATED_ON, consumer);
      for (const host of hosts) store.emit(send(providerAt(host), { type: 'release', consumer }));
      if (hosts.length > 0) store.set(ALLOCATED_ON, consumer, []);
    }
    return { type: 'done' };
  },
);

const holdNothing = new Procedure('holdNothing', null, (): Done => ({ type: 'done' }));

/** For the charts that releases without Placement share. There it is answered within the step. */
export function releaseAllocations(env: Deployment, consumers: readonly string[]): Call<Done> {
  return env.hasPlacement ? ask(deleteAllocations, consumers) : ask(holdNothing, null);
}

/** Claims what the scheduler asked Placement for. For the hosts in `fallback` that was `VCPU` in place of `PCPU`. */
export function allocate(
  env: Deployment,
  host: string,
  claim: Claim,
  fallback?: readonly string[],
): Call<AllocateReply> {
  const { resources, unpinned = resources } = demandFor(env, claim);
  const allocation = { consumer: claim.server, resources: fallback?.includes(host) ? unpinned : resources };
  return call(providerAt(host), { type: 'allocate', allocation });
}

export type ConsumersReply = { readonly type: 'consumers'; readonly consumers: readonly string[] };

export const listConsumers = new Procedure(
  'listConsumers',
  PLACEMENT,
  (store: CloudStore, host: string): ConsumersReply => ({
    type: 'consumers',
    consumers: store.actor(providerAt(host)).context.allocations.map(({ consumer }) => consumer),
  }),
);
