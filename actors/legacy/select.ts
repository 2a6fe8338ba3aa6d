import { assign, emit } from 'xstate';
import { acquire, all, ask, choose, type Granted, type Picked, reply, send } from '../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import type { Limit } from '../../src/resources/limits.ts';
import { type NodesReply, readNodes } from '../database/hosts.ts';
import type { Types } from '../deployment.ts';
import { note } from '../facts.ts';
import type { Done, NodeSnapshot, SelectOrder } from '../messages.ts';
import { including } from '../names.ts';
import { SELECT } from '../roles.ts';
import { inOrderOf, type RankedReply } from '../scheduler/decision.ts';
import {
  type CacheReply,
  findUntrusted,
  type InstancesReply,
  needsInstances,
  readNextHost,
  withInstances,
} from '../scheduler/instance-lists.ts';
import { type ConsumedReply, consumeHost, rankHostStates, refreshHosts } from './decision.ts';
import { HOST_STATE } from './host-state.ts';

interface Context extends SelectOrder {
  readonly worker: string;
  readonly nodes: readonly NodeSnapshot[];
  readonly chosen: readonly string[];
  readonly limits: readonly (readonly Limit[])[];
}

type Answers = Granted | Picked | NodesReply | CacheReply | InstancesReply | RankedReply | ConsumedReply | Done;

const current = ({ servers, limits }: Context): string => servers[limits.length] as string;

/** Nova does not yield between refresh and consume. A pick is a step here, so a lock keeps other requests out. */
const DECISION = { name: 'decision', slots: 1 };

/** A worker's handling of one request without Placement. It claims nothing: the compute has the last word. */
export const legacySelectMachine = defineActor({
  role: SELECT,
  types: {} as Types<Context, Answers>,
  guards: {
    needsInstances: ({ context: { env, spec } }) => needsInstances(env, spec),
    foundHost: ({ event }) => narrow(event, 'ranked').ranked.hosts.length > 0,
    hasServerLeft: ({ context }) => context.chosen.length < context.servers.length,
    settlesForSome: ({ context }) => context.env.flow.settlesForSome,
  },
  calls: {
    readNodes: ({ context }) => ask(readNodes, { server: current(context) }),
    consultCache: ({ context: { worker, nodes } }) => ask(findUntrusted, { worker, nodes }),
    readInstances: ({ context, event }) =>
      readNextHost(context.env, current(context), context.nodes, narrow(event, 'untrusted')),
    takeTurn: () => acquire(DECISION),
    refresh: ({ context }) =>
      ask(refreshHosts, {
        worker: context.worker,
        server: current(context),
        nodes: context.nodes,
        tried: context.tried,
      }),
    rank: ({ context }) => {
      const { worker, spec, group, nodes, tried, chosen } = context;
      return ask(rankHostStates, { worker, spec, group, nodes, tried, server: current(context), round: chosen.length });
    },
    pickHost: ({ event }) => {
      const { hosts, open } = narrow(event, 'ranked').ranked;
      return choose('host', hosts.slice(0, open));
    },
    consume: ({ context }) =>
      ask(consumeHost, {
        worker: context.worker,
        server: current(context),
        spec: context.spec,
        host: context.chosen.at(-1) as string,
      }),
  },
  actions: {
    keepNodes: assign(({ event }) => ({ nodes: narrow(event, 'nodes').nodes })),
    keepInstances: assign(({ context, event }) => ({
      nodes: withInstances(context.nodes, narrow(event, 'hostInstances', 'instances')),
    })),
    keepSurvivors: assign(({ context, event }) => ({
      nodes: inOrderOf(narrow(event, 'ranked').ranked, context.nodes),
    })),
    keepPick: assign(({ context: { chosen, group }, event }) => {
      const { option } = narrow(event, 'picked');
      const hosts = including(group?.hosts ?? [], option);
      return { chosen: [...chosen, option], group: group && { members: group.members, hosts } };
    }),
    keepLimits: assign(({ context, event }) => ({ limits: [...context.limits, narrow(event, 'consumed').limits] })),
    answer: emit(({ context: { servers, worker, chosen: hosts, limits } }) =>
      all(
        hosts.length > 0 &&
          note({ type: 'selected', servers: servers.slice(0, hosts.length), worker, hosts, alternates: [] }),
        reply({ type: 'selected', hosts, alternates: [], limits }),
      ),
    ),
    refuse: emit(({ context: { worker, chosen } }) =>
      all(
        chosen.map((host) => send(HOST_STATE.at(worker, host), { type: 'distrust' })),
        reply({ type: 'noValidHost' }),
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
    consultingCache: { entry: 'consultCache', on: { untrusted: 'readingInstances', allKnown: 'waitingForTurn' } },
    readingInstances: {
      entry: 'readInstances',
      on: {
        hostInstances: { target: 'consultingCache', actions: 'keepInstances' },
        instances: { target: 'waitingForTurn', actions: 'keepInstances' },
      },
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
