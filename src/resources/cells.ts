// The sums that a host keeps for each of its NUMA cells.

import type { CellUsage, GuestCell, HostCell } from '../nova/views.ts';

export const PAGE_KB = { small: 4, pages_2m: 2048, pages_1g: 1024 * 1024 } as const;
export const HUGE_PAGES = ['pages_1g', 'pages_2m'] as const;

const IDLE: CellUsage = { pins: [], shared: 0, memory_mb: 0, pages_2m: 0, pages_1g: 0 };

export const idleCells = (cells: readonly HostCell[]): CellUsage[] => cells.map(() => IDLE);

/** The part of a cell's memory, or of its usage, that is in huge pages. */
export const hugeMb = ({ pages_2m = 0, pages_1g = 0 }: HostCell | CellUsage): number => pages_2m * 2 + pages_1g * 1024;

export function dedicatedCpus(cells: readonly HostCell[], index: number): number[] {
  const first = cells.slice(0, index).reduce((sum, { dedicated, shared }) => sum + dedicated + shared, 0);
  return Array.from({ length: cells[index]?.dedicated ?? 0 }, (_, offset) => first + offset);
}

const inOrder = (cpus: Iterable<number>): number[] => [...cpus].sort((a, b) => a - b);

export const pinsOf = (guest: readonly GuestCell[] = []): number[] => inOrder(guest.flatMap(({ pins }) => pins));

export const isPinned = (guest: readonly GuestCell[] = []): boolean => guest.some(({ dedicated }) => dedicated > 0);

/** The guest as an aborted claim leaves it. It keeps the page size that was found. */
export const unfitted = (guest: readonly GuestCell[]): GuestCell[] =>
  guest.map((cell) => ({ ...cell, cell: -1, pins: [] }));

function withCell(used: CellUsage, { pins, shared, memory_mb, page_kb }: GuestCell, sign: 1 | -1): CellUsage {
  const plus = (amount: number, added: number): number => Math.max(amount + sign * added, 0);
  const pages = (size: (typeof HUGE_PAGES)[number]): number =>
    plus(used[size], page_kb === PAGE_KB[size] ? (memory_mb * 1024) / page_kb : 0);
  return {
    pins: sign > 0 ? inOrder(new Set([...used.pins, ...pins])) : used.pins.filter((cpu) => !pins.includes(cpu)),
    shared: plus(used.shared, shared),
    memory_mb: plus(used.memory_mb, memory_mb),
    pages_2m: pages('pages_2m'),
    pages_1g: pages('pages_1g'),
  };
}

/** Adds a guest, or subtracts it if `sign` is -1. No sum falls below 0, and a cell that the host lacks is skipped. */
export function withGuest(
  used: readonly CellUsage[],
  guest: readonly GuestCell[] | undefined,
  sign: 1 | -1,
): CellUsage[] {
  return used.map((before, index) =>
    (guest ?? []).reduce((sum, part) => (part.cell === index ? withCell(sum, part, sign) : sum), before),
  );
}

export function usageOfGuests(
  cells: readonly HostCell[],
  guests: readonly { readonly cells?: readonly GuestCell[] }[],
): CellUsage[] {
  return guests.reduce((used, guest) => withGuest(used, guest.cells, 1), idleCells(cells));
}

/** The exception that Nova raises in place of that addition or subtraction, if any. */
export function pinningError(
  cells: readonly HostCell[],
  used: readonly CellUsage[],
  guest: readonly GuestCell[] = [],
  sign: 1 | -1 = 1,
): string | undefined {
  const action = sign > 0 ? 'CPUPinning' : 'CPUUnpinning';
  for (const [index, { pins: taken }] of used.entries()) {
    const pins = pinsOf(guest.filter(({ cell }) => cell === index));
    if (pins.length === 0) continue;
    const own = dedicatedCpus(cells, index);
    if (pins.some((cpu) => !own.includes(cpu))) return `${action}Unknown`;
    if (pins.some((cpu) => taken.includes(cpu) === sign > 0)) return `${action}Invalid`;
  }
  return undefined;
}
