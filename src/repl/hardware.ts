// The tables of what hosts have beyond CPUs, memory and disk.

import { allocatedOn } from '../../actors/compute/accounting.ts';
import { NODES } from '../../actors/database/tables.ts';
import { type CloudView, hostOf } from '../../actors/deployment.ts';
import { listed } from '../base/words.ts';
import { countOf, hardwareOn } from '../cloud/read-hardware.ts';
import type { CellUsage, HostCell } from '../nova/views.ts';
import { cpuSet, pagesName, pinnedTwice } from '../report/hardware-text.ts';
import { furtherTotals } from '../resources/capacity.ts';
import { dedicatedCpus, HUGE_PAGES } from '../resources/cells.ts';
import type { TracedCell } from '../trace/trace.ts';
import { type Line, table } from './table.ts';

const AMOUNTS = [
  ['shared', 'shared CPUs'],
  ['memory_mb', 'MB'],
  ...HUGE_PAGES.map((size) => [size, pagesName(size)] as const),
] as const;

function holdersText(cell: TracedCell): string {
  const holders = cell.guests.flatMap(({ server, pins }) => (pins.length > 0 ? `${server} on ${cpuSet(pins)}` : []));
  const twice = pinnedTwice(cell);
  return (listed(holders) || '-') + (twice.length > 0 ? ` (PINNED TWICE: ${cpuSet(twice)})` : '');
}

function cellRows(numa: readonly HostCell[], index: number, cell: TracedCell, published: CellUsage): string[][] {
  const cpus = dedicatedCpus(numa, index);
  const books = [cell.tracked, published];
  const pins = ['dedicated CPUs', cpuSet(cpus), holdersText(cell), ...books.map(({ pins }) => cpuSet(pins) || '-')];
  const amounts = AMOUNTS.flatMap(([key, title]) => {
    const row = [numa[index]?.[key] ?? 0, ...[cell.used, ...books].map((usage) => usage[key])];
    return row.some(Boolean) ? [[title, ...row.map(String)]] : [];
  });
  return [...(cpus.length > 0 ? [pins] : []), ...amounts].map((row) => [String(index), ...row]);
}

function unseenRows(view: CloudView, name: string): string[][] {
  const { numa = [], pci_devices } = hostOf(view.env, name);
  const { cells = [], devices = [] } = hardwareOn(view, name);
  const { numa_used, pci_used } = view.get(NODES, name);
  const rows = [
    ...cells.flatMap((cell, index) => cellRows(numa, index, cell, numa_used?.[index] as CellUsage)),
    ...devices.map(({ alias, used, tracked }) =>
      ['-', `${alias} devices`, countOf(pci_devices, alias), used, tracked, countOf(pci_used, alias)].map(String),
    ),
  ];
  return rows.map((row) => [name, ...row]);
}

function placementRows(view: CloudView, name: string): string[][] {
  const host = hostOf(view.env, name);
  const { traits = [] } = host;
  const classes = Object.entries(furtherTotals(host)).map(
    ([each, total]) => `${allocatedOn(view, name)[each] ?? 0} of ${total} ${each}`,
  );
  return classes.length + traits.length > 0 ? [[name, classes.join(', ') || '-', traits.join(', ') || '-']] : [];
}

/** Each table follows a blank line, and is left out if it has no rows. */
export function hardwareLines(view: CloudView, hosts: readonly string[]): Line[] {
  const tables = [
    [['host', 'cell', 'resource', 'has', 'guests take', 'tracker counts', "scheduler's view"], unseenRows],
    [['host', 'allocated in Placement', 'traits'], placementRows],
  ] as const;
  return tables.flatMap(([heading, rowsOf]) => {
    const rows = hosts.flatMap((host) => rowsOf(view, host));
    return rows.length > 0 ? ['', ...table(heading, rows)] : [];
  });
}
