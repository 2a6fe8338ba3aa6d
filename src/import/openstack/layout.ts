// Finds cells for a host such that the servers on it fit.

import type { GuestCell, HostCell } from '../../nova/views.ts';
import { idleCells, PAGE_KB, usageOfGuests, withGuest } from '../../resources/cells.ts';
import { type FitRules, fitCells, type Ratios } from '../../resources/fit.ts';
import { LIMITS } from '../../scenario/limits.ts';

type Guest = readonly GuestCell[];

interface Site {
  /** The whole host, as if it were one cell. */
  readonly whole: HostCell;
  readonly ratios: Ratios;
  readonly rules: FitRules;
}

interface Layout {
  readonly cells: readonly HostCell[];
  readonly isEven: boolean;
  /** The guests that fit, by their indices, in the order in which they must be declared. */
  readonly order: readonly number[];
  /** Grows with the guests that do not fit, and less so if a cell is overfull. */
  readonly faults: number;
}

const SIZES = ['dedicated', 'shared', 'memory_mb'] as const;

const sum = (amounts: readonly number[]): number => amounts.reduce((so, amount) => so + amount, 0);

/** As the loader of a scenario places its servers. */
function placed(cells: readonly HostCell[], guests: readonly Guest[], { ratios, rules }: Site): (Guest | undefined)[] {
  let used = idleCells(cells);
  return guests.map((guest) => {
    const found = fitCells(cells, used, guest, ratios, rules) ?? fitCells(cells, used, guest, null, rules);
    used = withGuest(used, found, 1);
    return found;
  });
}

/** Shares a total out as evenly as the least amounts allow. */
function level(total: number, least: readonly number[]): number[] {
  const amounts = [...least];
  let left = total;
  const largestFirst = least.map((amount, index) => ({ amount, index })).sort((a, b) => b.amount - a.amount);
  for (const [rank, { amount, index }] of largestFirst.entries()) {
    const share = Math.max(amount, Math.ceil(left / (least.length - rank)));
    amounts[index] = share;
    left -= share;
  }
  return amounts;
}

/** Cells of the host's size that hold at least these loads. Undefined if those are more than the host. */
function cellsFor(whole: HostCell, loads: readonly HostCell[]): HostCell[] | undefined {
  if (SIZES.some((size) => sum(loads.map((load) => load[size])) > whole[size])) return undefined;
  const [dedicated = [], shared = [], memory = []] = SIZES.map((size) =>
    level(
      whole[size],
      loads.map((load) => load[size]),
    ),
  );
  return loads.map((_, index) => ({
    dedicated: dedicated[index] ?? 0,
    shared: shared[index] ?? 0,
    memory_mb: memory[index] ?? 0,
  }));
}

/** Gives each cell the huge pages that the parts of guests in it take. */
function withPages(cells: readonly HostCell[], parts: readonly GuestCell[]): HostCell[] {
  return cells.map((cell, index) => {
    const pages = (kb: number): number =>
      sum(
        parts.map((part) =>
          part.cell === index && part.page_kb === kb ? Math.floor((part.memory_mb * 1024) / kb) : 0,
        ),
      );
    const [pages_2m, pages_1g] = [pages(PAGE_KB.pages_2m), pages(PAGE_KB.pages_1g)];
    return { ...cell, ...(pages_2m > 0 && { pages_2m }), ...(pages_1g > 0 && { pages_1g }) };
  });
}

function even(count: number, guests: readonly Guest[], site: Site): HostCell[] {
  const cells = cellsFor(site.whole, Array(count).fill({ dedicated: 0, shared: 0, memory_mb: 0 })) ?? [];
  // Which pages a cell needs is known only once the guests have cells.
  const pageless = guests.map((guest) =>
    guest.map((part) => ({ ...part, page_kb: part.page_kb && ('small' as const) })),
  );
  const parts = placed(cells, pageless, site).flatMap((found = [], index) =>
    found.map((part, number) => ({ ...part, page_kb: guests[index]?.[number]?.page_kb ?? null })),
  );
  return withPages(cells, parts);
}

/** Spreads the guests first, and then builds the cells around them. */
function shaped(count: number, guests: readonly Guest[], { whole }: Site): HostCell[] | undefined {
  const loads = Array.from({ length: count }, (_, cell) => ({
    cell,
    dedicated: 0,
    shared: 0,
    memory_mb: 0,
    floating: 0,
  }));
  const parts = guests.flatMap((guest) =>
    loads
      .toSorted((a, b) => a.dedicated - b.dedicated || a.memory_mb - b.memory_mb)
      .flatMap((load, number) => {
        const part = guest[number];
        if (!part) return [];
        load.dedicated += part.dedicated;
        load.shared = Math.max(load.shared, part.shared);
        // Only a pinned guest, or one that names a page size, needs its memory to be free.
        if (part.dedicated > 0 || part.page_kb !== null) load.memory_mb += part.memory_mb;
        else load.floating = Math.max(load.floating, part.memory_mb);
        return { ...part, cell: load.cell };
      }),
  );
  const cells = cellsFor(
    whole,
    loads.map((load) => ({ ...load, memory_mb: load.memory_mb + load.floating })),
  );
  return cells && withPages(cells, parts);
}

