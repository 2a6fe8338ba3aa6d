// What a host has besides CPUs, memory and disk: further resource classes, PCI devices and traits.

import { groupBy } from '../../base/lists.ts';
import { isResourceClass } from '../../nova/names.ts';
import type { Demand } from '../../resources/demand.ts';
import { sumOfAmounts } from '../../resources/devices.ts';
import type { HostEntry } from '../../scenario/types.ts';
import type { PciAlias } from '../setup.ts';
import { RESOURCES, usableOf } from './capacity.ts';
import { LARGEST } from './cells.ts';
import { commandFor, isTrait } from './kinds.ts';
import type { Machine } from './machines.ts';
import type { Provider } from './nodes.ts';
import type { Notes } from './notes.ts';

const BASIC: readonly string[] = [...RESOURCES, 'PCPU'];
const DISABLED = 'COMPUTE_STATUS_DISABLED';

export interface CardKind {
  /** The class that stands for it. */
  readonly name: string;
  readonly resource: string;
  readonly trait: string;
}

/** A trait of the root counts for each of its children. */
export const isOfKind = ({ node }: Machine, card: Provider, { resource, trait }: Omit<CardKind, 'name'>): boolean =>
  card.inventory.has(resource) && [node, card].some((provider) => provider?.traits?.includes(trait));

interface Supply {
  readonly provider: Provider;
  readonly resource: string;
  readonly total: number;
  readonly used: number;
}

const sumOf = (supplies: readonly Supply[], key: 'total' | 'used'): number =>
  Math.min(
    LARGEST,
    supplies.reduce((sum, supply) => sum + supply[key], 0),
  );

const providersOf = ({ node }: Machine): Provider[] => (node ? [node, ...node.children] : []);

function suppliesOf(machine: Machine, notes: Notes): Supply[] {
  return providersOf(machine).flatMap((provider) =>
    [...provider.inventory.values()].flatMap((entry) => {
      const { resource, used = 0 } = entry;
      if (!BASIC.includes(resource) && isResourceClass(resource))
        return { provider, resource, total: usableOf(entry), used };
      if (!BASIC.includes(resource))
        notes.add('Placement defines no such resource classes, so they were left out: {}.', resource);
      else if (provider !== machine.node)
        notes.add('the CPUs, memory and disk of child providers were left out: {}.', provider.name);
      return [];
    }),
  );
}

export function hasDevices(machine: Machine): boolean {
  return providersOf(machine).some(
    ({ inventory, traits = [] }) => traits.length > 0 || [...inventory.keys()].some((name) => !BASIC.includes(name)),
  );
}

export const isDisabledInPlacement = ({ node }: Machine): boolean => node?.traits?.includes(DISABLED) === true;

function traitsOf(machine: Machine, notes: Notes): string[] {
  const all = new Set(providersOf(machine).flatMap(({ traits }) => traits ?? []));
  for (const name of all)
    if (!isTrait(name)) notes.add('Placement defines no such traits, so they were left out: {}.', name);
  return [...all].filter((name) => isTrait(name) && name !== DISABLED).sort();
}

function serves({ resource, provider: { traits } }: Supply, { resourceClass, required, forbidden }: PciAlias): boolean {
  if (resource !== resourceClass) return false;
  return (
    !traits || (required.every((name) => traits.includes(name)) && !forbidden.some((name) => traits.includes(name)))
  );
}

type Devices = Pick<HostEntry, 'resources' | 'pci_devices' | 'traits' | 'leaked'>;

/** `demands` are those of the host's servers. What those hold, the host has, whether or not a listing shows it. */
export function equipmentOf(
  machine: Machine,
  demands: readonly Demand[],
  aliases: readonly PciAlias[],
  cardKinds: readonly CardKind[],
  notes: Notes,
): Devices {
  const { name, node } = machine;
  const supplies = suppliesOf(machine, notes).flatMap((supply) => [
    supply,
    ...cardKinds
      .filter((kind) => kind.resource === supply.resource && isOfKind(machine, supply.provider, kind))
      .map((kind) => ({ ...supply, resource: kind.name })),
  ]);
  const held = new Map(Object.entries(sumOfAmounts(demands.map(({ resources }) => resources))));
  const pools = new Map(Object.entries(sumOfAmounts(demands.map(({ devices }) => devices))));
  const resources = new Map([...held].filter(([resource]) => !BASIC.includes(resource)));
  const unlisted = new Set([...resources.keys(), ...pools.keys()]);

  const claimed = new Set<Supply>();
  for (const [alias, kinds] of groupBy(aliases, (each) => each.name)) {
    const own = supplies.filter((supply) => kinds.some((kind) => serves(supply, kind)));
    if (own.length === 0) continue;
    if (own.some((supply) => claimed.has(supply))) {
      notes.add('several PCI aliases name the same devices on {}, and each got a pool of its own.', name);
    }
    for (const supply of own) claimed.add(supply);
    const taken = pools.get(alias) ?? 0;
    // Devices that no listed server explains are in use all the same.
    pools.set(alias, Math.max(taken, sumOf(own, 'total') - Math.max(0, sumOf(own, 'used') - taken)));
    for (const resource of new Set(own.map((supply) => supply.resource)))
      held.set(resource, (held.get(resource) ?? 0) + taken);
    unlisted.delete(alias);
  }

  const leaked = new Map<string, number>();
  for (const [resource, same] of groupBy(supplies, (supply) => supply.resource)) {
    const total = sumOf(same, 'total');
    if (total === 0) continue;
    unlisted.delete(resource);
    resources.set(resource, total);
    const rest = sumOf(same, 'used') - (held.get(resource) ?? 0);
    if (rest > 0) leaked.set(resource, rest);
    if (rest > 0)
      notes.add(
        'more is in use of {} than the flavors of the listed servers ask for. The rest is kept as "leaked".',
        resource,
      );
    if (same.length > 1) {
      notes.add(
        'the devices of {} are added up over its providers, so one server may take several, which Nova needs to find on one provider.',
        name,
      );
    }
  }
  if (unlisted.size > 0) {
    notes.add(
      `servers on {} hold devices that no inventory shows, so the host was assumed to have just those, with none free. Set its "resources" or "pci_devices", or add ${commandFor('inventory')} for its child providers.`,
      name,
    );
  }
  for (const child of node?.children ?? []) {
    if (child.inventory.size === 0)
      notes.add('these child providers have no inventory in the files, and add no devices: {}.', child.name);
  }
  const traits = traitsOf(machine, notes);
  const record = (amounts: Map<string, number>): Record<string, number> | undefined =>
    amounts.size > 0 ? Object.fromEntries(amounts) : undefined;
  return {
    resources: record(resources),
    pci_devices: record(pools),
    traits: traits.length > 0 ? traits : undefined,
    leaked: record(leaked),
  };
}
