import { initialQuotaUsage } from '../actors/database/quota.ts';
import { type CloudView, type Deployment, serverOf } from '../actors/deployment.ts';
import { INSTANCE, instanceAt } from '../actors/roles.ts';
import { Table } from '../src/kernel/model.ts';
import { addServers, exceededQuota, type QuotaUsage } from '../src/placement/quota.ts';
import { firstViolation, type Property } from './property.ts';

const ACTIVE_USAGE = new Table<QuotaUsage>('history: active usage', initialQuotaUsage);
const COUNTED = new Table<boolean>(
  'history: counted as active',
  (server, env: Deployment) => serverOf(env, server).initial_host !== undefined,
);

function checkProject(view: CloudView, project: string): string | undefined {
  const usage = view.get(ACTIVE_USAGE, project);
  const limits = view.env.settings.quota;
  const over = exceededQuota(usage, limits);
  return (
    over && `the ACTIVE servers of project ${project} use ${usage[over]} ${over}, but its quota is ${limits[over]}`
  );
}

export const quota: Property = {
  name: 'quota',
  kind: 'invariant',
  watches: [INSTANCE],
  atStart(view) {
    if (!view.env.canReach.quota) return undefined;
    return firstViolation(
      view,
      new Set([...view.env.servers.values()].map(({ project_id }) => project_id)),
      checkProject,
    );
  },
  changed(store, { name }) {
    if (!store.env.canReach.quota) return undefined;
    const isActive = store.actor(instanceAt(name)).value === 'active';
    if (isActive === store.get(COUNTED, name)) return undefined;
    const { project_id, flavor } = serverOf(store.env, name);
    store.set(COUNTED, name, isActive);
    store.set(ACTIVE_USAGE, project_id, addServers(store.get(ACTIVE_USAGE, project_id), flavor, isActive ? 1 : -1));
    return isActive ? checkProject(store, project_id) : undefined;
  },
};
