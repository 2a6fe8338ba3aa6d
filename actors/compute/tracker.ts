import { assign, emit } from 'xstate';
import { all, reply } from '../../src/kernel/effects.ts';
import { defineActor, ignore, narrow } from '../../src/kernel/statechart.ts';
import type { HostUsage } from '../../src/nova/views.ts';
import { idleCells, usageOfGuests } from '../../src/resources/cells.ts';
import { exceededLimits, headroom } from '../../src/resources/limits.ts';
import { holds, initialClaims } from '../claims.ts';
import { raised } from '../copies.ts';
import { type Deployment, hostOf, type Types } from '../deployment.ts';
import { note } from '../facts.ts';
import type { PinningFailure } from '../faults.ts';
import type { TrackerEvent } from '../messages.ts';
import { TRACKER, type TrackerMemory } from '../roles.ts';
import { devicesOf, usageWith } from '../usage.ts';
import { claimMove, count, dropMove, recount, track, untrack } from './books.ts';
import { cellsAfter, failureOf, recountCells } from './cell-books.ts';
import { fitClaim } from './fitting.ts';

type Context = TrackerMemory & { readonly env: Deployment };
type Books = Pick<TrackerMemory, 'tracked' | 'moves' | 'cells'>;

function usageOf({ env, host, tracked, failedBuilds, moves, cells }: Context): HostUsage {
  const counted = moves ? [...tracked, ...moves.inStatistics] : tracked;
  const ioOps = counted.filter(({ building }) => building).length;
  const usage = usageWith(env, host, tracked, { counted, ioOps, failedBuilds, cells });
  if (!moves) return usage;
  return {
    ...usage,
    vcpus_used: usage.vcpus_used + moves.extra.VCPU,
    memory_mb_used: usage.memory_mb_used + moves.extra.MEMORY_MB,
    disk_gb_used: usage.disk_gb_used + moves.extra.DISK_GB,
    num_instances: counted.length,
    ...(usage.pci_used && { pci_used: devicesOf(env, [...tracked, ...moves.moving]) }),
  };
}

function booksAfter<Event extends TrackerEvent>(
  context: Context,
  event: Event,
  change: (env: Deployment, memory: TrackerMemory, event: Event) => Books,
): Books {
  const books = change(context.env, context, event);
  return context.cells ? { ...books, cells: cellsAfter(context.env, context, books, event) } : books;
}

function failureIn(context: Context, event: TrackerEvent): PinningFailure | undefined {
  if (!context.cells) return undefined;
  if (event.type !== 'recount') return failureOf(context.env, context, event);
  return recountCells(context.env, context.host, event.tracked, event.moving ?? []).failure;
}

/** The flavor has been added or subtracted by the time that the cells raise an exception. */
const changing = <const Action extends string>(action: Action) =>
  [{ guard: 'failsOnPins', actions: ['raisePinningError', action] }, { actions: [action, 'replyWithUsage'] }] as const;

/**
 * A compute host's memory: the servers that its resource tracker counts, and its run of failed builds. The scheduler
 * learns of either only when a handler next writes the node's row.
 */
