import { Procedure, send } from '../../src/kernel/effects.ts';
import type { Group } from '../../src/nova/topology.ts';
import { type CloudStore, DATABASE, type Deployment, groupOf } from '../deployment.ts';
import { note } from '../facts.ts';
import { GROUP_CHECK } from '../hook-calls.ts';
import type { BootOrder, Done, GroupSnapshot, OnHost } from '../messages.ts';
import { excluding, including } from '../names.ts';
import { instanceAt } from '../roles.ts';
import { HOST_OF, MEMBERS, SERVERS_ON } from './tables.ts';

/** New members have no host, so nobody sees them yet. */
export function joinGroup(store: CloudStore, { servers, spec: { group } }: BootOrder): void {
  if (!group) return;
  store.set(MEMBERS, group.name, including(store.get(MEMBERS, group.name), servers));
  store.emit(note({ type: 'groupJoined', servers }));
}

export const admit = new Procedure('admit', DATABASE, (store: CloudStore, order: BootOrder): Done => {
  for (const server of order.servers) store.emit(send(instanceAt(server), { type: 'request' }));
  joinGroup(store, order);
  return { type: 'done' };
});

export const withdraw = new Procedure(
  'withdraw',
  DATABASE,
  (store: CloudStore, { servers, spec: { group } }: BootOrder): Done => {
    for (const server of servers) store.emit(send(instanceAt(server), { type: 'withdraw' }));
    if (group) store.set(MEMBERS, group.name, excluding(store.get(MEMBERS, group.name), servers));
    return { type: 'done' };
  },
);

function requiredGroup(store: CloudStore, server: string): Group {
  const group = groupOf(store.env, server);
  if (!group) throw new Error(`"${server}" is in no group`);
  return group;
}

function placedMembers(store: CloudStore, members: readonly string[]): OnHost[] {
  return members.flatMap((server) => {
    const host = store.get(HOST_OF, server);
    return host === null ? [] : [{ server, host }];
  });
}

export type GroupReply = { readonly type: 'group'; readonly group: GroupSnapshot };

export const readGroup = new Procedure('readGroup', DATABASE, (store: CloudStore, server: string): GroupReply => {
  const { name, policy } = requiredGroup(store, server);
  const members = store.get(MEMBERS, name);
  // Since Rocky the anti-affinity filter does not look at the hosts. Leaving them out keeps requests independent.
  const hostsMatter = policy === 'affinity' || !store.env.flow.membersOnHost || store.env.pluginsRankHosts;
  const placed = hostsMatter ? placedMembers(store, members) : null;
  store.emit(note({ type: 'groupRead', server, members, placed }));
  const hosts = including(
    [],
    (placed ?? []).map(({ host }) => host),
  );
  return { type: 'group', group: { members, hosts } };
});

export function hasLateCheck(env: Deployment, server: string): boolean {
  const policy = groupOf(env, server)?.policy;
  const isChecked = policy === 'anti-affinity' || (policy === 'affinity' && env.flow.lateAffinityCheck);
  return (
    isChecked && !env.settings.workarounds.disable_group_policy_check_upcall && !env.hooks.lateChecks.has(GROUP_CHECK)
  );
}

/** The release that stopped blaming the host did so by giving the late check an exception of its own. */
export const violationIn = ({ quirks }: Deployment): string =>
  quirks.late_check_counts_as_failed_build ? 'RescheduledException' : 'GroupAffinityViolation';

export type PolicyReply = { readonly type: 'policyHolds' } | { readonly type: 'policyViolated' };

/** The compute's late check. It goes by `host` alone, which is set from the claim on, passed check or not. */
export const checkPolicy = new Procedure('checkPolicy', DATABASE, (store: CloudStore, build: OnHost): PolicyReply => {
  const { server, host } = build;
  const group = requiredGroup(store, server);
  let others: OnHost[];
  let passed: boolean;
  if (group.policy === 'anti-affinity') {
    others = excluding(store.get(SERVERS_ON, host), server)
      .filter((other) => groupOf(store.env, other)?.name === group.name)
      .map((other) => ({ server: other, host }));
    passed = others.length < group.max_server_per_host;
  } else {
    others = placedMembers(store, excluding(store.get(MEMBERS, group.name), server));
    const isHere = (other: OnHost): boolean => other.host === host;
    passed = others.every(isHere) || (store.env.quirks.late_affinity_accepts_any_member && others.some(isHere));
  }
  store.emit(note({ type: 'policyChecked', server, host, others, passed }));
  return { type: passed ? 'policyHolds' : 'policyViolated' };
});
