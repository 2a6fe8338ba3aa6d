import type { Host } from '../nova/topology.ts';
import type { Amounts, HostSpec, Resources } from '../nova/views.ts';

/** A provider's stock of one resource class. What is left out has Placement's default. */
interface Inventory {
  readonly total: number;
  /** 0 by default. */
  readonly reserved?: number;
  /** 1 by default. */
  readonly allocation_ratio?: number;
  /** 1 by default. */
  readonly min_unit?: number;
  /** 2,147,483,647 by default, not the total. */
  readonly max_unit?: number;
  /** 1 by default. */
  readonly step_size?: number;
}

/** By resource class. A host has none of a class that is left out. */
type Inventories = Readonly<Record<string, Inventory>>;

export const STANDARD_CLASSES = ['VCPU', 'MEMORY_MB', 'DISK_GB'] as const;

export const NO_RESOURCES: Resources = { VCPU: 0, MEMORY_MB: 0, DISK_GB: 0 };

const DEFAULT_MAX_UNIT = 2 ** 31 - 1;
const inventoriesByHost = new WeakMap<Host, Inventories>();

export function wholeGigabytes(megabytes: number): number {
  return Math.ceil(megabytes / 1024);
}

// No tolerance, as in Placement: 100 at ratio 1.15 is just under 115, so it holds 114.
export function usable({ total, reserved = 0, allocation_ratio = 1 }: Inventory): number {
  return Math.floor((total - reserved) * allocation_ratio);
}

/** Whether Placement grants `amount` on top of `used`. */
export function fitsInventory(inventory: Inventory, used: number, amount: number): boolean {
  const { min_unit = 1, max_unit = DEFAULT_MAX_UNIT, step_size = 1 } = inventory;
  return used + amount <= usable(inventory) && amount >= min_unit && amount <= max_unit && amount % step_size === 0;
}

/** What a host has beyond the three standard classes, by class. */
export function furtherTotals({ numa = [], resources = {} }: Pick<HostSpec, 'numa' | 'resources'>): Amounts {
  const dedicated = numa.reduce((sum, cell) => sum + cell.dedicated, 0);
  const others = Object.entries(resources).sort(([a], [b]) => (a < b ? -1 : 1));
  return { ...(dedicated > 0 && { PCPU: dedicated }), ...Object.fromEntries(others) };
}

function reported(total: number, reserved: number, allocation_ratio: number): Inventory {
  return { total, reserved, allocation_ratio, min_unit: 1, max_unit: total, step_size: 1 };
}

/** The inventories that a compute node reports. No ratio lets one server exceed the physical total. */
export function inventoriesOf(host: Host): Inventories {
  const known = inventoriesByHost.get(host);
  if (known) return known;
  const inventories = {
    ...(host.vcpus > 0 && { VCPU: reported(host.vcpus, host.reserved_host_cpus, host.cpu_allocation_ratio) }),
    MEMORY_MB: reported(host.memory_mb, host.reserved_host_memory_mb, host.ram_allocation_ratio),
    DISK_GB: reported(host.disk_gb, wholeGigabytes(host.reserved_host_disk_mb), host.disk_allocation_ratio),
    ...Object.fromEntries(Object.entries(furtherTotals(host)).map(([name, total]) => [name, reported(total, 0, 1)])),
  };
  inventoriesByHost.set(host, inventories);
  return inventories;
}

/** Whether Placement grants `request` on a host whose allocations sum to `used`. An amount of 0 is not requested. */
export function fitsHost(host: Host, used: Resources, request: Resources): boolean {
  const inventories = inventoriesOf(host);
  for (const name in request) {
    const amount = request[name] as number;
    if (amount === 0) continue;
    const inventory = inventories[name];
    if (!inventory || !fitsInventory(inventory, used[name] ?? 0, amount)) return false;
  }
  return true;
}

/** The most that a host's allocations may sum to, in whole units. */
export function capacityOf(host: Host): Resources {
  const capacity = { ...NO_RESOURCES };
  const inventories = inventoriesOf(host);
  for (const name in inventories) capacity[name] = usable(inventories[name] as Inventory);
  return capacity;
}

/** `a + b`, or `a - b` when `sign` is -1. */
export function addResources(a: Resources, b: Resources, sign: 1 | -1 = 1): Resources {
  const sum = { ...a };
  for (const name in b) sum[name] = (sum[name] ?? 0) + sign * (b[name] as number);
  return sum;
}

/** The classes of which more is used than there is. */
export function exceededClasses(used: Resources, capacity: Resources): string[] {
  return Object.keys(used).filter((name) => (used[name] as number) > Math.max(capacity[name] ?? 0, 0));
}
