import { assign, emit } from 'xstate';
import { all, ask, call, callHandler, type Timeout } from '../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import { demandOf } from '../../src/resources/demand.ts';
import { type GroupReply, readGroup } from '../database/groups.ts';
import { type RecountReply, recheckQuota } from '../database/quota.ts';
import type { Deployment, Types } from '../deployment.ts';
import { note } from '../facts.ts';
import type { BootOrder, Done, RequestReply, SaveReply, SelectReply } from '../messages.ts';
import { deleteAllocations } from '../placement/allocations.ts';
import { castBuild, instanceAt, SCHEDULE, SELECT } from '../roles.ts';
import { canBeRescheduled, isPolicySupported } from './rules.ts';

interface Context extends BootOrder {
  readonly name: string;
  /** The host chosen for each server. */
  readonly hosts: readonly string[];
  readonly alternates: readonly string[];
  readonly fallback?: readonly string[];
  /** Where the group was before this request, for a release that carries that into its retries. */
  readonly groupHosts: readonly string[];
  /** Which server a loop has reached. */
  readonly index: number;
  readonly fault: string;
  /** The servers that were deleted before they were buried. */
  readonly withdrawn: readonly string[];
}

type Answers = GroupReply | SelectReply | Timeout | RequestReply | SaveReply | RecountReply | Done;

const current = ({ servers, index }: Context): string => servers[index] as string;
/** A request that fails before it has rows gets them in cell0. */
const isBurial = (context: Context): boolean => context.fault !== 'TooManyInstances';
/** It takes two deletes to show: one that ends the last loop, and one whose row that loop would have destroyed. */
const canStopAtEnd = (context: Context & { readonly env: Deployment }): boolean =>
  isBurial(context) &&
  context.env.quirks.burial_stops_at_deleted &&
  context.servers.filter((server) => context.env.canInterrupt(server)).length > 1;
const fault = (name: string): { type: 'setFault'; params: { name: string } } => ({
  type: 'setFault',
  params: { name },
});

