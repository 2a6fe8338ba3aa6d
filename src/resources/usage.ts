import type { Host } from '../nova/topology.ts';
import type { Flavor, HostUsage } from '../nova/views.ts';

/** The tracker's column is an integer, so each addition loses its fraction. */
export function trackedDiskGb(flavor: Flavor): number {
  return flavor.root_gb + flavor.ephemeral_gb + Math.floor(flavor.swap / 1024);
}

/** What a resource tracker reports for a host that it believes to hold these flavors. */
export function nodeUsage(host: Host, flavors: readonly Flavor[], ioOps: number, failedBuilds: number): HostUsage {
  let vcpus = host.reserved_host_cpus;
  let memoryMb = host.reserved_host_memory_mb;
  let diskGb = Math.floor(host.reserved_host_disk_mb / 1024);
  for (const flavor of flavors) {
    vcpus += flavor.vcpus;
    memoryMb += flavor.memory_mb;
    diskGb += trackedDiskGb(flavor);
  }
  return {
    vcpus_used: vcpus,
    memory_mb_used: memoryMb,
    disk_gb_used: diskGb,
    num_instances: flavors.length,
    num_io_ops: ioOps,
    failed_builds: failedBuilds,
  };
}

/** The usage that a scheduler assumes once it has chosen the host for one more server. */
export function consume(usage: HostUsage, flavor: Flavor): HostUsage {
  return {
    vcpus_used: usage.vcpus_used + flavor.vcpus,
    memory_mb_used: usage.memory_mb_used + flavor.memory_mb,
    disk_gb_used: usage.disk_gb_used + flavor.root_gb + flavor.ephemeral_gb,
    num_instances: usage.num_instances + 1,
    num_io_ops: usage.num_io_ops + 1,
    failed_builds: usage.failed_builds,
    ...(usage.tallies && { tallies: usage.tallies }),
  };
}
