import { Procedure } from '../../src/kernel/effects.ts';
import { Table } from '../../src/kernel/roles.ts';
import type { Flavor } from '../../src/nova/views.ts';
import {
  addServers,
  decidingQuota,
  exceededQuota,
  isOverLimit,
  NO_QUOTA_USAGE,
  type QuotaUsage,
  serversThatFit,
} from '../../src/resources/quota.ts';
import type { Claim } from '../claims.ts';
import { bootOf, type CloudStore, type CloudView, DATABASE, type Deployment } from '../deployment.ts';
import { note } from '../facts.ts';
import type { BootOrder } from '../messages.ts';
import { type InstanceRow, rowOf } from '../roles.ts';
import { MEMBERS } from './tables.ts';

export function initialQuotaUsage(project: string, env: Deployment): QuotaUsage {
  return [...env.servers.values()]
    .filter((server) => server.initial_host !== undefined && server.project_id === project)
    .reduce((usage, server) => addServers(usage, server.flavor, 1), NO_QUOTA_USAGE);
}

/** The sum over a project's rows, those in ERROR included. A request that is still being scheduled has no row. */
export const ROWS = new Table<QuotaUsage, Deployment>('rows of project', initialQuotaUsage);

/** `fitting` is how many more members the group had room for. */
export type QuotaReply =
  | { readonly type: 'withinQuota' }
  | { readonly type: 'overQuota'; readonly refusal: string; readonly fitting?: number };

export const countRow = new Procedure(
  'countRow',
  DATABASE,
  (store: CloudStore, { server, flavor, by }: Claim & { by: 1 | -1 }) => {
    if (!store.env.canReach.quota) return undefined;
    const { project_id } = bootOf(store.env, server);
    store.set(ROWS, project_id, addServers(store.get(ROWS, project_id), flavor, by));
    return undefined;
  },
);

/** With the fix of `resize_reserves_no_quota`, a server counts at the largest size that a resize may leave it in. */
export function sizeForQuota(
  { quirks }: Deployment,
  { flavor, launched }: Pick<InstanceRow, 'flavor' | 'launched'>,
): Flavor {
  if (!launched || quirks.resize_reserves_no_quota) return flavor;
  const most = (size: 'vcpus' | 'memory_mb'): number =>
    Math.max(flavor[size], launched.oldFlavor?.[size] ?? 0, launched.newFlavor?.[size] ?? 0);
  return { ...flavor, vcpus: most('vcpus'), memory_mb: most('memory_mb') };
}

export function countServers(store: CloudStore, { servers, spec }: BootOrder, recheck: boolean): QuotaReply {
  if (!store.env.canReach.quota) return { type: 'withinQuota' };
  const { project_id, flavor } = spec;
  const rows = store.get(ROWS, project_id);
  const wanted = addServers(rows, flavor, recheck ? 0 : servers.length);
  const over = exceededQuota(wanted, store.env.settings.quota) !== undefined;
  const count = decidingQuota(rows, wanted, store.env.settings.quota);
  store.emit(note({ type: 'quotaCounted', servers, recheck, count, over }));
  return over ? { type: 'overQuota', refusal: 'TooManyInstances' } : { type: 'withinQuota' };
}

export function countsAsMember(view: CloudView, server: string): boolean {
  const { isGone, queuedForDelete } = rowOf(view, server);
  return !isGone && !(queuedForDelete && view.env.flow.membersFromMappings);
}

export function countMembers(store: CloudStore, { servers, spec: { group } }: BootOrder, joining: number): QuotaReply {
  if (!group || !store.env.canReach.memberQuota) return { type: 'withinQuota' };
  const live = store.get(MEMBERS, group.name).filter((member) => countsAsMember(store, member));
  const limit = store.env.settings.quota.server_group_members;
  const over = isOverLimit(live.length + joining, limit);
  store.emit(note({ type: 'membersCounted', servers, counted: live.length, over }));
  return over
    ? {
        type: 'overQuota',
        refusal: store.env.flow.overQuotaFault ? 'OverQuota' : 'QuotaError',
        fitting: Math.max(limit - live.length, 0),
      }
    : { type: 'withinQuota' };
}

export type CutReply = { readonly type: 'cutDown'; readonly count: number };

function countRequest(store: CloudStore, order: BootOrder): QuotaReply | CutReply {
  const verdict = countServers(store, order, false);
  if (verdict.type === 'withinQuota') return countMembers(store, order, order.servers.length);
  const { flavor, project_id, min_count = Infinity } = bootOf(store.env, order.servers[0] as string);
  const count = serversThatFit(store.get(ROWS, project_id), flavor, store.env.settings.quota);
  return count >= min_count ? { type: 'cutDown', count } : verdict;
}

/** Counts, and reserves nothing. */
export const checkQuota = new Procedure('checkQuota', DATABASE, countRequest);

export type RecountReply =
  { readonly type: 'withinQuota' } | { readonly type: 'overQuota'; readonly undeleted: readonly string[] };

export const recheckQuota = new Procedure(
  'recheckQuota',
  DATABASE,
  (store: CloudStore, order: BootOrder): RecountReply => {
    if (countServers(store, order, true).type === 'withinQuota') return { type: 'withinQuota' };
    return {
      type: 'overQuota',
      undeleted: order.servers.filter((server) => rowOf(store, server).status !== 'DELETED'),
    };
  },
);

export const recheckMembers = new Procedure('recheckMembers', DATABASE, (store: CloudStore, order: BootOrder) =>
  countMembers(store, order, 0),
);