/** The conductor's first attempt at a request: choose hosts, create the rows, count them again, start the builds. */
export const scheduleMachine = defineActor({
  role: SCHEDULE,
  types: {} as Types<Context, Answers>,
  guards: {
    isUnsupported: ({ context: { env, spec } }) => !isPolicySupported(env, spec),
    isInGroup: ({ context }) => context.spec.group !== undefined,
    hasNext: ({ context }) => context.index + 1 < context.servers.length,
    rechecksQuota: ({ context }) => context.env.settings.quota.recheck_quota,
    // A delete between a row and its fault matters only to the other servers of the request.
    buriesInTwoSteps: ({ context }) =>
      isBurial(context) && context.servers.length > 1 && context.env.canInterrupt(current(context)),
    hadNoRow: ({ event }) => narrow(event, 'refused').hadNoRow === true,
    stopsAtDeleted: ({ context }) =>
      context.env.quirks[isBurial(context) ? 'burial_stops_at_deleted' : 'failed_recount_stops_at_deleted'],
    hasWithdrawn: ({ context }) => context.withdrawn.length > 0,
    keepsAllocation: ({ context }) => context.env.quirks.quota_failure_keeps_allocation,
  },
  calls: {
    readGroup: ({ context }) => ask(readGroup, current(context)),
    callScheduler: ({ context: { env, name, servers, spec }, event }) => {
      const order = { servers, spec, group: event.type === 'group' ? event.group : null };
      return callHandler({ role: SELECT, name, on: env.workers, order });
    },
    checkRequest: ({ context }) => call(instanceAt(current(context)), { type: 'checkRequest' }),
    createRow: ({ context, event }) =>
      call(instanceAt(current(context)), { type: 'create', sawRequest: event.type === 'requestFound' }),
    deleteAllocation: ({ context }) => ask(deleteAllocations, [current(context)]),
    deleteAllocations: ({ context }) => ask(deleteAllocations, context.servers),
    recheckQuota: ({ context: { servers, spec } }) => ask(recheckQuota, { servers, spec }),
    handOver: ({ context }) => call(instanceAt(current(context)), { type: 'handOver' }),
    buryRow: ({ context }) => call(instanceAt(current(context)), { type: 'bury' }),
    leaveBuried: ({ context }) =>
      call(instanceAt(context.withdrawn[0] as string), { type: 'revive', fault: { name: context.fault, shows: null } }),
    saveFault: ({ context }) =>
      call(instanceAt(current(context)), {
        type: 'fail',
        fault: { name: context.fault, shows: null },
        ...(canStopAtEnd(context) && { buriedWith: context.servers }),
      }),
  },
  actions: {
    keepGroupHosts: assign(({ context, event }) => ({
      groupHosts: context.env.flow.alternates ? [] : narrow(event, 'group').group.hosts,
    })),
    keepSelection: assign(({ event }) => {
      const { hosts, alternates, fallback } = narrow(event, 'selected');
      return { hosts, alternates, fallback };
    }),
    rewind: assign({ index: 0 }),
    next: assign(({ context }) => ({ index: context.index + 1 })),
    keepWithdrawn: assign(({ context }) => ({
      withdrawn: isBurial(context) ? [...context.withdrawn, current(context)] : [],
    })),
    nextWithdrawn: assign(({ context }) => ({ withdrawn: context.withdrawn.slice(1) })),
    noteStop: emit(({ context: { servers, index } }) =>
      all(index + 1 < servers.length && note({ type: 'cleanupStopped', servers: servers.slice(index + 1) })),
    ),
    noteKept: emit(({ context: { servers, hosts }, event }) =>
      all(
        narrow(event, 'overQuota').undeleted.map((server) =>
          note({ type: 'allocationKept', server, host: hosts[servers.indexOf(server)] ?? '', after: 'quota' }),
        ),
      ),
    ),
    castBuild: emit(({ context }) => {
      const { env, spec, hosts, alternates, fallback, groupHosts, index } = context;
      const host = hosts[index] as string;
      const tried = env.flow.alternates ? [] : [host];
      const retry = canBeRescheduled(env, spec)
        ? { alternates, tried, groupHosts, driverFailed: false, fallback }
        : null;
      return castBuild({
        server: current(context),
        flavor: spec.flavor,
        cells: demandOf(env.release, spec).cells,
        host,
        attempt: 1,
        retry,
      });
    }),
    setFault: assign((_, { name }: { name: string }) => ({ fault: name })),
  },
}).createMachine({
  id: 'schedule',
  context: ({ input: { env, name, order } }) => ({
    env,
    name,
    ...order,
    hosts: [],
    alternates: [],
    groupHosts: [],
    index: 0,
    fault: '',
    withdrawn: [],
  }),
  initial: 'received',
  states: {
    received: {
      always: [
        { guard: 'isUnsupported', target: 'failing', actions: fault('UnsupportedPolicyException') },
        { guard: 'isInGroup', target: 'readingGroup' },
        { target: 'selecting' },
      ],
    },
    readingGroup: { entry: 'readGroup', on: { group: { target: 'selecting', actions: 'keepGroupHosts' } } },
    selecting: {
      entry: 'callScheduler',
      on: {
        selected: { target: 'checkingRequest', actions: 'keepSelection' },
        noValidHost: { target: 'failing', actions: fault('NoValidHost') },
        timeout: { target: 'failing', actions: fault('MessagingTimeout') },
      },
    },
    checkingRequest: { entry: 'checkRequest', on: { requestFound: 'creatingRow', requestGone: 'creatingRow' } },
    creatingRow: { entry: 'createRow', on: { saved: 'rowDealtWith', refused: 'droppingDeleted' } },
    droppingDeleted: { entry: 'deleteAllocation', on: { done: 'rowDealtWith' } },
    rowDealtWith: {
      always: [
        { guard: 'hasNext', target: 'checkingRequest', actions: 'next' },
        { guard: 'rechecksQuota', target: 'recheckingQuota', actions: 'rewind' },
        { target: 'handingOver', actions: 'rewind' },
      ],
    },
    recheckingQuota: {
      entry: 'recheckQuota',
      on: {
        withinQuota: 'handingOver',
        overQuota: [
          { guard: 'keepsAllocation', target: 'failing', actions: [fault('TooManyInstances'), 'noteKept'] },
          { target: 'releasingAllocations', actions: fault('TooManyInstances') },
        ],
      },
    },
    releasingAllocations: { entry: 'deleteAllocations', on: { done: 'failing' } },
    handingOver: {
      entry: 'handOver',
      on: { saved: { target: 'handedOver', actions: 'castBuild' }, refused: 'handedOver' },
    },
    handedOver: { always: [{ guard: 'hasNext', target: 'handingOver', actions: 'next' }, { target: 'done' }] },
    failing: { always: [{ guard: 'buriesInTwoSteps', target: 'burying' }, { target: 'savingFault' }] },
    burying: { entry: 'buryRow', on: { saved: 'savingFault', refused: 'failed' } },
    savingFault: {
      entry: 'saveFault',
      on: {
        saved: 'failed',
        refused: [
          { guard: 'hadNoRow', target: 'failed', actions: 'keepWithdrawn' },
          { guard: 'stopsAtDeleted', target: 'stopped', actions: 'noteStop' },
          { target: 'failed' },
        ],
      },
    },
    failed: { always: [{ guard: 'hasNext', target: 'failing', actions: 'next' }, { target: 'done' }] },
    // Nova would have destroyed the rows of the withdrawn servers last of all.
    stopped: { always: [{ guard: 'hasWithdrawn', target: 'leavingBuried' }, { target: 'done' }] },
    leavingBuried: { entry: 'leaveBuried', exit: 'nextWithdrawn', on: { saved: 'stopped', refused: 'stopped' } },
    done: { type: 'final' },
  },
});
