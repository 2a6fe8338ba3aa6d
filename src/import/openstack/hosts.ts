import type { HostEntry } from '../../scenario/types.ts';
import { type Amounts, perResource, RESOURCES, type Resource, type Stocks } from './capacity.ts';
import { isDisabledInPlacement } from './devices.ts';
import { commandFor } from './kinds.ts';
import type { Machine } from './machines.ts';
import type { Notes } from './notes.ts';

/** So large that disk neither runs out nor tells hosts apart. */
const AMPLE_DISK_GB = 1_000_000;
const ASSUMED_SIZE = { VCPU: 64, MEMORY_MB: 262_144 };

export const isSized = ({ VCPU, PCPU, MEMORY_MB }: Stocks): boolean => Boolean((VCPU.total || PCPU) && MEMORY_MB.total);

/** Drops what is undefined, which then stays out of the scenario file. */
export function compact<Entry extends object>(entry: Entry): Entry {
  return Object.fromEntries(Object.entries(entry).filter(([, value]) => value !== undefined)) as Entry;
}

interface HostFacts {
  readonly stocks: Stocks;
  readonly reserved: Record<Resource, number | undefined>;
  readonly leaked: Amounts & { readonly PCPU: number };
  /** What its listed servers need. */
  readonly demand: Amounts;
  readonly zone: string | undefined;
  /** A host's CPU flags fill a page, so they are kept only where a flavor asks for them. */
  readonly withCpuInfo: boolean;
}

export function hostEntryOf(machine: Machine, facts: HostFacts, notes: Notes): HostEntry {
  const { name, node, service } = machine;
  const { stocks, reserved, leaked, demand } = facts;
  const hypervisor = node?.hypervisor;
  const [status, state] = [service?.status ?? hypervisor?.status, service?.state ?? hypervisor?.state];
  if (isDisabledInPlacement(machine) && status === 'enabled') {
    notes.add(
      'the service of {} is enabled, but its trait COMPUTE_STATUS_DISABLED keeps servers away, so it is taken as disabled.',
      name,
    );
  }
  if (service?.inDownCell) {
    notes.add(
      'the API could not reach the cell of {}, so it is taken as down. Remove "up: false" once the cell is back.',
      name,
    );
  } else if (!status && !node?.traits)
    notes.add(
      `nothing says whether {} is disabled, so it is taken as enabled${state ? '' : ' and up'}. ${commandFor('service')} says.`,
      name,
    );
  if (!isSized(stocks)) {
    notes.add(
      `no file gives the size of any host, so {} got a made-up ${ASSUMED_SIZE.VCPU} vCPUs and ${ASSUMED_SIZE.MEMORY_MB} MB, or what its servers and CPU sets call for, and ample disk. ${commandFor('inventory')} gives sizes; hypervisors have none from microversion 2.88.`,
      name,
    );
  } else if (stocks.DISK_GB.total === undefined) {
    notes.add(
      `the disk of {} is unknown or shared, so it was set to ${AMPLE_DISK_GB} GB and never runs out. ${commandFor('inventory')} gives local disk.`,
      name,
    );
  }
  const leaks = [...RESOURCES, 'PCPU' as const].filter((resource) => leaked[resource] > 0);
  if (leaks.length > 0) {
    notes.add(
      'Placement counts more on {} than the servers there need. The rest is kept as "leaked": allocations left behind, moves under way or servers missing from the list.',
      name,
    );
  }
  const ratio = perResource((resource) => stocks[resource].ratio);
  return compact({
    name,
    vcpus: stocks.VCPU.total ?? Math.max(ASSUMED_SIZE.VCPU, 2 * demand.VCPU, reserved.VCPU ?? 0),
    memory_mb:
      stocks.MEMORY_MB.total ?? Math.max(ASSUMED_SIZE.MEMORY_MB, 2 * demand.MEMORY_MB, 2 * (reserved.MEMORY_MB ?? 0)),
    disk_gb: stocks.DISK_GB.total ?? AMPLE_DISK_GB,
    cpu_allocation_ratio: ratio.VCPU,
    ram_allocation_ratio: ratio.MEMORY_MB,
    disk_allocation_ratio: ratio.DISK_GB,
    reserved_host_cpus: reserved.VCPU,
    reserved_host_memory_mb: reserved.MEMORY_MB,
    reserved_host_disk_mb: reserved.DISK_GB && reserved.DISK_GB * 1024,
    availability_zone: facts.zone,
    disabled: status === 'disabled' || isDisabledInPlacement(machine) ? true : undefined,
    up: state === 'down' || service?.inDownCell ? false : undefined,
    leaked: leaks.length > 0 ? Object.fromEntries(leaks.map((resource) => [resource, leaked[resource]])) : undefined,
    hypervisor_type: hypervisor?.type === 'QEMU' ? undefined : hypervisor?.type,
    hypervisor_version: hypervisor?.version,
    cpu_info: facts.withCpuInfo ? hypervisor?.cpuInfo : undefined,
  });
}
