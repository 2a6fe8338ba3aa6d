import { allocatedOn } from '../../actors/compute/accounting.ts';
import type { CloudView } from '../../actors/deployment.ts';
import { countOf, hardwareOn } from '../cloud/read-hardware.ts';
import { capacityOf } from '../resources/capacity.ts';
import { HUGE_PAGES } from '../resources/cells.ts';

export type Shares = readonly (readonly [name: string, share: number])[];

/**
 * The share in use of what the hosts that begin up have: Placement's classes as it counts them, and the rest as the
 * guests take it. It is empty for a cloud of plain hosts.
 */
export function sharesInUse(view: CloudView): Shares {
  const hosts = [...view.env.hosts.values()].filter(({ up }) => up);
  if (!hosts.some(({ numa, resources, pci_devices }) => numa ?? resources ?? pci_devices)) return [];
  const sums = new Map<string, readonly [used: number, total: number]>();
  const add = (name: string, used: number, total = 0): void => {
    const [usedSoFar, totalSoFar] = sums.get(name) ?? [0, 0];
    if (total > 0) sums.set(name, [usedSoFar + used, totalSoFar + total]);
  };
  for (const host of hosts) {
    const allocated = allocatedOn(view, host.name);
    for (const [name, total] of Object.entries(capacityOf(host))) add(name, allocated[name] ?? 0, total);
    const { cells = [], devices = [] } = hardwareOn(view, host.name);
    for (const [index, { used }] of cells.entries()) {
      add('dedicated CPUs', used.pins.length, host.numa?.[index]?.dedicated);
      for (const size of HUGE_PAGES) add(size, used[size], host.numa?.[index]?.[size]);
    }
    for (const { alias, used } of devices) add(`${alias} devices`, used, countOf(host.pci_devices, alias));
  }
  const cpusFirst = [...sums].sort(([a], [b]) => Number(b === 'VCPU') - Number(a === 'VCPU'));
  return cpusFirst.map(([name, [used, total]]) => [name, used / total]);
}
