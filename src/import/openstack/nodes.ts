import { groupBy } from '../../base/lists.ts';
import { quoted } from '../../base/printable.ts';
import type { Collected } from './collect.ts';
import { merge } from './merge.ts';
import type { Notes } from './notes.ts';
import { ownerFinder } from './owners.ts';
import type { Entry, Origin } from './records.ts';
import { at, errorAt, type Place } from './sheet.ts';

export interface Provider {
  readonly name: string;
  /** By resource class. */
  readonly inventory: ReadonlyMap<string, Entry<'inventory'>>;
  /** Undefined if no file lists them. */
  readonly traits?: readonly string[];
}

/** A compute node, under its hypervisor host name. */
export interface ComputeNode extends Provider {
  readonly place: Place;
  readonly hypervisor?: Entry<'hypervisor'>;
  /** The providers of its devices, at any depth. */
  readonly children: Provider[];
}

type OwnerOf = ReturnType<typeof ownerFinder>;

function byOrigin<Item extends { readonly origin: Origin }>(items: readonly Item[] = []): Item[][] {
  return [...groupBy(items, ({ origin }) => `${at(origin)} ${origin.caption}`).values()];
}

function inventoriesOf(collected: Collected, ownerOf: OwnerOf, notes: Notes): Map<string, Provider['inventory']> {
  const owned = new Map<string, Entry<'inventory'>[]>();
  for (const rows of [...byOrigin(collected.inventory), ...byOrigin(collected.usage)]) {
    const [first] = rows;
    if (!first) continue;
    const [, repeated] = [...groupBy(rows, ({ resource }) => resource).values()].find((same) => same[1]) ?? [];
    if (repeated) {
      throw errorAt(
        repeated.place,
        `${quoted(repeated.resource)} comes a second time. Inventories do not name their providers, so each needs its own file, or its provider's UUID or name on the line above it.`,
      );
    }
    const owner = ownerOf(first.origin, 'an inventory');
    if (typeof owner === 'string') owned.set(owner, [...(owned.get(owner) ?? []), ...rows]);
    // A project's usage has the same columns as a provider's.
    else if (first.total === undefined)
      notes.add(`${at(first.place)}: this usage is not that of a known provider, and was skipped.`);
    else throw errorAt(first.place, owner.cause);
  }
  return new Map(
    [...owned].map(([owner, rows]) => [owner, merge(`in ${quoted(owner)},`, rows, ({ resource }) => resource)]),
  );
}

function traitsOf(collected: Collected, ownerOf: OwnerOf, notes: Notes): Map<string, readonly string[]> {
  const lists = byOrigin(collected.trait).flatMap((rows) => {
    const [first] = rows;
    if (!first) return [];
    const names = rows.map(({ name }) => name).sort();
    const owner = ownerOf(first.origin, 'a list of traits');
    const isJoined = new Set(names).size < names.length;
    if (typeof owner === 'string' && !isJoined) return { owner, place: first.place, traits: names };
    const cause =
      typeof owner === 'string' ? 'a trait comes twice, so these are the lists of several providers.' : owner.cause;
    notes.add(`${at(first.place)}: ${cause} It was skipped.`);
    return [];
  });
  const traits = new Map(
    [...merge('provider', lists, ({ owner }) => owner)].map(([name, list]) => [name, list.traits]),
  );
  for (const { kind, origin } of collected.empty) {
    const owner = kind === 'trait' ? ownerOf(origin, 'a list of traits') : undefined;
    if (typeof owner === 'string' && !traits.has(owner)) traits.set(owner, []);
  }
  return traits;
}

/** Nova and Neutron name a child after its root, which tells the root where an old client lists no parents. */
function rootByName(name: string, names: ReadonlySet<string>): string | undefined {
  const cuts = [...name.matchAll(/:|_(?=pci_|[\da-f]{4}[:_])/gi)];
  return cuts.map(({ index }) => name.slice(0, index)).find((root) => names.has(root));
}

/** Joins hypervisors, providers, inventories and traits, and drops the providers that cannot hold a server. */
export function readNodes(collected: Collected, notes: Notes): ComputeNode[] {
  const hypervisors = merge('hypervisor', collected.hypervisor, ({ name }) => name);
  const providers = merge('provider', collected.provider, ({ name }) => name);
  const byUuid = new Map([...hypervisors.values(), ...providers.values()].map(({ uuid, name }) => [uuid, name]));
  const ownerOf = ownerFinder(collected, notes);
  const inventories = inventoriesOf(collected, ownerOf, notes);
  const traits = traitsOf(collected, ownerOf, notes);
  const names = new Set([...hypervisors.keys(), ...providers.keys(), ...inventories.keys()]);
  const parentOf = (name: string): string | undefined => {
    const parent = providers.get(name)?.parent;
    if (parent === undefined) return hypervisors.has(name) ? undefined : rootByName(name, names);
    return parent === null ? undefined : (byUuid.get(parent) ?? parent);
  };

  const nodes = new Map<string, ComputeNode>();
  const children: Provider[] = [];
  for (const name of names) {
    const hypervisor = hypervisors.get(name);
    const inventory: Provider['inventory'] = inventories.get(name) ?? new Map();
    const provider = { name, inventory, traits: traits.get(name) };
    const stocked = [...inventory.values()].filter(({ total }) => total !== undefined);
    const place = (hypervisor ?? providers.get(name) ?? [...inventory.values()][0])?.place;
    if (parentOf(name) !== undefined) children.push(provider);
    else if (hypervisor?.type?.toLowerCase() === 'ironic') notes.add('bare-metal nodes were left out: {}.', name);
    else if (stocked.length > 0 && !stocked.some(({ resource }) => resource === 'VCPU' || resource === 'PCPU')) {
      notes.add(
        'providers without VCPU or PCPU, such as shared storage or bare metal, are not hosts and were left out: {}.',
        name,
      );
    } else if (place) nodes.set(name, { ...provider, place, hypervisor, children: [] });
  }
  for (const child of children) {
    const line = new Set([child.name]);
    for (const name of line) line.add(parentOf(name) ?? name);
    const root = nodes.get([...line].at(-1) ?? '');
    if (root) root.children.push(child);
    else notes.add('child providers were left out because their roots are not among the hosts: {}.', child.name);
  }
  return [...nodes.values()];
}
