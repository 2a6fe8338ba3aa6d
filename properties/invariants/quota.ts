import { initialQuotaUsage } from '../../actors/database/quota.ts';
import { MEMBERS } from '../../actors/database/tables.ts';
import { bootOf, type CloudView, type Deployment } from '../../actors/deployment.ts';
import { INSTANCE, instanceAt } from '../../actors/roles.ts';
import { Table } from '../../src/kernel/system.ts';
import { addServers, exceededQuota, isOverLimit, type QuotaUsage } from '../../src/resources/quota.ts';
import { firstViolation, type Property } from './property.ts';

const ACTIVE_USAGE = new Table<QuotaUsage>('history: active usage', initialQuotaUsage);
const COUNTED = new Table<boolean>(
  'history: counted as active',
  (server, env: Deployment) => bootOf(env, server).initial_host !== undefined,
);

function checkProject(view: CloudView, project: string): string | undefined {
  const usage = view.get(ACTIVE_USAGE, project);
  const limits = view.env.settings.quota;
  const over = exceededQuota(usage, limits);
  return (
    over && `the ACTIVE servers of project ${project} use ${usage[over]} ${over}, but its quota is ${limits[over]}`
  );
}

function checkMembers(view: CloudView, server: string): string | undefined {
  const { group } = bootOf(view.env, server);
  if (!group || !view.env.canReach.memberQuota) return undefined;
  const active = view.get(MEMBERS, group.name).filter((member) => view.actor(instanceAt(member)).value === 'active');
  const limit = view.env.settings.quota.server_group_members;
  return isOverLimit(active.length, limit)
    ? `group ${group.name} has ${active.length} ACTIVE members, but the quota is ${limit}`
    : undefined;
}

export const quota: Property = {
  name: 'quota',
  kind: 'invariant',
  watches: [INSTANCE],
  atStart(store) {
    const servers = [...store.env.initialServers.values()].flat();
    const projects = new Set(servers.map((server) => bootOf(store.env, server).project_id));
    return firstViolation(store, projects, checkProject) ?? firstViolation(store, servers, checkMembers);
  },
  changed(store, { name }) {
    const { canReach } = store.env;
    if (!canReach.quota && !canReach.memberQuota) return undefined;
    const isActive = store.actor(instanceAt(name)).value === 'active';
    if (isActive === store.get(COUNTED, name)) return undefined;
    const { project_id, flavor } = bootOf(store.env, name);
    store.set(COUNTED, name, isActive);
    store.set(ACTIVE_USAGE, project_id, addServers(store.get(ACTIVE_USAGE, project_id), flavor, isActive ? 1 : -1));
    return isActive ? (checkProject(store, project_id) ?? checkMembers(store, name)) : undefined;
  },
};
