import { assign, emit } from 'xstate';
import { acquire, ask, call, reply } from '../../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../../src/kernel/statechart.ts';
import type { Flavor, GuestCell } from '../../../src/nova/views.ts';
import { type Claim, demandFor } from '../../claims.ts';
import { NO_ROOM, needsFit } from '../../compute/fitting.ts';
import { TRACKER_LOCK } from '../../compute/services.ts';
import { cellChange, type MoveContext } from '../../copies.ts';
import { createMigration } from '../../database/migrations.ts';
import { note } from '../../facts.ts';
import { CLAIM_MOVE } from '../../move-roles.ts';
import { trackerAt } from '../../roles.ts';
import {
  answerOf,
  branch,
  type Handling,
  handling,
  kept,
  migrationIn,
  raise,
  raising,
  type Steps,
  save,
  step,
  writeMigration,
} from '../handling.ts';
import { publish, type TrackerAnswer } from '../tracking.ts';

interface Context extends Handling {
  readonly flavor: Flavor;
  readonly wasGiven: boolean;
  readonly claimed?: readonly GuestCell[];
}

/** A move asks for the cells of its flavor afresh, whatever the server has now. */
function wanted({ env, copy: { server }, flavor }: Context): Claim {
  return { server, flavor, cells: demandFor(env, { server, flavor }).cells };
}

const isLive = (context: Context): boolean => migrationIn(context).type === 'live-migration';

function contextOf(context: Context): MoveContext {
  const { copy, claimed: to, host } = context;
  return { migration: migrationIn(context).name, ...(copy.cells && { from: copy.cells }), ...(to && { to, host }) };
}

/** A destination's claim for a move. From its first write on, the late checks and audits of this host see the move. */
export const claimMoveMachine = defineActor({
  role: CLAIM_MOVE,
  types: {} as Steps<Context, TrackerAnswer>,
  guards: {
    hasMigration: ({ context }) => context.wasGiven,
    wasCancelled: ({ context }) => !context.yes,
    needsFit: ({ context }) => needsFit(context.env, wanted(context)),
    // A running guest cannot change its page size. Nova's test of that crashes on a host with no cells.
    losesCells: ({ context }) => isLive(context) && !context.claimed,
    changesPageSize: ({ context }) =>
      isLive(context) && context.claimed?.[0]?.page_kb !== context.copy.cells?.[0]?.page_kb,
  },
  calls: {
    lockTracker: () => acquire(TRACKER_LOCK),
    nameDestination: ({ context }) => {
      const isGuarded = migrationIn(context).type === 'evacuation' && !context.env.quirks.start_races_evacuation;
      const changes = { dest: context.host, nodes: 'both' } as const;
      const status = migrationIn(context).type === 'live-migration' ? {} : ({ status: 'pre-migrating' } as const);
      return writeMigration(context, { ...changes, ...status, ...(isGuarded && { ifAmong: ['accepted'] }) });
    },
    createMigration: ({ context: { copy, host } }) =>
      raising(
        ask(createMigration, {
          server: copy.server,
          type: 'evacuation',
          status: 'pre-migrating',
          source: copy.host,
          dest: host,
          nodes: 'both',
          from: copy.flavor.name,
        }),
      ),
    giveWay: () => raise(NO_ROOM),
    missCells: () => raise('AttributeError'),
    fitClaim: ({ context }) =>
      call(trackerAt(context.host), {
        type: 'fit',
        claim: wanted(context),
        claimant: isLive(context) ? 'live-migration' : 'scheduled',
      }),
    // An evacuation's copy still carries the zone that the conductor gave it.
    saveContext: ({ context }) =>
      save(context, context.env.quirks.saves_rewrite_cells ? cellChange(context.copy, context.copy.cells) : {}, {
        context: contextOf(context),
        ...(migrationIn(context).type === 'evacuation' && { touches: true }),
      }),
    addUsage: ({ context }) => {
      const { host, copy, flavor, claimed: cells } = context;
      const isSameHost = migrationIn(context).source === host;
      return call(trackerAt(host), { type: 'claimMove', claim: { server: copy.server, flavor, cells }, isSameHost });
    },
    publishUsage: ({ context, event }) => publish(context, narrow(event, 'usage')),
  },
  actions: {
    keep: assign(({ event }) => kept(event)),
    keepCells: assign(({ event }) => ({ claimed: narrow(event, 'fits').cells })),
    noteClaim: emit(({ context: { copy, host } }) => note({ type: 'moveClaimed', server: copy.server, host })),
    // A migration that the claim had to create is known to nobody else.
    answer: emit(({ context }) =>
      reply({ ...answerOf(context), copy: context.copy, ...(context.wasGiven && { migration: context.migration }) }),
    ),
  },
}).createMachine({
  id: 'claimMove',
  context: ({ input }) => ({ ...handling(CLAIM_MOVE, input), wasGiven: input.order.migration !== null }),
  initial: 'waitingForTracker',
  states: {
    waitingForTracker: {
      entry: 'lockTracker',
      on: { granted: [{ guard: 'hasMigration', target: 'namingDestination' }, { target: 'creatingMigration' }] },
    },
    namingDestination: step('nameDestination', 'named', 'done'),
    named: { always: [{ guard: 'wasCancelled', target: 'givingWay' }, { target: 'recorded' }] },
    recorded: branch('needsFit', 'fitting', 'savingContext'),
    fitting: { entry: 'fitClaim', on: { fits: { target: 'fitted', actions: 'keepCells' }, insufficient: 'givingWay' } },
    fitted: {
      always: [
        { guard: 'losesCells', target: 'missingCells' },
        { guard: 'changesPageSize', target: 'givingWay' },
        { target: 'savingContext' },
      ],
    },
    missingCells: step('missCells', 'done', 'done'),
    givingWay: step('giveWay', 'done', 'done'),
    creatingMigration: step('createMigration', 'recorded', 'done'),
    savingContext: step('saveContext', 'addingUsage', 'done'),
    addingUsage: {
      entry: 'addUsage',
      on: { usage: { target: 'publishing', actions: 'noteClaim' }, raised: { target: 'done', actions: 'keep' } },
    },
    publishing: { entry: 'publishUsage', exit: 'keep', on: { done: 'done', raised: 'done' } },
    done: { type: 'final', entry: 'answer' },
  },
});
