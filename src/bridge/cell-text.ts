// Tells what rows, guests and trackers hold of NUMA cells, in sentences by which the model and Nova are compared.

import { guestsOn } from '../../actors/compute/accounting.ts';
import type { CloudView } from '../../actors/deployment.ts';
import { rowOf, trackerAt } from '../../actors/roles.ts';
import { numbered } from '../base/words.ts';
import type { CellUsage, GuestCell } from '../nova/views.ts';
import { HUGE_PAGES } from '../resources/cells.ts';

function partText({ cell, pins, shared, memory_mb, page_kb }: GuestCell): string {
  const cpus = pins.length > 0 ? numbered('CPU', pins) : `${shared} shared CPUs`;
  const pages = typeof page_kb === 'number' ? `${page_kb} KiB` : page_kb;
  return `${cpus} and ${memory_mb} MB${pages ? ` in ${pages} pages` : ''} of cell ${cell}`;
}

const guestText = (cells: readonly GuestCell[] = []): string => cells.map(partText).join(', ') || 'no cells';

function usageText(used: CellUsage, cell: number): string {
  const pins = used.pins.length > 0 ? numbered('CPU', used.pins) : 'no CPU';
  const pages = HUGE_PAGES.flatMap((size) => (used[size] > 0 ? `, ${used[size]} ${size}` : [])).join('');
  return `${pins} pinned, ${used.shared} shared CPUs${pages} and ${used.memory_mb} MB in cell ${cell}`;
}

/** By subject. There are none in a cloud without cells. */
export function describeCells(view: CloudView): Map<string, string> {
  const texts = new Map<string, string>();
  if (!view.env.hasCells) return texts;
  for (const server of view.env.servers.keys()) {
    // Until it has a host, Nova's row holds what was asked for.
    const { host, cells, isGone } = rowOf(view, server);
    texts.set(`row's cells ${server}`, `the row of ${server} has ${guestText(host === null || isGone ? [] : cells)}`);
  }
  for (const host of view.env.hosts.keys()) {
    const guests = guestsOn(view, host).map(({ server, cells }) => `${server} with ${guestText(cells)}`);
    const sums = view.actor(trackerAt(host)).context.cells?.map(usageText) ?? [];
    texts.set(`guests' cells ${host}`, `${host} holds ${guests.join('; ') || 'no guest'}`);
    texts.set(`tracker's cells ${host}`, `the tracker of ${host} counts ${sums.join('; ') || 'no cells'}`);
  }
  return texts;
}
