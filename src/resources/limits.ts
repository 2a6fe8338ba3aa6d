import type { FilterSchedulerSettings } from '../nova/options.ts';
import { hasPlacement, type ReleaseName } from '../nova/releases.ts';
import type { Host } from '../nova/topology.ts';
import type { Flavor, HostSpec, HostUsage, Resources, StandardResources } from '../nova/views.ts';
import { capacityOf } from './capacity.ts';

/** A ceiling that a scheduler hands to a compute's claim. Its value is always total times ratio, so the name is enough. */
export type Limit = keyof StandardResources;

/** The limit that each capacity filter leaves on a host state. */
export const FILTER_LIMITS: ReadonlyMap<string, { readonly limit: Limit; readonly evenOnFailure: boolean }> = new Map([
  ['CoreFilter', { limit: 'VCPU', evenOnFailure: true }],
  ['RamFilter', { limit: 'MEMORY_MB', evenOnFailure: false }],
  ['DiskFilter', { limit: 'DISK_GB', evenOnFailure: false }],
]);

/** The limits that the enabled filters can set, in the order VCPU, MEMORY_MB, DISK_GB. */
export function limitsOf({ enabled_filters }: FilterSchedulerSettings): Limit[] {
  return [...FILTER_LIMITS].filter(([filter]) => enabled_filters.includes(filter)).map(([, { limit }]) => limit);
}

/** What is left under a limit. Unlike in Placement, the ratio does not multiply the reserve, which counts as used. */
export function headroom(host: HostSpec, usage: HostUsage, limit: Limit): number {
  if (limit === 'VCPU') return host.vcpus * host.cpu_allocation_ratio - usage.vcpus_used;
  if (limit === 'MEMORY_MB') return host.memory_mb * host.ram_allocation_ratio - usage.memory_mb_used;
  return host.disk_gb * host.disk_allocation_ratio - usage.disk_gb_used;
}

export const claimedOf = (flavor: Flavor): StandardResources => ({
  VCPU: flavor.vcpus,
  MEMORY_MB: flavor.memory_mb,
  DISK_GB: flavor.root_gb + flavor.ephemeral_gb,
});

/** A compute's claim test: the limits that the flavor would pass. A missing limit is unlimited, and swap is not tested. */
export function exceededLimits(host: Host, usage: HostUsage, flavor: Flavor, limits: readonly Limit[]): Limit[] {
  const requested = claimedOf(flavor);
  return limits.filter((limit) => requested[limit] > headroom(host, usage, limit));
}

/** The most that a host's servers may sum to under all three limits, in whole units. */
export function capacityWithoutPlacement(host: Host): Resources {
  const usable = (total: number, ratio: number, reserved: number): number =>
    Math.max(0, Math.floor(total * ratio) - reserved);
  return {
    VCPU: usable(host.vcpus, host.cpu_allocation_ratio, host.reserved_host_cpus),
    MEMORY_MB: usable(host.memory_mb, host.ram_allocation_ratio, host.reserved_host_memory_mb),
    DISK_GB: usable(host.disk_gb, host.disk_allocation_ratio, Math.floor(host.reserved_host_disk_mb / 1024)),
  };
}

/** The most that a host holds, by the rule of its release. */
export function capacityIn(release: ReleaseName, host: Host): Resources {
  return hasPlacement(release) ? capacityOf(host) : capacityWithoutPlacement(host);
}
