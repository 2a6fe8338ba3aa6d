// Finds requests that are modelled, but are probably not what their writer meant.

import { quoted } from '../base/printable.ts';
import { isResourceClass } from '../nova/names.ts';
import { parseInteger } from '../nova/numbers.ts';
import { releaseOf } from '../nova/releases.ts';
import { groupOf } from '../nova/unmodelled-row.ts';
import type { GuestCell } from '../nova/views.ts';
import { furtherTotals, NO_RESOURCES } from '../resources/capacity.ts';
import { type Demand, demandOf } from '../resources/demand.ts';
import { assignment, type Owner, type Remark } from './remarks.ts';
import { hasMoves } from './requests.ts';
import { resolveSettings } from './resolve.ts';
import type { HostEntry, Scenario } from './types.ts';
import { perKindOfUse, type Use } from './uses.ts';

const PAGES = { 2048: ['pages_2m'], 1048576: ['pages_1g'], large: ['pages_2m', 'pages_1g'] } as const;

const pagesText = (size: GuestCell['page_kb']): string => (size === 'large' ? 'huge pages' : `pages of ${size} KiB`);

/** What the hosts have, in the words of `wantsOf`. */
function offersOf(hosts: readonly HostEntry[]): Set<string> {
  return new Set(
    hosts.flatMap((host) => [
      ...Object.keys(furtherTotals(host)).map((name) => `the class ${name}`),
      ...(host.traits ?? []).map((name) => `the trait ${quoted(name)}`),
      ...Object.entries(host.pci_devices ?? {}).flatMap(([name, count]) => (count > 0 ? deviceText(name) : [])),
      ...Object.entries(PAGES).flatMap(([size, keys]) =>
        host.numa?.some((cell) => keys.some((key) => cell[key])) ? pagesText(size as 'large') : [],
      ),
    ]),
  );
}

const deviceText = (alias: string): string => `the PCI alias ${quoted(alias)}`;

/** Where no host has cells, that is told in place of what cells would have. */
function holdingsOf({ resources, devices = {}, cells }: Demand, hasCells: boolean): string[] {
  const isFurther = (name: string): boolean => !(name in NO_RESOURCES) && (name !== 'PCPU' || hasCells || !cells);
  return [
    ...Object.keys(resources).flatMap((name) => (isFurther(name) ? `the class ${name}` : [])),
    ...Object.entries(devices).flatMap(([alias, count]) => (count > 0 ? deviceText(alias) : [])),
  ];
}

function wantsOf(demand: Demand, hasCells: boolean): string[] {
  const size = demand.cells?.[0]?.page_kb ?? 4;
  return [
    ...holdingsOf(demand, hasCells),
    ...demand.required.map((name) => `the trait ${quoted(name)}`),
    ...(hasCells && (size === 'large' || (typeof size === 'number' && size !== 4)) ? [pagesText(size)] : []),
  ];
}

function whySkipped(name: string, value: string): string | undefined {
  if (!/^(resources|trait)[^:]*:/.test(name)) return undefined;
  if (groupOf(name) === undefined) return 'its group has no valid suffix';
  if (name.startsWith('trait')) {
    return ['required', 'forbidden'].includes(value) ? undefined : 'a trait is "required" or "forbidden"';
  }
  const resourceClass = name.slice(name.indexOf(':') + 1);
  if (!isResourceClass(resourceClass) && !resourceClass.startsWith('CUSTOM_')) {
    return 'a class is one that Placement defines, or starts with CUSTOM_';
  }
  return parseInteger(value) >= 0 ? undefined : 'an amount is a whole number of at least 0';
}

function* skippedIn({ flavor, image_properties, server, path }: Use): Generator<Remark> {
  for (const [name, value] of Object.entries(flavor.extra_specs)) {
    const why = whySkipped(name, value);
    if (why === undefined) continue;
    yield {
      path: ['flavors', flavor.name, 'extra_specs', name],
      opening: `Nova skips the extra spec ${assignment(name, value)} of`,
      owner: { kind: 'flavor', name: flavor.name },
      rest: `, since ${why}.`,
    };
  }
  for (const [name, value] of Object.entries(image_properties)) {
    if (groupOf(name) === undefined || (name.startsWith('trait') && value === 'required')) continue;
    yield {
      path: [...path, 'image_properties', name],
      opening: `Nova skips the image property ${assignment(name, value)} of`,
      owner: { kind: 'server', name: server },
      rest: ', since an image can only require traits.',
    };
  }
}

