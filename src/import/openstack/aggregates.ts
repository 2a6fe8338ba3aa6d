import { groupBy } from '../../base/lists.ts';
import { quoted } from '../../base/printable.ts';
import type { AggregateEntry } from '../../scenario/types.ts';
import type { Collected } from './collect.ts';
import { commandFor } from './kinds.ts';
import type { Fleet, Machine } from './machines.ts';
import { merge } from './merge.ts';
import { Names } from './names.ts';
import type { Notes } from './notes.ts';
import { at, errorAt, type Place } from './sheet.ts';

interface Grouping {
  readonly aggregates: Record<string, AggregateEntry>;
  /** The hosts that an aggregate puts in a zone. */
  readonly zoned: ReadonlySet<Machine>;
}

export function readAggregates(collected: Collected, fleet: Fleet, kept: ReadonlySet<Machine>, notes: Notes): Grouping {
  const claims = [...kept].flatMap((machine) =>
    (machine.node?.hypervisor?.aggregates ?? []).map((aggregate) => ({ aggregate, machine })),
  );
  const claimed = groupBy(claims, ({ aggregate }) => aggregate);
  const ofService = groupBy(kept, ({ name, service, node }) => service?.host ?? node?.hypervisor?.serviceHost ?? name);
  const zones = new Map<Machine, { zone: string; place: Place }>();
  const names = new Names();
  const entries: [string, AggregateEntry][] = [];
  for (const { name, zone, hosts, properties, place } of merge(
    'aggregate',
    collected.aggregate,
    (each) => each.name,
  ).values()) {
    if (!hosts) notes.add('the hosts of aggregate {} are not listed. "openstack aggregate show" gives them.', name);
    if (!properties)
      notes.add(`the metadata of aggregate {} is not listed. ${commandFor('aggregate')} gives it.`, name);
    const members =
      hosts?.flatMap((host) => {
        const machine = fleet.byName.get(host);
        if (machine && kept.has(machine)) return ofService.get(host) ?? machine;
        notes.add('aggregates name hosts that were not imported: {}.', host);
        return [];
      }) ?? (claimed.get(name) ?? []).map(({ machine }) => machine);
    for (const machine of members) {
      if (zone === null) break;
      const earlier = zones.get(machine) ?? machine.service;
      if (earlier?.zone !== undefined && earlier.zone !== zone) {
        throw errorAt(
          place,
          `host ${quoted(machine.name)} is in zone ${quoted(zone)} here, but in ${quoted(earlier.zone)} at ${at(earlier.place)}.`,
        );
      }
      zones.set(machine, { zone, place });
    }
    const metadata = { ...properties, ...(zone !== null && { availability_zone: zone }) };
    const listed = members.map((machine) => machine.name);
    entries.push([
      names.take(name),
      Object.keys(metadata).length > 0 ? { hosts: listed, metadata } : { hosts: listed },
    ]);
  }
  return { aggregates: Object.fromEntries(entries), zoned: new Set(zones.keys()) };
}
