import { assign, emit } from 'xstate';
import { ask } from '../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import { type ReloadReply, reloadHost } from '../database/hosts.ts';
import type { Types } from '../deployment.ts';
import { note } from '../facts.ts';
import type { CacheEvent, Notice } from '../messages.ts';
import { excluding, including } from '../names.ts';
import { CACHE } from '../roles.ts';

interface Context {
  readonly worker: string;
  readonly host: string;
  readonly instances: readonly string[];
  /** Those that came during a reload. Nova holds them back with a lock. */
  readonly waiting: readonly Notice[];
}

function applied(instances: readonly string[], { type, server }: CacheEvent): string[] {
  return type === 'left' ? excluding(instances, server) : including(instances, server);
}

/**
 * What one scheduler worker remembers of the servers on one host. Only a trusted entry is used, and it hears of a
 * build when that has succeeded, so it misses the builds that the database would show.
 */
export const cacheMachine = defineActor({
  role: CACHE,
  types: {} as Types<Context, ReloadReply>,
  guards: {
    wasLoadedAtStart: ({ context }) => context.instances.length > 0,
    hasWaiting: ({ context }) => context.waiting.length > 0,
  },
  calls: {
    reload: ({ context }) => ask(reloadHost, context.host),
  },
  actions: {
    holdBack: assign(({ context, event }) => ({ waiting: [...context.waiting, narrow(event, 'arrived', 'left')] })),
    replace: assign(({ context, event }) => {
      return { instances: context.waiting.reduce(applied, narrow(event, 'reloaded').instances), waiting: [] };
    }),
    apply: assign(({ context, event }) => ({
      instances: applied(context.instances, narrow(event, 'arrived', 'left', 'assume')),
    })),
    noteUpdate: emit(({ context: { worker, host } }, { trusted }: { trusted: boolean }) =>
      note({ type: 'cacheUpdated', worker, host, trusted }),
    ),
  },
}).createMachine({
  id: 'cache',
  context: ({ input: { env, process, name, restarted } }) => {
    const instances = restarted ? [] : (env.initialServers.get(name) ?? []);
    return { env, worker: process, host: name, instances, waiting: [] };
  },
  initial: 'unknown',
  states: {
    unknown: {
      always: { guard: 'wasLoadedAtStart', target: 'untrusted' },
      on: { arrived: 'reloading', left: 'reloading' },
    },
    reloading: {
      entry: 'reload',
      on: {
        arrived: { actions: 'holdBack' },
        left: { actions: 'holdBack' },
        reloaded: [
          { guard: 'hasWaiting', target: 'trusted', actions: 'replace' },
          { target: 'untrusted', actions: ['replace', { type: 'noteUpdate', params: { trusted: false } }] },
        ],
      },
    },
    untrusted: {
      on: { arrived: { target: 'trusted', actions: 'apply' }, left: { target: 'trusted', actions: 'apply' } },
    },
    trusted: {
      entry: { type: 'noteUpdate', params: { trusted: true } },
      on: {
        arrived: { target: 'trusted', reenter: true, actions: 'apply' },
        left: { target: 'trusted', reenter: true, actions: 'apply' },
        // A selection writes a group member straight into the entry, where it stays even if its build moves on.
        assume: { actions: 'apply' },
      },
    },
  },
});
