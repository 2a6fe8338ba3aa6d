// The filters that Placement and alternates replaced.

import type { Release } from '../../nova/releases.ts';
import type { Flavor, HostView } from '../../nova/views.ts';
import { headroom } from '../../resources/limits.ts';
import type { Filter } from './filter.ts';

function capacityFilter(fits: (host: HostView, flavor: Flavor, has: Release['has']) => boolean): Filter {
  return {
    oncePerRequest: false,
    prepare({ flavor }, { has }) {
      return (host) => fits(host, flavor, has);
    },
  };
}

export const RetryFilter: Filter = {
  oncePerRequest: false,
  prepare: ({ retry_hosts: tried }) => (tried?.length ? (host) => !tried.includes(host.name) : undefined),
};

export const RamFilter = capacityFilter(
  (host, { memory_mb }, has) =>
    (!has.serverFitsHost || host.memory_mb >= memory_mb) && headroom(host, host, 'MEMORY_MB') >= memory_mb,
);

export const CoreFilter = capacityFilter(
  (host, { vcpus }, has) => (!has.serverFitsHost || host.vcpus >= vcpus) && headroom(host, host, 'VCPU') >= vcpus,
);

export const DiskFilter = capacityFilter((host, { root_gb, ephemeral_gb, swap }, has) => {
  const wantedMb = (root_gb + ephemeral_gb) * 1024 + (has.swapIsDisk ? swap : 0);
  return (!has.diskFitsHost || host.disk_gb * 1024 >= wantedMb) && headroom(host, host, 'DISK_GB') * 1024 >= wantedMb;
});
