import { assign, emit } from 'xstate';
import { ask, type Call } from '../../../src/kernel/effects.ts';
import { defineActor } from '../../../src/kernel/statechart.ts';
import type { Requested } from '../../../src/nova/topology.ts';
import type { Flavor } from '../../../src/nova/views.ts';
import type { Brought, MoveRequest, MoveVerb, Result } from '../../copies.ts';
import { createMigration, findMigration } from '../../database/migrations.ts';
import { readSpec, saveSpec, withFlavor } from '../../database/specs.ts';
import { readService, refuse } from '../../database/updates.ts';
import { bootOf, CONDUCTOR } from '../../deployment.ts';
import { note } from '../../facts.ts';
import { COLD_MOVE, CONFIRM, EVACUATE, LIVE_MOVE, MOVE, REVERT, SHELVE, UNSHELVE } from '../../move-roles.ts';
import {
  branch,
  castOn,
  castTo,
  FINAL,
  type Handling,
  kept,
  migrationIn,
  placeOf,
  raise,
  type Steps,
  save,
  step,
  writeMigration,
} from '../handling.ts';
import { ADMISSIONS, tasksAllowed } from './admission.ts';
import { admitMove, checkGrowth, loadFlavors } from './queries.ts';

interface Context extends Handling {
  readonly request: MoveRequest;
  /** The request spec, once that has been read. */
  readonly spec: Requested | null;
  /** The server's host as it was first read. The save brings the copy up to date, and it may then have another. */
  readonly firstHost: string | null;
}

const isOne =
  (...verbs: readonly MoveVerb[]) =>
  ({ context }: { context: Context }): boolean =>
    verbs.includes(context.request.verb);

/** The flavor that the server is to have afterwards. */
function targetFlavor({ env, request, copy }: Context): Flavor {
  if (request.verb === 'revert') return copy.oldFlavor ?? copy.flavor;
  return env.flavors.get(request.flavor ?? '') ?? copy.flavor;
}

const reservesQuota = ({ env, request }: Context): boolean =>
  request.verb === 'resize' && !env.quirks.resize_reserves_no_quota;

/** The host whose service is looked up. Only an evacuation wants it down. */
function hostToCheck({ env, request: { verb }, copy, migration }: Context): string | null | undefined {
  if (verb === 'evacuate') return copy.host;
  if (verb === 'confirm') return migration?.source;
  if (env.quirks.dead_host_takes_moves) return undefined;
  if (verb === 'revert') return migration?.source;
  return verb === 'shelve' ? copy.host : undefined;
}

function scheduledBy({ env, spec, copy, request }: Context): Requested & { requestedHost?: string } {
  return {
    ...((env.quirks.failed_resize_keeps_new_flavor && spec) || { flavor: copy.flavor }),
    requestedHost: request.host,
  };
}

/** The spec with the flavor that a cold move or a revert leads to. */
function renewedSpec(context: Context): Requested {
  const { env, spec, copy, request } = context;
  const flavor = targetFlavor(context);
  if (request.verb === 'revert') return withFlavor(env, spec, flavor, ['cells']);
  if (flavor.name === copy.flavor.name) return withFlavor(env, spec, flavor, []);
  return withFlavor(env, spec, flavor, env.flow.resizeRenewsDevices ? ['cells', 'devices'] : ['cells']);
}

function startColdMove(context: Context): Call<Result> {
  const { env, firstHost, request } = context;
  const mayStay = request.verb === 'resize' && env.settings.DEFAULT.allow_resize_to_same_host;
  const ignoredHosts = mayStay || firstHost === null ? [] : [firstHost];
  return castOn(context, COLD_MOVE, CONDUCTOR, {
    ...renewedSpec(context),
    requestedHost: request.host,
    alternates: null,
    ignoredHosts,
  });
}

const HAND_ON: Readonly<Record<MoveVerb, (context: Context) => Call<Result>>> = {
  resize: startColdMove,
  migrate: startColdMove,
  confirm: (context) => castTo(context, CONFIRM, migrationIn(context).source),
  revert: (context) => castTo(context, REVERT, migrationIn(context).dest),
  live_migrate: (context) => castOn(context, LIVE_MOVE, CONDUCTOR, scheduledBy(context)),
  evacuate: (context) => castOn({ ...context, migration: null }, EVACUATE, CONDUCTOR, scheduledBy(context)),
  shelve: (context) => castTo(context, SHELVE, context.copy.host),
  unshelve: (context) => castOn(context, UNSHELVE, CONDUCTOR, scheduledBy(context)),
};

