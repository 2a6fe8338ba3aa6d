// Says what the files do not tell, and how to get it.

import { STANDARD_CLASSES } from '../../resources/capacity.ts';
import { Problems, pathText } from '../../scenario/problems.ts';
import type { AggregateEntry, HostEntry, ServerEntry } from '../../scenario/types.ts';
import { zonesInUse } from '../../scenario/zones.ts';
import type { Collected } from './collect.ts';
import type { Flavors } from './flavors.ts';
import { commandFor } from './kinds.ts';
import type { Machine } from './machines.ts';
import type { Notes } from './notes.ts';

export function noteMissing(collected: Collected, notes: Notes): void {
  const effects = [
    ['service', 'no compute services were given, so zones come only from aggregates.'],
    ['aggregate', 'no aggregates were given, so hosts have no metadata but their zone.'],
    ['group', 'no server groups were given.'],
    ['server', 'no servers were given.'],
  ] as const;
  const mayBeEmpty = collected.empty.some(({ kind }) => kind === undefined);
  for (const [kind, effect] of effects) {
    // The command may be the very one that printed an empty list.
    if (!collected[kind])
      notes.add(mayBeEmpty && kind !== 'service' ? effect : `${effect} ${commandFor(kind)} lists them.`);
  }
}

/** What flavors ask for that a host may well have, although no file shows it. */
export function noteUnknownHardware(
  flavors: Flavors,
  machines: readonly Machine[],
  hosts: readonly HostEntry[],
  notes: Notes,
): void {
  const mostCells = hosts.reduce((most, { numa = [] }) => Math.max(most, numa.length), 0);
  const classes = new Set([
    ...STANDARD_CLASSES,
    'PCPU',
    ...hosts.flatMap(({ resources = {} }) => Object.keys(resources)),
  ]);
  const pools = new Set(hosts.flatMap(({ pci_devices = {} }) => Object.keys(pci_devices)));
  let asksForTraits = false;
  for (const flavor of flavors.entries.keys()) {
    const { cells = [], resources, devices = {}, required, forbidden } = flavors.demandOf({ flavor });
    asksForTraits ||= required.length + forbidden.length > 0;
    if (cells.some(({ page_kb }) => page_kb === 'large' || Number(page_kb) > 4)) {
      notes.add(
        'no listing gives huge pages, so none were assumed to be free, and boots of {} fail. Set "pages_2m" or "pages_1g" in each cell of "numa", after "grep Huge /sys/devices/system/node/node*/meminfo" on the host.',
        flavor,
      );
    }
    if (cells.length > mostCells && hosts.length > 0) {
      notes.add(
        'no host was assumed to have as many NUMA cells as {} needs, so its boots fail. Split the cells in "numa".',
        flavor,
      );
    }
    if (Object.keys(resources).some((name) => !classes.has(name))) {
      notes.add(
        `the resources that {} asks for are in no host's inventory. ${commandFor('inventory')} gives those of child providers too, or set a host's "resources".`,
        flavor,
      );
    }
    if (Object.keys(devices).some((alias) => !pools.has(alias))) {
      notes.add(
        'the PCI devices that {} asks for are in the files only if Nova reports them to Placement and nova.conf has their alias. Set each host\'s "pci_devices" to { ALIAS: COUNT }.',
        flavor,
      );
    }
  }
  for (const { name, node } of asksForTraits ? machines : []) {
    if (!node?.traits)
      notes.add(
        `flavors ask for traits, but none are listed for {}, so it has none. ${commandFor('trait')} gives them.`,
        name,
      );
  }
}

interface Placed {
  readonly hosts: readonly HostEntry[];
  readonly aggregates: Readonly<Record<string, AggregateEntry>>;
  readonly servers: readonly ServerEntry[];
  readonly defaultZone: string;
}

/** Says what decides where a server may move and is not in the list. A zone that has no host is taken off its servers. */
export function withKnownZones({ server: listed = [] }: Collected, cloud: Placed, notes: Notes): ServerEntry[] {
  const { hosts, aggregates, servers, defaultZone } = cloud;
  // A host in two zones was refused when the aggregates were read.
  const zones = zonesInUse(hosts, aggregates, defaultZone, new Problems(pathText));
  const onHosts = listed.filter(({ host }) => host !== null);
  if (zones.size > 1 && onHosts.length > 0 && onHosts.every(({ pinnedZone }) => pinnedZone === undefined)) {
    notes.add(
      'the server list does not show which servers were booted into a zone, so a move may take any of them to another. Set their "availability_zone", or print the list with --os-compute-api-version 2.96.',
    );
  }
  const hasTenants = Object.values(aggregates).some(({ metadata = {} }) =>
    Object.keys(metadata).some((key) => key.startsWith('filter_tenant_id')),
  );
  if (hasTenants && onHosts.length > 0 && onHosts.every(({ project }) => project === undefined)) {
    notes.add(
      'aggregates name projects, but the server list has no "Project ID" column, so a server is taken to be of the project "alpha" and may find no host to move to. Set its "project_id", or print the list with a newer client, or with -c "Project ID" and a -c for each other column.',
    );
  }
  return servers.map((server) => {
    const { availability_zone: zone, ...rest } = server;
    if (zone === undefined || zones.has(zone)) return server;
    notes.add('no imported host is in the zone {}, so the servers that were booted into it may move anywhere.', zone);
    return rest;
  });
}
