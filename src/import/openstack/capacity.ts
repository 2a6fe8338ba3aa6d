import { quoted } from '../../base/printable.ts';
import { releaseOf } from '../../nova/releases.ts';
import { STANDARD_CLASSES, usable } from '../../resources/capacity.ts';
import type { CpuSets, Setup } from '../setup.ts';
import { commandFor } from './kinds.ts';
import type { Machine } from './machines.ts';
import type { Notes } from './notes.ts';
import { errorAt } from './sheet.ts';

export const RESOURCES = STANDARD_CLASSES;
export type Resource = (typeof RESOURCES)[number];

export type Amounts = Record<Resource, number>;

export function perResource<Value>(valueFor: (resource: Resource) => Value): Record<Resource, Value> {
  return { VCPU: valueFor('VCPU'), MEMORY_MB: valueFor('MEMORY_MB'), DISK_GB: valueFor('DISK_GB') };
}

/** One resource of one host, as far as the files tell. */
interface Stock {
  readonly total?: number;
  readonly reserved?: number;
  readonly ratio?: number;
  /** Placement's figure: servers and leaked allocations. */
  readonly allocated?: number;
  /** The hypervisor's figure: servers and the reserved amount. */
  readonly tracked?: number;
}

/** A hypervisor's usage does not tell shared CPUs from dedicated ones, so that of `VCPU` includes that of `PCPU`. */
export type Stocks = Record<Resource, Stock> & { readonly PCPU?: Pick<Stock, 'total' | 'allocated'> };

/** What can be allocated, for a class that a scenario gives no reserve and no ratio. */
export const usableOf = ({ total = 0, reserved = 0, ratio = 1 }: Stock): number =>
  Math.max(0, usable({ total, reserved, allocation_ratio: ratio }));

/** Before Train the model has one kind of CPU, so shared and dedicated ones are pooled with their capacity kept. */
function pool(shared: Stock, dedicated: Stock): Stock {
  const sum = (amountOf: (stock: Stock) => number | undefined): number =>
    (amountOf(shared) ?? 0) + (amountOf(dedicated) ?? 0);
  const usable = ({ total = 0, reserved = 0 }: Stock): number => total - reserved;
  const capacity = sum(usableOf);
  return {
    total: sum(({ total }) => total),
    reserved: sum(({ reserved }) => reserved),
    ratio: capacity > 0 ? Math.ceil((capacity / sum(usable)) * 1e6) / 1e6 : 1,
    allocated: dedicated.allocated === undefined ? undefined : sum(({ allocated }) => allocated),
  };
}

function placementStock({ name, node }: Machine, resource: string, notes: Notes): Stock {
  const entry = node?.inventory.get(resource);
  if (!entry) return {};
  const { total, reserved, ratio, used, maxUnit, stepped, place } = entry;
  if (total !== undefined && (reserved ?? 0) > total) {
    throw errorAt(place, `${quoted(name)} reserves ${reserved} ${resource}, more than its total of ${total}.`);
  }
  if (total !== undefined && ratio === undefined) {
    notes.add(
      "the inventory of {} has no allocation ratios, so they come from nova.conf or the release's defaults.",
      name,
    );
  }
  if (stepped || (maxUnit ?? total) !== total) {
    notes.add('min_unit, max_unit and step_size are not modelled: one server may take up to the total on {}.', name);
  }
  // To a scenario a ratio of 0 means unset, but to Placement it means no capacity.
  return ratio === 0
    ? { total, reserved: total, ratio: 1, allocated: used }
    : { total, reserved, ratio, allocated: used };
}

