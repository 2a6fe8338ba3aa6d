// Gives a generated cloud NUMA cells, devices, traits and flavors that ask for them.

import fc from 'fast-check';
import { actsIn, type ReleaseName, releaseOf } from '../../src/nova/releases.ts';
import type { HostCell } from '../../src/nova/views.ts';
import type { FlavorEntry, HostEntry, Scenario } from '../../src/scenario/types.ts';
import { at, mostly, seldom, withoutUndefined } from './draws.ts';
import type { Bounds, Feature } from './options.ts';

const ALIAS = 'gpu';
const TRAIT = 'CUSTOM_FAST';

type Specs = Readonly<Record<string, string | undefined>>;

function arbitraryCell(features: readonly Feature[]): fc.Arbitrary<HostCell> {
  const pages = fc.constantFrom({}, { pages_2m: 512 }, { pages_1g: 1 }, { pages_2m: 1024 }, { pages_1g: 2 });
  return fc
    .record({
      dedicated: features.includes('pins only') ? fc.constantFrom(4, 6) : fc.constantFrom(2, 1, 3, 2, 1, 0, 4),
      shared: fc.constantFrom(1, 0, 2, 2),
      memory_mb: fc.constantFrom(4096, 3072),
      pages: features.includes('pages') ? pages : fc.constant({}),
    })
    .map(({ pages, ...cell }) => ({ ...cell, shared: cell.shared || Number(cell.dedicated === 0), ...pages }));
}

const when = <Value>(isUsed: boolean, value: fc.Arbitrary<Value>): fc.Arbitrary<Value | undefined> =>
  isUsed ? value : fc.constant(undefined);

type HostParts = Pick<HostEntry, 'numa' | 'resources' | 'traits' | 'pci_devices'>;

function arbitraryParts(features: readonly Feature[]): fc.Arbitrary<HostParts> {
  const has = (feature: Feature): boolean => features.includes(feature);
  const cell = arbitraryCell(features);
  const cells = fc.oneof(
    ...(has('unequal cells') ? [3, 3, 4] : [1, 2, 2, 3]).map((length) =>
      fc.array(cell, { minLength: length, maxLength: length }),
    ),
  );
  const count = fc.integer({ min: 1, max: 2 });
  const often = <Value>(value: fc.Arbitrary<Value>, freq: number) => fc.option(value, { nil: undefined, freq });
  return fc
    .record({
      numa: when(has('cells'), often(cells, 8)),
      resources: when(has('classes'), often(fc.record({ VGPU: count }), 4)),
      traits: when(has('traits') || has('request filters'), seldom(1, [TRAIT])),
      pci_devices: when(has('devices'), often(fc.record({ [ALIAS]: count }), 4)),
    })
    .map(withoutUndefined);
}

function topologySpecs(vcpus: number, memoryMb: number, features: readonly Feature[]): fc.Arbitrary<Specs> {
  const pinned = { 'hw:cpu_policy': 'dedicated' };
  const policy = fc.oneof(
    { arbitrary: fc.constant(pinned), weight: 6 },
    {
      arbitrary: fc.constantFrom({ 'hw:numa_nodes': '1' }, { 'hw:numa_nodes': '1' }, {}),
      weight: features.includes('pins only') ? 0 : 4,
    },
    { arbitrary: fc.constant({ 'resources:PCPU': String(vcpus) }), weight: 1 },
  );
  const halves = { 'hw:numa_nodes': '2' };
  const half = String(memoryMb / 2);
  const unequal = {
    ...halves,
    'hw:numa_cpus.0': '0',
    'hw:numa_cpus.1': '1-2',
    'hw:numa_mem.0': half,
    'hw:numa_mem.1': half,
  };
  const shape = vcpus === 3 ? fc.constant(unequal) : vcpus === 2 ? mostly({}, 4, fc.constant(halves)) : fc.constant({});
  const size = when(
    features.includes('pages'),
    fc.constantFrom('large', 'large', 'any', '2MB', '1GB', 'small', undefined),
  );
  return fc.tuple(policy, shape, size).map(([how, cells, pages]) => ({ ...how, ...cells, 'hw:mem_page_size': pages }));
}

type FlavorParts = Pick<FlavorEntry, 'vcpus' | 'swap' | 'extra_specs'>;

function arbitraryDemand(
  sizes: readonly number[],
  memoryMb: number,
  features: readonly Feature[],
): fc.Arbitrary<FlavorParts> {
  const has = (feature: Feature): boolean => features.includes(feature);
  const others = fc.record({
    'pci_passthrough:alias': when(has('devices'), fc.constantFrom(`${ALIAS}:1`, `${ALIAS}:1`, undefined)),
    'resources:VGPU': when(has('classes'), fc.constantFrom('1', '1', undefined)),
    'resources:DISK_GB': when(has('classes'), seldom(5, '0', '5')),
    [`trait:${TRAIT}`]: when(has('traits'), fc.constantFrom('required', 'forbidden', undefined)),
  });
  const withCells = (vcpus: number) =>
    fc.record({ vcpus: fc.constant(vcpus), cells: topologySpecs(vcpus, memoryMb, features) });
  const counts = has('unequal cells') ? [...sizes, 3, 3] : sizes;
  const cpus = has('cells') ? fc.oneof(...counts.map(withCells)) : fc.constant({ vcpus: sizes[0] ?? 1, cells: {} });
  return fc
    .tuple(cpus, others, when(has('swap'), fc.constantFrom(512, 1536)))
    .map(([{ vcpus, cells }, specs, swap]) => {
      const extra_specs = withoutUndefined({ ...cells, ...specs }) as Record<string, string>;
      return withoutUndefined({
        vcpus,
        swap,
        extra_specs: Object.keys(extra_specs).length > 0 ? extra_specs : undefined,
      });
    });
}

