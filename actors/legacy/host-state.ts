import { type AnyStateMachine, assertEvent, assign, setup } from 'xstate';
import { Resident } from '../../src/kernel/system.ts';
import type { HostUsage } from '../../src/nova/views.ts';
import type { Limit } from '../../src/resources/limits.ts';
import { consume } from '../../src/resources/usage.ts';
import { bootOf, type Types } from '../deployment.ts';
import { including } from '../names.ts';

export interface HostMemory {
  readonly usage: HostUsage | null;
  /** On the clock of the node's row, which counts its writes. A consume falls between two of them. */
  readonly updated: number;
  /** Left here by the resource filters, and never reset. */
  readonly limits: readonly Limit[];
}

type HostStateEvent =
  | { readonly type: 'refresh'; readonly usage: HostUsage; readonly updatedAt: number }
  | { readonly type: 'consume'; readonly server: string; readonly now: number }
  | { readonly type: 'limit'; readonly limits: readonly Limit[] }
  | { readonly type: 'distrust' };

export const HOST_STATE = new Resident<HostMemory, HostStateEvent>('hostState', { durable: false });

/** One worker's long-lived view of one host. What it consumes here, no other worker learns. */
export const hostStateMachine: AnyStateMachine = setup({
  types: {} as Types<HostMemory, HostStateEvent>,
  guards: {
    rowIsNoOlder: ({ context, event }) => event.type === 'refresh' && context.updated <= event.updatedAt,
  },
  actions: {
    overwrite: assign(({ event }) => {
      assertEvent(event, 'refresh');
      return { usage: event.usage, updated: event.updatedAt };
    }),
    consume: assign(({ context: { env, usage }, event }) => {
      assertEvent(event, 'consume');
      return { usage: usage && consume(usage, bootOf(env, event.server).flavor), updated: event.now };
    }),
    keepLimits: assign(({ context, event }) => {
      assertEvent(event, 'limit');
      return { limits: including(context.limits, ...event.limits) as Limit[] };
    }),
    forgetTime: assign({ updated: -1 }),
  },
}).createMachine({
  id: 'hostState',
  context: ({ input: { env } }) => ({ env, usage: null, updated: -1, limits: [] }),
  initial: 'unseen',
  states: {
    unseen: {},
    asRead: { on: { consume: { target: 'consumed', actions: 'consume' } } },
    consumed: { on: { consume: { actions: 'consume' }, distrust: { actions: 'forgetTime' } } },
  },
  on: {
    refresh: { guard: 'rowIsNoOlder', target: '.asRead', actions: 'overwrite' },
    limit: { actions: 'keepLimits' },
  },
});
