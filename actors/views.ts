import type { ReleaseName } from '../src/nova/releases.ts';
import type { Host, RequestSpec } from '../src/nova/topology.ts';
import type { HostView, RequestView } from '../src/nova/views.ts';
import { scheduledHardware } from '../src/resources/demand.ts';
import type { GroupSnapshot, NodeSnapshot } from './messages.ts';

/** Written out field by field: this runs for every host of every decision, and a spread costs ten times as much. */
export function hostView(
  host: Host,
  { usage, disabled, expired }: Pick<NodeSnapshot, 'usage' | 'disabled' | 'expired'>,
  instances: readonly string[],
): HostView {
  const view = {
    name: host.name,
    vcpus: host.vcpus,
    memory_mb: host.memory_mb,
    disk_gb: host.disk_gb,
    cpu_allocation_ratio: host.cpu_allocation_ratio,
    ram_allocation_ratio: host.ram_allocation_ratio,
    disk_allocation_ratio: host.disk_allocation_ratio,
    up: !expired,
    aggregates: host.aggregates,
    supported_instances: host.supported_instances,
    hypervisor_type: host.hypervisor_type,
    hypervisor_version: host.hypervisor_version,
    cpu_info: host.cpu_info,
    vcpus_used: usage.vcpus_used,
    memory_mb_used: usage.memory_mb_used,
    disk_gb_used: usage.disk_gb_used,
    num_instances: usage.num_instances,
    num_io_ops: usage.num_io_ops,
    failed_builds: usage.failed_builds,
    disabled,
    instances,
  };
  const { numa, resources, traits, pci_devices } = host;
  if (usage.tallies) Object.assign(view, { tallies: usage.tallies });
  if (!numa && !resources && !traits && !pci_devices) return view;
  return { ...view, numa, resources, traits, pci_devices, numa_used: usage.numa_used, pci_used: usage.pci_used };
}

export function requestView(
  release: ReleaseName,
  server: string,
  spec: RequestSpec,
  snapshot: GroupSnapshot | null,
): RequestView {
  const { flavor, group, project_id, availability_zone, forced_host, image_properties, scheduler_hints } = spec;
  const { cells, devices } = scheduledHardware(release, spec);
  return {
    server,
    flavor,
    project_id,
    availability_zone,
    image_properties,
    scheduler_hints,
    force_hosts: forced_host === undefined ? [] : [forced_host],
    ignore_hosts: spec.ignore_hosts ?? [],
    ...(spec.move && { move: { ...spec.move, requested_host: spec.requested_host ?? null } }),
    ...(cells && { numa: cells }),
    ...(devices && { pci_devices: devices }),
    ...(spec.volume && { volume: spec.volume }),
    group:
      group && snapshot
        ? { name: group.name, policy: group.policy, max_server_per_host: group.max_server_per_host, ...snapshot }
        : undefined,
  };
}
