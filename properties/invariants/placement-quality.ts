import { allocationFor, demandFor, withoutClaim } from '../../actors/claims.ts';
import { guestsOn } from '../../actors/compute/accounting.ts';
import { fitClaim } from '../../actors/compute/fitting.ts';
import { isSeenUp } from '../../actors/database/liveness.ts';
import { visibleMigrationsOf } from '../../actors/database/migrations.ts';
import { DISABLED, HOST_OF, MEMBERS, SERVERS_ON } from '../../actors/database/tables.ts';
import { bootOf, type CloudStore, type CloudView, type Deployment, groupOf } from '../../actors/deployment.ts';
import type { CloudFact } from '../../actors/facts.ts';
import { GROUP_CHECK } from '../../actors/hook-calls.ts';
import { ownVerdicts } from '../../actors/hooks/own-checks.ts';
import { excluding } from '../../actors/names.ts';
import { hostsInScope } from '../../actors/placement/scope.ts';
import { hypervisorAt, rowOf } from '../../actors/roles.ts';
import { usageWith } from '../../actors/usage.ts';
import { hostView, requestView } from '../../actors/views.ts';
import { Table } from '../../src/kernel/roles.ts';
import { overfilledWith } from './capacity.ts';
import { A_BOOT, type Need, rivalMembers } from './needs.ts';
import { eachServer, type Property } from './property.ts';

/** The hosts on which other members of the server's group are ACTIVE, once for each member. */
function peerHosts(view: CloudView, server: string): string[] {
  const group = groupOf(view.env, server);
  const peers = group ? excluding(view.get(MEMBERS, group.name), server) : [];
  return peers.filter((peer) => rowOf(view, peer).isBuilt).flatMap((peer) => view.get(HOST_OF, peer) ?? []);
}

const withoutSlips = (env: Deployment): Deployment => ({
  ...env,
  quirks: { ...env.quirks, cell_claim_needs_filter: false },
  fitRules: { ...env.fitRules, settlesEarly: false, confusesCells: false },
});

/** The healthy hosts that really have room for a server, and that the filters and a plugin's late checks pass when they are told the truth. */
function suitableHosts(view: CloudView, name: string): string[] {
  const { env } = view;
  const { flavor, launched } = rowOf(view, name);
  const spec = { ...bootOf(env, name), flavor, ...(launched && { forced_host: undefined }) };
  const claim = { server: name, flavor, cells: demandFor(env, { server: name, flavor }).cells };
  const hosts = [...hostsInScope(env, spec)]
    .filter(
      ({ name: host }) =>
        isSeenUp(view, host) && !view.get(DISABLED, host) && view.actor(hypervisorAt(host)).value === 'healthy',
    )
    .filter(
      ({ name: host }) =>
        overfilledWith(
          env,
          host,
          guestsOn(view, host).map((guest) => allocationFor(env, host, guest)),
          { server: name, flavor },
        ).length === 0,
    )
    .flatMap((host) => {
      const usage = usageWith(env, host.name, withoutClaim(guestsOn(view, host.name), name));
      if (fitClaim(withoutSlips(env), host.name, usage, claim, 'scheduled').type !== 'fits') return [];
      return hostView(
        host,
        { usage, disabled: false, expired: false },
        excluding(view.get(SERVERS_ON, host.name), name),
      );
    });
  // The affinity filter counts a mover's own host among the group's.
  const own = (launched && spec.group?.policy === 'affinity' && view.get(HOST_OF, name)) || undefined;
  const group = spec.group
    ? { members: view.get(MEMBERS, spec.group.name), hosts: [...peerHosts(view, name), ...(own ? [own] : [])] }
    : null;
  // The cells have been tested above, without the mistakes that the filter can make.
  const request = { ...requestView(env.release, name, spec, group), force_hosts: [], numa: undefined };
  // The filters have applied the group's policy, so a plugin's check of that is on trial here and is no judge.
  const passesOwnChecks = (host: string): boolean =>
    [...ownVerdicts(view, { server: name, host, flavor }, GROUP_CHECK)].every(([, passed]) => passed);
  return env.ranker
    .order(hosts, request)
    .hosts.map((host) => host.name)
    .filter(passesOwnChecks);
}

