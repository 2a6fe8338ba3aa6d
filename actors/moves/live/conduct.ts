import { assign } from 'xstate';
import { ask } from '../../../src/kernel/effects.ts';
import { defineActor } from '../../../src/kernel/statechart.ts';
import type { Host, Topology } from '../../../src/nova/topology.ts';
import { type Claim, demandFor } from '../../claims.ts';
import { type Brought, TIMED_OUT } from '../../copies.ts';
import { createMigration } from '../../database/migrations.ts';
import { readService } from '../../database/updates.ts';
import { hostOf } from '../../deployment.ts';
import { CHECK_DESTINATION, LIVE_MOVE, MIGRATE_LIVE } from '../../move-roles.ts';
import {
  branch,
  callTo,
  castTo,
  FINAL,
  handling,
  noteFault,
  raise,
  reallocate,
  type Steps,
  save,
  step,
  writeMigration,
} from '../handling.ts';
import {
  NO_VALID_HOST,
  readGroupOf,
  type Scheduling,
  type SchedulingAnswer,
  scheduled,
  selectHost,
  UNSCHEDULED,
} from '../scheduling.ts';
import { PRE_CHECK_ERROR } from './check-destination.ts';

interface Context extends Scheduling {
  readonly source: string | null;
  /** The destinations that have refused. */
  readonly tried: readonly string[];
  readonly hasSwapped: boolean;
}

/** After any other exception the server is in ERROR, although its guest runs on. */
const HARMLESS = [
  'InstanceInvalidState',
  NO_VALID_HOST,
  'MaxRetriesExceeded',
  'ComputeHostNotFound',
  'ComputeServiceUnavailable',
];

/** No host suits a guest that has PCI devices. */
export function suitsLiveMigration(env: Topology, claim: Claim, from: Host, to: Host): boolean {
  if (demandFor(env, claim).devices) return false;
  return from.hypervisor_type === to.hypervisor_type && from.hypervisor_version <= to.hypervisor_version;
}

/** The conductor's part of a live migration. It reads the group once, and asks the scheduler anew after each refusal. */
export const liveMoveMachine = defineActor({
  role: LIVE_MOVE,
  types: {} as Steps<Context, SchedulingAnswer>,
  guards: {
    // The API's save has brought the copy up to date, and a delete or a shelve may have come before it.
    isPoweredOff: ({ context }) => context.copy.isOff,
    sourceIsUp: ({ context }) => context.yes,
    isOutOfRetries: ({ context: { env, tried } }) => {
      const most = env.settings.DEFAULT.migrate_max_retries;
      return most >= 0 && tried.length > most;
    },
    isCompatible: ({ context: { env, copy, source, dest } }) =>
      suitsLiveMigration(env, copy, hostOf(env, source ?? ''), hostOf(env, dest ?? '')),
    isRefusal: ({ context: { error } }) => error === PRE_CHECK_ERROR || error === TIMED_OUT,
    hasSwapped: ({ context }) => context.hasSwapped,
  },
  calls: {
    createMigration: ({ context: { copy, source } }) =>
      ask(createMigration, {
        server: copy.server,
        type: 'live-migration',
        status: 'accepted',
        source,
        dest: null,
        nodes: 'none',
        from: copy.flavor.name,
      }),
    readService: ({ context: { source } }) =>
      source === null ? raise('ComputeHostNotFound') : ask(readService, source),
    missGuest: () => raise('InstanceInvalidState'),
    missSource: () => raise('ComputeServiceUnavailable'),
    swapAllocation: ({ context }) => reallocate(context, 'swap', context.source),
    readGroup: ({ context }) => readGroupOf(context),
    failMigration: ({ context }) => writeMigration(context, { status: 'failed' }),
    runOut: () => raise('MaxRetriesExceeded'),
    callScheduler: ({ context }) => selectHost(context, [context.source, ...context.tried]),
    callDestination: ({ context }) => callTo(context, CHECK_DESTINATION, context.dest),
    trimAllocation: ({ context }) => reallocate(context, 'trim', context.dest),
    nameHosts: ({ context }) => writeMigration(context, { dest: context.dest, nodes: 'both' }),
    castToSource: ({ context }) => castTo(context, MIGRATE_LIVE, context.source),
    giveBackAllocation: ({ context }) => reallocate(context, 'giveBack'),
    clearTask: ({ context }) =>
      save(context, { state: HARMLESS.includes(context.error ?? '') ? context.copy.state : 'error', task: null }),
    recordFault: ({ context }) => noteFault(context, context.error),
    errorMigration: ({ context }) => writeMigration(context, { status: 'error' }),
  },
  actions: {
    keep: assign(({ event }) => scheduled(event)),
    keepClaim: assign(({ context: { copy }, event }) => ({
      copy: { ...copy, context: (event as Brought).claimed ?? copy.context },
    })),
    keepSwap: assign(({ context }) => ({ hasSwapped: context.yes })),
    ruleOutHost: assign(({ context: { tried, dest } }) => ({ tried: [...tried, dest ?? ''], error: null })),
  },
}).createMachine({
  id: 'liveMove',
  context: ({ input }) => ({
    ...handling(LIVE_MOVE, input),
    ...UNSCHEDULED,
    source: input.order.copy.host,
    tried: [],
    hasSwapped: false,
  }),
  initial: 'creatingMigration',
  states: {
    creatingMigration: step('createMigration', 'created'),
    created: branch('isPoweredOff', 'missingGuest', 'checkingSource'),
    missingGuest: step('missGuest', 'failing'),
    checkingSource: step('readService', 'sourceChecked'),
    sourceChecked: branch('sourceIsUp', 'swapping', 'missingSource'),
    missingSource: step('missSource', 'failing'),
    swapping: step('swapAllocation', 'readingGroup'),
    readingGroup: {
      entry: ['keepSwap', 'readGroup'],
      exit: 'keep',
      on: { group: 'looking', returned: 'looking', raised: 'failing' },
    },
    looking: branch('isOutOfRetries', 'failingMigration', 'selecting'),
    failingMigration: step('failMigration', 'runningOut'),
    runningOut: step('runOut', 'failing'),
    selecting: {
      entry: 'callScheduler',
      exit: 'keep',
      on: { selected: 'selected', noValidHost: 'failing', timeout: 'failing' },
    },
    selected: branch('isCompatible', 'checkingDestination', 'trimming'),
    checkingDestination: { ...step('callDestination', 'namingHosts', 'notAccepted'), exit: ['keep', 'keepClaim'] },
    notAccepted: branch('isRefusal', 'trimming', 'failing'),
    trimming: { ...step('trimAllocation', 'looking'), entry: ['ruleOutHost', 'trimAllocation'] },
    namingHosts: step('nameHosts', 'handingOn'),
    handingOn: step('castToSource', 'done'),
    failing: branch('hasSwapped', 'givingBack', 'clearingTask'),
    givingBack: step('giveBackAllocation', 'clearingTask', 'clearingTask'),
    clearingTask: step('clearTask', 'recordingFault', 'done'),
    recordingFault: step('recordFault', 'closingMigration', 'done'),
    closingMigration: step('errorMigration', 'done', 'done'),
    done: FINAL,
  },
});