const refusable = <const Made extends string, const Next extends string>(made: Made, next: Next) =>
  step(made, next, 'refusing');

/**
 * The API's handling of a request to move a server. It tests what it read first, and its save is guarded by the task
 * alone, so whatever else has changed meanwhile goes unseen. It answers before any host is chosen.
 */
export const moveMachine = defineActor({
  role: MOVE,
  types: {} as Steps<Context>,
  guards: {
    loadsFlavorsLate: (args) =>
      args.context.env.quirks.admission_trusts_first_read && isOne('shelve', 'live_migrate', 'evacuate')(args),
    endsResize: isOne('confirm', 'revert'),
    isResize: isOne('resize'),
    isRevert: isOne('revert'),
    isEvacuation: isOne('evacuate'),
    goesBySpec: isOne('live_migrate', 'evacuate', 'unshelve', 'revert'),
    foundMigration: ({ context }) => context.migration !== null,
    checksHost: ({ context }) => typeof hostToCheck(context) === 'string',
    hostIsAsWanted: ({ context }) => context.yes !== (context.request.verb === 'evacuate'),
    checksDestinationToo: ({ context }) =>
      context.request.verb === 'revert' && !context.env.quirks.dead_host_takes_moves,
    mayOutgrowQuota: ({ context }) => context.env.quirks.resize_reserves_no_quota,
    specDiffers: ({ context }) => context.spec?.flavor.name !== targetFlavor(context).name,
    setsNoTask: ({ context }) => context.request.verb === 'confirm' && context.env.quirks.confirm_sets_no_task,
    reservesQuota: ({ context }) => reservesQuota(context),
    racesStart: ({ context }) => context.env.quirks.start_races_evacuation,
  },
  calls: {
    admit: ({ context: { copy, request } }) => ask(admitMove, { server: copy.server, ...request }),
    loadFlavors: ({ context }) => ask(loadFlavors, context.copy),
    findMigration: ({ context }) => ask(findMigration, { server: context.copy.server, status: 'finished' }),
    missMigration: () => raise('MigrationNotFoundByStatus'),
    readService: ({ context }) => ask(readService, hostToCheck(context) ?? ''),
    readDestination: ({ context }) => ask(readService, migrationIn(context).dest ?? ''),
    objectToHost: ({ context }) =>
      raise(context.request.verb === 'evacuate' ? 'ComputeServiceInUse' : 'ServiceUnavailable'),
    checkGrowth: ({ context }) => {
      const { server, flavor: from, oldFlavor, task } = context.copy;
      if (context.request.verb === 'revert' && oldFlavor === null) return raise('TypeError');
      return ask(checkGrowth, { server, from, to: targetFlavor(context), isCounted: task !== null });
    },
    readSpec: ({ context }) => ask(readSpec, context.copy.server),
    saveSpec: ({ context }) => ask(saveSpec, { server: context.copy.server, spec: renewedSpec(context) }),
    saveTask: ({ context }) => {
      const { env, request, copy } = context;
      const changes = {
        task: ADMISSIONS[request.verb].task,
        ...(reservesQuota(context) && { newFlavor: targetFlavor(context) }),
      };
      const unchangedSince = env.quirks.admission_trusts_first_read ? undefined : copy;
      return save(context, changes, { expects: tasksAllowed(env, request.verb), unchangedSince });
    },
    claimMigration: ({ context }) =>
      writeMigration(context, { status: context.request.verb === 'confirm' ? 'confirming' : 'reverting' }),
    createMigration: ({ context: { copy, request } }) =>
      ask(createMigration, {
        server: copy.server,
        type: 'evacuation',
        status: 'accepted',
        source: copy.host,
        dest: request.host ?? null,
        nodes: 'source',
        from: null,
      }),
    cancelMigration: ({ context }) => writeMigration(context, { status: 'cancelled' }),
    undoTask: ({ context }) =>
      save(
        context,
        { task: null, ...(reservesQuota(context) && { newFlavor: null }) },
        { expects: [context.copy.task] },
      ),
    handOn: ({ context }) => HAND_ON[context.request.verb](context),
    refuse: ({ context: { copy, request, error } }) =>
      ask(refuse, { server: copy.server, verb: request.verb, error: error ?? '' }),
  },
  actions: {
    keep: assign(({ context, event }) => ({
      ...kept(event),
      spec: (event as Brought).spec ?? context.spec,
    })),
    keepHost: assign(({ context }) => ({ firstHost: context.copy.host })),
    noteRequest: emit(({ context: { copy, request } }) =>
      note({ type: 'moveRequested', server: copy.server, ...request }),
    ),
    noteAcceptance: emit(({ context: { copy, request } }) =>
      note({ type: 'moveAccepted', server: copy.server, ...request }),
    ),
  },
}).createMachine({
  id: 'move',
  context: ({ input }) => {
    const { server, ...request } = input.order;
    const { flavor } = bootOf(input.env, server);
    const unread = {
      state: 'unborn',
      task: null,
      host: null,
      oldFlavor: null,
      newFlavor: null,
      context: null,
      isOff: false,
      isStashed: false,
    } as const;
    const copy = { server, flavor, ...unread, flavorId: flavor.name, changed: [] };
    return {
      ...placeOf(MOVE, input),
      request,
      copy,
      migration: null,
      spec: null,
      firstHost: null,
      error: null,
      yes: false,
    };
  },
  entry: 'noteRequest',
  initial: 'readingServer',
  states: {
    readingServer: refusable('admit', 'serverRead'),
    serverRead: branch('loadsFlavorsLate', 'loadingFlavors', 'admitted'),
    loadingFlavors: refusable('loadFlavors', 'admitted'),
    admitted: { entry: 'keepHost', ...branch('endsResize', 'findingMigration', 'toCheckHost') },
    findingMigration: refusable('findMigration', 'migrationSought'),
    migrationSought: branch('foundMigration', 'toCheckHost', 'missingMigration'),
    missingMigration: refusable('missMigration', 'refusing'),
    toCheckHost: branch('checksHost', 'checkingHost', 'toReadSpec'),
    checkingHost: refusable('readService', 'hostChecked'),
    hostChecked: branch('hostIsAsWanted', 'toCheckDestination', 'objectingToHost'),
    toCheckDestination: branch('checksDestinationToo', 'checkingDestination', 'toReadSpec'),
    checkingDestination: refusable('readDestination', 'destinationChecked'),
    destinationChecked: branch('hostIsAsWanted', 'toReadSpec', 'objectingToHost'),
    objectingToHost: refusable('objectToHost', 'refusing'),
    toReadSpec: {
      always: [
        { guard: 'goesBySpec', target: 'readingSpec' },
        { guard: 'isResize', target: 'countingQuota' },
        { target: 'toSaveTask' },
      ],
    },
    readingSpec: refusable('readSpec', 'specRead'),
    specRead: branch('isRevert', 'toCountRevert', 'toSaveTask'),
    toCountRevert: branch('mayOutgrowQuota', 'countingQuota', 'quotaCounted'),
    countingQuota: refusable('checkGrowth', 'quotaCounted'),
    quotaCounted: branch('isRevert', 'toResetSpec', 'toSaveTask'),
    toResetSpec: branch('specDiffers', 'resettingSpec', 'toSaveTask'),
    resettingSpec: refusable('saveSpec', 'toSaveTask'),
    toSaveTask: branch('setsNoTask', 'claimingMigration', 'savingTask'),
    savingTask: refusable('saveTask', 'taskSaved'),
    taskSaved: {
      always: [
        { guard: 'endsResize', target: 'claimingMigration' },
        { guard: 'isEvacuation', target: 'creatingMigration' },
        { guard: 'reservesQuota', target: 'recountingQuota' },
        { target: 'handingOn' },
      ],
    },
    recountingQuota: step('checkGrowth', 'handingOn', 'undoingTask'),
    claimingMigration: refusable('claimMigration', 'handingOn'),
    creatingMigration: refusable('createMigration', 'migrationCreated'),
    migrationCreated: branch('racesStart', 'handingOn', 'checkingHostAgain'),
    checkingHostAgain: refusable('readService', 'hostCheckedAgain'),
    hostCheckedAgain: branch('hostIsAsWanted', 'handingOn', 'objectingLate'),
    objectingLate: step('objectToHost', 'cancelling', 'cancelling'),
    cancelling: refusable('cancelMigration', 'undoingTask'),
    undoingTask: refusable('undoTask', 'refusing'),
    handingOn: refusable('handOn', 'accepted'),
    accepted: { type: 'final', entry: 'noteAcceptance' },
    refusing: { entry: 'refuse', on: { returned: 'refused' } },
    refused: FINAL,
  },
});
