import { type AnyStateMachine, assign, emit, setup } from 'xstate';
import { acquire, ask, call } from '../../src/kernel/effects.ts';
import type { HostUsage } from '../../src/placement/views.ts';
import { type RowsReply, readRows, readRowsOn } from '../database/hosts.ts';
import type { Types } from '../deployment.ts';
import type { Done, Tracked, TrackerReply } from '../messages.ts';
import { excluding } from '../names.ts';
import { type ConsumersReply, deleteAllocations, listConsumers } from '../placement/allocations.ts';
import { trackerAt } from '../roles.ts';
import { publishUsage, TRACKER_LOCK } from './services.ts';

interface Context {
  readonly host: string;
  readonly tracked: readonly Tracked[];
  readonly usage: HostUsage | null;
}

function uncounted({ tracked }: Context, event: object): string[] {
  return excluding((event as ConsumersReply).servers, ...tracked.map(({ server }) => server));
}

function destroyedIn(event: object): string[] {
  return (event as RowsReply).rows.filter(({ state }) => state === 'destroyed').map(({ server }) => server);
}

/**
 * The periodic resource audit: counts the rows that name this host, under the tracker's lock. It never repairs an
 * allocation, and removes one only if its server's row is marked deleted.
 */
export const auditMachine: AnyStateMachine = setup({
  types: {} as Types<Context, RowsReply | TrackerReply | ConsumersReply | Done, { host: string }>,
  guards: {
    hasUncounted: ({ context, event }) => uncounted(context, event).length > 0,
    foundDestroyed: ({ event }) => destroyedIn(event).length > 0,
  },
  actions: {
    lockTracker: emit(acquire(TRACKER_LOCK)),
    listServers: emit(({ context }) => ask(readRowsOn, context.host)),
    countServers: assign(({ event }) => ({
      tracked: (event as RowsReply).rows
        .filter(({ state }) => state !== 'terminated')
        .map(({ server, state }) => ({ server, building: state === 'building' })),
    })),
    resetTracker: emit(({ context: { host, tracked } }) => call(trackerAt(host), { type: 'recount', tracked })),
    keepUsage: assign(({ event }) => ({ usage: 'usage' in event ? event.usage : null })),
    listConsumers: emit(({ context }) => ask(listConsumers, context.host)),
    readUncounted: emit(({ context, event }) => ask(readRows, uncounted(context, event))),
    deleteAllocations: emit(({ event }) => ask(deleteAllocations, destroyedIn(event))),
    publishUsage: emit(({ context }) => publishUsage(context.host, context)),
  },
}).createMachine({
  id: 'audit',
  context: ({ input: { env, order } }) => ({ env, host: order.host, tracked: [], usage: null }),
  initial: 'waitingForTracker',
  states: {
    waitingForTracker: { entry: 'lockTracker', on: { granted: 'listingServers' } },
    listingServers: { entry: 'listServers', on: { rows: 'recounting' } },
    recounting: {
      entry: ['countServers', 'resetTracker'],
      on: { usage: { target: 'listingAllocations', actions: 'keepUsage' } },
    },
    listingAllocations: {
      entry: 'listConsumers',
      on: { consumers: [{ guard: 'hasUncounted', target: 'lookingUpOwners' }, { target: 'publishing' }] },
    },
    lookingUpOwners: {
      entry: 'readUncounted',
      on: { rows: [{ guard: 'foundDestroyed', target: 'releasingAllocations' }, { target: 'publishing' }] },
    },
    releasingAllocations: { entry: 'deleteAllocations', on: { done: 'publishing' } },
    publishing: { entry: 'publishUsage', on: { done: 'done' } },
    done: { type: 'final' },
  },
});
