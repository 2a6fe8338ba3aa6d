import { emit } from 'xstate';
import { all, ask, send, type Timeout } from '../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import { type RowsReply, readRowsOn } from '../database/hosts.ts';
import type { Types } from '../deployment.ts';
import { SYNC, WORKER } from '../roles.ts';
import { viaConductor } from './services.ts';

/** The periodic task that sends every scheduler worker the servers whose rows name this host. */
export const syncMachine = defineActor({
  role: SYNC,
  types: {} as Types<{ readonly host: string }, RowsReply | Timeout>,
  calls: { listServers: ({ context }) => viaConductor(ask(readRowsOn, context.host)) },
  actions: {
    tellSchedulers: emit(({ context: { env, host }, event }) => {
      const servers = narrow(event, 'rows').rows.map(({ server }) => server);
      return all(env.workers.map((worker) => send(WORKER.at(worker), { type: 'sync', host, servers })));
    }),
  },
}).createMachine({
  id: 'sync',
  context: ({ input: { env, order } }) => ({ env, ...order }),
  initial: 'listingServers',
  states: {
    listingServers: {
      entry: 'listServers',
      on: { rows: { target: 'done', actions: 'tellSchedulers' }, timeout: 'done' },
    },
    done: { type: 'final' },
  },
});
