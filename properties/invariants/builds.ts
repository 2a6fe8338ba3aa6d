import { bootOf, type Deployment } from '../../actors/deployment.ts';
import { excluding, including } from '../../actors/names.ts';
import { INSTANCE, rowOf } from '../../actors/roles.ts';
import { Table } from '../../src/kernel/roles.ts';
import { A_BOOT, A_BUILD, A_DELETE, A_SPAWN } from './needs.ts';
import { eachServer, type Property } from './property.ts';

const RUNS_ON = new Table<readonly string[], Deployment>('history: runs on', (server, env) => {
  const host = bootOf(env, server).initial_host;
  return host === undefined ? [] : [host];
});

export const singleGuest: Property = {
  name: 'single-guest',
  kind: 'invariant',
  needs: [A_SPAWN],
  observe(store, fact) {
    if (fact.type === 'guestDestroyed') {
      store.set(RUNS_ON, fact.server, excluding(store.get(RUNS_ON, fact.server), fact.host));
    }
    if (fact.type !== 'spawned' && !(fact.type === 'spawnFailed' && fact.guestRemains)) return undefined;
    const hosts = including(store.get(RUNS_ON, fact.server), fact.host);
    store.set(RUNS_ON, fact.server, hosts);
    return hosts.length > 1 ? `${fact.server} runs on ${hosts.join(' and ')} at once` : undefined;
  },
};

const BUILDS = new Table<number, Deployment>('history: builds', () => 0);

export const attemptLimit: Property = {
  name: 'attempt-limit',
  kind: 'invariant',
  needs: [A_BUILD],
  observe(store, fact) {
    if (fact.type !== 'buildStarted') return undefined;
    const builds = store.get(BUILDS, fact.server) + 1;
    store.set(BUILDS, fact.server, builds);
    const limit = store.env.settings.scheduler.max_attempts;
    return builds > limit ? `${fact.server} was built ${builds} times, but max_attempts is ${limit}` : undefined;
  },
};

export const noStuckBuild: Property = {
  name: 'no-stuck-build',
  kind: 'invariant',
  needs: [A_BOOT],
  atRest: eachServer((view, server) => {
    return rowOf(view, server).status === 'BUILD'
      ? `${server} is still in BUILD, and nothing is in flight for it`
      : undefined;
  }),
};

const WAS_GONE = new Table<boolean, Deployment>('history: was gone', () => false);

export const staysDeleted: Property = {
  name: 'stays-deleted',
  needs: [A_DELETE],
  kind: 'invariant',
  watches: [INSTANCE],
  changed(store, { name }) {
    const { isGone, status } = rowOf(store, name);
    if (isGone) store.set(WAS_GONE, name, true);
    return status !== 'DELETED' && store.get(WAS_GONE, name)
      ? `${name} was deleted, but shows again as ${status}`
      : undefined;
  },
};
