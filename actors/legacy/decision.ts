import { isDeepStrictEqual } from 'node:util';
import { Procedure, send } from '../../src/kernel/effects.ts';
import { type Limit, limitsOf } from '../../src/resources/limits.ts';
import { NODE_CLOCK } from '../database/tables.ts';
import type { CloudStore } from '../deployment.ts';
import { note } from '../facts.ts';
import type { Done, NodeSnapshot } from '../messages.ts';
import { decide, type RankedReply, type Round } from '../scheduler/decision.ts';
import { HOST_STATE } from './host-state.ts';

// What a worker without Placement does to its long-lived memory while it decides.

type Refresh = Pick<Round, 'worker' | 'server' | 'nodes' | 'tried'>;

export const refreshHosts = new Procedure('refreshHosts', null, (store: CloudStore, args: Refresh): Done => {
  const { worker, server } = args;
  for (const { host, usage, updatedAt } of args.nodes) {
    const address = HOST_STATE.at(worker, host);
    const held = store.actor(address).context;
    const differs = held.usage !== usage && !isDeepStrictEqual(held.usage, usage);
    if (differs || held.updated !== updatedAt) store.emit(send(address, { type: 'refresh', usage, updatedAt }));
    if (differs && held.updated > updatedAt && !args.tried?.includes(host))
      store.emit(note({ type: 'refreshSkipped', worker, server, host }));
  }
  return { type: 'done' };
});

export const rankHostStates = new Procedure('rankHostStates', null, (store: CloudStore, args: Round): RankedReply => {
  const { worker, round } = args;
  const remembered = (node: NodeSnapshot): NodeSnapshot => ({
    ...node,
    usage: store.actor(HOST_STATE.at(worker, node.host)).context.usage ?? node.usage,
  });
  const { ranked, seen, request } = decide(store, { ...args, nodes: args.nodes.map(remembered) });
  const { rejection } = store.env.ranker.sift(seen, request, round);
  for (const host of seen) {
    const address = HOST_STATE.at(worker, host.name);
    const limits = store.env.ranker.limitsSetOn(host, request, round, rejection);
    const held = store.actor(address).context.limits;
    if (limits.some((limit) => !held.includes(limit))) store.emit(send(address, { type: 'limit', limits }));
  }
  return { type: 'ranked', ranked };
});

export type ConsumedReply = { readonly type: 'consumed'; readonly limits: readonly Limit[] };

export const consumeHost = new Procedure(
  'consumeHost',
  null,
  (
    store: CloudStore,
    { worker, server, spec, host }: Pick<Round, 'worker' | 'server' | 'spec'> & { host: string },
  ): ConsumedReply => {
    const { env } = store;
    const address = HOST_STATE.at(worker, host);
    // The worker reads its clock here, not the row. The row's count of writes is that clock, with no skew.
    store.emit(send(address, { type: 'consume', flavor: spec.flavor, now: store.get(NODE_CLOCK, host) + 0.5 }));
    const leftover = store.actor(address).context.limits;
    if (spec.forced_host === undefined) return { type: 'consumed', limits: leftover };
    const limits = { leftover, none: [], always: limitsOf(env.settings.filter_scheduler) }[
      env.quirks.forced_host_limits
    ];
    store.emit(note({ type: 'forced', worker, server, host, limits }));
    return { type: 'consumed', limits };
  },
);
