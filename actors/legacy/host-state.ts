import { assign } from 'xstate';
import { Resident } from '../../src/kernel/roles.ts';
import { defineActor, ignore, narrow } from '../../src/kernel/statechart.ts';
import type { Flavor, HostUsage } from '../../src/nova/views.ts';
import type { Limit } from '../../src/resources/limits.ts';
import { consume } from '../../src/resources/usage.ts';
import type { Types } from '../deployment.ts';
import { including } from '../names.ts';

interface HostMemory {
  readonly usage: HostUsage | null;
  /** On the clock of the node's row, which counts its writes. A consume falls between two of them. */
  readonly updated: number;
  /** Left here by the resource filters, and never reset. */
  readonly limits: readonly Limit[];
}

type HostStateEvent =
  | { readonly type: 'refresh'; readonly usage: HostUsage; readonly updatedAt: number }
  | { readonly type: 'consume'; readonly flavor: Flavor; readonly now: number }
  | { readonly type: 'limit'; readonly limits: readonly Limit[] }
  | { readonly type: 'distrust' };

export const HOST_STATE = new Resident('hostState', {
  durable: false,
  types: {} as { state: 'unseen' | 'asRead' | 'consumed'; context: HostMemory; event: HostStateEvent; replies: object },
});

/** One worker's long-lived view of one host. What it consumes here, no other worker learns. */
export const hostStateMachine = defineActor({
  role: HOST_STATE,
  types: {} as Types<HostMemory>,
  guards: {
    rowIsNoOlder: ({ context, event }) => context.updated <= narrow(event, 'refresh').updatedAt,
  },
  calls: {},
  actions: {
    overwrite: assign(({ event }) => {
      const { usage, updatedAt } = narrow(event, 'refresh');
      return { usage, updated: updatedAt };
    }),
    consume: assign(({ context: { usage }, event }) => {
      const { flavor, now } = narrow(event, 'consume');
      return { usage: usage && consume(usage, flavor), updated: now };
    }),
    keepLimits: assign(({ context, event }) => ({
      limits: including(context.limits, narrow(event, 'limit').limits),
    })),
    forgetTime: assign({ updated: -1 }),
  },
}).createMachine({
  id: 'hostState',
  context: ({ input: { env } }) => ({ env, usage: null, updated: -1, limits: [] }),
  initial: 'unseen',
  states: {
    unseen: { on: { consume: ignore, distrust: ignore } },
    asRead: { on: { consume: { target: 'consumed', actions: 'consume' }, distrust: ignore } },
    consumed: { on: { consume: { actions: 'consume' }, distrust: { actions: 'forgetTime' } } },
  },
  on: {
    refresh: { guard: 'rowIsNoOlder', target: '.asRead', actions: 'overwrite' },
    limit: { actions: 'keepLimits' },
  },
});
