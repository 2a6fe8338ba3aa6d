// Nova takes a device from a provider that has the required traits. A scenario's host is one provider, so where a host's
// cards differ in such a trait, each kind of card gets a resource class of its own.

import { STANDARD_CLASSES } from '../../resources/capacity.ts';
import { type CardKind, isOfKind } from './devices.ts';
import type { Flavors } from './flavors.ts';
import type { Machine } from './machines.ts';
import type { Notes } from './notes.ts';

function isMixed(machine: Machine, kind: Omit<CardKind, 'name'>): boolean {
  const cards = machine.node?.children ?? [];
  return (
    cards.some(({ traits }) => traits?.includes(kind.trait)) &&
    cards.some((card) => card.inventory.has(kind.resource) && !isOfKind(machine, card, kind))
  );
}

const bare = (name: string): string => name.replace(/^CUSTOM_/, '');

/** Adds the class of each kind to the flavors that ask for that kind. */
export function splitCardKinds(machines: readonly Machine[], flavors: Flavors, notes: Notes): CardKind[] {
  const kinds = new Map<string, CardKind>();
  for (const flavor of [...flavors.entries.keys()]) {
    const { resources, required } = flavors.demandOf({ flavor });
    for (const [resource, amount] of Object.entries(resources)) {
      if (STANDARD_CLASSES.some((each) => each === resource) || resource === 'PCPU') continue;
      for (const trait of required.filter((each) => machines.some((one) => isMixed(one, { resource, trait: each })))) {
        const name = `CUSTOM_${bare(resource)}_${bare(trait)}`;
        kinds.set(name, { name, resource, trait });
        flavors.addSpec(flavor, `resources:${name}`, String(amount));
        notes.add(
          'some hosts have cards of several kinds, which their flavors now ask for by these classes too: {}.',
          name,
        );
      }
    }
  }
  return [...kinds.values()];
}
