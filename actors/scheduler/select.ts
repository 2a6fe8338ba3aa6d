import { assign, emit } from 'xstate';
import { all, ask, choose, type Picked, reply, send } from '../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import type { GuestCell, HostView } from '../../src/nova/views.ts';
import { type NodesReply, readNodes } from '../database/hosts.ts';
import type { Deployment, Types } from '../deployment.ts';
import { note } from '../facts.ts';
import type { HookReply } from '../hook-calls.ts';
import { callHook } from '../hooks/hook.ts';
import type { AllocateReply, Done, NodeSnapshot, SelectOrder } from '../messages.ts';
import { excluding, including } from '../names.ts';
import { allocate, deleteAllocations } from '../placement/allocations.ts';
import { asksTwice, type CandidatesReply, limitOf, listCandidates, listFallback } from '../placement/candidates.ts';
import { lacksAggregate } from '../placement/scope.ts';
import { CACHE, SELECT } from '../roles.ts';
import { consumeOn } from './consuming.ts';
import {
  afterPick,
  inOrderOf,
  NO_HOSTS,
  type RankedHosts,
  type RankedReply,
  rankHosts,
  type Shown,
} from './decision.ts';
import { afterDrawing, type Draw, drawn, isDrawn, pickCandidate, startDraw } from './drawing.ts';
import {
  type CacheReply,
  findUntrusted,
  type InstancesReply,
  needsInstances,
  readNextHost,
  withInstances,
} from './instance-lists.ts';

interface Context extends SelectOrder {
  readonly env: Deployment;
  readonly worker: string;
  /** This request's own view of the hosts. No other request sees what it consumes. */
  readonly nodes: readonly NodeSnapshot[];
  /** The host claimed for each server so far. */
  readonly claimed: readonly string[];
  readonly ranked: RankedHosts;
  /** The hosts picked from the ranking, in order. */
  readonly picked: readonly string[];
  /** Placement's answer, until it is no longer than its limit. */
  readonly draw?: Draw;
  /** The candidates, until their nodes have been read. */
  readonly found?: readonly string[];
  /** Those that only the second query found, once that has been made. */
  readonly fallback?: readonly string[];
  readonly cells?: readonly GuestCell[];
  readonly shown?: Shown;
  /** The alternates, if a hook has chosen them. */
  readonly chosen?: readonly string[];
}

type Answers =
  Picked | CandidatesReply | NodesReply | CacheReply | InstancesReply | RankedReply | AllocateReply | HookReply | Done;

const roundOf = ({ servers, claimed }: Context): number => Math.min(claimed.length, servers.length - 1);
const current = (context: Context): string => context.servers[roundOf(context)] as string;
const lastPick = ({ picked }: Context): string => picked.at(-1) as string;

function alternatesWanted({ env: { flow, settings }, withoutAlternates }: Context): number {
  return flow.alternates && !withoutAlternates ? settings.scheduler.max_attempts - 1 : 0;
}

/** Alternates are not claimed, and a host that Placement has just refused can be one. */
function alternatesOf(context: Context): string[] {
  const { picked, claimed, chosen } = context;
  return (chosen ?? excluding(picked, claimed)).slice(0, alternatesWanted(context));
}

const hostsLeft = ({ picked, ranked, claimed }: Context): string[] => excluding([...picked, ...ranked.hosts], claimed);

const asksForAlternates = (context: Context): boolean =>
  context.env.hooks.alternates !== undefined && alternatesWanted(context) > 0 && hostsLeft(context).length > 0;

/** A hook sees the whole list, so every tie in it must have been shuffled. */
function needsAlternate(context: Context): boolean {
  if (asksForAlternates(context)) return context.ranked.open > 1;
  return context.ranked.hosts.length > 0 && alternatesOf(context).length < alternatesWanted(context);
}

/** The hosts' rows are read in their declared order, whatever that of the candidates. */
function inDeclaredOrder({ hosts }: Deployment, names: readonly string[]): string[] {
  const wanted = new Set(names);
  return [...hosts.keys()].filter((name) => wanted.has(name));
}

function afterAnswer({ env, draw, found }: Context): Pick<Context, 'draw' | 'found' | 'fallback'> {
  const { kept } = draw as Draw;
  const hosts = drawn(draw as Draw);
  if (!found) return { draw: undefined, found: kept.length > 0 ? inDeclaredOrder(env, hosts) : hosts };
  return { draw: undefined, found: inDeclaredOrder(env, [...found, ...hosts]), fallback: excluding(hosts, found) };
}

