import type { HostView } from '../../nova/views.ts';
import { allOf, type Filter, type HostTest } from './filter.ts';
import { requirementMatcher } from './operators.ts';

/** What an extra spec can name, under the names of Nova's host state. */
const ATTRIBUTES = new Map<string, (host: HostView) => unknown>([
  ['host', (host) => host.name],
  ['nodename', (host) => host.name],
  ['hypervisor_hostname', (host) => host.name],
  ['hypervisor_type', (host) => host.hypervisor_type],
  ['hypervisor_version', (host) => host.hypervisor_version],
  ['cpu_info', (host) => host.cpu_info],
  ['supported_instances', (host) => host.supported_instances],
  ['vcpus_total', (host) => host.vcpus],
  ['vcpus_used', (host) => host.vcpus_used],
  ['total_usable_ram_mb', (host) => host.memory_mb],
  ['free_ram_mb', (host) => host.memory_mb - host.memory_mb_used],
  ['total_usable_disk_gb', (host) => host.disk_gb],
  ['disk_mb_used', (host) => host.disk_gb_used * 1024],
  ['free_disk_mb', (host) => (host.disk_gb - host.disk_gb_used) * 1024],
  ['num_instances', (host) => host.num_instances],
  ['num_io_ops', (host) => host.num_io_ops],
  ['failed_builds', (host) => host.failed_builds],
  ['cpu_allocation_ratio', (host) => floatText(host.cpu_allocation_ratio)],
  ['ram_allocation_ratio', (host) => floatText(host.ram_allocation_ratio)],
  ['disk_allocation_ratio', (host) => floatText(host.disk_allocation_ratio)],
]);

function floatText(value: number): string {
  return Number.isInteger(value) ? value.toFixed(1) : String(value);
}

function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Operators see a list or a mapping as Python prints it, which is why `<in> avx` accepts `avx2`. */
function printed(value: unknown): string {
  if (typeof value === 'string') return `'${value}'`;
  if (Array.isArray(value)) return `[${value.map(printed).join(', ')}]`;
  if (!isRecord(value)) return String(value);
  const entries = Object.entries(value).map(([key, item]) => `'${key}': ${printed(item)}`);
  return `{${entries.join(', ')}}`;
}

function capabilityTest([attribute = '', ...path]: readonly string[], requirement: string): HostTest {
  const read = ATTRIBUTES.get(attribute);
  const matches = requirementMatcher(requirement);
  return (host) => {
    let value = read?.(host);
    for (const key of path) value = isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined;
    if (value === undefined || value === null) return false;
    return matches(typeof value === 'string' ? value : printed(value));
  };
}

export const ComputeCapabilitiesFilter: Filter = {
  oncePerRequest: true,
  prepare({ flavor }) {
    const tests: HostTest[] = [];
    for (const [key, requirement] of Object.entries(flavor.extra_specs)) {
      if (key.startsWith('capabilities:')) tests.push(capabilityTest(key.split(':').slice(1), requirement));
      else if (ATTRIBUTES.has(key)) tests.push(capabilityTest([key], requirement));
    }
    return allOf(tests);
  },
};
