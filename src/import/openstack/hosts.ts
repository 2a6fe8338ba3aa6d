import type { HostEntry } from '../../scenario/types.ts';
import { perResource, RESOURCES, type Resource, type Stocks } from './capacity.ts';
import { commandFor } from './kinds.ts';
import type { Machine } from './machines.ts';
import type { Notes } from './notes.ts';
import type { Amounts } from './usage.ts';

/** So large that disk neither runs out nor tells hosts apart. */
const AMPLE_DISK_GB = 1_000_000;
const ASSUMED_SIZE = { VCPU: 64, MEMORY_MB: 262_144 };

export const isSized = ({ VCPU, MEMORY_MB }: Stocks): boolean => Boolean(VCPU.total && MEMORY_MB.total);

/** Drops what is undefined, which then stays out of the scenario file. */
export function compact<Entry extends object>(entry: Entry): Entry {
  return Object.fromEntries(Object.entries(entry).filter(([, value]) => value !== undefined)) as Entry;
}

interface HostFacts {
  readonly stocks: Stocks;
  readonly reserved: Record<Resource, number | undefined>;
  readonly leaked: Amounts;
  /** What its listed servers need. */
  readonly demand: Amounts;
  readonly zone: string | undefined;
  /** A host's CPU flags fill a page, so they are kept only where a flavor asks for them. */
  readonly withCpuInfo: boolean;
}

export function hostEntryOf({ name, node, service }: Machine, facts: HostFacts, notes: Notes): HostEntry {
  const { stocks, reserved, leaked, demand } = facts;
  const hypervisor = node?.hypervisor;
  const [status, state] = [service?.status ?? hypervisor?.status, service?.state ?? hypervisor?.state];
  if (!status)
    notes.add(
      `nothing says whether {} is disabled, so it is taken as enabled${state ? '' : ' and up'}. ${commandFor('service')} says.`,
      name,
    );
  if (!isSized(stocks)) {
    notes.add(
      `no file gives the size of any host, so {} got a made-up ${ASSUMED_SIZE.VCPU} vCPUs and ${ASSUMED_SIZE.MEMORY_MB} MB, or more if needed, and ample disk. ${commandFor('inventory')} gives sizes; hypervisors have none from microversion 2.88.`,
      name,
    );
  } else if (stocks.DISK_GB.total === undefined) {
    notes.add(
      `the disk of {} is unknown or shared, so it was set to ${AMPLE_DISK_GB} GB and never runs out. ${commandFor('inventory')} gives local disk.`,
      name,
    );
  }
  const leaks = RESOURCES.filter((resource) => leaked[resource] > 0);
  if (leaks.length > 0) {
    notes.add(
      'Placement counts more on {} than the servers there need. The rest is kept as "leaked": allocations left behind, moves under way or servers missing from the list.',
      name,
    );
  }
  const ratio = perResource((resource) => stocks[resource].ratio);
  return compact({
    name,
    vcpus: stocks.VCPU.total ?? Math.max(ASSUMED_SIZE.VCPU, 2 * demand.VCPU),
    memory_mb: stocks.MEMORY_MB.total ?? Math.max(ASSUMED_SIZE.MEMORY_MB, 2 * demand.MEMORY_MB),
    disk_gb: stocks.DISK_GB.total ?? AMPLE_DISK_GB,
    cpu_allocation_ratio: ratio.VCPU,
    ram_allocation_ratio: ratio.MEMORY_MB,
    disk_allocation_ratio: ratio.DISK_GB,
    reserved_host_cpus: reserved.VCPU,
    reserved_host_memory_mb: reserved.MEMORY_MB,
    reserved_host_disk_mb: reserved.DISK_GB && reserved.DISK_GB * 1024,
    availability_zone: facts.zone,
    disabled: status === 'disabled' ? true : undefined,
    up: state === 'down' ? false : undefined,
    leaked: leaks.length > 0 ? Object.fromEntries(leaks.map((resource) => [resource, leaked[resource]])) : undefined,
    hypervisor_type: hypervisor?.type === 'QEMU' ? undefined : hypervisor?.type,
    hypervisor_version: hypervisor?.version,
    cpu_info: facts.withCpuInfo ? hypervisor?.cpuInfo : undefined,
  });
}
