import { assign, emit } from 'xstate';
import { ask, reply } from '../../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../../src/kernel/statechart.ts';
import type { MigrationKind } from '../../copies.ts';
import { createMigration, findMigration } from '../../database/migrations.ts';
import { requestedIn, saveSpec } from '../../database/specs.ts';
import { readServer } from '../../database/updates.ts';
import type { AllocateReply } from '../../messages.ts';
import { COLD_MOVE, type ColdMove, PREPARE_RESIZE } from '../../move-roles.ts';
import { allocate } from '../../placement/allocations.ts';
import {
  answerOf,
  branch,
  castTo,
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
  UNSUPPORTED_POLICY,
} from '../scheduling.ts';

type Context = Scheduling & ColdMove & { readonly hasSwapped: boolean };

const OUT_OF_HOSTS = 'MaxRetriesExceeded';

const kindOf = ({ copy, flavor }: Context): MigrationKind =>
  copy.flavor.name === flavor.name ? 'migration' : 'resize';

/**
 * The conductor's part of a resize or a cold migration. A destination that refuses calls it again, and it then claims
 * the next alternate without asking any filter.
 */
export const coldMoveMachine = defineActor({
  role: COLD_MOVE,
  types: {} as Steps<Context, SchedulingAnswer | AllocateReply>,
  guards: {
    isFirstTry: ({ context }) => context.alternates === null,
    hasMigration: ({ context }) => context.migration !== null,
    hasAlternate: ({ context }) => (context.alternates?.length ?? 0) > 0,
    hasSwapped: ({ context }) => context.hasSwapped,
    isRefusal: ({ context }) => [NO_VALID_HOST, OUT_OF_HOSTS, UNSUPPORTED_POLICY].includes(context.error ?? ''),
  },
  calls: {
    readGroup: ({ context }) => readGroupOf(context),
    findMigration: ({ context }) =>
      ask(findMigration, { server: context.copy.server, status: 'pre-migrating', type: kindOf(context) }),
    createMigration: ({ context }) => {
      const { server, host: source, flavor } = context.copy;
      return ask(createMigration, {
        server,
        type: kindOf(context),
        status: 'pre-migrating',
        source,
        dest: null,
        nodes: 'source',
        from: flavor.name,
      });
    },
    swapAllocation: ({ context }) =>
      context.copy.host === null ? raise('ComputeHostNotFound') : reallocate(context, 'swap', context.copy.host),
    callScheduler: ({ context }) => selectHost(context, context.ignoredHosts, true),
    claimAlternate: ({ context: { env, dest, copy, flavor, fallback } }) =>
      allocate(env, dest ?? '', { server: copy.server, flavor }, fallback),
    runOut: () => raise(OUT_OF_HOSTS),
    castToDestination: ({ context }) => {
      const { dest, requestedHost, alternates, fallback, ignoredHosts } = context;
      return castTo(context, PREPARE_RESIZE, dest, {
        ...requestedIn(context),
        requestedHost,
        alternates,
        fallback,
        ignoredHosts,
      });
    },
    saveSpec: ({ context }) => ask(saveSpec, { server: context.copy.server, spec: requestedIn(context) }),
    errorMigration: ({ context }) => writeMigration(context, { status: 'error' }),
    giveBackAllocation: ({ context }) => reallocate(context, 'giveBack'),
    readServer: ({ context }) => ask(readServer, context.copy.server),
    clearTask: ({ context }) => {
      const { copy, env } = context;
      const unreserved = !env.quirks.resize_reserves_no_quota && { newFlavor: null };
      return save({ ...context, copy: { ...copy, changed: [] } }, { task: null, state: copy.state, ...unreserved });
    },
    recordFault: ({ context }) => noteFault(context, context.error),
  },
  actions: {
    keep: assign(({ event }) => scheduled(event)),
    keepSwap: assign(({ context }) => ({ hasSwapped: context.yes })),
    keepAlternates: assign(({ event }) => {
      const { alternates, fallback } = narrow(event, 'selected');
      return { alternates, fallback };
    }),
    takeAlternate: assign(({ context: { alternates } }) => ({
      dest: alternates?.[0] ?? null,
      alternates: alternates?.slice(1) ?? [],
    })),
    answer: emit(({ context: { error } }) =>
      reply(answerOf({ error: error === OUT_OF_HOSTS ? NO_VALID_HOST : error })),
    ),
  },
}).createMachine({
  id: 'coldMove',
  context: ({ input }) => ({ ...handling(COLD_MOVE, input), ...UNSCHEDULED, migration: null, hasSwapped: false }),
  initial: 'readingGroup',
  states: {
    readingGroup: {
      entry: 'readGroup',
      exit: 'keep',
      on: { group: 'findingMigration', returned: 'findingMigration', raised: 'clearingTask' },
    },
    findingMigration: step('findMigration', 'migrationSought'),
    migrationSought: branch('hasMigration', 'swapping', 'creatingMigration'),
    creatingMigration: step('createMigration', 'swapping'),
    swapping: step('swapAllocation', 'swapped'),
    swapped: { entry: 'keepSwap', ...branch('isFirstTry', 'selecting', 'goingDownTheList') },
    selecting: {
      entry: 'callScheduler',
      exit: 'keep',
      on: { selected: { target: 'handingOn', actions: 'keepAlternates' }, noValidHost: 'failing', timeout: 'failing' },
    },
    goingDownTheList: branch('hasAlternate', 'claimingAlternate', 'runningOut'),
    claimingAlternate: {
      entry: ['takeAlternate', 'claimAlternate'],
      on: { allocated: 'handingOn', full: 'goingDownTheList' },
    },
    runningOut: step('runOut', 'failing'),
    handingOn: step('castToDestination', 'savingSpec'),
    savingSpec: step('saveSpec', 'done', 'done'),
    failing: step('errorMigration', 'migrationFailed', 'migrationFailed'),
    migrationFailed: branch('hasSwapped', 'givingBack', 'rolledBack'),
    givingBack: step('giveBackAllocation', 'rolledBack', 'rolledBack'),
    // After a refusal it writes back the state that it was sent.
    rolledBack: branch('isRefusal', 'clearingTask', 'refreshing'),
    refreshing: step('readServer', 'clearingTask', 'done'),
    clearingTask: step('clearTask', 'recordingFault', 'done'),
    recordingFault: step('recordFault', 'done', 'done'),
    done: { type: 'final', entry: 'answer' },
  },
});
