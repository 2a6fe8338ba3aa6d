import { quoted } from '../base/printable.ts';
import type { Path, Problems } from './problems.ts';
import type { AggregateEntry, HostEntry } from './types.ts';

/** Reads `zone`, `zone:host`, `:host` or `zone:host:node`. A host has one node, so a node alone names its host. */
export function splitZone(text: string): { readonly zone?: string; readonly host?: string } {
  const [zone, host, node] = text.split(':');
  return { zone: zone || undefined, host: host || node || undefined };
}

export function checkZoneName(zone: string | undefined, path: Path, problems: Problems): void {
  if (zone?.includes(':')) problems.error(path, `zone ${quoted(zone)} must not contain ":", which forces a host.`);
}

/** Checks that no host is in two zones, and gives the zones that have a host. */
export function zonesInUse(
  hosts: readonly HostEntry[],
  aggregates: Readonly<Record<string, AggregateEntry>>,
  defaultZone: string,
  problems: Problems,
): Set<string> {
  const zoneOf = new Map(hosts.map((host) => [host.name, host.availability_zone]));
  for (const [name, aggregate] of Object.entries(aggregates)) {
    const zone = aggregate.metadata?.availability_zone;
    if (!zone) continue;
    const path = ['aggregates', name, 'metadata', 'availability_zone'];
    checkZoneName(zone, path, problems);
    for (const host of aggregate.hosts) {
      const earlier: string = zoneOf.get(host) ?? zone;
      if (earlier === zone) zoneOf.set(host, zone);
      else problems.error(path, `host ${quoted(host)} cannot be in zone ${quoted(zone)}: it is in ${quoted(earlier)}.`);
    }
  }
  const declared = new Set([...zoneOf.values()].map((zone) => zone ?? defaultZone));
  // Nova's zone filter reads a value with commas as several zones.
  return new Set([...declared].flatMap((zone) => zone.split(',').map((part) => part.trim())));
}