function listedStocks(machine: Machine, notes: Notes): Record<Resource, Stock> {
  const { hypervisor, inventory } = machine.node ?? {};
  const stocks = perResource((resource) => placementStock(machine, resource, notes));
  const totals = { VCPU: hypervisor?.vcpus, MEMORY_MB: hypervisor?.memoryMb, DISK_GB: hypervisor?.diskGb };
  const tracked = { VCPU: hypervisor?.vcpusUsed, MEMORY_MB: hypervisor?.memoryMbUsed, DISK_GB: hypervisor?.diskGbUsed };
  const inPlacement = (stocks.VCPU.total ?? inventory?.get('PCPU')?.total) !== undefined;
  if (!inPlacement && totals.MEMORY_MB) {
    notes.add(
      `no inventory for {}: allocation ratios come from nova.conf or the release's defaults, and leaked allocations are unknown. ${commandFor('inventory')} gives both.`,
      machine.name,
    );
  }
  return perResource((resource) => {
    const stock = { ...stocks[resource], tracked: tracked[resource] };
    if (!inPlacement || stock.total !== undefined)
      return { ...stock, total: stock.total ?? (totals[resource] || undefined) };
    // Disk that a host's inventory lacks comes from a shared provider, whatever the hypervisor reports.
    if (resource === 'DISK_GB') return {};
    return resource === 'VCPU'
      ? { ...stock, total: 0, reserved: 0 }
      : { ...stock, total: totals[resource] || undefined };
  });
}

/** An inventory is what the host made of its own file, so the file counts only where that is missing. */
function withOwnOptions(
  stocks: Record<Resource, Stock>,
  { name }: Machine,
  setup: Setup,
  notes: Notes,
): Record<Resource, Stock> {
  const options = setup.ofHosts?.get(name)?.options ?? {};
  const diskMb = options.reserved_host_disk_mb;
  const own = {
    VCPU: [options.cpu_allocation_ratio, options.reserved_host_cpus],
    MEMORY_MB: [options.ram_allocation_ratio, options.reserved_host_memory_mb],
    DISK_GB: [options.disk_allocation_ratio, diskMb && diskMb / 1024],
  };
  return perResource((resource) => {
    const [ownRatio, ownReserve] = own[resource];
    const { total, ratio = ownRatio, reserved = ownReserve } = stocks[resource];
    const differs =
      ratio !== (ownRatio ?? ratio) || (ownReserve !== undefined && Math.ceil(ownReserve) !== Math.ceil(reserved ?? 0));
    if (differs && total !== 0)
      notes.add('the inventory of {} differs from its own nova.conf, and was used instead.', name);
    if (total === undefined || (reserved ?? 0) <= total) return { ...stocks[resource], ratio, reserved };
    notes.add(`the nova.conf of {} reserves more ${resource} than the host has, so all of it is reserved.`, name);
    return { ...stocks[resource], ratio, reserved: total };
  });
}

export function stocksOf(machine: Machine, cpuSets: CpuSets | undefined, setup: Setup, notes: Notes): Stocks {
  const listed = listedStocks(machine, notes);
  const VCPU = {
    ...listed.VCPU,
    ...(cpuSets && { total: cpuSets.shared }),
    ...(cpuSets?.shared === 0 && { reserved: 0 }),
  };
  const stocks = withOwnOptions({ ...listed, VCPU }, machine, setup, notes);
  const dedicated = { total: cpuSets?.dedicated, ...placementStock(machine, 'PCPU', notes) };
  if (!dedicated.total) return stocks;
  if (!releaseOf(setup.release).has.resources) {
    notes.add(
      `dedicated CPUs (PCPU) are modelled only from Train on, so for ${setup.release} they count as VCPU on {}.`,
      machine.name,
    );
    return { ...stocks, VCPU: { ...pool(stocks.VCPU, dedicated), tracked: stocks.VCPU.tracked } };
  }
  // A scenario's host must have some CPU, even if all are reserved.
  if (usableOf(dedicated) === 0)
    return VCPU.total ? stocks : { ...stocks, VCPU: { ...VCPU, total: dedicated.total, reserved: dedicated.total } };
  const allocated = dedicated.allocated === undefined ? VCPU.allocated : dedicated.allocated + (VCPU.allocated ?? 0);
  return {
    ...stocks,
    VCPU: { ...stocks.VCPU, allocated },
    PCPU: { total: usableOf(dedicated), allocated: dedicated.allocated },
  };
}
