// Inventories, usages and traits do not name their providers, so what stands around them must.

import { basename, dirname, resolve } from 'node:path';
import { groupBy } from '../../base/lists.ts';
import type { Collected } from './collect.ts';
import { commandFor } from './kinds.ts';
import { shortName, UUID } from './names.ts';
import type { Notes } from './notes.ts';
import type { Origin } from './records.ts';
import { stemOf } from './sheet.ts';

const PCI_ADDRESS = /(pci_)?[\da-f]{4}[:_][\da-f]{2}[:_][\da-f]{2}[._][0-7]/i;
const KIND_WORDS = /(?<![a-z])(resource|provider|inventory|inventories|usages?|traits?|list|show)(?![a-z])|[-_. ]/gi;

/** The runs of whole words in a file's name, longest first: `inventory-cmp-1` holds `cmp-1`. */
function phrasesOf(stem: string): string[] {
  const words = [...stem.matchAll(/[^-_. ]+/g)].slice(0, 24);
  return words
    .flatMap((from, index) => words.slice(index).map((to) => stem.slice(from.index, to.index + to[0].length)))
    .sort((a, b) => b.length - a.length);
}

/** A file's name cannot always hold the colons and spaces of a provider's. */
const fold = (name: string): string => name.toLowerCase().replace(/[:\s]/g, '_');

function knownNames(collected: Collected): Map<string, string> {
  const named = [...(collected.provider ?? []), ...(collected.hypervisor ?? [])];
  const known = new Map<string, string>();
  for (const { host, binary } of collected.service ?? []) if (binary === 'nova-compute') known.set(fold(host), host);
  const roots = named.filter((each) => !('parent' in each && each.parent) && !PCI_ADDRESS.test(each.name));
  for (const [short, same] of groupBy(roots, ({ name }) => shortName(name))) {
    const [first] = same.toSorted((a, b) => a.name.length - b.name.length);
    if (first && same.every(({ name }) => name === first.name || name.startsWith(`${first.name}:`))) {
      known.set(short, first.name);
    }
  }
  for (const { name, serviceHost } of collected.hypervisor ?? []) known.set(fold(serviceHost ?? name), name);
  for (const { name, uuid } of named) known.set(fold(name), name).set(uuid ?? name, name);
  return known;
}

/** A provider's name, or why there is none. */
type Owner = string | { readonly cause: string };

export function ownerFinder(
  collected: Collected,
  notes: Notes,
): (origin: Origin, what: 'an inventory' | 'a list of traits') => Owner {
  const known = knownNames(collected);
  const madeUp = new Map<string, string>();
  const lookUp = (clues: readonly string[]): string | undefined =>
    clues.map((clue) => known.get(fold(clue))).find(Boolean);
  /** The longest name that a text holds. If a device's address follows it, a child of that provider is meant. */
  const namedIn = (text: string): string | undefined => {
    const name = lookUp([UUID.exec(text)?.[0] ?? '', ...phrasesOf(text.replace(/[=#*"'()/]|:(?!\w)/g, ' '))]);
    const address = PCI_ADDRESS.exec(text)?.[0];
    return name && address && !PCI_ADDRESS.test(name) ? `${name}_${address}` : name;
  };

  return ({ path, command, caption }, what) => {
    const [stem, folder] = [stemOf(path), basename(dirname(resolve(path)))];
    const uuid = UUID.exec(`${command} ${stem}`)?.[0];
    const given = command.replace(/^.*?\b(list|show|cat)\b/, '');
    const owner = namedIn(caption) ?? (uuid ? lookUp([uuid]) : (namedIn(given) ?? namedIn(stem) ?? lookUp([folder])));
    if (owner) return owner;
    if (known.size === 0) {
      // `inventory-a` and `traits-a` describe one provider.
      const own = stem.replace(KIND_WORDS, '');
      const key = UUID.exec(caption)?.[0] ?? uuid;
      const name =
        madeUp.get(key ?? (own || folder)) ?? (what === 'an inventory' ? (key ?? (own ? stem : folder)) : undefined);
      if (name !== undefined) {
        madeUp.set(key ?? (own || folder), name);
        notes.add(
          `hosts are named after their inventory files: {}. ${commandFor('provider')} gives their names.`,
          name,
        );
        return name;
      }
    }
    return {
      cause: uuid
        ? `no provider or hypervisor in these files has the UUID ${uuid}. Add the output of ${commandFor('provider')}.`
        : `${what} does not say whose it is. Put the provider's UUID or name in the file's name, or on the line above it.`,
    };
  };
}
