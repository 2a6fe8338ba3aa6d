// Reads and rewrites all that a consumer holds, as a move does. A write is refused if the consumer has changed since
// the read, which is what Placement's consumer generations are for.

import { isDeepStrictEqual } from 'node:util';
import { Procedure, send } from '../../src/kernel/effects.ts';
import type { Resources } from '../../src/nova/views.ts';
import { type CloudStore, type CloudView, PLACEMENT } from '../deployment.ts';
import { providerAt } from '../roles.ts';
import { ALLOCATED_ON, RECLAIMS } from './allocations.ts';

export interface Holdings {
  readonly consumer: string;
  readonly on: readonly { readonly host: string; readonly resources: Resources }[];
  readonly reclaims?: number;
}

function holdingsOf(view: CloudView, consumer: string): Holdings {
  const on = view.get(ALLOCATED_ON, consumer).flatMap((host) => {
    const held = view.actor(providerAt(host)).context.allocations.find((each) => each.consumer === consumer);
    return held ? { host, resources: held.resources } : [];
  });
  return { consumer, on, reclaims: view.get(RECLAIMS, consumer) };
}

export type HoldingsReply = { readonly type: 'holdings'; readonly holdings: readonly Holdings[] };

function read(store: CloudStore, consumers: readonly string[]): HoldingsReply {
  return { type: 'holdings', holdings: consumers.map((consumer) => holdingsOf(store, consumer)) };
}

/** The look that decides whether there is anything to hand over. */
export const checkHoldings = new Procedure('checkHoldings', PLACEMENT, read);
export const readHoldings = new Procedure('readHoldings', PLACEMENT, read);

export type RewriteReply = { readonly type: 'rewritten' } | { readonly type: 'conflict' };

export const writeHoldings = new Procedure(
  'writeHoldings',
  PLACEMENT,
  (store: CloudStore, { read, wanted }: Record<'read' | 'wanted', readonly Holdings[]>): RewriteReply => {
    if (!read.every((each) => isDeepStrictEqual(each, holdingsOf(store, each.consumer)))) return { type: 'conflict' };
    for (const { consumer, on } of read) {
      const kept = wanted.find((each) => each.consumer === consumer)?.on ?? [];
      for (const { host } of on) {
        if (!kept.some((each) => each.host === host)) store.emit(send(providerAt(host), { type: 'release', consumer }));
      }
      store.set(
        ALLOCATED_ON,
        consumer,
        kept.map(({ host }) => host),
      );
    }
    for (const { consumer, on } of wanted) {
      for (const { host, resources } of on)
        store.emit(send(providerAt(host), { type: 'assign', allocation: { consumer, resources } }));
    }
    return { type: 'rewritten' };
  },
);
