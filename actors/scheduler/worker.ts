import { assign, emit } from 'xstate';
import { all, ask, send } from '../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import { type HostsReply, loadHosts } from '../database/hosts.ts';
import { startsWarm, type Types } from '../deployment.ts';
import { excluding, including } from '../names.ts';
import { CACHE, WORKER } from '../roles.ts';

interface Context {
  readonly worker: string;
  /** The hosts whose list no sync has confirmed. */
  readonly unconfirmed: readonly string[];
}

/**
 * A scheduler worker's own life. It starts by loading the servers of every host, but trusts a host's list only once
 * that host has spoken. It is warm while the last sync of each host matched, which is so after a few minutes.
 */
export const workerMachine = defineActor({
  role: WORKER,
  types: {} as Types<Context, HostsReply>,
  guards: {
    tracksInstances: ({ context }) => context.env.settings.filter_scheduler.track_instance_changes,
    trustsEveryHost: ({ context }) => context.unconfirmed.length === 0,
  },
  calls: { loadHosts: () => ask(loadHosts, null) },
  actions: {
    fillCaches: emit(({ context: { worker }, event }) =>
      all(
        narrow(event, 'hosts').lists.map(([host, servers]) => send(CACHE.at(worker, host), { type: 'load', servers })),
      ),
    ),
    compare: emit(({ context: { worker }, event }) => {
      const { host, servers } = narrow(event, 'sync');
      return send(CACHE.at(worker, host), { type: 'compare', servers });
    }),
    confirm: assign(({ context, event }) => ({
      unconfirmed: excluding(context.unconfirmed, narrow(event, 'matched').host),
    })),
    doubt: assign(({ context, event }) => ({
      unconfirmed: including(context.unconfirmed, narrow(event, 'differed').host),
    })),
  },
}).createMachine({
  id: 'worker',
  context: ({ input: { env, process, restarted } }) => {
    const speaking = [...env.hosts.values()].filter(({ up }) => up).map(({ name }) => name);
    return { env, worker: process, unconfirmed: startsWarm(env, restarted) ? [] : speaking.sort() };
  },
  initial: 'cold',
  states: {
    loading: { entry: 'loadHosts', on: { hosts: { target: 'cold', actions: 'fillCaches' } } },
    cold: { always: { guard: 'trustsEveryHost', target: 'warm' } },
    warm: { on: { differed: { target: 'cold', actions: 'doubt' } } },
  },
  on: {
    start: { guard: 'tracksInstances', target: '.loading' },
    sync: { actions: 'compare' },
    matched: { actions: 'confirm' },
    differed: { actions: 'doubt' },
  },
});
