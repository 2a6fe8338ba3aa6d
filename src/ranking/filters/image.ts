import { pooledMetadata } from '../../nova/aggregates.ts';
import { allOf, type Filter, type HostTest } from './filter.ts';
import { canonicalValue, definedProperties } from './image-properties.ts';

const VERSION_CONDITION = /^(<=|>=|==|!=|<|>)\s*(\d+)\.(\d+)(?:\.(\d+))?$/;

/** Compiles one condition such as `>=6.2`. Hosts report 6.2.1 as 6002001. */
function versionMatcher(condition: string): (version: number) => boolean {
  const [, operator, major, minor, patch = '0'] = VERSION_CONDITION.exec(condition.trim()) ?? [];
  if (operator === undefined) return () => false;
  const wanted = Number(major) * 1_000_000 + Number(minor) * 1000 + Number(patch);
  if (operator === '!=') return (version) => version !== wanted;
  return (version) => operator.includes(version === wanted ? '=' : version < wanted ? '<' : '>');
}

export const ImagePropertiesFilter: Filter = {
  oncePerRequest: true,
  prepare(request, { settings }) {
    const properties = definedProperties(request.image_properties);
    const architecture =
      properties.get('hw_architecture') ??
      canonicalValue('hw_architecture', settings.image_properties_default_architecture ?? '');
    const wanted = [architecture, properties.get('img_hv_type'), properties.get('hw_vm_mode')].filter(
      (value): value is string => Boolean(value),
    );
    if (wanted.length === 0) return undefined;
    const conditions = properties.get('img_hv_requested_version')?.split(',').map(versionMatcher) ?? [];
    const offersAll = (platform: readonly string[]): boolean => wanted.every((value) => platform.includes(value));
    return ({ supported_instances, hypervisor_version }) =>
      supported_instances.some(offersAll) &&
      (hypervisor_version === 0 || conditions.every((holds) => holds(hypervisor_version)));
  },
};

export const AggregateImagePropertiesIsolation: Filter = {
  oncePerRequest: true,
  prepare(request, { settings }) {
    const namespace = settings.aggregate_image_properties_isolation_namespace;
    const prefix = namespace ? namespace + settings.aggregate_image_properties_isolation_separator : '';
    const tests: HostTest[] = [];
    for (const [name, value] of definedProperties(request.image_properties)) {
      if (name.startsWith(prefix)) tests.push((host) => pooledMetadata(host.aggregates).get(name)?.has(value) ?? true);
    }
    return allOf(tests);
  },
};
