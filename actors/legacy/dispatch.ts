import { type AnyStateMachine, assertEvent, assign, emit, setup } from 'xstate';
import { ask, call, callHandler } from '../../src/kernel/effects.ts';
import type { BootSpec } from '../../src/nova/topology.ts';
import type { Limit } from '../../src/resources/limits.ts';
import { finalFault } from '../conductor/rules.ts';
import { type GroupReply, readGroup } from '../database/groups.ts';
import { type Deployment, specOf, type Types } from '../deployment.ts';
import { report } from '../facts.ts';
import {
  type Failure,
  FIRST_TRY,
  type GroupSnapshot,
  type InstanceEvent,
  type RescheduleOrder,
  type Retry,
  type SaveReply,
  type SelectReply,
} from '../messages.ts';
import { including } from '../names.ts';
import { castBuild, instanceAt, SELECT } from '../roles.ts';

/** Where the releases without Placement differ in how they dispatch a build. */
export interface DispatchRules {
  /** Who makes the decision, given the process that dispatches. */
  schedulers(env: Deployment, process: string): string | readonly string[];
  isSupported(env: Deployment, server: BootSpec): boolean;
  canRetry(env: Deployment, server: BootSpec): boolean;
  /** What is saved before each cast. It fails if the server is gone. */
  readonly saveBeforeCast: InstanceEvent;
  readonly outOfAttempts: { readonly fault: string; readonly quotesLastError: boolean };
}

interface Context {
  readonly env: Deployment;
  readonly process: string;
  readonly name: string;
  readonly servers: readonly string[];
  readonly attempt: number;
  readonly retry: Retry;
  readonly lastFailure: Failure | null;
  readonly group: GroupSnapshot | null;
  readonly timeouts: number;
  readonly hosts: readonly string[];
  readonly limits: readonly (readonly Limit[])[];
  readonly index: number;
  /** The fault for the servers that get no host. */
  readonly fault: string;
}

type Order = { readonly servers: readonly string[] } | RescheduleOrder;

const current = ({ servers, index }: Context): string => servers[index] as string;
const maxAttempts = ({ env }: Context): number => env.settings.scheduler.max_attempts;
const fault = (name: string): { type: 'setFault'; params: { name: string } } => ({
  type: 'setFault',
  params: { name },
});

function startOf(order: Order): Pick<Context, 'servers' | 'attempt' | 'retry' | 'lastFailure'> {
  if ('servers' in order) return { servers: order.servers, attempt: 1, retry: FIRST_TRY, lastFailure: null };
  return { servers: [order.server], attempt: order.attempt + 1, retry: order.retry, lastFailure: order.failure };
}

/** Every attempt, the first or a retry, goes through the scheduler anew. */
export function dispatchMachine(rules: DispatchRules): AnyStateMachine {
  return setup({
    types: {} as Types<Context, GroupReply | SelectReply | SaveReply, Order>,
    guards: {
      isOutOfAttempts: ({ context }) => context.attempt > maxAttempts(context),
      losesTheInstance: ({ context }) => context.env.quirks.exhausted_retries_stay_in_build,
      isUnsupported: ({ context: { env, servers } }) => !rules.isSupported(env, specOf(env, servers)),
      isInGroup: ({ context: { env, servers } }) => specOf(env, servers).group !== undefined,
      mayCallAgain: ({ context }) => context.timeouts + 1 < maxAttempts(context),
      hasHost: ({ context }) => context.index < context.hosts.length,
      hasServer: ({ context }) => context.index < context.servers.length,
    },
    actions: {
      readGroup: emit(({ context }) => ask(readGroup, current(context))),
      // The hosts that the group had at earlier attempts are carried along, even if its members have left them.
      keepGroup: assign(({ context: { retry }, event }) => {
        assertEvent(event, 'group');
        const hosts = including(retry.groupHosts, ...event.group.hosts);
        return { group: { members: event.group.members, hosts }, retry: { ...retry, groupHosts: hosts } };
      }),
      callScheduler: emit(({ context: { env, process, name, servers, group, retry } }) => {
        const order = { servers, group, tried: retry.tried };
        return callHandler({ role: SELECT, name, on: rules.schedulers(env, process), order });
      }),
      countTimeout: assign(({ context }) => ({ timeouts: context.timeouts + 1 })),
      keepSelection: assign(({ event }) => {
        assertEvent(event, 'selected');
        return { hosts: event.hosts, limits: event.limits ?? [], group: null };
      }),
      save: emit(({ context }) => call(instanceAt(current(context)), rules.saveBeforeCast)),
      castBuild: emit(({ context }) => {
        const { env, servers, attempt, index } = context;
        const host = context.hosts[index] as string;
        const tried = including(context.retry.tried, host);
        const retry = rules.canRetry(env, specOf(env, servers)) ? { ...context.retry, tried } : null;
        return castBuild({ server: current(context), host, attempt, retry, limits: context.limits[index] });
      }),
      next: assign(({ context }) => ({ index: context.index + 1 })),
      setFault: assign((_, { name }: { name: string }) => ({ fault: name })),
      saveFault: emit(({ context }) => {
        const quotes = context.attempt > maxAttempts(context) && rules.outOfAttempts.quotesLastError;
        const fault = finalFault(context.env, context.fault, context.retry, quotes ? context.lastFailure : null);
        return call(instanceAt(current(context)), { type: 'fail', fault });
      }),
      reportLost: emit(({ context }) => report({ type: 'retriesAbandoned', server: current(context) })),
    },
  }).createMachine({
    id: 'dispatch',
    context: ({ input: { env, process, name, order } }) => ({
      env,
      process,
      name,
      ...startOf(order),
      group: null,
      timeouts: 0,
      hosts: [],
      limits: [],
      index: 0,
      fault: 'NoValidHost',
    }),
    initial: 'countingAttempts',
    states: {
      countingAttempts: {
        always: [
          { guard: 'isOutOfAttempts', target: 'outOfAttempts' },
          { guard: 'isUnsupported', target: 'dispatching', actions: fault('UnsupportedPolicyException') },
          { guard: 'isInGroup', target: 'readingGroup' },
          { target: 'selecting' },
        ],
      },
      outOfAttempts: {
        always: [
          { guard: 'losesTheInstance', target: 'done', actions: 'reportLost' },
          { target: 'dispatching', actions: fault(rules.outOfAttempts.fault) },
        ],
      },
      readingGroup: { entry: 'readGroup', on: { group: { target: 'selecting', actions: 'keepGroup' } } },
      selecting: {
        entry: 'callScheduler',
        on: {
          selected: { target: 'dispatching', actions: 'keepSelection' },
          noValidHost: 'dispatching',
          timeout: [
            { guard: 'mayCallAgain', target: 'selecting', reenter: true, actions: 'countTimeout' },
            { target: 'dispatching', actions: fault('MessagingTimeout') },
          ],
        },
      },
      dispatching: {
        always: [{ guard: 'hasHost', target: 'saving' }, { guard: 'hasServer', target: 'failing' }, { target: 'done' }],
      },
      saving: {
        entry: 'save',
        on: {
          saved: { target: 'dispatching', actions: ['castBuild', 'next'] },
          refused: { target: 'dispatching', actions: 'next' },
        },
      },
      failing: {
        entry: 'saveFault',
        on: { saved: { target: 'dispatching', actions: 'next' }, refused: { target: 'dispatching', actions: 'next' } },
      },
      done: { type: 'final' },
    },
  });
}
