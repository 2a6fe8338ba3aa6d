// What a query asks of a host besides room: aggregates and traits. No run changes these.

import { isStandardTrait } from '../../src/nova/names.ts';
import type { Host, RequestSpec } from '../../src/nova/topology.ts';
import type { Aggregate } from '../../src/nova/views.ts';
import { demandOf } from '../../src/resources/demand.ts';
import { type Deployment, hostOf } from '../deployment.ts';

interface Condition {
  /** Why a host that fails it is left out, as in "is in another zone". */
  readonly unmet: string;
  holds(host: Host): boolean;
}

const isIn = (aggregates: readonly Aggregate[]): Condition['holds'] => {
  const names = new Set(aggregates.map(({ name }) => name));
  return (host) => host.aggregates.some(({ name }) => names.has(name));
};

const aggregatesWith = (env: Deployment, has: (key: string, value: string) => boolean): Aggregate[] =>
  [...env.aggregates.values()].filter(({ metadata }) => Object.entries(metadata).some((entry) => has(...entry)));

/** Placement knows zones only as aggregates. A zone with none, as the default one is, narrows nothing. */
function zoneConditions(env: Deployment, { forced_host, availability_zone: zone }: RequestSpec): Condition[] {
  if (forced_host !== undefined && env.flow.forcedZone) return [];
  if (zone === undefined || !env.settings.scheduler.query_placement_for_availability_zone) return [];
  const zoned = aggregatesWith(env, (key, value) => key === 'availability_zone' && value === zone);
  return zoned.length === 0 ? [] : [{ unmet: `is not in the zone ${zone}`, holds: isIn(zoned) }];
}

const aggregatesOfProject = (env: Deployment, project: string): Aggregate[] =>
  aggregatesWith(env, (key, value) => key.startsWith('filter_tenant_id') && value === project);

function projectConditions(env: Deployment, { project_id }: RequestSpec): Condition[] {
  const { limit_tenants_to_placement_aggregate, placement_aggregate_required_for_tenants } = env.settings.scheduler;
  if (!limit_tenants_to_placement_aggregate) return [];
  const own = aggregatesOfProject(env, project_id);
  if (own.length === 0 && !placement_aggregate_required_for_tenants) return [];
  return [{ unmet: `is in no aggregate of the project ${project_id}`, holds: isIn(own) }];
}

function isolationConditions(env: Deployment, required: readonly string[]): Condition[] {
  if (!env.settings.scheduler.enable_isolated_aggregate_filtering) return [];
  const isolates = (key: string, value: string): boolean =>
    key.startsWith('trait:') && value === 'required' && !required.includes(key.slice('trait:'.length));
  return aggregatesWith(env, isolates).map((aggregate) => {
    const isMember = isIn([aggregate]);
    return { unmet: `is in the isolated aggregate ${aggregate.name}`, holds: (host) => !isMember(host) };
  });
}

const hasTrait = ({ traits = [] }: Host, trait: string): boolean => traits.includes(trait);

export function conditionsOf(env: Deployment, spec: RequestSpec): Condition[] {
  const { required, forbidden } = demandOf(env.release, spec);
  return [
    ...zoneConditions(env, spec),
    ...projectConditions(env, spec),
    ...isolationConditions(env, required),
    ...required.map((trait) => ({ unmet: `lacks the trait ${trait}`, holds: (host: Host) => hasTrait(host, trait) })),
    ...forbidden.map((trait) => ({ unmet: `has the trait ${trait}`, holds: (host: Host) => !hasTrait(host, trait) })),
  ];
}

export function hostsInScope(env: Deployment, spec: RequestSpec): Iterable<Host> {
  const only = spec.forced_host ?? spec.requested_host;
  const hosts = only === undefined ? env.hosts.values() : [hostOf(env, only)];
  const conditions = conditionsOf(env, spec);
  return conditions.length === 0 ? hosts : [...hosts].filter((host) => conditions.every(({ holds }) => holds(host)));
}

/** The scheduler gives up on such a request before it asks Placement. */
export function lacksAggregate(env: Deployment, { project_id }: RequestSpec): boolean {
  const { limit_tenants_to_placement_aggregate: limits, placement_aggregate_required_for_tenants: needs } =
    env.settings.scheduler;
  return limits && needs && aggregatesOfProject(env, project_id).length === 0;
}

/** Why Placement answers the query with an error, if it does. */
export function faultOfQuery(
  env: Deployment,
  spec: RequestSpec,
  isKnown = (_host: string): boolean => true,
): string | undefined {
  const { resources, forbidden } = demandOf(env.release, spec);
  if (!Object.values(resources).some(Boolean)) return 'it asks for no resource';
  if (!env.quirks.unknown_forbidden_trait_fails) return undefined;
  const unknown = forbidden.find(
    (trait) =>
      !isStandardTrait(trait) && ![...env.hosts.values()].some((host) => hasTrait(host, trait) && isKnown(host.name)),
  );
  return unknown && `it forbids the trait ${unknown}, which Placement does not know`;
}
