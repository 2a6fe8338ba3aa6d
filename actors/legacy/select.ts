import { type AnyStateMachine, assertEvent, assign, emit, setup } from 'xstate';
import { acquire, all, ask, choose, reply, send } from '../../src/kernel/effects.ts';
import type { Limit } from '../../src/resources/limits.ts';
import { type InstancesReply, type NodesReply, readInstances, readNodes } from '../database/hosts.ts';
import { specOf, type Types } from '../deployment.ts';
import { report } from '../facts.ts';
import type { Done, NodeSnapshot, SelectOrder, SelectReply } from '../messages.ts';
import { including } from '../names.ts';
import {
  inOrderOf,
  listUntrusted,
  needsInstances,
  type RankedReply,
  type UntrustedReply,
  withInstances,
} from '../scheduler/decision.ts';
import { type ConsumedReply, consumeHost, rankHostStates, refreshHosts } from './decision.ts';
import { HOST_STATE } from './host-state.ts';

interface Context extends SelectOrder {
  readonly worker: string;
  readonly nodes: readonly NodeSnapshot[];
  readonly chosen: readonly string[];
  readonly limits: readonly (readonly Limit[])[];
}

type Events = NodesReply | UntrustedReply | InstancesReply | RankedReply | ConsumedReply | Done;

const current = ({ servers, limits }: Context): string => servers[limits.length] as string;

/** Nova does not yield between refresh and consume. A pick is a step here, so a lock keeps other requests out. */
const DECISION = { name: 'decision', slots: 1 };

/** A worker's handling of one request without Placement. It claims nothing: the compute has the last word. */
export const legacySelectMachine: AnyStateMachine = setup({
  types: {} as Types<Context, Events, SelectOrder>,
  guards: {
    needsInstances: ({ context: { env, servers } }) => needsInstances(env, specOf(env, servers)),
    foundUntrusted: ({ event }) => event.type === 'untrusted' && event.hosts.length > 0,
    foundHost: ({ event }) => event.type === 'ranked' && event.ranked.hosts.length > 0,
    hasServerLeft: ({ context }) => context.chosen.length < context.servers.length,
    settlesForSome: () => false,
  },
  actions: {
    readNodes: emit(({ context }) =>
      ask(readNodes, { server: current(context), hosts: [...context.env.hosts.keys()] }),
    ),
    keepNodes: assign(({ event }) => ({ nodes: (event as NodesReply).nodes })),
    consultCache: emit(({ context: { worker, nodes } }) =>
      ask(listUntrusted, { worker, hosts: nodes.map(({ host }) => host) }),
    ),
    readInstances: emit(({ context, event }) =>
      ask(readInstances, { server: current(context), hosts: (event as UntrustedReply).hosts }),
    ),
    keepInstances: assign(({ context, event }) => ({
      nodes: withInstances(context.nodes, event as InstancesReply),
    })),
    takeTurn: emit(acquire(DECISION)),
    refresh: emit(({ context }) =>
      ask(refreshHosts, {
        worker: context.worker,
        server: current(context),
        nodes: context.nodes,
        tried: context.tried,
      }),
    ),
    rank: emit(({ context }) => {
      const { worker, group, nodes, tried, chosen } = context;
      return ask(rankHostStates, { worker, group, nodes, tried, server: current(context), round: chosen.length });
    }),
    keepSurvivors: assign(({ context, event }) => ({
      nodes: inOrderOf((event as RankedReply).ranked, context.nodes),
    })),
    pickHost: emit(({ event }) => {
      assertEvent(event, 'ranked');
      return choose('host', event.ranked.hosts.slice(0, event.ranked.open));
    }),
    keepPick: assign(({ context: { chosen, group }, event }) => {
      assertEvent(event, 'picked');
      const hosts = including(group?.hosts ?? [], event.option);
      return { chosen: [...chosen, event.option], group: group && { members: group.members, hosts } };
    }),
    consume: emit(({ context }) =>
      ask(consumeHost, { worker: context.worker, server: current(context), host: context.chosen.at(-1) as string }),
    ),
    keepLimits: assign(({ context, event }) => ({ limits: [...context.limits, (event as ConsumedReply).limits] })),
    answer: emit(({ context: { servers, worker, chosen: hosts, limits } }) =>
      all(
        hosts.length > 0 &&
          report({ type: 'selected', servers: servers.slice(0, hosts.length), worker, hosts, alternates: [] }),
        reply<SelectReply>({ type: 'selected', hosts, alternates: [], limits }),
      ),
    ),
    refuse: emit(({ context: { worker, chosen } }) =>
      all(
        ...chosen.map((host) => send(HOST_STATE.at(worker, host), { type: 'distrust' })),
        reply<SelectReply>({ type: 'noValidHost' }),
      ),
    ),
  },
}).createMachine({
  id: 'legacySelect',
  context: ({ input: { env, process, order } }) => ({
    env,
    worker: process,
    ...order,
    nodes: [],
    chosen: [],
    limits: [],
  }),
  initial: 'readingNodes',
  states: {
    readingNodes: {
      entry: 'readNodes',
      on: {
        nodes: [
          { guard: 'needsInstances', target: 'consultingCache', actions: 'keepNodes' },
          { target: 'waitingForTurn', actions: 'keepNodes' },
        ],
      },
    },
    consultingCache: {
      entry: 'consultCache',
      on: { untrusted: [{ guard: 'foundUntrusted', target: 'readingInstances' }, { target: 'waitingForTurn' }] },
    },
    readingInstances: {
      entry: 'readInstances',
      on: { instances: { target: 'waitingForTurn', actions: 'keepInstances' } },
    },
    waitingForTurn: { entry: 'takeTurn', on: { granted: 'refreshing' } },
    refreshing: { entry: 'refresh', on: { done: 'ranking' } },
    ranking: {
      entry: 'rank',
      on: {
        ranked: [
          { guard: 'foundHost', target: 'picking', actions: 'keepSurvivors' },
          { guard: 'settlesForSome', target: 'selected' },
          { target: 'noValidHost' },
        ],
      },
    },
    picking: { entry: 'pickHost', on: { picked: { target: 'consuming', actions: 'keepPick' } } },
    consuming: {
      entry: 'consume',
      on: {
        consumed: [
          { guard: 'hasServerLeft', target: 'ranking', actions: 'keepLimits' },
          { target: 'selected', actions: 'keepLimits' },
        ],
      },
    },
    selected: { type: 'final', entry: 'answer' },
    noValidHost: { type: 'final', entry: 'refuse' },
  },
});
