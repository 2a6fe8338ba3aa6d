// The keys of flavors, servers and hosts that a scenario may do without. Taking one away can make a run violate a
// property for another reason, so the shrinker asks more of such a run: see `Experiments.retells`.

import { NO_RESOURCES } from '../resources/capacity.ts';
import { isBoot } from '../scenario/requests.ts';
import type { FlavorEntry, HostEntry, RequestEntry, Scenario, ServerEntry } from '../scenario/types.ts';
import { type Dimension, mapRequests } from './smaller-scenarios.ts';

/** Is asked once about each detail, in a fixed order, and says whether it goes. */
type Drops = () => boolean;

function dimensionOf(strip: (scenario: Scenario, drops: Drops) => Scenario): Dimension {
  return {
    size(scenario) {
      let count = 0;
      strip(scenario, () => count++ < 0);
      return count;
    },
    without(scenario, start, end) {
      let index = -1;
      return strip(scenario, () => ++index >= start && index < end);
    },
  };
}

/** Sets a key, or leaves it out if the value is empty. */
function withKey<Entry extends object>(entry: Entry, key: keyof Entry, value: object | undefined): Entry {
  const { [key]: _old, ...rest } = entry;
  return (value && Object.keys(value).length > 0 ? { ...entry, [key]: value } : rest) as Entry;
}

/** Each item of the list or mapping under that key is a detail. */
function thinned<Entry extends object>(entry: Entry, key: keyof Entry, drops: Drops): Entry {
  const value = entry[key] as object | undefined;
  if (!value) return entry;
  const kept = Object.entries(value).filter(() => !drops());
  return withKey(entry, key, Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept));
}

function withoutKeys<Entry extends object>(entry: Entry, keys: readonly (keyof Entry)[], drops: Drops): Entry {
  return keys.reduce((rest, key) => (rest[key] !== undefined && drops() ? withKey(rest, key, undefined) : rest), entry);
}

/** A leak cannot outlast its class. */
function withOwnLeaks(host: HostEntry): HostEntry {
  const isOwn = (name: string): boolean => {
    if (name === 'PCPU') return host.numa?.some(({ dedicated }) => dedicated > 0) ?? false;
    return name in NO_RESOURCES || host.resources?.[name] !== undefined;
  };
  const leaks = Object.entries(host.leaked ?? {}).filter(([name]) => isOwn(name));
  return host.leaked ? withKey(host, 'leaked', Object.fromEntries(leaks)) : host;
}

const mapHosts = (scenario: Scenario, change: (host: HostEntry) => HostEntry): Scenario => ({
  ...scenario,
  hosts: scenario.hosts.map((host) => withOwnLeaks(change(host))),
});

const mapFlavors = (scenario: Scenario, change: (flavor: FlavorEntry) => FlavorEntry): Scenario => ({
  ...scenario,
  flavors: Object.fromEntries(Object.entries(scenario.flavors).map(([name, flavor]) => [name, change(flavor)])),
});

function withoutCells(host: HostEntry): HostEntry {
  const dedicated = (host.numa ?? []).reduce((sum, cell) => sum + cell.dedicated, 0);
  return withKey({ ...host, vcpus: host.vcpus + dedicated }, 'numa', undefined);
}

const ASKS_FOR_CELLS = /^hw:(cpu_policy|numa_|mem_page_size)|^resources.*:PCPU$/;

/** Pinned flavors and their hosts need each other, so they can only become plain together. */
const allCells = dimensionOf((scenario, drops) => {
  if (!scenario.hosts.some(({ numa }) => numa) || !drops()) return scenario;
  return mapFlavors(mapHosts(scenario, withoutCells), (flavor) => {
    const others = Object.entries(flavor.extra_specs ?? {}).filter(([key]) => !ASKS_FOR_CELLS.test(key));
    return withKey(flavor, 'extra_specs', Object.fromEntries(others));
  });
});

const extraSpecs = dimensionOf((scenario, drops) =>
  mapFlavors(scenario, (flavor) => thinned(flavor, 'extra_specs', drops)),
);

const keysOfServers = dimensionOf((scenario, drops) => {
  const resident = (server: ServerEntry): ServerEntry =>
    withoutKeys(thinned(server, 'image_properties', drops), ['volume'], drops);
  const request = (each: RequestEntry): RequestEntry[] => [
    isBoot(each) ? withoutKeys(thinned(each, 'image_properties', drops), ['volume', 'min_count'], drops) : each,
  ];
  return { ...mapRequests(scenario, request), servers: scenario.servers.map(resident) };
});

const equipment = dimensionOf((scenario, drops) =>
  mapHosts(scenario, (host) =>
    (['traits', 'resources', 'pci_devices'] as const).reduce((rest, key) => thinned(rest, key, drops), host),
  ),
);

/** A host's totals are the sums of its cells. It keeps one, since a guest loses its topology on a host with none. */
const cells = dimensionOf((scenario, drops) =>
  mapHosts(scenario, (host) => {
    if (!host.numa?.[1]) return host;
    const kept = host.numa.filter(() => !drops());
    const numa = kept.length > 0 ? kept : host.numa.slice(0, 1);
    const sumOf = (key: 'shared' | 'memory_mb'): number => numa.reduce((sum, cell) => sum + cell[key], 0);
    return { ...host, numa, vcpus: sumOf('shared'), memory_mb: sumOf('memory_mb') };
  }),
);

const hugePages = dimensionOf((scenario, drops) =>
  mapHosts(scenario, (host) =>
    withKey(
      host,
      'numa',
      host.numa?.map((cell) => withoutKeys(cell, ['pages_2m', 'pages_1g'], drops)),
    ),
  ),
);

/** What servers ask for goes first, since that is what makes hosts need the rest. */
export const DETAILS: readonly Dimension[] = [allCells, extraSpecs, keysOfServers, equipment, hugePages, cells];