/** A scheduler worker's handling of one request: rank the candidates, claim in Placement, add alternates. */
export const selectMachine = defineActor({
  role: SELECT,
  types: {} as Types<Context, Answers>,
  guards: {
    lacksAggregate: ({ context: { env, spec } }) => lacksAggregate(env, spec),
    isDrawn: ({ context }) => isDrawn(context.draw as Draw),
    asksAgain: ({ context: { env, spec, fallback } }) => fallback === undefined && asksTwice(env, spec),
    foundAny: ({ context: { found = [] } }) => found.length > 0,
    needsInstances: ({ context: { env, spec } }) => needsInstances(env, spec),
    hasHostLeft: ({ context }) => context.ranked.hosts.length > 0,
    hasServerLeft: ({ context }) => context.claimed.length < context.servers.length,
    hasClaims: ({ context }) => context.claimed.length > 0,
    ranksAgain: ({ context }) => context.servers.length > 1 && alternatesWanted(context) > 0,
    needsAlternate: ({ context }) => needsAlternate(context),
    asksToAdmit: ({ context: { env } }) => (env.hooks.admit ?? env.hooks.withdraw) !== undefined,
    asksForAlternates: ({ context }) => asksForAlternates(context),
  },
  calls: {
    askPlacement: ({ context }) => ask(listCandidates, { server: current(context), spec: context.spec }),
    askAgain: ({ context }) =>
      ask(listFallback, { server: current(context), spec: context.spec, found: context.found ?? [] }),
    pickCandidate: ({ context }) => pickCandidate(context.draw as Draw),
    readNodes: ({ context }) => ask(readNodes, { server: current(context), hosts: context.found ?? [] }),
    consultCache: ({ context: { worker, nodes } }) => ask(findUntrusted, { worker, nodes }),
    readInstances: ({ context, event }) =>
      readNextHost(context.env, current(context), context.nodes, narrow(event, 'untrusted')),
    rank: ({ context }) => {
      const { worker, spec, group, nodes, tried, cells } = context;
      return ask(rankHosts, {
        worker,
        spec,
        group,
        nodes,
        tried,
        cells,
        server: current(context),
        round: roundOf(context),
      });
    },
    pickHost: ({ context: { ranked } }) => choose('host', ranked.hosts.slice(0, ranked.open)),
    askToAdmit: ({ context }) => {
      const { seen, request } = context.shown as Shown;
      const host = seen.find(({ name }) => name === lastPick(context)) as HostView;
      return callHook<'admitted' | 'turnedAway'>(context.worker, { hook: 'admit', host, request });
    },
    askForAlternates: ({ context }) => {
      const { request } = context.shown as Shown;
      return callHook<'alternates'>(context.worker, { hook: 'alternates', hosts: hostsLeft(context), request });
    },
    claim: ({ context }) =>
      allocate(
        context.env,
        lastPick(context),
        { server: current(context), flavor: context.spec.flavor },
        context.fallback,
      ),
    rollBack: ({ context }) => ask(deleteAllocations, context.servers.slice(0, context.claimed.length)),
  },
  actions: {
    noteNoAggregate: emit(({ context }) =>
      note({
        type: 'queryFailed',
        server: current(context),
        cause: `no aggregate names its project, ${context.spec.project_id}`,
      }),
    ),
    startDraw: assign(({ context: { env, spec }, event }) => ({
      draw: startDraw(narrow(event, 'candidates').hosts, limitOf(env, spec)),
    })),
    keepDrawn: assign(({ context, event }) => ({
      draw: afterDrawing(context.draw as Draw, narrow(event, 'picked').option),
    })),
    noteDrawn: emit(({ context }) => {
      const draw = context.draw as Draw;
      return all(isDrawn(draw) && note({ type: 'candidatesDrawn', server: current(context), hosts: drawn(draw) }));
    }),
    keepCandidates: assign(({ context }) => afterAnswer(context)),
    keepNodes: assign(({ event }) => ({ nodes: narrow(event, 'nodes').nodes, found: undefined })),
    keepInstances: assign(({ context, event }) => ({
      nodes: withInstances(context.nodes, narrow(event, 'hostInstances', 'instances')),
    })),
    keepRanking: assign(({ context, event }) => {
      const { ranked, shown } = narrow(event, 'ranked');
      // With no next round, all that matters of the hosts is which came from the cache.
      if (context.servers.length === 1) {
        const cached = context.group ? context.nodes.filter(({ instances }) => instances === null) : [];
        return { ranked, shown, picked: [], nodes: cached, group: context.group && { members: [], hosts: [] } };
      }
      return { ranked, shown, picked: [], nodes: inOrderOf(ranked, context.nodes) };
    }),
    keepPick: assign(({ context, event }) => {
      const { option } = narrow(event, 'picked');
      return { ranked: afterPick(context.ranked, option), picked: [...context.picked, option] };
    }),
    forgetPick: assign(({ context }) => ({ picked: context.picked.slice(0, -1) })),
    keepChosen: assign(({ event }) => ({ chosen: narrow(event, 'alternates').hosts })),
    writeIntoCache: emit(({ context }) => {
      const host = lastPick(context);
      const isShared = context.nodes.some((node) => node.host === host && node.instances === null);
      const assume = send(CACHE.at(context.worker, host), { type: 'assume', server: current(context) });
      return all(isShared && context.group !== null && context.env.flow.membersOnHost && assume);
    }),
    consume: assign(({ context }) => {
      const { env, spec, group, claimed } = context;
      const host = lastPick(context);
      const before = context.nodes.find((node) => node.host === host);
      const after = before && consumeOn(env, host, spec, { usage: before.usage, cells: context.cells });
      const consumed = ({ usage, instances, updatedAt, disabled, expired }: NodeSnapshot): NodeSnapshot => ({
        host,
        updatedAt,
        disabled,
        expired,
        usage: after?.usage ?? usage,
        instances:
          group && instances && context.env.flow.membersOnHost ? including(instances, current(context)) : instances,
      });
      return {
        claimed: [...claimed, host],
        cells: context.servers.length > 1 ? after?.cells : undefined,
        group: group && { members: group.members, hosts: including(group.hosts, host) },
        nodes: context.nodes.map((node) => (node.host === host ? consumed(node) : node)),
      };
    }),
    answer: emit(({ context }) => {
      const { servers, worker, claimed: hosts } = context;
      const alternates = alternatesOf(context);
      const fallback = alternates.filter((host) => context.fallback?.includes(host));
      return all(
        note({ type: 'selected', servers, worker, hosts, alternates }),
        reply({ type: 'selected', hosts, alternates, ...(fallback.length > 0 && { fallback }) }),
      );
    }),
    refuse: emit(reply({ type: 'noValidHost' })),
  },
}).createMachine({
  id: 'select',
  context: ({ input: { env, process, order } }) => ({
    env,
    worker: process,
    ...order,
    nodes: [],
    claimed: [],
    ranked: NO_HOSTS,
    picked: [],
  }),
  initial: 'received',
  states: {
    received: {
      always: [
        { guard: 'lacksAggregate', target: 'noValidHost', actions: 'noteNoAggregate' },
        { target: 'askingPlacement' },
      ],
    },
    askingPlacement: { entry: 'askPlacement', on: { candidates: { target: 'limiting', actions: 'startDraw' } } },
    askingAgain: { entry: 'askAgain', on: { candidates: { target: 'limiting', actions: 'startDraw' } } },
    limiting: { always: [{ guard: 'isDrawn', target: 'answered', actions: 'keepCandidates' }, { target: 'drawing' }] },
    drawing: { entry: 'pickCandidate', on: { picked: { target: 'limiting', actions: ['keepDrawn', 'noteDrawn'] } } },
    answered: {
      always: [
        { guard: 'asksAgain', target: 'askingAgain' },
        { guard: 'foundAny', target: 'readingNodes' },
        { target: 'noValidHost' },
      ],
    },
    readingNodes: {
      entry: 'readNodes',
      on: {
        nodes: [
          { guard: 'needsInstances', target: 'consultingCache', actions: 'keepNodes' },
          { target: 'ranking', actions: 'keepNodes' },
        ],
      },
    },
    consultingCache: { entry: 'consultCache', on: { untrusted: 'readingInstances', allKnown: 'ranking' } },
    readingInstances: {
      entry: 'readInstances',
      on: {
        hostInstances: { target: 'consultingCache', actions: 'keepInstances' },
        instances: { target: 'ranking', actions: 'keepInstances' },
      },
    },
    ranking: { entry: 'rank', on: { ranked: { target: 'goingDownTheList', actions: 'keepRanking' } } },
    goingDownTheList: {
      always: [
        { guard: 'hasHostLeft', target: 'picking' },
        { guard: 'hasClaims', target: 'rollingBack' },
        { target: 'noValidHost' },
      ],
    },
    picking: { entry: 'pickHost', on: { picked: { target: 'hostPicked', actions: 'keepPick' } } },
    hostPicked: { always: [{ guard: 'asksToAdmit', target: 'askingToAdmit' }, { target: 'claiming' }] },
    // A host that the hook turns away is no alternate either.
    askingToAdmit: {
      entry: 'askToAdmit',
      on: { admitted: 'claiming', turnedAway: { target: 'goingDownTheList', actions: 'forgetPick' } },
    },
    claiming: {
      entry: 'claim',
      on: { allocated: { target: 'claimed', actions: ['writeIntoCache', 'consume'] }, full: 'goingDownTheList' },
    },
    claimed: {
      always: [
        { guard: 'hasServerLeft', target: 'ranking' },
        { guard: 'ranksAgain', target: 'rankingAlternates' },
        { target: 'gatheringAlternates' },
      ],
    },
    rankingAlternates: { entry: 'rank', on: { ranked: { target: 'gatheringAlternates', actions: 'keepRanking' } } },
    gatheringAlternates: {
      always: [
        { guard: 'needsAlternate', target: 'pickingAlternate' },
        { guard: 'asksForAlternates', target: 'askingForAlternates' },
        { target: 'selected' },
      ],
    },
    pickingAlternate: { entry: 'pickHost', on: { picked: { target: 'gatheringAlternates', actions: 'keepPick' } } },
    askingForAlternates: {
      entry: 'askForAlternates',
      on: { alternates: { target: 'selected', actions: 'keepChosen' } },
    },
    rollingBack: { entry: 'rollBack', on: { done: 'noValidHost' } },
    selected: { type: 'final', entry: 'answer' },
    noValidHost: { type: 'final', entry: 'refuse' },
  },
});