interface Cloud {
  readonly hasCells: boolean;
  readonly filters: readonly string[];
  readonly offers: ReadonlySet<string>;
  readonly aliases: ReadonlySet<string>;
  /** A scenario that expects a violation is a known bad setting, whose missing filters are part of the story. */
  readonly isKnownBad: boolean;
}

type Words = readonly [opening: string, rest: string];

function* doubtsAbout(demand: Demand, use: Use, isScheduled: boolean, cloud: Cloud): Generator<Words> {
  const { hasCells, filters, offers, aliases, isKnownBad } = cloud;
  const unknown = Object.keys(demand.devices ?? {}).find((alias) => !aliases.has(alias));
  if (demand.error !== undefined) return yield ['the API refuses a request for', ` with ${demand.error}.`];
  if (unknown !== undefined && isScheduled) {
    const rest = `, since neither pci.alias nor any host's pci_devices has ${deviceText(unknown)}.`;
    return yield ['the API refuses a request for', rest];
  }
  const isFiltered = isScheduled && !use.isForced;
  const fitsCells = filters.includes('NUMATopologyFilter');
  if (demand.cells && !hasCells) {
    const result = isFiltered && fitsCells ? 'NUMATopologyFilter refuses every host' : 'the topology is dropped';
    yield ['no host has numa for the cells of', `, so ${result}.`];
  } else if (demand.cells && isFiltered && !fitsCells && !isKnownBad) {
    yield ["NUMATopologyFilter is not enabled, so only a host's claim fits the cells of", '.'];
  }
  if (!isScheduled) return;
  const lacking = wantsOf(demand, hasCells).filter((want) => !offers.has(want));
  for (const want of lacking) yield [`no host has ${want} for`, '.'];
  const hasDevices = Object.values(demand.devices ?? {}).some(Boolean);
  if (hasDevices && isFiltered && !isKnownBad && !filters.includes('PciPassthroughFilter')) {
    yield ["PciPassthroughFilter is not enabled, so only a host's claim counts the devices of", '.'];
  }
}

export function* unlikelyIn(scenario: Scenario, uses: readonly Use[]): Generator<Remark> {
  const { release, hosts } = scenario;
  if (uses.length === 0 || !releaseOf(release).has.resources) return;
  const { filter_scheduler, pci } = resolveSettings(scenario);
  const cloud: Cloud = {
    hasCells: hosts.some(({ numa }) => numa),
    filters: filter_scheduler.enabled_filters,
    offers: offersOf(hosts),
    isKnownBad: scenario.expect.length > 0,
    aliases: new Set([...pci.alias, ...hosts.flatMap(({ pci_devices = {} }) => Object.keys(pci_devices))]),
  };
  const offersByHost = new Map(hosts.map((host) => [host.name, offersOf([host])]));
  const residentsMove = hasMoves(scenario);
  const doubtsFor = perKindOfUse((use) => {
    const isScheduled = use.host === undefined || residentsMove;
    const doubts = (demand: Demand): Words[] => [...doubtsAbout(demand, use, isScheduled, cloud)];
    const demand = demandOf(release, use);
    // What the flavor would not cause alone is the image's doing, and is told of the server.
    const ofFlavor = new Set(doubts(demandOf(release, { ...use, image_properties: {} })).map(String));
    return {
      doubts: doubts(demand).map((words) => [...words, ofFlavor.has(String(words))] as const),
      holdings: holdingsOf(demand, cloud.hasCells),
    };
  });
  for (const use of uses) {
    const { flavor, path, host } = use;
    const server: Owner = { kind: 'server', name: use.server };
    const { doubts, holdings } = doubtsFor(use);
    yield* skippedIn(use);
    for (const [opening, rest, isOfFlavor] of doubts) {
      yield isOfFlavor
        ? { path: ['flavors', flavor.name], opening, owner: { kind: 'flavor', name: flavor.name }, rest }
        : { path, opening, owner: server, rest };
    }
    for (const held of holdings.filter((each) => offersByHost.get(host ?? '')?.has(each) === false)) {
      const rest = held.startsWith('the class') ? ', so the model leaves it out of what is allocated.' : '.';
      yield { path: [...path, 'host'], opening: `${held} is not on the host of`, owner: server, rest };
    }
  }
}
