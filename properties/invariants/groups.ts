import { guestsOn } from '../../actors/compute/accounting.ts';
import { HOST_OF, MEMBERS } from '../../actors/database/tables.ts';
import { type CloudStore, type CloudView, type Deployment, groupOf } from '../../actors/deployment.ts';
import type { OnHost } from '../../actors/messages.ts';
import { LIFE } from '../../actors/move-roles.ts';
import { excluding, including } from '../../actors/names.ts';
import { HYPERVISOR, INSTANCE, rowOf } from '../../actors/roles.ts';
import { Table } from '../../src/kernel/roles.ts';
import type { Group } from '../../src/nova/topology.ts';
import type { Policy } from '../../src/nova/views.ts';
import { isRunning, runningOn } from './guests.ts';
import { rivalMembers } from './needs.ts';
import { firstViolation, type Property } from './property.ts';
import { onceSettled, type Rest } from './settled.ts';

const isActive = (view: CloudView, server: string): boolean => rowOf(view, server).isBuilt;

// A check that read the rows of all of a host's servers would race with every save of those, so it keeps its own lists.
const ACTIVE_AT = new Table<string | null, Deployment>(
  'history: active at',
  (server, env) => env.servers.get(server)?.initial_host ?? null,
);
const ACTIVE_ON = new Table<readonly string[], Deployment>(
  'history: active on',
  (host, env) => env.initialServers.get(host) ?? [],
);

function noteActive(store: CloudStore, server: string, host: string | null): void {
  const before = store.get(ACTIVE_AT, server);
  if (before === host) return;
  store.set(ACTIVE_AT, server, host);
  if (before !== null) store.set(ACTIVE_ON, before, excluding(store.get(ACTIVE_ON, before), server));
  if (host !== null) store.set(ACTIVE_ON, host, including(store.get(ACTIVE_ON, host), server));
}

type Rule = (view: CloudView, group: Group, server: string, host: string) => string | undefined;

/** A policy can only break when a member becomes ACTIVE or moves, so only that member's row needs watching. */
function hardPolicy(policy: Policy, rule: Rule, note?: typeof noteActive): Property {
  const check = (store: CloudStore, server: string): string | undefined => {
    const group = groupOf(store.env, server);
    if (group?.policy !== policy) return undefined;
    const row = rowOf(store, server);
    const host = row.isBuilt ? row.host : null;
    note?.(store, server, host);
    return host === null ? undefined : rule(store, group, server, host);
  };
  return {
    name: policy,
    kind: 'invariant',
    needs: rivalMembers(policy, [policy]),
    watches: [INSTANCE],
    atStart: (view) => firstViolation(view, [...view.env.initialServers.values()].flat(), check),
    changed: (view, { name }) => check(view, name),
  };
}

const antiAffinityOfRows = hardPolicy(
  'anti-affinity',
  (view, group, _server, host) => {
    const together = view
      .get(ACTIVE_ON, host)
      .filter((other) => groupOf(view.env, other)?.name === group.name && isActive(view, other));
    if (together.length <= group.max_server_per_host) return undefined;
    return `${together.join(', ')} are ACTIVE on ${host}, but group ${group.name} allows ${group.max_server_per_host} per host`;
  },
  noteActive,
);

const affinityOfRows = hardPolicy('affinity', (view, group, server, host) => {
  const apart = view.get(MEMBERS, group.name).find((other) => {
    const otherHost = view.get(HOST_OF, other);
    return otherHost !== null && otherHost !== host && isActive(view, other);
  });
  if (apart === undefined) return undefined;
  return `group ${group.name} is split: ${apart} is ACTIVE on ${view.get(HOST_OF, apart)} and ${server} on ${host}`;
});

// Where servers move their rows lag, so it is the running guests that count.

function crowdOn(view: CloudView, host: string): string | undefined {
  const members = guestsOn(view, host).filter(({ server }) => groupOf(view.env, server)?.policy === 'anti-affinity');
  for (const group of new Set(members.map(({ server }) => groupOf(view.env, server) as Group))) {
    const guests = members.filter(({ server }) => groupOf(view.env, server) === group);
    if (guests.length <= group.max_server_per_host) continue;
    const together = guests.map(({ server }) => server).filter((server) => isRunning(view, host, server));
    if (together.length <= group.max_server_per_host) continue;
    return `${together.join(', ')} run on ${host}, but group ${group.name} allows ${group.max_server_per_host} per host`;
  }
  return undefined;
}

export const antiAffinity: Property = {
  ...antiAffinityOfRows,
  withMoves: { watches: [HYPERVISOR, LIFE], changed: (view, { name }) => crowdOn(view, name) },
};

function splitGroup(view: CloudView, { servers, isSettled }: Rest): string | undefined {
  if (!servers.some((server) => groupOf(view.env, server)?.policy === 'affinity')) return undefined;
  const first = new Map<string, OnHost>();
  for (const host of view.env.hosts.keys()) {
    for (const { server } of runningOn(view, host)) {
      const group = groupOf(view.env, server);
      if (group?.policy !== 'affinity' || !isSettled(server)) continue;
      const other = first.get(group.name) ?? { server, host };
      first.set(group.name, other);
      if (other.host !== host)
        return `group ${group.name} is split: ${other.server} runs on ${other.host} and ${server} on ${host}`;
    }
  }
  return undefined;
}

export const affinity: Property = {
  ...affinityOfRows,
  withMoves: { watches: [], changed: undefined, ...onceSettled(splitGroup) },
};
