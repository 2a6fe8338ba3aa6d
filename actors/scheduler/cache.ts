import { isDeepStrictEqual } from 'node:util';
import { assign, emit } from 'xstate';
import { ask, send } from '../../src/kernel/effects.ts';
import { defineActor, ignore, narrow } from '../../src/kernel/statechart.ts';
import { type ReloadReply, reloadHost } from '../database/hosts.ts';
import { hostOf, startsWarm, type Types } from '../deployment.ts';
import { note } from '../facts.ts';
import type { CacheEvent, Notice } from '../messages.ts';
import { excluding, including } from '../names.ts';
import { CACHE, WORKER } from '../roles.ts';

interface Context {
  readonly worker: string;
  readonly host: string;
  readonly startsTrusted: boolean;
  readonly instances: readonly string[];
  /** Those that came during a reload. Nova holds them back with a lock. */
  readonly waiting: readonly Notice[];
}

function applied(instances: readonly string[], event: Notice | (CacheEvent & { type: 'assume' })): string[] {
  if (event.type === 'listed') return including(instances, event.servers);
  return event.type === 'left' ? excluding(instances, event.server) : including(instances, event.server);
}

const matched = { type: 'tellWorker', params: { type: 'matched' } } as const;
const startOver = { target: 'reloading', actions: { type: 'tellWorker', params: { type: 'differed' } } } as const;

/**
 * What one scheduler worker remembers of the servers on one host. Only a trusted entry is used, and it hears of a
 * build when that has succeeded, so it misses the builds that the database would show. A host's periodic sync makes
 * it trusted if the two lists match, and otherwise has it read anew.
 */
export const cacheMachine = defineActor({
  role: CACHE,
  types: {} as Types<Context, ReloadReply>,
  guards: {
    startsTrusted: ({ context }) => context.startsTrusted,
    matches: ({ context, event }) => isDeepStrictEqual(context.instances, narrow(event, 'compare').servers),
    wasLoadedAtStart: ({ context }) => context.instances.length > 0,
    // Nova takes a list of several servers for the whole of a host's.
    listsSeveral: ({ event }) => narrow(event, 'listed').servers.length > 1,
    hasWaiting: ({ context }) => context.waiting.length > 0,
  },
  calls: {
    reload: ({ context }) => ask(reloadHost, context.host),
  },
  actions: {
    holdBack: assign(({ context, event }) => ({
      waiting: [...context.waiting, narrow(event, 'arrived', 'left', 'listed')],
    })),
    replace: assign(({ context, event }) => {
      return { instances: context.waiting.reduce(applied, narrow(event, 'reloaded').instances), waiting: [] };
    }),
    apply: assign(({ context, event }) => ({
      instances: applied(context.instances, narrow(event, 'arrived', 'left', 'listed', 'assume')),
    })),
    merge: assign(({ context, event }) => ({
      instances: including(context.instances, narrow(event, 'load').servers),
    })),
    tellWorker: emit(({ context: { worker, host } }, { type }: { type: 'matched' | 'differed' }) =>
      send(WORKER.at(worker), { type, host }),
    ),
    noteUpdate: emit(({ context: { worker, host } }, { trusted }: { trusted: boolean }) =>
      note({ type: 'cacheUpdated', worker, host, trusted }),
    ),
  },
}).createMachine({
  id: 'cache',
  context: ({ input: { env, process, name, restarted } }) => {
    const instances = restarted ? [] : (env.initialServers.get(name) ?? []);
    const startsTrusted = startsWarm(env, restarted) && hostOf(env, name).up;
    return { env, worker: process, host: name, startsTrusted, instances, waiting: [] };
  },
  initial: 'unknown',
  states: {
    unknown: {
      always: [
        { guard: 'startsTrusted', target: 'trusted' },
        { guard: 'wasLoadedAtStart', target: 'untrusted' },
      ],
      on: {
        arrived: 'reloading',
        left: 'reloading',
        listed: [{ guard: 'listsSeveral', target: 'trusted', actions: 'apply' }, { target: 'reloading' }],
        compare: startOver,
        assume: ignore,
      },
    },
    reloading: {
      entry: 'reload',
      on: {
        arrived: { actions: 'holdBack' },
        left: { actions: 'holdBack' },
        listed: { actions: 'holdBack' },
        // A selection that holds the list from before the reload writes into one that nobody reads again.
        assume: ignore,
        compare: ignore,
        reloaded: [
          { guard: 'hasWaiting', target: 'trusted', actions: 'replace' },
          { target: 'untrusted', actions: ['replace', { type: 'noteUpdate', params: { trusted: false } }] },
        ],
      },
    },
    untrusted: {
      on: {
        arrived: { target: 'trusted', actions: 'apply' },
        left: { target: 'trusted', actions: 'apply' },
        listed: { target: 'trusted', actions: 'apply' },
        compare: [{ guard: 'matches', target: 'trusted', actions: matched }, startOver],
        assume: ignore,
      },
    },
    trusted: {
      entry: { type: 'noteUpdate', params: { trusted: true } },
      on: {
        arrived: { target: 'trusted', reenter: true, actions: 'apply' },
        left: { target: 'trusted', reenter: true, actions: 'apply' },
        listed: { target: 'trusted', reenter: true, actions: 'apply' },
        compare: [{ guard: 'matches', actions: matched }, startOver],
        // A selection writes a group member straight into the entry, where it stays even if its build moves on.
        assume: { actions: 'apply' },
      },
    },
  },
  on: { load: { actions: 'merge' } },
});
