import type { Settings } from '../../nova/options.ts';
import type { FlavorEntry } from '../../scenario/types.ts';
import { perResource, RESOURCES, type Resource, type Stocks } from './capacity.ts';
import { commandFor } from './kinds.ts';
import type { Machine } from './machines.ts';
import type { Notes } from './notes.ts';

export type Amounts = Record<Resource, number>;

export interface Residents {
  /** The flavors of the listed servers, undefined where one is not known. */
  readonly flavors: readonly (FlavorEntry | undefined)[];
  /** Whether the files hold a server list at all. */
  readonly listed: boolean;
}

/** A host's usage, split by what explains it. */
interface Account {
  readonly reserved: Record<Resource, number | undefined>;
  readonly leaked: Amounts;
  /** Sizes for the listed servers of unknown flavor, and then for servers that no list names. */
  readonly standIns: readonly Amounts[];
}

const SMALLEST: Amounts = { VCPU: 1, MEMORY_MB: 512, DISK_GB: 0 };
const MOST_STAND_INS = 1000;

/** Placement rounds swap up to whole GiB, and the hypervisor rounds it down. */
export function demandOf(flavors: Residents['flavors'], round: (gigabytes: number) => number): Amounts {
  const sum = perResource(() => 0);
  for (const flavor of flavors) {
    if (!flavor) continue;
    sum.VCPU += flavor.vcpus;
    sum.MEMORY_MB += flavor.memory_mb;
    sum.DISK_GB += flavor.root_gb + (flavor.ephemeral_gb ?? 0) + round((flavor.swap ?? 0) / 1024);
  }
  return sum;
}

function share(amounts: Amounts, count: number): Amounts[] {
  return Array.from({ length: count }, (_, index) =>
    perResource((resource) => Math.floor(amounts[resource] / count) + (index === 0 ? amounts[resource] % count : 0)),
  );
}

/** The hypervisor's `used` includes the reserved amounts. If every server is known, they are what is left of it. */
function reservedOf(
  stocks: Stocks,
  surplus: Record<Resource, number | undefined>,
  complete: boolean,
): Partial<Amounts> {
  const plausible = RESOURCES.every((resource) => {
    const amount = surplus[resource] ?? 0;
    return amount >= 0 && amount <= (stocks[resource].total ?? 0) / 4;
  });
  const idle =
    surplus.VCPU === 0 &&
    RESOURCES.every((resource) => {
      const amount = surplus[resource] ?? 0;
      return amount >= 0 && amount <= (stocks[resource].total ?? 0);
    });
  return (complete && plausible) || idle ? surplus : {};
}

export function accountFor(
  { name, node }: Machine,
  stocks: Stocks,
  { flavors, listed }: Residents,
  settings: Settings['DEFAULT'],
  notes: Notes,
): Account {
  const unsized = flavors.filter((flavor) => !flavor).length;
  const running = node?.hypervisor?.servers;
  const unlisted = Math.max(0, (running ?? 0) - flavors.length);
  const [known, knownToTracker] = [demandOf(flavors, Math.ceil), demandOf(flavors, Math.floor)];
  const surplus = perResource((resource) => {
    const { tracked } = stocks[resource];
    return tracked === undefined ? undefined : tracked - knownToTracker[resource];
  });
  const derived = reservedOf(stocks, surplus, unsized + unlisted === 0 && (listed || running === 0));
  const reserved = perResource((resource) => stocks[resource].reserved ?? derived[resource]);
  if (stocks.VCPU.total !== undefined && stocks.VCPU.reserved === undefined) {
    const source =
      derived.VCPU === undefined
        ? "come from nova.conf or the release's defaults"
        : 'are taken to be what the hypervisor counts as used beyond the listed servers';
    notes.add(`the reserved amounts of {} ${source}. ${commandFor('inventory')} gives them.`, name);
  }

  const assumed = {
    VCPU: settings.reserved_host_cpus,
    MEMORY_MB: settings.reserved_host_memory_mb,
    DISK_GB: Math.floor(settings.reserved_host_disk_mb / 1024),
  };
  const inTracker = perResource((resource) => {
    const amount = surplus[resource];
    return amount === undefined ? undefined : amount - (reserved[resource] ?? assumed[resource]);
  });
  const unexplained = perResource((resource) => {
    const { allocated } = stocks[resource];
    return allocated === undefined ? (inTracker[resource] ?? 0) : allocated - known[resource];
  });
  if (RESOURCES.some((resource) => unexplained[resource] < 0)) {
    notes.add(
      'the listed servers and reserved amounts need more than {} reports as used, and were kept. The files may be from different moments, or a flavor was replaced by one of the same name.',
      name,
    );
  }
  if (stocks.VCPU.total !== undefined && stocks.VCPU.allocated === undefined && stocks.VCPU.tracked === undefined) {
    notes.add(
      `the usage of {} is not in the files, so only listed servers count. ${commandFor('usage')} gives it.`,
      name,
    );
  }

  // What the hypervisor counts too belongs to servers, and what only Placement counts has leaked.
  const rest = perResource((resource) => Math.max(0, unexplained[resource]));
  const hasStrangers = inTracker.VCPU === undefined ? !listed || unsized > 0 : inTracker.VCPU > 0;
  const leaks = (['VCPU', 'MEMORY_MB'] as const).some((resource) => rest[resource] > (inTracker[resource] ?? Infinity));
  const held = perResource((resource) => {
    if (!hasStrangers) return 0;
    return leaks ? Math.max(0, Math.min(rest[resource], inTracker[resource] ?? Infinity)) : rest[resource];
  });
  const room = Math.min(held.VCPU, held.MEMORY_MB);
  const count = Math.min(room, Math.max(1, unsized + Math.min(unlisted, MOST_STAND_INS)));
  const leaked = perResource((resource) =>
    stocks[resource].allocated === undefined ? 0 : rest[resource] - (count > 0 ? held[resource] : 0),
  );
  if (count < unsized) {
    notes.add('nothing tells the size of the servers of unknown flavor on {}, so each got 1 vCPU and 512 MB.', name);
    return { reserved, leaked, standIns: Array.from({ length: unsized }, () => SMALLEST) };
  }
  return { reserved, leaked, standIns: share(held, count) };
}
