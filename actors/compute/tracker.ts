import { assign, emit } from 'xstate';
import { all, reply } from '../../src/kernel/effects.ts';
import { defineActor, ignore, narrow } from '../../src/kernel/statechart.ts';
import type { HostUsage } from '../../src/nova/views.ts';
import { exceededLimits } from '../../src/resources/limits.ts';
import { nodeUsage } from '../../src/resources/usage.ts';
import { holds, withClaim } from '../claims.ts';
import { type Deployment, hostOf, initialClaims, type Types } from '../deployment.ts';
import { note } from '../facts.ts';
import { TRACKER, type TrackerMemory } from '../roles.ts';
import { claimMove, count, dropMove, recount, untrack } from './move-books.ts';

function usageOf(env: Deployment, { host, tracked, failedBuilds, moves }: TrackerMemory): HostUsage {
  const flavors = tracked.map(({ flavor }) => flavor);
  const counted = moves ? [...tracked, ...moves.inStatistics] : tracked;
  const usage = nodeUsage(hostOf(env, host), flavors, counted.filter(({ building }) => building).length, failedBuilds);
  if (!moves) return usage;
  return {
    ...usage,
    vcpus_used: usage.vcpus_used + moves.extra.VCPU,
    memory_mb_used: usage.memory_mb_used + moves.extra.MEMORY_MB,
    disk_gb_used: usage.disk_gb_used + moves.extra.DISK_GB,
    num_instances: counted.length,
  };
}

/**
 * A compute host's memory: the servers that its resource tracker counts, and its run of failed builds. The scheduler
 * learns of either only when a handler next writes the node's row.
 */
export const trackerMachine = defineActor({
  role: TRACKER,
  types: {} as Types<TrackerMemory>,
  guards: {
    isTracked: ({ context, event }) => holds(context.tracked, narrow(event, 'drop', 'refresh').server),
  },
  calls: {},
  actions: {
    testClaim: emit(({ context, event }) => {
      const { env, host } = context;
      const { claim, limits } = narrow(event, 'test');
      const exceeded = exceededLimits(hostOf(env, host), usageOf(env, context), claim.flavor, limits);
      return all(
        note({ type: 'claimTested', ...claim, host, limits, exceeded }),
        reply({ type: exceeded.length > 0 ? 'insufficient' : 'fits' }),
      );
    }),
    track: assign(({ context, event }) => {
      const { claim, isUnshelve } = narrow(event, 'claim');
      return { tracked: withClaim(context.tracked, { ...claim, building: !isUnshelve }) };
    }),
    untrack: assign(({ context, event }) => untrack(context.env, context, narrow(event, 'drop'))),
    recount: assign(({ event }) => recount(narrow(event, 'recount'))),
    count: assign(({ context, event }) => count(context, narrow(event, 'count').server)),
    refresh: assign(({ context, event }) => {
      const { server, building } = narrow(event, 'refresh');
      return { tracked: context.tracked.map((each) => (each.server === server ? { ...each, building } : each)) };
    }),
    claimMove: assign(({ context, event }) => claimMove(context, narrow(event, 'claimMove'))),
    dropMove: assign(({ context, event }) => dropMove(context.env, context, narrow(event, 'dropMove'))),
    replyWithUsage: emit(({ context }) => reply({ type: 'usage', usage: usageOf(context.env, context) })),
    replyUntracked: emit(reply({ type: 'untracked' })),
    countFailure: assign(({ context }) => ({ failedBuilds: context.failedBuilds + 1 })),
    forgive: assign({ failedBuilds: 0 }),
    noteFailure: emit(({ context: { host, failedBuilds }, event }) => {
      const { server, failure } = narrow(event, 'buildFailed');
      return note({ type: 'failedBuildCounted', host, server, failure, count: failedBuilds });
    }),
    noteReset: emit(({ context: { host } }) => note({ type: 'failedBuildsReset', host })),
    noteAudit: emit(({ context: { host, tracked } }) =>
      note({ type: 'audited', host, counted: tracked.map(({ server }) => server) }),
    ),
  },
}).createMachine({
  id: 'tracker',
  context: ({ input: { env, name, restarted } }) => {
    const claims = restarted ? [] : initialClaims(env, name);
    return { env, host: name, tracked: claims.map((claim) => ({ ...claim, building: false })), failedBuilds: 0 };
  },
  initial: 'inGoodStanding',
  states: {
    inGoodStanding: { on: { buildSucceeded: ignore } },
    blamed: { on: { buildSucceeded: { target: 'inGoodStanding', actions: ['forgive', 'noteReset'] } } },
  },
  on: {
    test: { actions: 'testClaim' },
    claim: { actions: ['track', 'replyWithUsage'] },
    drop: [{ guard: 'isTracked', actions: ['untrack', 'replyWithUsage'] }, { actions: 'replyUntracked' }],
    recount: { actions: ['recount', 'noteAudit', 'replyWithUsage'] },
    count: { actions: ['count', 'replyWithUsage'] },
    refresh: [{ guard: 'isTracked', actions: ['refresh', 'replyWithUsage'] }, { actions: 'replyUntracked' }],
    claimMove: { actions: ['claimMove', 'replyWithUsage'] },
    dropMove: { actions: ['dropMove', 'replyWithUsage'] },
    buildFailed: { target: '.blamed', actions: ['countFailure', 'noteFailure'] },
  },
});
