import { pooledMetadata } from '../../nova/aggregates.ts';
import { allOf, type Filter, type HostTest } from './filter.ts';
import { requirementMatcher } from './operators.ts';

const SPEC_SCOPE = 'aggregate_instance_extra_specs:';
const TENANT_KEY = 'filter_tenant_id';

function listedTest(key: string, value: string, passesWithoutKey: boolean): HostTest {
  return (host) => pooledMetadata(host.aggregates).get(key)?.has(value) ?? passesWithoutKey;
}

function specTest(key: string, requirement: string): HostTest {
  const matches = requirementMatcher(requirement);
  return (host) => {
    for (const value of pooledMetadata(host.aggregates).get(key) ?? []) if (matches(value)) return true;
    return false;
  };
}

export const AvailabilityZoneFilter: Filter = {
  oncePerRequest: true,
  prepare: ({ availability_zone: zone }, { defaultZone }) =>
    zone ? listedTest('availability_zone', zone, zone === defaultZone) : undefined,
};

export const AggregateMultiTenancyIsolation: Filter = {
  oncePerRequest: true,
  prepare({ project_id }, { has }) {
    if (!has.tenantPrefix) return listedTest(TENANT_KEY, project_id, true);
    return (host) => {
      const lists = [...pooledMetadata(host.aggregates)].filter(([key]) => key.startsWith(TENANT_KEY));
      return lists.length === 0 || lists.some(([, projects]) => projects.has(project_id));
    };
  },
};

export const AggregateTypeAffinityFilter: Filter = {
  oncePerRequest: true,
  prepare: ({ flavor }) => listedTest('instance_type', flavor.name, true),
};

export const AggregateInstanceExtraSpecsFilter: Filter = {
  oncePerRequest: true,
  prepare({ flavor }) {
    const tests: HostTest[] = [];
    for (const [key, requirement] of Object.entries(flavor.extra_specs)) {
      if (key.startsWith(SPEC_SCOPE)) tests.push(specTest(key.slice(SPEC_SCOPE.length), requirement));
      else if (!key.includes(':')) tests.push(specTest(key, requirement));
    }
    return allOf(tests);
  },
};
