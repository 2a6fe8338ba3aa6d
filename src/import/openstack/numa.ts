// Gives a host the cells that no listing shows, and says what was assumed.

import { releaseOf } from '../../nova/releases.ts';
import { hugeMb, isPinned } from '../../resources/cells.ts';
import { fitRules } from '../../resources/fit.ts';
import type { HostEntry, ServerEntry } from '../../scenario/types.ts';
import { isMapping } from '../../scenario/values.ts';
import type { CpuSets, Setup } from '../setup.ts';
import type { Flavors } from './flavors.ts';
import { layOut } from './layout.ts';
import type { Machine } from './machines.ts';
import type { Notes } from './notes.ts';

const CORRECT = `To correct that, edit the host's "numa" after "numactl --hardware" and its CPU sets.`;

/** Old releases report no cells, but libvirt then counts a socket for each. */
export function listedCells({ node }: Machine): number | undefined {
  const topology = node?.hypervisor?.cpuInfo?.topology;
  return isMapping(topology) ? Number(topology.cells ?? topology.sockets) || undefined : undefined;
}

interface Occupied {
  readonly machine: Machine;
  readonly host: HostEntry;
  readonly servers: readonly ServerEntry[];
  /** The host's PCPU. */
  readonly dedicated: number;
  readonly cpuSets: CpuSets | undefined;
}

/** A host that sets neither of the newer CPU sets pins guests to the CPUs that it reports as VCPU. */
function pinnableCpus(
  { host, servers, dedicated, cpuSets }: Occupied,
  flavors: Flavors,
  setup: Setup,
  notes: Notes,
): number {
  if (dedicated > 0 || (cpuSets && !cpuSets.isLegacy)) return dedicated;
  const isReached = flavors.fallBack && !setup.settings.workarounds.disable_fallback_pcpu_query;
  if (servers.some((server) => isPinned(flavors.demandOf(server).cells)) || (cpuSets && isReached)) {
    notes.add(
      'without PCPU, {} pins servers to the CPUs that it shares. These are counted both as dedicated and as shared, so pinned servers hold PCPU there, and leave VCPU free for others.',
      host.name,
    );
    return host.vcpus;
  }
  if (isReached) {
    notes.add(
      'no PCPU is known on {}, so pinned flavors cannot run there. Nova does pin on a host that sets neither cpu_dedicated_set nor cpu_shared_set: for such a host, set "dedicated" in its "numa".',
      host.name,
    );
  }
  return 0;
}

/** The host with cells, and its servers in an order in which they fit those. */
export function withNuma(
  occupied: Occupied,
  flavors: Flavors,
  setup: Setup,
  notes: Notes,
): { host: HostEntry; servers: ServerEntry[] } {
  const { machine, host } = occupied;
  const { release, settings } = setup;
  const { cpu_allocation_ratio, ram_allocation_ratio } = settings.DEFAULT;
  const site = {
    whole: { dedicated: pinnableCpus(occupied, flavors, setup, notes), shared: host.vcpus, memory_mb: host.memory_mb },
    ratios: { cpu_allocation_ratio, ram_allocation_ratio, ...host },
    rules: {
      ...fitRules({ release, settings, quirks: releaseOf(release).quirks }),
      settlesEarly: false,
      confusesCells: false,
    },
  };
  const asking = occupied.servers.map((server) => ({ server, cells: flavors.demandOf(server).cells }));
  const guests = asking.filter(({ cells }) => cells);
  const listed = listedCells(machine);
  const layout = layOut(
    site,
    listed ?? 1,
    guests.map(({ cells = [] }) => cells),
  );

  if (!layout.isEven || layout.cells.length !== (listed ?? 1)) {
    notes.add(
      `no listing gives NUMA cells, so the number and sizes of those of {} were assumed such that its servers fit. ${CORRECT}`,
      host.name,
    );
  } else if (listed) {
    notes.add(`{} got as many NUMA cells as cpu_info says, and they were assumed to be equal. ${CORRECT}`, host.name);
  } else {
    notes.add(
      `no listing gives NUMA cells, so one cell was assumed on {}, which fits larger servers than several cells would, and none that needs several. ${CORRECT} "openstack --os-compute-api-version 2.87 hypervisor show" gives their number.`,
      host.name,
    );
  }
  if (layout.cells.some((cell) => hugeMb(cell) > 0)) {
    notes.add('{} was assumed to have just the huge pages that its servers use, with none free.', host.name);
  }
  const fitting = new Set(layout.order.flatMap((index) => guests[index] ?? []));
  const servers = [...fitting, ...asking.filter((each) => !fitting.has(each))].map((each) => {
    const { server, cells } = each;
    if (!cells || fitting.has(each)) return server;
    notes.add(
      "no cells were found that hold these servers beside the others, so they got copies of their flavors that ask for none: {}. A flavor's extra specs may have changed since they were booted.",
      server.name,
    );
    return { ...server, flavor: flavors.withoutCells(server.flavor, host.vcpus > 0) };
  });
  return { host: { ...host, numa: layout.cells }, servers };
}
