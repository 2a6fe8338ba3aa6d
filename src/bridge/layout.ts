// A scenario's cloud and requests in the puppet's terms.

import { allocationFor } from '../../actors/claims.ts';
import { bootOf, type Deployment } from '../../actors/deployment.ts';
import { weigherPath } from '../nova/classes.ts';
import { acting, type ReleaseName } from '../nova/releases.ts';
import type { BootSpec, Group, Host } from '../nova/topology.ts';
import type { Flavor } from '../nova/views.ts';
import type { PythonClasses } from '../plugins/python/classes.ts';
import { settingsOf } from '../plugins/python/views.ts';
import { furtherTotals } from '../resources/capacity.ts';
import { resolveSettings } from '../scenario/resolve.ts';
import type { Scenario } from '../scenario/types.ts';

/** The module in which the puppet puts a user's classes. */
const PLUGINS = 'novarace_plugins';

const withoutZeros = (amounts: Readonly<Record<string, number>>): Record<string, number> =>
  Object.fromEntries(Object.entries(amounts).filter(([, amount]) => amount > 0));

function hostLayout(host: Host): object {
  const { name, vcpus, memory_mb, disk_gb, up, disabled } = host;
  const { cpu_allocation_ratio, ram_allocation_ratio, disk_allocation_ratio } = host;
  const { reserved_host_cpus, reserved_host_memory_mb, reserved_host_disk_mb } = host;
  const { hypervisor_type, hypervisor_version, supported_instances, cpu_info } = host;
  const { numa = [], traits = [], pci_devices = {}, stats, metrics = {} } = host;
  return {
    ...{ name, vcpus, memory_mb, disk_gb, up, disabled, numa, traits, pci_devices, metrics },
    totals: furtherTotals(host),
    options: {
      ...{ cpu_allocation_ratio, ram_allocation_ratio, disk_allocation_ratio },
      ...{ reserved_host_cpus, reserved_host_memory_mb, reserved_host_disk_mb },
    },
    reports: { hypervisor_type, hypervisor_version, supported_instances, cpu_info, stats },
    leaked: withoutZeros(host.leaked),
  };
}

/** An id must fit into a URL, so it is a number. */
function flavorLayout({ name, extra_specs, ...sizes }: Flavor, index: number): object {
  return { name, body: { ...sizes, name, flavorid: `flavor-${index}` }, extra: extra_specs };
}

function groupLayout({ name, policy, max_server_per_host }: Group): object {
  return { name, body: { name, policy, ...(max_server_per_host > 1 && { rules: { max_server_per_host } }) } };
}

export function serverLayout(env: Deployment, names: readonly string[]): object {
  const spec: BootSpec = bootOf(env, names[0] as string);
  const { availability_zone: zone, forced_host: host } = spec;
  return {
    names,
    min_count: spec.min_count ?? names.length,
    flavor: spec.flavor.name,
    group: spec.group?.name ?? null,
    project: spec.project_id,
    zone: host === undefined ? (zone ?? null) : `${zone ?? ''}:${host}`,
    image_properties: spec.image_properties,
    hints: spec.scheduler_hints,
    volume: spec.volume ?? false,
  };
}

/** Nova lists rows in the order in which they were made, which decides where an audit fails on their cells. */
function residentsLayout(env: Deployment): object[] {
  const names = env.hasCells ? [...env.servers.keys()] : [...env.initialServers.values()].flat();
  return names.flatMap((server) => {
    const { flavor, initial_host: host, initial_cells: cells = [] } = bootOf(env, server);
    if (host === undefined) return [];
    const { resources } = allocationFor(env, host, { server, flavor, cells });
    return { server: serverLayout(env, [server]), host, cells, resources: withoutZeros(resources) };
  });
}

/**
 * Only the options that the scenario sets are passed on, so that Nova's own defaults decide the rest. As in the model,
 * an option or a class that Nova's release lacks is left out.
 */
function optionsLayout({ config }: Scenario, release: ReleaseName, python?: PythonClasses): unknown[] {
  const { enabled_filters, weight_classes } = resolveSettings({ release, config }).filter_scheduler;
  const pathOf = (weigher: string): string =>
    python?.description.classes.some(({ name }) => name === weigher) ? `${PLUGINS}.${weigher}` : weigherPath(weigher);
  const classes = new Map(Object.entries({ enabled_filters, weight_classes: weight_classes.map(pathOf) }));
  const { placement: _, pci: __, ...ofNova } = config;
  return Object.entries(ofNova).flatMap(([section, options]) =>
    Object.entries(acting(release, options)).map(([option, value]) => [section, option, classes.get(option) ?? value]),
  );
}

/** `release` is that of the Nova, which need not be the scenario's. */
export function layoutOf(scenario: Scenario, env: Deployment, release: ReleaseName, python?: PythonClasses): object {
  // The puppet makes the classes available itself.
  const options = settingsOf(scenario.plugin_config).filter(([, name]) => name !== 'available_filters');
  return {
    options: optionsLayout(scenario, release, python),
    plugins: python ? { ...python.sources, options } : null,
    placement_options: acting(release, scenario.config.placement),
    aliases: [...env.pciAliases],
    workers: env.workers,
    warm: env.scheduler_cache === 'warm' && env.settings.filter_scheduler.track_instance_changes,
    // Only then do initial servers get a request spec, and hosts that start down hold their messages back.
    moves: env.hasMoves,
    hosts: [...env.hosts.values()].map(hostLayout),
    aggregates: [...env.aggregates.values()].map(({ name, metadata, hosts }) => ({ name, extra: metadata, hosts })),
    flavors: [...env.flavors.values()].map(flavorLayout),
    groups: [...env.groups.values()].map(groupLayout),
    residents: residentsLayout(env),
  };
}