/** Judges a server once, at the rest after its build ended, so that room freed later does not count against it. */
function judgedOnce(
  name: string,
  needs: readonly Need[],
  endings: readonly CloudFact['type'][],
  judge: (view: CloudView, server: string) => string | undefined,
): Property {
  const due = new Table<boolean, Deployment>(`history: due for ${name}`, () => false);
  return {
    name,
    kind: 'advisory',
    needs,
    observe(store, fact) {
      if (endings.includes(fact.type) && 'server' in fact) store.set(due, fact.server, true);
      return undefined;
    },
    atRest: eachServer((store: CloudStore, server) => {
      if (!store.get(due, server)) return undefined;
      store.set(due, server, false);
      return judge(store, server);
    }),
  };
}

/** Whether a server's last move named a host or a flavor, which narrows what could take it. */
const ASKED_FOR_MORE = new Table<boolean, Deployment>('history: asked for more', () => false);

const NOT_ABOUT_HOSTS = ['TooManyInstances', 'UnsupportedPolicyException'];

const needlessFailure = judgedOnce('no-needless-failure', [A_BOOT], ['failed', 'faultRecorded'], (view, server) => {
  const row = rowOf(view, server);
  // A move that finds no host leaves the status alone, and the server's own host is no destination.
  const move = row.launched && visibleMigrationsOf(view, server).at(-1);
  if (move && view.get(ASKED_FOR_MORE, server)) return undefined;
  const hasFailed = move ? move.status === 'error' && row.fault?.name === 'NoValidHost' : row.status === 'ERROR';
  if (!hasFailed || !row.fault || NOT_ABOUT_HOSTS.includes(row.fault.name)) return undefined;
  const host = suitableHosts(view, server).find((each) => !move || each !== row.host);
  return (
    host &&
    `${move ? 'the move of ' : ''}${server} failed with ${row.fault.name}, although ${host} is healthy and could take it`
  );
});

export const noNeedlessFailure: Property = {
  ...needlessFailure,
  observe(store, fact) {
    if (fact.type === 'moveAccepted') store.set(ASKED_FOR_MORE, fact.server, (fact.host ?? fact.flavor) !== undefined);
    return needlessFailure.observe?.(store, fact);
  },
};

const SOFT_RIVALS = rivalMembers('soft', ['soft-affinity', 'soft-anti-affinity'], false);

/** Whether a server's last move left the scheduler no choice: it named its host, or was a revert. */
const WAS_SENT = new Table<boolean, Deployment>('history: sent to a host', () => false);

const ARRIVALS = ['activated', 'guestStarted', 'guestHandedOver'] as const;

const softPolicy = judgedOnce('soft-policy-honoured', SOFT_RIVALS, ARRIVALS, (view, server) => {
  const group = groupOf(view.env, server);
  const row = rowOf(view, server);
  if (!group?.policy.startsWith('soft-') || !row.isBuilt) return undefined;
  if (row.launched && view.get(WAS_SENT, server)) return undefined;
  const source = row.launched && visibleMigrationsOf(view, server).at(-1)?.source;
  const peers = peerHosts(view, server);
  const peersOn = (host: string | null): number => peers.filter((other) => other === host).length;
  const wanted = group.policy === 'soft-affinity' ? 1 : -1;
  const better = suitableHosts(view, server).find(
    (host) => host !== source && Math.sign(peersOn(host) - peersOn(row.host)) === wanted,
  );
  if (better === undefined) return undefined;
  const others = `${peersOn(row.host)} other member(s) of ${group.policy} group ${group.name}`;
  return `${server} is on ${row.host} with ${others}, although ${better}, with ${peersOn(better)}, could take it`;
});

export const softPolicyHonoured: Property = {
  ...softPolicy,
  observe(store, fact) {
    if (fact.type === 'moveAccepted' && fact.verb !== 'confirm')
      store.set(WAS_SENT, fact.server, fact.host !== undefined || fact.verb === 'revert');
    return softPolicy.observe?.(store, fact);
  },
};
