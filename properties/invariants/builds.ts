import type { Guest } from '../../actors/claims.ts';
import { guestsOn } from '../../actors/compute/accounting.ts';
import { isOpen, type MoveRequest, numberOfMigration } from '../../actors/copies.ts';
import { visibleMigrationsOf } from '../../actors/database/migrations.ts';
import { bootOf, type CloudStore, type CloudView, type Deployment } from '../../actors/deployment.ts';
import type { CloudFact } from '../../actors/facts.ts';
import { LIFE } from '../../actors/move-roles.ts';
import { excluding, including } from '../../actors/names.ts';
import { HYPERVISOR, INSTANCE, rowOf } from '../../actors/roles.ts';
import { counted } from '../../src/base/words.ts';
import { Table } from '../../src/kernel/roles.ts';
import { hostsOfGuest, isRunning, liveGuestsOn } from './guests.ts';
import { healingOfGuest } from './healing.ts';
import { A_BOOT, A_BUILD, A_DELETE, A_SPAWN } from './needs.ts';
import { eachServer, firstViolation, type Property } from './property.ts';
import { eachSettledHost, eachSettledServer } from './settled.ts';

const RUNS_ON = new Table<readonly string[], Deployment>('history: runs on', (server, env) => {
  const host = bootOf(env, server).initial_host;
  return host === undefined ? [] : [host];
});

/** At rest a guest is on its server's host, stale, or stopped on the source of a move that waits for its confirm. */
function strayGuest(view: CloudView, host: string, { server, isStopped }: Guest): string | undefined {
  const row = rowOf(view, server);
  const waits = visibleMigrationsOf(view, server).some(
    ({ status, source }) => status === 'finished' && source === host,
  );
  if ((row.host === host && row.state !== 'shelved_offloaded') || (isStopped && waits)) return undefined;
  const where = row.host === null ? `is ${row.status} and has no host` : `is on ${row.host}`;
  return `${server} ${where}, but still has a guest on ${host}; ${healingOfGuest(view, host, server)}`;
}

const singleGuestWithMoves: Property['withMoves'] = {
  observe: undefined,
  watches: [HYPERVISOR, LIFE],
  changed: (store, { name: here }) =>
    firstViolation(
      store,
      guestsOn(store, here).map(({ server }) => server),
      (_, server) => {
        const hosts = hostsOfGuest(store, server, here);
        const running = hosts.length > 1 ? hosts.filter((host) => isRunning(store, host, server)) : [];
        return running.length > 1 ? `${server} runs on ${running.join(' and ')} at once` : undefined;
      },
    ),
  ...eachSettledHost((view, host, isSettled) =>
    firstViolation(view, liveGuestsOn(view, host), (_, guest) =>
      isSettled(guest.server) ? strayGuest(view, host, guest) : undefined,
    ),
  ),
};

export const singleGuest: Property = {
  name: 'single-guest',
  kind: 'invariant',
  needs: [A_SPAWN],
  withMoves: singleGuestWithMoves,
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

/** How many more hosts a server's moves may try. Requests that overlap add up, as nothing tells their tries apart. */
const TRIES_LEFT = new Table<number, Deployment>('history: tries left', () => 0);

function triesOf({ settings, hosts }: Deployment, { verb, host }: MoveRequest): number {
  if (verb === 'confirm' || verb === 'revert' || verb === 'shelve') return 0;
  if (host !== undefined || verb === 'evacuate' || verb === 'unshelve') return 1;
  if (verb !== 'live_migrate') return settings.scheduler.max_attempts;
  const retries = settings.DEFAULT.migrate_max_retries;
  return retries < 0 ? hosts.size : retries + 1;
}

function countTry(store: CloudStore, fact: CloudFact): string | undefined {
  if (fact.type !== 'moveAccepted' && fact.type !== 'hostTried') return undefined;
  const left = store.get(TRIES_LEFT, fact.server) + (fact.type === 'moveAccepted' ? triesOf(store.env, fact) : -1);
  store.set(TRIES_LEFT, fact.server, left);
  return left < 0
    ? `a move of ${fact.server} went on to ${fact.host}, which is one host more than it may try`
    : undefined;
}

export const attemptLimit: Property = {
  name: 'attempt-limit',
  kind: 'invariant',
  needs: [A_BUILD],
  withMoves: eachSettledServer((store, server, { waiting }) => {
    // A move that waits for a host that is down has its tries still before it.
    if (!waiting.includes(server) && store.get(TRIES_LEFT, server) !== 0) store.set(TRIES_LEFT, server, 0);
    return undefined;
  }),
  observe(store, fact) {
    if (fact.type !== 'buildStarted') return countTry(store, fact);
    const builds = store.get(BUILDS, fact.server) + 1;
    store.set(BUILDS, fact.server, builds);
    const limit = store.env.settings.scheduler.max_attempts;
    return builds > limit ? `${fact.server} was built ${builds} times, but max_attempts is ${limit}` : undefined;
  },
};

function stuckInBuild(view: CloudView, server: string): string | undefined {
  return rowOf(view, server).status === 'BUILD'
    ? `${server} is still in BUILD, and nothing is in flight for it`
    : undefined;
}

function stuckInMove(view: CloudView, server: string): string | undefined {
  const { task, state, status } = rowOf(view, server);
  if (status === 'DELETED' || status === undefined) return undefined;
  if (task !== null) return `${server} still has the task ${task}, and nothing is at work on it`;
  const open = visibleMigrationsOf(view, server).filter((each) => isOpen(each.status));
  const left = open.find((each) => each.status !== 'finished');
  if (left)
    return `${server}'s migration record no. ${numberOfMigration(left.name)} (${left.type}) still has the status ${left.status}, and nothing is at work on it`;
  if (open.length === Number(state === 'resized')) return undefined;
  return `${server} is ${status}, but has ${counted(open.length, 'migration that waits', 'migrations that wait')} for a confirm`;
}

export const noStuckBuild: Property = {
  name: 'no-stuck-build',
  kind: 'invariant',
  needs: [A_BOOT],
  atRest: eachServer(stuckInBuild),
  withMoves: eachSettledServer((view, server) => stuckInBuild(view, server) ?? stuckInMove(view, server)),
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
