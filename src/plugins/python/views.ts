// The model's views in the terms of plugin_views.py, which makes Nova's objects of them.

import type { Topology } from '../../nova/topology.ts';
import type { HostView, RequestView } from '../../nova/views.ts';
import { idleCells } from '../../resources/cells.ts';
import { pciAliasesOf } from '../../resources/devices.ts';
import type { Setting } from './protocol.ts';

/** These name classes and devices in the model's own way. */
const NOT_PASSED = ['enabled_filters', 'weight_classes', 'alias'];

/** The options that are modelled, and then the plugins' own. Python passes over those that its Nova lacks. */
export function settingsOf(...configs: readonly (object | undefined)[]): Setting[] {
  return configs
    .flatMap((config) => Object.entries(config ?? {}))
    .flatMap(([section, options]) => Object.entries(options).map(([name, value]): Setting => [section, name, value]))
    .filter(
      ([section, name, value]) =>
        value !== null && !(NOT_PASSED.includes(name) && /^(filter_scheduler|pci)$/.test(section)),
    );
}

export function fleetOf({ hosts, aggregates }: Topology): object {
  const memberships = new Map([...hosts.keys()].map((name) => [name, [] as number[]]));
  for (const [index, aggregate] of [...aggregates.values()].entries())
    for (const host of aggregate.hosts) memberships.get(host)?.push(index);
  const machines = [...hosts.values()].map(({ name, traits = [], metrics = {} }) => [
    name,
    { traits, metrics, aggregates: memberships.get(name) },
  ]);
  return {
    aggregates: [...aggregates.values()].map(({ name, hosts, metadata }) => ({ name, hosts, metadata })),
    hosts: Object.fromEntries(machines),
  };
}

/** As the bridge numbers the products on real Nova. */
function productOf(topology: Topology, alias: string): string {
  return ([...pciAliasesOf(topology)].indexOf(alias) & 0xffff).toString(16).padStart(4, '0');
}

function statsOf(topology: Topology, host: HostView): Record<string, string> {
  const { num_instances, num_io_ops: io_workload, failed_builds, tallies = { num_instances, io_workload } } = host;
  const counts = Object.entries({ failed_builds, ...tallies }).map(([name, count]) => [name, String(count)]);
  return { ...topology.hosts.get(host.name)?.stats, ...Object.fromEntries(counts) };
}

function hostOf(topology: Topology, host: HostView): object {
  const { name, vcpus, vcpus_used, memory_mb, memory_mb_used, disk_gb, disk_gb_used, num_instances, num_io_ops } = host;
  const { cpu_allocation_ratio, ram_allocation_ratio, disk_allocation_ratio, hypervisor_type, hypervisor_version } =
    host;
  const { supported_instances, cpu_info, numa = [], numa_used = idleCells(numa), up, disabled, instances } = host;
  const columns = {
    ...{ vcpus, vcpus_used, memory_mb, memory_mb_used, free_ram_mb: memory_mb - memory_mb_used },
    ...{ local_gb: disk_gb, local_gb_used: disk_gb_used, free_disk_gb: disk_gb - disk_gb_used },
    ...{ cpu_allocation_ratio, ram_allocation_ratio, disk_allocation_ratio, hypervisor_type, hypervisor_version },
    ...{ num_instances, num_io_ops },
  };
  const pools = Object.entries(host.pci_devices ?? {})
    .map(([alias, count]) => [productOf(topology, alias), count - (host.pci_used?.[alias] ?? 0)] as const)
    .filter(([, free]) => free > 0);
  const stats = statsOf(topology, host);
  const node = { name, columns, supported_instances, cpu_info, stats, numa, numa_used, pools };
  return { node, up, disabled, instances };
}

function requestOf(topology: Topology, request: RequestView): object {
  const { server = 'server', flavor, project_id, image_properties, availability_zone = null, numa = [] } = request;
  const { force_hosts, ignore_hosts, retry_hosts = null, group, move, volume = false } = request;
  const devices = Object.entries(request.pci_devices ?? {}).map(([alias, count]) => ({
    alias,
    count,
    product: productOf(topology, alias),
  }));
  const count = (!move && topology.servers.get(server)?.siblings) || 1;
  const hints = Object.entries(request.scheduler_hints).flatMap(([hint, value]) =>
    value === undefined ? [] : [[hint, [value].flat()]],
  );
  return {
    wish: { flavor, project_id, image_properties, availability_zone, numa, devices, volume, count },
    ...{ server, hints: Object.fromEntries(hints), force_hosts, ignore_hosts, retry_hosts },
    group: group ? { ...group, name: group.name ?? 'group' } : null,
    is_move: move !== undefined,
    requested_host: move?.requested_host ?? null,
  };
}

/** A worker's list has only names, so a server's flavor is known only if it never changes. */
function serversOn({ servers, resizes }: Topology, hosts: readonly HostView[]): object {
  const known = hosts.flatMap(({ instances }) => instances.flatMap((name) => servers.get(name) ?? []));
  return Object.fromEntries(
    known.map(({ name, project_id, flavor, image_properties }) => [
      name,
      { project_id, image_properties, flavor: resizes.some(({ server }) => server === name) ? null : flavor },
    ]),
  );
}

export function decisionText(
  topology: Topology,
  hosts: readonly HostView[],
  request: RequestView,
  round: number,
): string {
  return JSON.stringify({
    hosts: hosts.map((host) => hostOf(topology, host)),
    servers: serversOn(topology, hosts),
    request: requestOf(topology, request),
    round,
  });
}
