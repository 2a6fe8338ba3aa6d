import type { Flavor, HostView } from '../../nova/views.ts';
import { headroom } from '../../resources/limits.ts';
import type { Filter } from './filter.ts';

function capacityFilter(fits: (host: HostView, flavor: Flavor) => boolean): Filter {
  return {
    oncePerRequest: false,
    prepare({ flavor }) {
      return (host) => fits(host, flavor);
    },
  };
}

function hasRam(host: HostView, flavor: Flavor): boolean {
  return headroom(host, host, 'MEMORY_MB') >= flavor.memory_mb;
}

function hasCores(host: HostView, flavor: Flavor): boolean {
  return headroom(host, host, 'VCPU') >= flavor.vcpus;
}

function hasDisk(host: HostView, flavor: Flavor, swapMb: number): boolean {
  return headroom(host, host, 'DISK_GB') * 1024 >= (flavor.root_gb + flavor.ephemeral_gb) * 1024 + swapMb;
}

const RetryFilter: Filter = {
  oncePerRequest: false,
  prepare: ({ retry_hosts: tried }) => (tried?.length ? (host) => !tried.includes(host.name) : undefined),
};

/** Goes by the request's snapshot of the group's hosts, not by what the scheduler believes each host holds. */
const ServerGroupAntiAffinityFilter: Filter = {
  oncePerRequest: false,
  prepare: ({ group }) => (group?.policy === 'anti-affinity' ? (host) => !group.hosts.includes(host.name) : undefined),
};

export const GRIZZLY_FILTERS: Readonly<Record<string, Filter>> = {
  RetryFilter,
  ServerGroupAntiAffinityFilter,
  RamFilter: capacityFilter(hasRam),
  CoreFilter: capacityFilter(hasCores),
  DiskFilter: capacityFilter((host, flavor) => hasDisk(host, flavor, 0)),
};

/** No ratio makes room for one server with more RAM or vCPUs than the host, and swap counts as disk. */
export const MITAKA_FILTERS: Readonly<Record<string, Filter>> = {
  ...GRIZZLY_FILTERS,
  RamFilter: capacityFilter((host, flavor) => host.memory_mb >= flavor.memory_mb && hasRam(host, flavor)),
  CoreFilter: capacityFilter((host, flavor) => host.vcpus >= flavor.vcpus && hasCores(host, flavor)),
  DiskFilter: capacityFilter((host, flavor) => hasDisk(host, flavor, flavor.swap)),
};