/** `large` is taken for the host's one size of huge page, which is 2 MiB unless another guest names 1 GiB. */
function withPageSizes(guests: readonly Guest[]): Guest[] {
  const hasGigabytes = guests.flat().some(({ page_kb }) => page_kb === PAGE_KB.pages_1g);
  const large = ({ memory_mb }: GuestCell): number =>
    hasGigabytes && memory_mb % 1024 === 0 ? PAGE_KB.pages_1g : PAGE_KB.pages_2m;
  return guests.map((guest) =>
    guest.map((part) => (part.page_kb === 'large' ? { ...part, page_kb: large(part) } : part)),
  );
}

function judged(
  cells: readonly HostCell[],
  guests: readonly Guest[],
  order: readonly number[],
  site: Site,
): Omit<Layout, 'isEven'> {
  const found = placed(
    cells,
    order.map((index) => guests[index] ?? []),
    site,
  );
  const { cpu_allocation_ratio: cpu, ram_allocation_ratio: ram } = site.ratios;
  // An overfull cell would be reported as a violation, which the real host may not have.
  const isOverfull = usageOfGuests(
    cells,
    found.map((parts) => ({ cells: parts })),
  ).some(
    ({ shared, memory_mb }, index) =>
      shared > (cells[index]?.shared ?? 0) * cpu || memory_mb > (cells[index]?.memory_mb ?? 0) * ram,
  );
  const fitting = order.filter((_, position) => found[position]);
  return { cells, order: fitting, faults: 2 * (order.length - fitting.length) + Number(isOverfull) };
}

const cpusOf = (guest: Guest): number => sum(guest.map(({ dedicated }) => dedicated));
const memoryOf = (guest: Guest): number => sum(guest.map(({ memory_mb }) => memory_mb));
const isStrict = (guest: Guest): number => Number(guest.some((part) => part.dedicated > 0 || part.page_kb !== null));
/** A guest that takes any pages would take the huge ones of a later guest. */
const isChoosy = (guest: Guest): number => Number(guest[0]?.page_kb !== 'any');

/** The loader fits guests one by one, so their order matters. Each way lists what puts a guest early. */
const WAYS: readonly ((guest: Guest) => number[])[] = [
  (guest) => [isStrict(guest), isChoosy(guest), guest.length, cpusOf(guest), memoryOf(guest)],
  (guest) => [isStrict(guest), isChoosy(guest), memoryOf(guest) / guest.length],
  (guest) => [memoryOf(guest) / guest.length],
  (guest) => [cpusOf(guest) / guest.length, memoryOf(guest)],
];

function orderOf(guests: readonly Guest[], way: (typeof WAYS)[number]): number[] {
  const ranks = guests.map((guest, index) => ({ index, rank: way(guest) }));
  ranks.sort((a, b) => a.rank.map((amount, key) => (b.rank[key] ?? 0) - amount).find(Boolean) ?? 0);
  return ranks.map(({ index }) => index);
}

/** From the likeliest to be true to the least likely. */
function* layouts(site: Site, listed: number, guests: readonly Guest[]): Generator<Layout> {
  const { dedicated, shared } = site.whole;
  const forCpus = Math.ceil(Math.max(dedicated, shared, 1) / LIMITS.cpusPerCell);
  const needed = guests.reduce((most, { length }) => Math.max(most, length), forCpus);
  const [least = 1, most = 1] = [needed, Math.max(needed, listed)].map((count) => Math.min(count, LIMITS.cellsPerHost));
  const sized = withPageSizes(guests);
  for (let count = most; count >= least; count--) {
    for (const build of [even, shaped]) {
      for (const way of WAYS) {
        const order = orderOf(guests, way);
        const cells = build(
          count,
          order.map((index) => sized[index] ?? []),
          site,
        );
        if (cells) yield { ...judged(cells, guests, order, site), isEven: build === even };
      }
    }
  }
}

/** Equal cells, as many as `listed`, unless the guests fit only unequal ones, or more or fewer. */
export function layOut(site: Site, listed: number, guests: readonly Guest[]): Layout {
  let best: Layout = { cells: [site.whole], isEven: true, order: [], faults: Number.POSITIVE_INFINITY };
  for (const layout of layouts(site, listed, guests)) {
    if (layout.faults < best.faults) best = layout;
    if (best.faults === 0) break;
  }
  return best;
}
