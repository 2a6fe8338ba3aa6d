// Decides which hosts the CPU sets of nova.conf describe.

import type { CpuSets, Setup } from '../setup.ts';
import { commandFor } from './kinds.ts';
import type { Machine } from './machines.ts';
import type { Notes } from './notes.ts';

const inPlacement = ({ node }: Machine): boolean =>
  ['VCPU', 'PCPU'].some((resource) => node?.inventory.get(resource)?.total !== undefined);

/** Undefined if no listing counts the host's CPUs. A hypervisor counts only the shared ones. */
function agrees(machine: Machine, { shared, dedicated }: CpuSets): boolean | undefined {
  const total = (resource: string): number => machine.node?.inventory.get(resource)?.total ?? 0;
  if (inPlacement(machine)) return total('VCPU') === shared && total('PCPU') === dedicated;
  const listed = machine.node?.hypervisor?.vcpus;
  return listed === undefined ? undefined : listed === shared;
}

/** One compute node's nova.conf need not be that of all, so where it fits some listed hosts it is theirs alone. */
export function cpuSetsByHost(machines: readonly Machine[], setup: Setup, notes: Notes): Map<Machine, CpuSets> {
  const { cpuSets: common, ofHosts } = setup;
  const fitsSome = common !== undefined && machines.some((machine) => agrees(machine, common));
  const result = new Map<Machine, CpuSets>();
  for (const machine of machines) {
    const own = ofHosts?.get(machine.name)?.cpuSets;
    const sets = own === undefined ? common : own;
    if (!sets) continue;
    const listed = machine.node?.hypervisor?.vcpus ?? 0;
    if (agrees(machine, sets) !== false) result.set(machine, sets);
    else if (inPlacement(machine)) {
      notes.add('the CPU sets of nova.conf differ from the inventory of {}, which was used instead.', machine.name);
    } else if (own || (!fitsSome && sets.shared + sets.dedicated <= listed)) {
      result.set(machine, sets);
      notes.add(
        `the CPU sets of nova.conf were applied to {}, though the hypervisor counts other vCPUs. ${commandFor('inventory')} gives the CPUs that Nova uses.`,
        machine.name,
      );
    } else {
      notes.add(
        `the CPU sets of nova.conf do not match the vCPUs of {}, and were not applied there. ${commandFor('inventory')} gives the CPUs that Nova uses.`,
        machine.name,
      );
    }
  }
  return result;
}
