import { send } from '../../src/kernel/effects.ts';
import { Procedure, Table } from '../../src/kernel/system.ts';
import { bootOf, type CloudStore, type Deployment, PLACEMENT } from '../deployment.ts';
import type { Done } from '../messages.ts';
import { including } from '../names.ts';
import { providerAt } from '../roles.ts';

/** The providers on which a server holds an allocation. */
export const ALLOCATED_ON = new Table<readonly string[]>('allocations of', (server, env: Deployment) => {
  const host = bootOf(env, server).initial_host;
  return host === undefined || !env.hasPlacement ? [] : [host];
});

export const indexConsumer = new Procedure(
  'indexConsumer',
  PLACEMENT,
  (store: CloudStore, { server, host }: { server: string; host: string }) => {
    store.set(ALLOCATED_ON, server, including(store.get(ALLOCATED_ON, server), host));
    return undefined;
  },
);

/** Deletes whatever these servers hold, wherever it is. Holding nothing is no error. */
export const deleteAllocations = new Procedure(
  'deleteAllocations',
  PLACEMENT,
  (store: CloudStore, servers: readonly string[]): Done => {
    for (const server of servers) {
      const hosts = store.get(ALLOCATED_ON, server);
      for (const host of hosts) store.emit(send(providerAt(host), { type: 'release', server }));
      if (hosts.length > 0) store.set(ALLOCATED_ON, server, []);
    }
    return { type: 'done' };
  },
);

export type ConsumersReply = { readonly type: 'consumers'; readonly servers: readonly string[] };

export const listConsumers = new Procedure(
  'listConsumers',
  PLACEMENT,
  (store: CloudStore, host: string): ConsumersReply => ({
    type: 'consumers',
    servers: store.actor(providerAt(host)).context.consumers,
  }),
);
