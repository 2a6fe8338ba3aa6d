import { HOST_OF, MEMBERS, SERVERS_ON } from '../../actors/database/tables.ts';
import { type CloudView, groupOf } from '../../actors/deployment.ts';
import { INSTANCE, rowOf } from '../../actors/roles.ts';
import type { Group } from '../../src/nova/topology.ts';
import type { Policy } from '../../src/nova/views.ts';
import { rivalMembers } from './needs.ts';
import { firstViolation, type Property } from './property.ts';

const isActive = (view: CloudView, server: string): boolean => rowOf(view, server).isBuilt;

type Rule = (view: CloudView, group: Group, server: string, host: string) => string | undefined;

/** A policy can only break when a member becomes ACTIVE or moves, so only that member's row needs watching. */
function hardPolicy(policy: Policy, rule: Rule): Property {
  const check = (view: CloudView, server: string): string | undefined => {
    const group = groupOf(view.env, server);
    if (group?.policy !== policy || !isActive(view, server)) return undefined;
    const { host } = rowOf(view, server);
    return host === null ? undefined : rule(view, group, server, host);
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

export const antiAffinity = hardPolicy('anti-affinity', (view, group, _server, host) => {
  const together = view
    .get(SERVERS_ON, host)
    .filter((other) => groupOf(view.env, other)?.name === group.name && isActive(view, other));
  if (together.length <= group.max_server_per_host) return undefined;
  return `${together.join(', ')} are ACTIVE on ${host}, but group ${group.name} allows ${group.max_server_per_host} per host`;
});

export const affinity = hardPolicy('affinity', (view, group, server, host) => {
  const apart = view.get(MEMBERS, group.name).find((other) => {
    const otherHost = view.get(HOST_OF, other);
    return otherHost !== null && otherHost !== host && isActive(view, other);
  });
  if (apart === undefined) return undefined;
  return `group ${group.name} is split: ${apart} is ACTIVE on ${view.get(HOST_OF, apart)} and ${server} on ${host}`;
});
