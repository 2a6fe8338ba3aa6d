// The words for CPUs, cells, pages and devices. The viewer's page bundles this file.

import { counted } from '../base/words.ts';
import type { Amounts, CellUsage, GuestCell, HostUsage } from '../nova/views.ts';
import { HUGE_PAGES, PAGE_KB, pinsOf } from '../resources/cells.ts';
import type { HostOutcome, ServerOutcome } from '../trace/outcome.ts';
import type { TracedCell } from '../trace/trace.ts';

/** CPUs that are in order, as Nova writes a set of them: `0-3,8`. None is left out, so unlike sets read unlike. */
export function cpuSet(cpus: readonly number[]): string {
  const firsts = cpus.filter((cpu, index) => cpus[index - 1] !== cpu - 1);
  const lasts = cpus.filter((cpu, index) => cpus[index + 1] !== cpu + 1);
  return firsts.map((first, index) => (first === lasts[index] ? first : `${first}-${lasts[index]}`)).join(',');
}

export const cpusText = (cpus: readonly number[]): string => `CPU${cpus.length === 1 ? '' : 's'} ${cpuSet(cpus)}`;

/** A guest whose claim was aborted has -1 for each cell. */
export const cellSet = (cells: readonly number[]): string => cells.map((cell) => (cell < 0 ? '?' : cell)).join('+');

/** Such as "cell 0, CPUs 0-1". It is empty for a server with no topology. */
export function placeText({ cells, pins = [] }: Pick<ServerOutcome, 'cells' | 'pins'>): string {
  if (!cells) return '';
  return `cell${cells.length === 1 ? '' : 's'} ${cellSet(cells)}${pins.length > 0 ? `, ${cpusText(pins)}` : ''}`;
}

export function pageSizeText(kb: number): string {
  if (kb % 1024 ** 2 === 0) return `${kb / 1024 ** 2} GB`;
  return kb % 1024 === 0 ? `${kb / 1024} MB` : `${kb} KB`;
}

export const pagesName = (size: (typeof HUGE_PAGES)[number]): string => `${pageSizeText(PAGE_KB[size])} pages`;

export function fitText(cells: readonly GuestCell[]): string {
  const sizes = cells.flatMap(({ page_kb }) => (typeof page_kb === 'number' && page_kb > PAGE_KB.small ? page_kb : []));
  const pages = sizes.length > 0 ? `, with ${[...new Set(sizes)].map(pageSizeText).join(' and ')} pages` : '';
  return placeText({ cells: cells.map(({ cell }) => cell), pins: pinsOf(cells) }) + pages;
}

export const joined = (parts: readonly string[]): string =>
  parts.length > 1 ? `${parts.slice(0, -1).join(', ')} and ${parts.at(-1)}` : parts.join('');

export const devicesText = (devices: Amounts = {}): string[] =>
  Object.entries(devices).flatMap(([alias, count]) => (count > 0 ? counted(count, `${alias} device`) : []));

function takenOfCell(used: CellUsage): string[] {
  const pages = HUGE_PAGES.filter((size) => used[size] > 0).map(
    (size) => `${counted(used[size], 'page')} (${pageSizeText(PAGE_KB[size])})`,
  );
  return [
    ...(used.pins.length > 0 ? [cpusText(used.pins)] : []),
    ...(used.shared > 0 ? [counted(used.shared, 'shared CPU')] : []),
    ...(pages.length > 0 || used.memory_mb === 0 ? pages : [`${used.memory_mb} MB`]),
  ];
}

/** What a host's usage shows as taken of its cells and devices. It is empty if that is nothing. */
export function takenText({ numa_used = [], pci_used }: HostUsage): string {
  const inCells = numa_used.flatMap((used, index) => {
    const taken = takenOfCell(used);
    return taken.length > 0 ? `${joined(taken)} of cell ${index}` : [];
  });
  return [...inCells, ...devicesText(pci_used)].join(', ');
}

/** "cells", "devices" or both, as far as these hosts have them. */
export function kindsText(usages: readonly HostUsage[]): string {
  const has = (key: keyof HostUsage): boolean => usages.some((usage) => usage[key]);
  return joined([...(has('numa_used') ? ['cells'] : []), ...(has('pci_used') ? ['devices'] : [])]);
}

/** The CPUs of a cell to which more than one guest is pinned. */
export function pinnedTwice({ guests, used }: TracedCell): number[] {
  return used.pins.filter((cpu) => guests.filter(({ pins }) => pins.includes(cpu)).length > 1);
}

/** A tracker counts dedicated CPUs as vCPUs, and no further class. */
export function isTrackedAlike({ allocated, tracked }: HostOutcome): boolean {
  const { VCPU = 0, PCPU = 0, MEMORY_MB, DISK_GB } = allocated;
  return !tracked || (tracked.VCPU === VCPU + PCPU && tracked.MEMORY_MB === MEMORY_MB && tracked.DISK_GB === DISK_GB);
}
