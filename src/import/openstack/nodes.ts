import { basename, dirname } from 'node:path';
import { quoted } from '../../base/printable.ts';
import { type Collected, merge, stemOf } from './collect.ts';
import { commandFor } from './kinds.ts';
import { groupBy } from './names.ts';
import type { Notes } from './notes.ts';
import { type Entry, UUID } from './records.ts';
import { errorAt, type Place } from './sheet.ts';

/** A compute node, under its hypervisor host name. */
export interface ComputeNode {
  readonly name: string;
  readonly place: Place;
  readonly hypervisor?: Entry<'hypervisor'>;
  /** By resource class. */
  readonly inventory: ReadonlyMap<string, Entry<'inventory'>>;
}

export const shortName = (name: string): string =>
  /^[\d.]+$/.test(name) ? name : name.toLowerCase().replace(/\..*/, '');

/** The runs of whole words in a file's name, longest first: `inventory-cmp-1` holds `cmp-1`. */
function phrasesOf(stem: string): string[] {
  const words = [...stem.matchAll(/[^-_. ]+/g)].slice(0, 24);
  return words
    .flatMap((from, index) => words.slice(index).map((to) => stem.slice(from.index, to.index + to[0].length)))
    .sort((a, b) => b.length - a.length);
}

/** An inventory does not name its provider, so the pasted command or the file's name must. */
function ownerFinder(collected: Collected, notes: Notes): (entry: Entry<'inventory'>) => string {
  const named = [...(collected.provider ?? []), ...(collected.hypervisor ?? [])];
  const known = new Map<string, string>();
  for (const { host } of collected.service ?? []) known.set(host.toLowerCase(), host);
  for (const [short, [first, ...rest]] of groupBy(named, ({ name }) => shortName(name))) {
    if (first && rest.every(({ name }) => name === first.name)) known.set(short, first.name);
  }
  for (const { name, serviceHost } of collected.hypervisor ?? []) known.set((serviceHost ?? name).toLowerCase(), name);
  for (const { name, uuid } of named) known.set(name.toLowerCase(), name).set(uuid ?? name, name);

  return ({ place, command }) => {
    const [stem, folder] = [stemOf(place.path), basename(dirname(place.path))];
    const uuid = UUID.exec(`${command} ${stem}`)?.[0];
    const clues = uuid ? [uuid] : [...phrasesOf(stem), folder];
    const owner = clues.map((clue) => known.get(clue.toLowerCase())).find(Boolean);
    if (owner) return owner;
    if (known.size === 0) {
      notes.add(
        `hosts are named after their inventory files: {}. ${commandFor('provider')} gives their names.`,
        uuid ?? stem,
      );
      return uuid ?? stem;
    }
    throw errorAt(
      place,
      uuid
        ? `no provider or hypervisor in these files has the UUID ${uuid}. Add the output of ${commandFor('provider')}.`
        : "an inventory does not say whose it is. Put the provider's UUID or name in the file's name.",
    );
  };
}

function inventoriesOf(collected: Collected, notes: Notes): Map<string, ComputeNode['inventory']> {
  const ownerOf = ownerFinder(collected, notes);
  const owned = new Map<string, Entry<'inventory'>[]>();
  for (const entries of [collected.inventory, collected.usage]) {
    for (const rows of groupBy(entries ?? [], ({ place, command }) => `${place.path}\n${command}`).values()) {
      const [, repeated] = [...groupBy(rows, ({ resource }) => resource).values()].find((same) => same[1]) ?? [];
      if (repeated) {
        throw errorAt(
          repeated.place,
          `${quoted(repeated.resource)} comes a second time. Inventories do not name their providers, so each needs its own file.`,
        );
      }
      const owner = rows[0] && ownerOf(rows[0]);
      if (owner) owned.set(owner, [...(owned.get(owner) ?? []), ...rows]);
    }
  }
  return new Map(
    [...owned].map(([owner, rows]) => [owner, merge(`in ${quoted(owner)},`, rows, ({ resource }) => resource)]),
  );
}

/** Joins hypervisors, providers and inventories, and drops the providers that cannot hold a server. */
export function readNodes(collected: Collected, notes: Notes): ComputeNode[] {
  const hypervisors = merge('hypervisor', collected.hypervisor, ({ name }) => name);
  const providers = merge('provider', collected.provider, ({ name }) => name);
  const inventories = inventoriesOf(collected, notes);
  const nodes: ComputeNode[] = [];
  for (const name of new Set([...hypervisors.keys(), ...providers.keys(), ...inventories.keys()])) {
    const [hypervisor, provider] = [hypervisors.get(name), providers.get(name)];
    const inventory: ComputeNode['inventory'] = inventories.get(name) ?? new Map();
    const stocked = [...inventory.values()].filter(({ total }) => total !== undefined);
    const place = (hypervisor ?? provider ?? [...inventory.values()][0])?.place;
    if (provider?.parent) notes.add('child providers are not modelled and were left out: {}.', name);
    else if (hypervisor?.type?.toLowerCase() === 'ironic') notes.add('bare-metal nodes were left out: {}.', name);
    else if (stocked.length > 0 && !stocked.some(({ resource }) => resource === 'VCPU' || resource === 'PCPU')) {
      notes.add('providers without VCPU or PCPU, such as shared storage, are not hosts and were left out: {}.', name);
    } else if (place) nodes.push({ name, place, hypervisor, inventory });
  }
  return nodes;
}