export const trackerMachine = defineActor({
  role: TRACKER,
  types: {} as Types<TrackerMemory>,
  guards: {
    isTracked: ({ context, event }) => holds(context.tracked, narrow(event, 'refresh').server),
    isUnknown: ({ context, event }) => !holds(context.tracked, narrow(event, 'drop').server),
    failsOnPins: ({ context, event }) => failureIn(context, event as TrackerEvent) !== undefined,
  },
  calls: {},
  actions: {
    testClaim: emit(({ context, event }) => {
      const { env, host } = context;
      const { claim, limits } = narrow(event, 'test');
      const exceeded = exceededLimits(hostOf(env, host), usageOf(context), claim.flavor, limits);
      const left = exceeded.map((limit) => headroom(hostOf(env, host), usageOf(context), limit));
      return all(
        note({ type: 'claimTested', ...claim, host, limits, exceeded, left }),
        reply({ type: exceeded.length > 0 ? 'insufficient' : 'fits' }),
      );
    }),
    fitClaim: emit(({ context, event }) => {
      const { claim, claimant } = narrow(event, 'fit');
      const { env, host } = context;
      const answer = fitClaim(env, host, usageOf(context), claim, claimant);
      const where = { server: claim.server, host };
      const fact =
        answer.type === 'fits'
          ? claim.cells && note({ type: 'cellsClaimed', ...where, cells: answer.cells ?? null })
          : note({ type: 'claimRefused', ...where, device: answer.lacks ?? null });
      return all(fact ?? false, reply(answer));
    }),
    raisePinningError: emit(({ context, event }) => {
      const failure = failureIn(context, event as TrackerEvent) as PinningFailure;
      return all(
        note({ type: 'pinningFailed', host: context.host, inAudit: event.type === 'recount', ...failure }),
        reply(raised(failure.error)),
      );
    }),
    track: assign(({ context, event }) => booksAfter(context, narrow(event, 'claim'), track)),
    untrack: assign(({ context, event }) => booksAfter(context, narrow(event, 'drop'), untrack)),
    recount: assign(({ context: { env, host }, event }) => {
      const found = narrow(event, 'recount');
      const { tracked, moving, cells } = recountCells(env, host, found.tracked, found.moving ?? []);
      return { ...recount(env, tracked, moving), ...(cells && { cells }) };
    }),
    count: assign(({ context, event }) => booksAfter(context, narrow(event, 'count'), count)),
    refresh: assign(({ context, event }) => {
      const { server, building } = narrow(event, 'refresh');
      return { tracked: context.tracked.map((each) => (each.server === server ? { ...each, building } : each)) };
    }),
    claimMove: assign(({ context, event }) => booksAfter(context, narrow(event, 'claimMove'), claimMove)),
    dropMove: assign(({ context, event }) => booksAfter(context, narrow(event, 'dropMove'), dropMove)),
    replyWithUsage: emit(({ context }) => reply({ type: 'usage', usage: usageOf(context) })),
    replyUntracked: emit(reply({ type: 'untracked' })),
    countFailure: assign(({ context }) => ({ failedBuilds: context.failedBuilds + 1 })),
    emptyCells: assign(({ context: { env, host } }) => ({ cells: idleCells(hostOf(env, host).numa ?? []) })),
    forgive: assign({ failedBuilds: 0 }),
    noteFailure: emit(({ context: { host, failedBuilds }, event }) => {
      const { server, failure } = narrow(event, 'buildFailed');
      return note({ type: 'failedBuildCounted', host, server, failure, count: failedBuilds });
    }),
    noteReset: emit(({ context: { host } }) => note({ type: 'failedBuildsReset', host })),
    noteAudit: emit(({ context: { host, tracked, moves } }) =>
      note({
        type: 'audited',
        host,
        counted: tracked.map(({ server }) => server),
        moving: moves?.moving.map(({ server }) => server) ?? [],
      }),
    ),
  },
}).createMachine({
  id: 'tracker',
  context: ({ input: { env, name, restarted } }) => {
    const claims = restarted ? [] : initialClaims(env, name);
    const { numa } = hostOf(env, name);
    const tracked = claims.map((claim) => ({ ...claim, building: false }));
    return { env, host: name, tracked, failedBuilds: 0, ...(numa && { cells: usageOfGuests(numa, claims) }) };
  },
  initial: 'inGoodStanding',
  states: {
    inGoodStanding: { on: { buildSucceeded: ignore } },
    blamed: { on: { buildSucceeded: { target: 'inGoodStanding', actions: ['forgive', 'noteReset'] } } },
  },
  on: {
    test: { actions: 'testClaim' },
    fit: { actions: 'fitClaim' },
    claim: changing('track'),
    drop: [{ guard: 'isUnknown', actions: 'replyUntracked' }, ...changing('untrack')],
    recount: [
      { guard: 'failsOnPins', actions: ['raisePinningError', 'recount'] },
      { actions: ['recount', 'noteAudit', 'replyWithUsage'] },
    ],
    count: { actions: ['count', 'replyWithUsage'] },
    refresh: [{ guard: 'isTracked', actions: ['refresh', 'replyWithUsage'] }, { actions: 'replyUntracked' }],
    claimMove: changing('claimMove'),
    dropMove: changing('dropMove'),
    emptyCells: { actions: 'emptyCells' },
    buildFailed: { target: '.blamed', actions: ['countFailure', 'noteFailure'] },
  },
});
