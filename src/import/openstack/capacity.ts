import { quoted } from '../../base/printable.ts';
import { commandFor } from './kinds.ts';
import type { Machine } from './machines.ts';
import type { Notes } from './notes.ts';
import { errorAt } from './sheet.ts';

export const RESOURCES = ['VCPU', 'MEMORY_MB', 'DISK_GB'] as const;
export type Resource = (typeof RESOURCES)[number];

export function perResource<Value>(valueFor: (resource: Resource) => Value): Record<Resource, Value> {
  return { VCPU: valueFor('VCPU'), MEMORY_MB: valueFor('MEMORY_MB'), DISK_GB: valueFor('DISK_GB') };
}

/** One resource of one host, as far as the files tell. */
export interface Stock {
  readonly total?: number;
  readonly reserved?: number;
  readonly ratio?: number;
  /** Placement's figure: servers and leaked allocations. */
  readonly allocated?: number;
  /** The hypervisor's figure: servers and the reserved amount. */
  readonly tracked?: number;
}

export type Stocks = Record<Resource, Stock>;

/** The model has one kind of CPU, so shared and dedicated ones are pooled with their capacity kept. */
function pool(shared: Stock, dedicated: Stock): Stock {
  const sum = (amountOf: (stock: Stock) => number | undefined): number =>
    (amountOf(shared) ?? 0) + (amountOf(dedicated) ?? 0);
  const usable = ({ total = 0, reserved = 0 }: Stock): number => total - reserved;
  const capacity = sum((stock) => Math.floor(usable(stock) * (stock.ratio ?? 1)));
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

export function stocksOf(machine: Machine, notes: Notes): Stocks {
  const { hypervisor, inventory } = machine.node ?? {};
  const stocks = perResource((resource) => placementStock(machine, resource, notes));
  if (inventory?.has('PCPU')) {
    stocks.VCPU = pool(stocks.VCPU, placementStock(machine, 'PCPU', notes));
    notes.add('dedicated CPUs (PCPU) are not modelled, and count as VCPU on {}.', machine.name);
  }
  for (const resource of inventory?.keys() ?? []) {
    if (resource !== 'PCPU' && !(resource in stocks))
      notes.add('these resource classes are not modelled: {}.', resource);
  }
  const totals = { VCPU: hypervisor?.vcpus, MEMORY_MB: hypervisor?.memoryMb, DISK_GB: hypervisor?.diskGb };
  const tracked = { VCPU: hypervisor?.vcpusUsed, MEMORY_MB: hypervisor?.memoryMbUsed, DISK_GB: hypervisor?.diskGbUsed };
  const inPlacement = stocks.VCPU.total !== undefined;
  if (!inPlacement && totals.VCPU) {
    notes.add(
      `no inventory for {}: allocation ratios come from nova.conf or the release's defaults, and leaked allocations are unknown. ${commandFor('inventory')} gives both.`,
      machine.name,
    );
  }
  return perResource((resource) => {
    // Disk that a host's inventory lacks comes from a shared provider, whatever the hypervisor reports.
    if (inPlacement && resource === 'DISK_GB' && stocks.DISK_GB.total === undefined) return {};
    return {
      ...stocks[resource],
      total: stocks[resource].total ?? (totals[resource] || undefined),
      tracked: tracked[resource],
    };
  });
}
