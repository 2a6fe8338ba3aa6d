import { type AnyStateMachine, assertEvent, assign, emit, setup } from 'xstate';
import { all, reply } from '../../src/kernel/effects.ts';
import type { HostUsage } from '../../src/nova/views.ts';
import { exceededLimits } from '../../src/resources/limits.ts';
import { nodeUsage } from '../../src/resources/usage.ts';
import { bootOf, type Deployment, hostOf, type Types } from '../deployment.ts';
import { report } from '../facts.ts';
import type { Tracked, TrackerEvent, TrackerReply } from '../messages.ts';
import type { TrackerMemory } from '../roles.ts';

function usageOf(env: Deployment, { host, tracked, failedBuilds }: TrackerMemory): HostUsage {
  const flavors = tracked.map(({ server }) => bootOf(env, server).flavor);
  return nodeUsage(hostOf(env, host), flavors, tracked.filter(({ building }) => building).length, failedBuilds);
}

function without(tracked: readonly Tracked[], server: string): Tracked[] {
  return tracked.filter((entry) => entry.server !== server);
}

/**
 * A compute host's memory: the servers that its resource tracker counts, and its run of failed builds. The scheduler
 * learns of either only when a handler next writes the node's row.
 */
export const trackerMachine: AnyStateMachine = setup({
  types: {} as Types<TrackerMemory, TrackerEvent>,
  guards: {
    isTracked: ({ context, event }) =>
      context.tracked.some(({ server }) => 'server' in event && server === event.server),
  },
  actions: {
    testClaim: emit(({ context, event }) => {
      assertEvent(event, 'test');
      const { env, host } = context;
      const { server, limits } = event;
      const exceeded = exceededLimits(hostOf(env, host), usageOf(env, context), bootOf(env, server).flavor, limits);
      return all(
        report({ type: 'claimTested', server, host, limits, exceeded }),
        reply<TrackerReply>({ type: exceeded.length > 0 ? 'insufficient' : 'fits' }),
      );
    }),
    track: assign(({ context, event }) => {
      assertEvent(event, 'claim');
      const tracked = [...without(context.tracked, event.server), { server: event.server, building: true }];
      return { tracked: tracked.sort((a, b) => (a.server < b.server ? -1 : 1)) };
    }),
    untrack: assign(({ context, event }) => {
      assertEvent(event, 'drop');
      return { tracked: without(context.tracked, event.server) };
    }),
    recount: assign(({ event }) => {
      assertEvent(event, 'recount');
      return { tracked: event.tracked };
    }),
    replyWithUsage: emit(({ context }) => reply<TrackerReply>({ type: 'usage', usage: usageOf(context.env, context) })),
    replyUntracked: emit(reply<TrackerReply>({ type: 'untracked' })),
    countFailure: assign(({ context }) => ({ failedBuilds: context.failedBuilds + 1 })),
    forgive: assign({ failedBuilds: 0 }),
    reportFailure: emit(({ context: { host, failedBuilds }, event }) => {
      assertEvent(event, 'buildFailed');
      return report({
        type: 'failedBuildCounted',
        host,
        server: event.server,
        failure: event.failure,
        count: failedBuilds,
      });
    }),
    reportReset: emit(({ context: { host } }) => report({ type: 'failedBuildsReset', host })),
    reportAudit: emit(({ context: { host, tracked } }) =>
      report({ type: 'audited', host, counted: tracked.map(({ server }) => server) }),
    ),
  },
}).createMachine({
  id: 'tracker',
  context: ({ input: { env, name, restarted } }) => {
    const servers = restarted ? [] : (env.initialServers.get(name) ?? []);
    return { env, host: name, tracked: servers.map((server) => ({ server, building: false })), failedBuilds: 0 };
  },
  initial: 'inGoodStanding',
  states: {
    inGoodStanding: {},
    blamed: { on: { buildSucceeded: { target: 'inGoodStanding', actions: ['forgive', 'reportReset'] } } },
  },
  on: {
    test: { actions: 'testClaim' },
    claim: { actions: ['track', 'replyWithUsage'] },
    drop: [{ guard: 'isTracked', actions: ['untrack', 'replyWithUsage'] }, { actions: 'replyUntracked' }],
    recount: { actions: ['recount', 'reportAudit', 'replyWithUsage'] },
    buildFailed: { target: '.blamed', actions: ['countFailure', 'reportFailure'] },
  },
});
