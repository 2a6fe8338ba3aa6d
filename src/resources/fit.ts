// Finds a host cell for each cell of a guest, as the scheduler's filter and the compute's claim both do.

import { releaseOf } from '../nova/releases.ts';
import type { Topology } from '../nova/topology.ts';
import type { CellUsage, GuestCell, HostCell, HostSpec } from '../nova/views.ts';
import { dedicatedCpus, HUGE_PAGES, hugeMb, isPinned, PAGE_KB } from './cells.ts';

export interface FitRules {
  readonly order: 'spread' | 'pack' | 'index';
  /** A page size that one host cell offers replaces the guest's request, even if that cell then fails. */
  readonly settlesEarly: boolean;
  /** Attempts are remembered under a number of the guest's cell that each success overwrites. */
  readonly confusesCells: boolean;
  readonly pinnedNeedsFreePages: boolean;
}

export function fitRules({ release, settings, quirks }: Pick<Topology, 'release' | 'settings' | 'quirks'>): FitRules {
  const { sortedCells, pinnedNeedsFreePages } = releaseOf(release).has;
  const sorted = settings.compute.packing_host_numa_cells_allocation_strategy ? 'pack' : 'spread';
  return {
    order: sortedCells ? sorted : 'index',
    settlesEarly: quirks.page_size_settles_early,
    confusesCells: quirks.fit_confuses_guest_cells,
    pinnedNeedsFreePages,
  };
}

/** They limit what unpinned guests take of a cell. */
export type Ratios = Pick<HostSpec, 'cpu_allocation_ratio' | 'ram_allocation_ratio'>;

interface Site {
  readonly index: number;
  readonly cell: HostCell;
  readonly used: CellUsage;
  readonly freeCpus: readonly number[];
}

function freeKb({ cell, used }: Site, pageKb: number): number {
  if (pageKb === PAGE_KB.small) return (cell.memory_mb - hugeMb(cell) - (used.memory_mb - hugeMb(used))) * 1024;
  const size = HUGE_PAGES.find((each) => PAGE_KB[each] === pageKb);
  return size ? ((cell[size] ?? 0) - used[size]) * pageKb : 0;
}

const LARGE = HUGE_PAGES.map((size) => PAGE_KB[size]);
const SIZES_FOR = { small: [PAGE_KB.small], large: LARGE, any: [...LARGE, PAGE_KB.small] };

/** `undefined` if the memory does not fit, and `null` if it does and no size was asked for. */
function pageSizeAt(site: Site, guest: GuestCell, rules: FitRules): number | null | undefined {
  const { page_kb: wanted, memory_mb } = guest;
  const kb = memory_mb * 1024;
  if (wanted !== null) {
    const sizes = typeof wanted === 'number' ? [wanted] : SIZES_FOR[wanted];
    return sizes.find((size) => kb % size === 0 && kb <= freeKb(site, size));
  }
  const needsFree = rules.pinnedNeedsFreePages && guest.dedicated > 0;
  const room = needsFree ? freeKb(site, PAGE_KB.small) : (site.cell.memory_mb - hugeMb(site.cell)) * 1024;
  return kb <= room ? null : undefined;
}

function hasRoom({ cell, used, freeCpus }: Site, guest: GuestCell, ratios: Ratios | null, rules: FitRules): boolean {
  const memory = used.memory_mb + guest.memory_mb;
  if (guest.dedicated > 0) {
    return guest.dedicated <= freeCpus.length && (rules.pinnedNeedsFreePages || memory <= cell.memory_mb);
  }
  if (guest.shared > cell.shared) return false;
  return (
    !ratios ||
    (used.shared + guest.shared <= cell.shared * ratios.cpu_allocation_ratio &&
      memory <= cell.memory_mb * ratios.ram_allocation_ratio)
  );
}

function ordered(sites: Site[], guest: readonly GuestCell[], { order }: FitRules): Site[] {
  if (order === 'index' || sites.length === guest.length) return sites;
  const cpus = isPinned(guest) ? ({ freeCpus }: Site) => freeCpus.length : ({ used }: Site) => -used.shared;
  const memory = ({ cell, used }: Site): number => cell.memory_mb - used.memory_mb;
  const sign = order === 'pack' ? 1 : -1;
  return sites.sort((a, b) => sign * (cpus(a) - cpus(b) || memory(a) - memory(b)));
}

/** The next assignment of distinct sites, in lexicographic order, that differs at `depth` or before it. */
function nextAssignment(current: readonly number[], depth: number, sites: number): number[] | undefined {
  for (let at = depth; at >= 0; at--) {
    const kept = current.slice(0, at);
    const free = Array.from({ length: sites }, (_, site) => site).filter((site) => !kept.includes(site));
    const next = free.find((site) => site > (current[at] as number));
    if (next !== undefined) return [...kept, next, ...free.filter((site) => site !== next)].slice(0, current.length);
  }
  return undefined;
}

/** The guest with its host cells, pins and page sizes, or `undefined` if it does not fit. */
export function fitCells(
  cells: readonly HostCell[],
  used: readonly CellUsage[],
  wanted: readonly GuestCell[],
  ratios: Ratios | null,
  rules: FitRules,
): GuestCell[] | undefined {
  if (cells.length < wanted.length) return undefined;
  const siteOf = (cell: HostCell, index: number): Site => {
    const usage = used[index] as CellUsage;
    const freeCpus = dedicatedCpus(cells, index).filter((cpu) => !usage.pins.includes(cpu));
    return { index, cell, used: usage, freeCpus };
  };
  const sites = ordered(cells.map(siteOf), wanted, rules);
  const guest = [...wanted];
  const remembered = new Map<string, boolean>();

  function fitsAnew(part: number, site: Site): boolean {
    const asked = (rules.settlesEarly ? guest : wanted)[part] as GuestCell;
    const page_kb = pageSizeAt(site, asked, rules);
    if (page_kb === undefined) return false;
    const fits = hasRoom(site, asked, ratios, rules);
    const place = fits && { cell: site.index, pins: site.freeCpus.slice(0, asked.dedicated) };
    guest[part] = { ...(guest[part] as GuestCell), page_kb, ...place };
    return fits;
  }

  function fitsAt(part: number, site: Site): boolean {
    if (!rules.confusesCells) return fitsAnew(part, site);
    const before = guest[part] as GuestCell;
    const pair = `${site.index} ${before.cell}`;
    if (remembered.get(pair)) guest[part] = { ...before, cell: site.index };
    else if (!remembered.has(pair)) remembered.set(pair, fitsAnew(part, site));
    return remembered.get(pair) === true;
  }

  const memory = (): string => (rules.confusesCells ? `${remembered.size} ${guest.map(({ cell }) => cell)}` : '');
  let assignment: readonly number[] | undefined = wanted.map((_, part) => part);
  while (assignment) {
    const before = memory();
    const failed = assignment.findIndex((site, part) => !fitsAt(part, sites[site] as Site));
    if (failed < 0) return guest;
    // Others that begin alike must fail alike, unless this attempt has changed what is remembered.
    assignment = nextAssignment(assignment, memory() === before ? failed : wanted.length - 1, sites.length);
  }
  return undefined;
}
