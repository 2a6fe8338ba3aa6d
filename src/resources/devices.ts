import type { Topology } from '../nova/topology.ts';
// PCI devices, counted as one pool for each alias on a host.

import { parseInteger } from '../nova/numbers.ts';
import type { Amounts, HostSpec, HostUsage } from '../nova/views.ts';

/** Aliases are users' names, so one may be `constructor`. */
const amountOf = (amounts: Amounts, alias: string): number => (Object.hasOwn(amounts, alias) && amounts[alias]) || 0;

export function sumOfAmounts(requests: readonly (Amounts | undefined)[]): Amounts {
  const sums = new Map<string, number>();
  for (const [alias, count] of requests.flatMap((each) => Object.entries(each ?? {}))) {
    sums.set(alias, (sums.get(alias) ?? 0) + count);
  }
  return Object.fromEntries([...sums].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Reads a request such as `a100:2,nic:1`. It gives `undefined` for one that is malformed. */
export function parseDevices(text: string): Amounts | undefined {
  const requests = text.split(',').map((entry) => {
    const [alias = '', count = '', extra] = entry.split(':');
    return extra === undefined && parseInteger(count) >= 0 ? { [alias.trim()]: parseInteger(count) } : undefined;
  });
  return requests.includes(undefined) ? undefined : sumOfAmounts(requests);
}

type Pools = Pick<HostSpec, 'pci_devices'> & Pick<HostUsage, 'pci_used'>;

/** The first alias of which the host has too few left. */
export function lackingDevice({ pci_devices = {}, pci_used = {} }: Pools, wanted: Amounts = {}): string | undefined {
  return Object.keys(wanted).find(
    (alias) => amountOf(pci_used, alias) + amountOf(wanted, alias) > amountOf(pci_devices, alias),
  );
}

export function freeDevices({ pci_devices, pci_used = {} }: Pools): number {
  let free = 0;
  for (const alias in pci_devices) free += Math.max(amountOf(pci_devices, alias) - amountOf(pci_used, alias), 0);
  return free;
}

export function pciAliasesOf({ settings, hosts }: Topology): Set<string> {
  const pools = [...hosts.values()].flatMap(({ pci_devices = {} }) => Object.keys(pci_devices));
  return new Set([...settings.pci.alias, ...pools]);
}
