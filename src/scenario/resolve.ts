import { parseDurationMs } from '../base/duration.ts';
import { InputError } from '../base/errors.ts';
import { quoted } from '../base/printable.ts';
import { ALL_WEIGHERS } from '../nova/names.ts';
import type { Settings } from '../nova/options.ts';
import {
  acting,
  actsIn,
  groupActsIn,
  hasPlacement,
  lacksClass,
  type ReleaseName,
  releaseOf,
} from '../nova/releases.ts';
import type { BootSpec, Group, Host, Topology } from '../nova/topology.ts';
import type { Aggregate } from '../nova/views.ts';
import { furtherTotals, NO_RESOURCES } from '../resources/capacity.ts';
import { classNameOf } from './classes.ts';
import { hasMoves, isBoot, requestsOf, serverNames } from './requests.ts';
import { withCells } from './residents.ts';
import type { Boot, FaultBudget, HostEntry, LatencyClass, Scenario } from './types.ts';
import { flavorsOf } from './uses.ts';
import { splitZone } from './zones.ts';

const DEFAULT_PROJECT = 'alpha';

function lookUp<T>(entries: ReadonlyMap<string, T>, kind: string, name: string): T {
  const entry = entries.get(name);
  if (entry === undefined) throw new InputError(`unknown ${kind} ${quoted(name)}.`);
  return entry;
}

type Catalogue = Pick<Topology, 'flavors' | 'groups'>;

function bootOf(name: string, request: Omit<Boot, 'boot'>, { flavors, groups }: Catalogue): BootSpec {
  const { zone, host } = splitZone(request.availability_zone ?? '');
  // A group that the release cannot act on is not in the catalogue.
  const group = request.group === undefined ? undefined : groups.get(request.group);
  return {
    name,
    flavor: lookUp(flavors, 'flavor', request.flavor),
    project_id: request.project_id ?? DEFAULT_PROJECT,
    image_properties: request.image_properties ?? {},
    scheduler_hints: request.scheduler_hints ?? {},
    ...(group && { group }),
    ...(zone !== undefined && { availability_zone: zone }),
    ...(host !== undefined && { forced_host: host }),
    ...(request.volume && { volume: true as const }),
    ...((request.count ?? 1) > 1 && { siblings: request.count }),
    ...(request.min_count !== undefined && { min_count: request.min_count }),
  };
}

export function bootsOf(boot: Boot, topology: Catalogue): BootSpec[] {
  return serverNames(boot).map((name) => bootOf(name, boot, topology));
}

/** The release's defaults, changed by the options that act in it. */
export function resolveSettings({ release, config }: Pick<Scenario, 'release' | 'config'>): Settings {
  const { defaults } = releaseOf(release);
  const section = <Name extends keyof Settings>(name: Name): Settings[Name] => ({
    ...defaults[name],
    ...acting(release, config[name]),
  });
  const scheduling = section('filter_scheduler');
  const exists = (name: string): boolean => !lacksClass(release, name);
  const weighers = scheduling.weight_classes
    .map(classNameOf)
    .flatMap((name) => (name === ALL_WEIGHERS ? defaults.filter_scheduler.weight_classes : name));
  return {
    DEFAULT: section('DEFAULT'),
    scheduler: section('scheduler'),
    filter_scheduler: {
      ...scheduling,
      enabled_filters: scheduling.enabled_filters.map(classNameOf).filter(exists),
      weight_classes: weighers.filter(exists),
    },
    compute: section('compute'),
    placement: section('placement'),
    pci: section('pci'),
    workarounds: section('workarounds'),
    quota: section('quota'),
  };
}

const zoneAmong = (aggregates: readonly Aggregate[]): string | undefined =>
  aggregates.find(({ metadata }) => metadata.availability_zone)?.metadata.availability_zone;

function hostOf(
  entry: HostEntry,
  aggregates: readonly Aggregate[],
  defaults: Settings['DEFAULT'],
  release: ReleaseName,
): Host {
  const reservedCpus = actsIn(release, 'reserved_host_cpus') ? entry.reserved_host_cpus : undefined;
  const furtherClasses = Object.keys(furtherTotals(entry)).map((name) => [name, 0]);
  return {
    name: entry.name,
    vcpus: entry.vcpus,
    memory_mb: entry.memory_mb,
    disk_gb: entry.disk_gb,
    cpu_allocation_ratio: entry.cpu_allocation_ratio ?? defaults.cpu_allocation_ratio,
    ram_allocation_ratio: entry.ram_allocation_ratio ?? defaults.ram_allocation_ratio,
    disk_allocation_ratio: entry.disk_allocation_ratio ?? defaults.disk_allocation_ratio,
    reserved_host_memory_mb: entry.reserved_host_memory_mb ?? defaults.reserved_host_memory_mb,
    reserved_host_disk_mb: entry.reserved_host_disk_mb ?? defaults.reserved_host_disk_mb,
    reserved_host_cpus: reservedCpus ?? defaults.reserved_host_cpus,
    availability_zone: zoneAmong(aggregates) ?? defaults.default_availability_zone,
    aggregates,
    disabled: entry.disabled ?? false,
    up: entry.up ?? true,
    spawn: entry.spawn ?? 'ok',
    leaked: { ...NO_RESOURCES, ...Object.fromEntries(furtherClasses), ...(hasPlacement(release) && entry.leaked) },
    supported_instances: entry.supported_instances ?? [['x86_64', 'kvm', 'hvm']],
    hypervisor_type: entry.hypervisor_type ?? 'QEMU',
    hypervisor_version: entry.hypervisor_version ?? 7_002_000,
    cpu_info: entry.cpu_info ?? {},
    ...(entry.numa && { numa: entry.numa }),
    ...(entry.resources && { resources: entry.resources }),
    ...(entry.traits && { traits: entry.traits }),
    ...(entry.pci_devices && { pci_devices: entry.pci_devices }),
    ...(entry.stats && { stats: entry.stats }),
    ...(entry.metrics && { metrics: entry.metrics }),
  };
}

