// What a scenario's hosts have and its servers ask for, beyond CPUs, memory and disk.

import { counted, listed } from '../base/words.ts';
import type { Host, Topology } from '../nova/topology.ts';
import type { Amounts, GuestCell, HostCell } from '../nova/views.ts';
import { HUGE_PAGES, isPinned, PAGE_KB } from '../resources/cells.ts';
import { demandOf, type Sizing } from '../resources/demand.ts';
import { devicesText, joined, pageSizeText } from './hardware-text.ts';
import { furtherClasses } from './outcome-text.ts';

const MOST_KINDS = 3;

const sumOf = (cells: readonly GuestCell[], key: 'dedicated' | 'shared' | 'memory_mb'): number =>
  cells.reduce((sum, cell) => sum + cell[key], 0);

const classesText = (amounts: Amounts = {}): string[] =>
  furtherClasses(amounts).flatMap((name) => (name === 'PCPU' ? [] : `${amounts[name]} ${name}`));

const traitsText = (traits: readonly string[] = []): string[] =>
  traits.length > 0 ? [`the trait${traits.length > 1 ? 's' : ''} ${listed(traits, MOST_KINDS)}`] : [];

/** Memory is mentioned only if all the guests together could use up that of a cell. */
function hostCellsText(numa: readonly HostCell[], wantedMb: number): string {
  const each = (key: keyof HostCell, noun: string, plural: string): string[] => {
    const amounts = numa.map((cell) => cell[key] ?? 0);
    return amounts.some(Boolean) ? [`${amounts.join('+')} ${amounts.join() === '1' ? noun : plural}`] : [];
  };
  const isTight = numa.some(({ memory_mb }) => memory_mb < wantedMb);
  const parts = [
    ...each('dedicated', 'dedicated CPU', 'dedicated CPUs'),
    ...each('shared', 'shared CPU', 'shared CPUs'),
    ...(isTight ? each('memory_mb', 'MB', 'MB') : []),
    ...HUGE_PAGES.flatMap((size) =>
      each(size, 'page', 'pages').map((pages) => `${pages} of ${pageSizeText(PAGE_KB[size])}`),
    ),
  ];
  return `${counted(numa.length, 'cell')} (${parts.join(', ')})`;
}

function hostText({ numa, resources, pci_devices, traits }: Host, wantedMb: number): string {
  const cells = numa ? [hostCellsText(numa, wantedMb)] : [];
  return joined([...cells, ...classesText(resources), ...devicesText(pci_devices), ...traitsText(traits)]);
}

function guestCellsText(cells: readonly GuestCell[]): string {
  const kind = isPinned(cells) ? 'dedicated' : 'shared';
  const size = cells[0]?.page_kb ?? null;
  const pages = typeof size === 'number' ? `${pageSizeText(size)} pages` : `${size} pages`;
  const memory = `${sumOf(cells, 'memory_mb')} MB${size === null ? '' : ` of ${pages}`}`;
  const shares = cells.map((cell) => cell[kind]);
  const cpus =
    new Set(shares).size > 1 ? `${shares.join('+')} ${kind} CPUs` : counted(sumOf(cells, kind), `${kind} CPU`);
  return `${cpus} and ${memory} in ${counted(cells.length, 'cell')}`;
}

function demandText({ release }: Topology, sizing: Sizing): string {
  const { cells, resources, devices, required, forbidden } = demandOf(release, sizing);
  return [
    ...(cells ? [guestCellsText(cells)] : []),
    ...classesText(resources),
    ...devicesText(devices),
    ...traitsText(required),
    ...traitsText(forbidden).map((traits) => `a host without ${traits}`),
    ...(sizing.flavor.swap % 1024 > 0 ? [`${sizing.flavor.swap} MB of swap`] : []),
    ...(sizing.volume ? ['a root volume'] : []),
  ].join(', ');
}

/** One clause for those of whom the same is said. */
function clauses(said: readonly (readonly [name: string, text: string])[], one: string, many: string): string[] {
  const kinds = new Map<string, Set<string>>();
  for (const [name, text] of said) if (text !== '') kinds.set(text, (kinds.get(text) ?? new Set()).add(name));
  const told = [...kinds]
    .slice(0, MOST_KINDS)
    .map(([text, names]) => `${listed([...names], MOST_KINDS)} ${names.size > 1 ? many : one} ${text}`);
  return kinds.size > MOST_KINDS ? [...told, '...'] : told;
}

export function hardwareSetting(topology: Topology): string[] {
  const { release, hosts, servers, resizes, flavors } = topology;
  const sizings = [
    ...servers,
    ...resizes.flatMap(({ server, flavor: name }) => {
      const [boot, flavor] = [servers.get(server), flavors.get(name)];
      return boot && flavor ? [[`flavor ${name}`, { flavor, image_properties: boot.image_properties }] as const] : [];
    }),
  ];
  const wanted = sizings.flatMap(([, sizing]) => demandOf(release, sizing).cells ?? []);
  const wantedMb = sumOf(wanted, 'memory_mb');
  return [
    ...clauses(
      [...hosts].map(([name, host]) => [name, hostText(host, wantedMb)]),
      'has',
      'each have',
    ),
    ...clauses(
      sizings.map(([name, sizing]) => [name, demandText(topology, sizing)]),
      'needs',
      'each need',
    ),
  ];
}
