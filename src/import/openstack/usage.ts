import type { Settings } from '../../nova/options.ts';
import { type Amounts, perResource, RESOURCES, type Resource, type Stocks } from './capacity.ts';
import type { Flavors, Needs, StandIn } from './flavors.ts';
import { commandFor } from './kinds.ts';
import type { Machine } from './machines.ts';
import type { Notes } from './notes.ts';
import type { Resident } from './servers.ts';

interface Residents {
  /** What the listed servers take, undefined where a flavor is not known. */
  readonly needs: readonly (Needs | undefined)[];
  /** Whether the files hold a server list at all. */
  readonly listed: boolean;
  /** How many cells the host has. */
  readonly cells: number;
}

/** A host's usage, split by what explains it. */
interface Account {
  readonly reserved: Record<Resource, number | undefined>;
  readonly leaked: Amounts & { readonly PCPU: number };
  /** Sizes for the listed servers of unknown flavor, and then for servers that no list names. */
  readonly standIns: readonly StandIn[];
}

const SMALLEST: Amounts = { VCPU: 1, MEMORY_MB: 512, DISK_GB: 0 };
const MOST_STAND_INS = 1000;

export function sumOfNeeds(needs: Residents['needs'], by: 'allocated' | 'tracked'): Amounts {
  return perResource((resource) => needs.reduce((sum, each) => sum + (each?.[by][resource] ?? 0), 0));
}

/** A list without images does not show volumes, but a host whose disk holds none of the root disks does. */
export function withEvidentVolumes(
  residents: readonly Resident[],
  stocks: Stocks,
  flavors: Flavors,
  notes: Notes,
): readonly Resident[] {
  const diskIf = (onVolumes: boolean): number =>
    residents.reduce(
      (sum, { flavor, volume = onVolumes }) =>
        sum + (flavor === undefined ? 0 : flavors.demandOf({ flavor, volume }).resources.DISK_GB),
      0,
    );
  const { allocated } = stocks.DISK_GB;
  if (allocated !== diskIf(true) || allocated === diskIf(false)) return residents;
  notes.add('the servers on {} use no root disk there, so they are taken as booted from volumes.', residents[0]?.host);
  return residents.map((resident) => ({ ...resident, volume: resident.volume ?? true }));
}

function share(amounts: Amounts, count: number): Amounts[] {
  return Array.from({ length: count }, (_, index) =>
    perResource((resource) => Math.floor(amounts[resource] / count) + (index === 0 ? amounts[resource] % count : 0)),
  );
}

/** At least `count` stand-ins, of which some hold the `pinned` CPUs: no fewer than there are cells to spread them over. */
function standInsFor(held: Amounts, pinned: number, count: number, cells: number): StandIn[] {
  if (pinned === 0) return share(held, count);
  const ofPinned = perResource((resource) => Math.floor((held[resource] * pinned) / held.VCPU));
  const ofShared = perResource((resource) => held[resource] - ofPinned[resource]);
  const pinnedCount = Math.min(pinned, Math.max(cells, Math.ceil((count * pinned) / held.VCPU)));
  const sharedCount = Math.min(ofShared.VCPU, Math.max(1, count - pinnedCount));
  return [
    ...share(ofPinned, pinnedCount).map((amounts) => ({ ...amounts, isPinned: true })),
    ...share(ofShared, sharedCount),
  ].map((standIn) => ({ ...standIn, MEMORY_MB: Math.max(1, standIn.MEMORY_MB) }));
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
  { needs, listed, cells }: Residents,
  settings: Settings['DEFAULT'],
  notes: Notes,
): Account {
  const unsized = needs.filter((each) => !each).length;
  const running = node?.hypervisor?.servers;
  const unlisted = Math.max(0, (running ?? 0) - needs.length);
  const [known, knownToTracker] = [sumOfNeeds(needs, 'allocated'), sumOfNeeds(needs, 'tracked')];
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
    return amount === undefined ? undefined : amount - Math.floor(reserved[resource] ?? assumed[resource]);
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
  const left = perResource((resource) =>
    stocks[resource].allocated === undefined ? 0 : rest[resource] - (count > 0 ? held[resource] : 0),
  );

  // So far dedicated CPUs were counted with the shared ones.
  const { total: dedicated = 0, allocated: pinnedInUse = stocks.VCPU.total === 0 ? dedicated : 0 } = stocks.PCPU ?? {};
  const pinnedRest = Math.max(0, pinnedInUse - needs.reduce((sum, each) => sum + (each?.pinned ?? 0), 0));
  const pinnedHeld = count > 0 ? Math.min(pinnedRest, held.VCPU) : 0;
  const PCPU = Math.min(pinnedRest - pinnedHeld, left.VCPU);
  const leaked = { ...left, VCPU: left.VCPU - PCPU, PCPU };
  if (count < unsized) {
    notes.add('nothing tells the size of the servers of unknown flavor on {}, so each got 1 vCPU and 512 MB.', name);
    const smallest = { ...SMALLEST, isPinned: stocks.VCPU.total === 0 };
    return { reserved, leaked, standIns: Array.from({ length: unsized }, () => smallest) };
  }
  return { reserved, leaked, standIns: standInsFor(held, pinnedHeld, count, cells) };
}