function arbitraryOptions(release: ReleaseName, features: readonly Feature[]): fc.Arbitrary<Scenario['config']> {
  const has = (feature: Feature): boolean => features.includes(feature);
  const usual = releaseOf(release).defaults.filter_scheduler.enabled_filters;
  const filter = (name: string, isUsed: boolean) => (isUsed ? mostly([name], 4, fc.constant([])) : fc.constant([]));
  const packing = 'packing_host_numa_cells_allocation_strategy';
  const limited = { scheduler: { max_placement_results: 1 }, placement: { randomize_allocation_candidates: true } };
  const byProject = { limit_tenants_to_placement_aggregate: true };
  const query = fc.constantFrom<Scenario['config']>(
    { scheduler: { enable_isolated_aggregate_filtering: true } },
    { scheduler: byProject },
    { scheduler: { ...byProject, placement_aggregate_required_for_tenants: true } },
    limited,
    { ...limited, scheduler: { max_placement_results: 2 } },
  );
  return fc
    .record({
      numa: filter('NUMATopologyFilter', has('cells')),
      pci: filter('PciPassthroughFilter', has('devices')),
      packs: when(has('cells') && actsIn(release, packing), seldom(2, true)),
      asksOnce: when(has('cells'), seldom(5, true)),
      query: when(has('request filters'), query),
    })
    .map(({ numa, pci, packs, asksOnce, query }) => ({
      ...query,
      filter_scheduler: { enabled_filters: [...usual, ...numa, ...pci] },
      compute: withoutUndefined({ [packing]: packs }),
      workarounds: withoutUndefined({ disable_fallback_pcpu_query: asksOnce }),
      pci: has('devices') ? { alias: [ALIAS] } : {},
    }));
}

export interface Hardware {
  readonly hosts: readonly HostParts[];
  readonly flavors: Readonly<Record<string, FlavorParts>>;
  readonly config: Scenario['config'];
  /** Whether each server in turn has a volume for its root disk. */
  readonly volumes: readonly boolean[];
  /** Whether a multi-create is content with one server. */
  readonly settles: boolean;
}

export function arbitraryHardware({ release, maxHosts, features }: Bounds): fc.Arbitrary<Hardware> {
  return fc.record({
    hosts: fc.array(arbitraryParts(features), { minLength: maxHosts, maxLength: maxHosts }),
    flavors: fc.record({
      small: arbitraryDemand([1, 1, 2], 1024, features),
      large: arbitraryDemand([2], 2048, features),
    }),
    config: arbitraryOptions(release, features),
    volumes: features.includes('volumes') ? fc.tuple(fc.boolean(), fc.constant(true)) : fc.constant([false]),
    settles: fc.boolean(),
  });
}

function withParts(host: HostEntry, parts: HostParts): HostEntry {
  const sum = (key: 'shared' | 'memory_mb'): number => (parts.numa ?? []).reduce((total, cell) => total + cell[key], 0);
  // Cells are to be what is scarce.
  const sizes = parts.numa && { vcpus: sum('shared'), memory_mb: sum('memory_mb'), disk_gb: host.disk_gb + 40 };
  return { ...host, ...parts, ...sizes };
}

type Cloud = Pick<Scenario, 'hosts' | 'flavors' | 'config'>;

export function withHardware(cloud: Cloud, hardware: Hardware): Cloud & Pick<Scenario, 'aggregates'> {
  const hosts = cloud.hosts.map((host, index) => withParts(host, at(hardware.hosts, index)));
  const flavors = Object.entries(cloud.flavors).map(([name, flavor]) => [
    name,
    { ...flavor, ...hardware.flavors[name] },
  ]);
  const config: Record<string, object> = { ...cloud.config };
  for (const [section, options] of Object.entries(hardware.config))
    config[section] = { ...config[section], ...options };
  const { enable_isolated_aggregate_filtering, limit_tenants_to_placement_aggregate } = hardware.config.scheduler ?? {};
  const metadata = {
    ...(enable_isolated_aggregate_filtering && { [`trait:${TRAIT}`]: 'required' }),
    ...(limit_tenants_to_placement_aggregate && { filter_tenant_id: 'alpha' }),
  };
  const members = hosts.slice(0, enable_isolated_aggregate_filtering ? 1 : 2).map(({ name }) => name);
  const aggregates: Scenario['aggregates'] =
    Object.keys(metadata).length > 0 ? { apart: { hosts: members, metadata } } : {};
  return { hosts, flavors: Object.fromEntries(flavors), config, aggregates };
}