function resolveFleet(scenario: Scenario, defaults: Settings['DEFAULT']): Pick<Topology, 'hosts' | 'aggregates'> {
  const aggregates = new Map<string, Aggregate & { hosts: readonly string[] }>();
  const memberships = new Map<string, Aggregate[]>(scenario.hosts.map(({ name }) => [name, []]));
  const add = (aggregate: Aggregate, hosts: readonly string[]): void => {
    aggregates.set(aggregate.name, { ...aggregate, hosts });
    for (const host of hosts) lookUp(memberships, 'host', host).push(aggregate);
  };
  for (const [name, { hosts, metadata = {} }] of Object.entries(scenario.aggregates)) add({ name, metadata }, hosts);

  const zones = new Map<string, string[]>();
  for (const { name, availability_zone: zone = defaults.default_availability_zone } of scenario.hosts) {
    if (zone === defaults.default_availability_zone || zoneAmong(lookUp(memberships, 'host', name))) continue;
    if (!zones.has(zone)) zones.set(zone, []);
    zones.get(zone)?.push(name);
  }
  for (const [zone, hosts] of zones) {
    let name = zone;
    while (aggregates.has(name)) name += '-zone';
    add({ name, metadata: { availability_zone: zone } }, hosts);
  }
  const hosts = scenario.hosts.map((entry) =>
    hostOf(entry, lookUp(memberships, 'host', entry.name), defaults, scenario.release),
  );
  return { aggregates, hosts: new Map(hosts.map((host) => [host.name, host])) };
}

function resolveGroups({ release, groups }: Scenario, { filter_scheduler }: Settings): Map<string, Group> {
  const resolved = new Map<string, Group>();
  for (const [name, group] of Object.entries(groups)) {
    if (!groupActsIn(release, group, filter_scheduler.enabled_filters)) continue;
    resolved.set(name, { name, policy: group.policy, max_server_per_host: 1, ...acting(release, group) });
  }
  return resolved;
}

export function resolveTopology(scenario: Scenario): Topology {
  const settings = resolveSettings(scenario);
  const catalogue: Catalogue = {
    flavors: flavorsOf(scenario),
    groups: resolveGroups(scenario, settings),
  };
  const cloud = {
    release: scenario.release,
    quirks: { ...releaseOf(scenario.release).quirks, ...acting(scenario.release, scenario.quirks) },
    settings,
    ...resolveFleet(scenario, settings.DEFAULT),
  };
  const residents = scenario.servers.map((entry) => ({
    ...bootOf(entry.name, entry, catalogue),
    initial_host: entry.host,
  }));
  const servers = new Map(withCells(cloud, residents).map((server) => [server.name, server]));
  for (const request of scenario.steps.flatMap(requestsOf)) {
    if (isBoot(request)) for (const server of bootsOf(request, catalogue)) servers.set(server.name, server);
  }
  return {
    ...cloud,
    ...(scenario.plugin_config && { plugin_config: scenario.plugin_config }),
    scheduler_cache: scenario.scheduler_cache ?? 'warm',
    ...catalogue,
    servers,
    hasMoves: hasMoves(scenario),
    hasCells: scenario.hosts.some(({ numa }) => numa),
    resizes: scenario.steps
      .flatMap(requestsOf)
      .flatMap((entry) => ('resize' in entry ? { server: entry.resize, flavor: entry.flavor } : [])),
  };
}

interface Latency {
  readonly minMs: number;
  readonly meanMs: number;
}

function latencyOf(given: NonNullable<Scenario['latency']['rpc']>, meanPerMin: number): Latency {
  const milliseconds = (text: string): number => {
    const amount = parseDurationMs(text);
    if (amount === undefined) throw new InputError(`${quoted(text)} is not a duration.`);
    return amount;
  };
  if (typeof given !== 'string') return { minMs: milliseconds(given.min), meanMs: milliseconds(given.mean) };
  return { minMs: milliseconds(given) / meanPerMin, meanMs: milliseconds(given) };
}

export function resolveLatencies({ latency }: Scenario): Record<LatencyClass, Latency> {
  return {
    rpc: latencyOf(latency.rpc ?? '5ms', 5),
    database: latencyOf(latency.database ?? '2ms', 5),
    placement: latencyOf(latency.placement ?? '20ms', 5),
    spawn: latencyOf(latency.spawn ?? '10s', 2),
    transfer: latencyOf(latency.transfer ?? '30s', 2),
  };
}

export function resolveFaults({ faults }: Scenario): Record<FaultBudget, number> {
  return { spawn_failures: 0, restarts: 0, lost_messages: 0, timeouts: 0, audits: 0, cleanup_failures: 0, ...faults };
}
