// What a server asks of Placement and of a host, given its flavor, its image and its root disk.

import { isResourceClass } from '../nova/names.ts';
import { parseInteger } from '../nova/numbers.ts';
import { type ReleaseName, releaseOf } from '../nova/releases.ts';
import type { RequestSpec } from '../nova/topology.ts';
import type { Amounts, Flavor, GuestCell, Resources } from '../nova/views.ts';
import { wholeGigabytes } from './capacity.ts';
import { parseDevices } from './devices.ts';
import { guestCellsOf, isRefusal, namedCpuPolicy } from './guest-cells.ts';

export type Sizing = Pick<RequestSpec, 'flavor' | 'image_properties' | 'volume'>;

export interface Demand {
  readonly resources: Resources;
  /** For a pinned server, the same with `VCPU` in place of `PCPU`. */
  readonly unpinned?: Resources;
  /** Whether the scheduler may also ask for `unpinned`, which it does not if the flavor itself names `PCPU`. */
  readonly hasFallback?: boolean;
  readonly required: readonly string[];
  readonly forbidden: readonly string[];
  readonly cells?: readonly GuestCell[];
  readonly devices?: Amounts;
  /** The exception with which the API refuses it. */
  readonly error?: string;
}

const NONE: readonly never[] = [];

function plainResources({ flavor, volume }: Sizing): Resources {
  return {
    VCPU: flavor.vcpus,
    MEMORY_MB: flavor.memory_mb,
    DISK_GB: (volume ? 0 : flavor.root_gb) + flavor.ephemeral_gb + wholeGigabytes(flavor.swap),
  };
}

/** The values of the specs `KIND:NAME`, by name. A host is one provider, so numbered groups count as one. */
function specsOf(kind: 'resources' | 'trait', specs: Flavor['extra_specs']): (readonly [string, string])[] {
  const pattern = new RegExp(`^${kind}[\\w-]{0,64}:(.*)$`);
  return Object.entries(specs).flatMap(([key, value]) => {
    const name = pattern.exec(key)?.[1];
    return name === undefined ? [] : [[name, value] as const];
  });
}

/** Nova skips a class that it does not know, and an amount that is no count. */
function overridesOf({ extra_specs }: Flavor): Record<string, number> {
  const amounts: Record<string, number> = {};
  for (const [name, text] of specsOf('resources', extra_specs)) {
    if (isResourceClass(name) && parseInteger(text) >= 0) amounts[name] = (amounts[name] ?? 0) + parseInteger(text);
  }
  return amounts;
}

function withOverrides(plain: Resources, { VCPU, MEMORY_MB, DISK_GB, ...others }: Amounts): Resources {
  return {
    VCPU: VCPU ?? (others.PCPU === undefined ? plain.VCPU : 0),
    MEMORY_MB: MEMORY_MB ?? plain.MEMORY_MB,
    DISK_GB: DISK_GB ?? plain.DISK_GB,
    ...Object.fromEntries(Object.entries(others).filter(([, amount]) => amount > 0)),
  };
}

function readDemand(sizing: Sizing): Demand {
  const { flavor, image_properties: image } = sizing;
  const specs = flavor.extra_specs;
  const overrides = overridesOf(flavor);
  const hasFallback = namedCpuPolicy(specs, image) === 'dedicated';
  const resources = withOverrides(plainResources(sizing), { ...overrides, ...(hasFallback && { PCPU: flavor.vcpus }) });
  const { PCPU, ...others } = resources;
  const traits = (from: Flavor['extra_specs'], how: string): string[] =>
    specsOf('trait', from).flatMap(([name, value]) => (value === how ? name : []));
  const cells = guestCellsOf(flavor, image);
  const aliases = specs['pci_passthrough:alias'];
  const devices = aliases === undefined ? undefined : parseDevices(aliases);
  return {
    resources,
    ...(PCPU !== undefined && { unpinned: { ...others, VCPU: flavor.vcpus } as Resources, hasFallback }),
    required: [...new Set([...traits(specs, 'required'), ...traits(image, 'required')])],
    forbidden: traits(specs, 'forbidden'),
    ...(aliases !== undefined && (devices ? { devices } : { error: 'ValueError' })),
    ...(isRefusal(cells) ? cells : cells && { cells }),
  };
}

function isEmpty(record: object): boolean {
  for (const _ in record) return false;
  return true;
}

/** By flavor and then by image, on a local disk and on a volume. */
const known = new WeakMap<Flavor, WeakMap<object, Demand[]>>();

export function demandOf(release: ReleaseName, sizing: Sizing): Demand {
  const { flavor, image_properties: image, volume } = sizing;
  if ((isEmpty(flavor.extra_specs) && isEmpty(image)) || !releaseOf(release).has.resources) {
    return { resources: plainResources(sizing), required: NONE, forbidden: NONE };
  }
  const byImage = known.get(flavor) ?? new WeakMap<object, Demand[]>();
  const byDisk = byImage.get(image) ?? [];
  const demand = byDisk[volume ? 1 : 0] ?? readDemand(sizing);
  byDisk[volume ? 1 : 0] = demand;
  known.set(flavor, byImage.set(image, byDisk));
  return demand;
}

/** What the scheduler fits on a host. A host's own claim goes by the flavor alone. */
export function scheduledHardware(release: ReleaseName, spec: RequestSpec): Pick<Demand, 'cells' | 'devices'> {
  const { flavor, cellsOf = flavor, devicesOf = flavor } = spec;
  if (cellsOf === flavor && devicesOf === flavor) return demandOf(release, spec);
  return {
    cells: demandOf(release, { ...spec, flavor: cellsOf }).cells,
    devices: demandOf(release, { ...spec, flavor: devicesOf }).devices,
  };
}
