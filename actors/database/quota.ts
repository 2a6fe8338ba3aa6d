import { Procedure, Table } from '../../src/kernel/system.ts';
import { addServers, exceededQuota, isOverLimit, NO_QUOTA_USAGE, type QuotaUsage } from '../../src/resources/quota.ts';
import { bootOf, type CloudStore, DATABASE, type Deployment, specOf } from '../deployment.ts';
import { report } from '../facts.ts';
import { instanceAt } from '../roles.ts';
import { MEMBERS } from './tables.ts';

export function initialQuotaUsage(project: string, env: Deployment): QuotaUsage {
  return [...env.servers.values()]
    .filter((server) => server.initial_host !== undefined && server.project_id === project)
    .reduce((usage, server) => addServers(usage, server.flavor, 1), NO_QUOTA_USAGE);
}

/** The sum over a project's rows, those in ERROR included. A request that is still being scheduled has no row. */
const ROWS = new Table<QuotaUsage>('rows of project', initialQuotaUsage);

export type QuotaReply = { readonly type: 'withinQuota' } | { readonly type: 'overQuota'; readonly refusal: string };

type Request = { readonly servers: readonly string[] };

export const countRow = new Procedure(
  'countRow',
  DATABASE,
  (store: CloudStore, row: { server: string; by: 1 | -1 }) => {
    if (!store.env.canReach.quota) return undefined;
    const { project_id, flavor } = bootOf(store.env, row.server);
    store.set(ROWS, project_id, addServers(store.get(ROWS, project_id), flavor, row.by));
    return undefined;
  },
);

function countServers(store: CloudStore, servers: readonly string[], recheck: boolean): QuotaReply {
  if (!store.env.canReach.quota) return { type: 'withinQuota' };
  const { project_id, flavor } = specOf(store.env, servers);
  const rows = store.get(ROWS, project_id);
  const wanted = addServers(rows, flavor, recheck ? 0 : servers.length);
  const over = exceededQuota(wanted, store.env.settings.quota) !== undefined;
  store.emit(report({ type: 'quotaCounted', servers, recheck, counted: rows.instances, over }));
  return over ? { type: 'overQuota', refusal: 'TooManyInstances' } : { type: 'withinQuota' };
}

function countMembers(store: CloudStore, servers: readonly string[], joining: number): QuotaReply {
  const { group } = specOf(store.env, servers);
  if (!group || !store.env.canReach.memberQuota) return { type: 'withinQuota' };
  const live = store.get(MEMBERS, group.name).filter((member) => {
    const { value } = store.actor(instanceAt(member));
    return value !== 'destroyed' && value !== 'withdrawn';
  });
  const over = isOverLimit(live.length + joining, store.env.settings.quota.server_group_members);
  return over ? { type: 'overQuota', refusal: 'OverQuota' } : { type: 'withinQuota' };
}

export function countRequest(store: CloudStore, servers: readonly string[]): QuotaReply {
  const verdict = countServers(store, servers, false);
  return verdict.type === 'overQuota' ? verdict : countMembers(store, servers, servers.length);
}

/** Counts, and reserves nothing. */
export const checkQuota = new Procedure('checkQuota', DATABASE, (store: CloudStore, { servers }: Request) =>
  countRequest(store, servers),
);

export const recheckQuota = new Procedure('recheckQuota', DATABASE, (store: CloudStore, { servers }: Request) =>
  countServers(store, servers, true),
);

export const recheckMembers = new Procedure('recheckMembers', DATABASE, (store: CloudStore, { servers }: Request) =>
  countMembers(store, servers, 0),
);
