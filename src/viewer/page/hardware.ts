// What a host has beyond CPUs, memory and disk, drawn under its row.

import { cpuSet, pagesName, pinnedTwice } from '../../report/hardware-text.ts';
import { dedicatedCpus, HUGE_PAGES } from '../../resources/cells.ts';
import type { TracedCell, TracedHost } from '../../trace/trace.ts';
import type { Equipment } from './data.ts';
import { type Child, figure, gauge, html } from './dom.ts';
import { hueOf, run } from './run.ts';

const equipment = new Map(run.equipment);

function labelled(label: string, used: number, capacity: number, tracked = used): HTMLElement {
  const belief = tracked !== used && html('small', 'below', `tracker: ${figure(tracked)}`);
  return html('span', 'labelled', html('small', '', label), gauge(used, capacity), belief);
}

function cpuBox(cpu: number, { guests, tracked }: TracedCell): HTMLElement {
  const holders = guests.filter(({ pins }) => pins.includes(cpu)).map(({ server }) => server);
  const isCounted = tracked.pins.includes(cpu);
  const state = holders.length > 1 ? 'twice' : holders.length > 0 ? `held ${hueOf(holders[0])}` : '';
  const box = html('span', `cpu ${state}${isCounted === holders.length > 0 ? '' : ' disputed'}`, String(cpu));
  box.title = `CPU ${cpu}: ${holders.join(' and ') || 'no guest'}; ${isCounted ? 'taken' : 'free'} to the tracker`;
  return box;
}

/** In words as well, since colour alone does not reach everyone. */
function pinNotes(cell: TracedCell): Child[] {
  const twice = pinnedTwice(cell);
  const sharers = cell.guests.filter(({ pins }) => pins.some((cpu) => twice.includes(cpu))).map(({ server }) => server);
  const counted = cpuSet(cell.tracked.pins);
  return [
    twice.length > 0 && html('span', 'badge violation', `${cpuSet(twice)} pinned twice: ${sharers.join(', ')}`),
    counted !== cpuSet(cell.used.pins) && html('small', '', `tracker: ${counted || 'none'} pinned`),
  ];
}

function cellLine({ numa = [], ratios }: Equipment, cell: TracedCell, index: number): Child {
  const own = numa[index];
  if (!own) return undefined;
  const { used, tracked } = cell;
  // No ratio applies to a pinned guest.
  const memoryMb = own.memory_mb * (own.shared > 0 ? Math.max(ratios.ram, 1) : 1);
  const cpus = dedicatedCpus(numa, index).map((cpu) => cpuBox(cpu, cell));
  return html(
    'div',
    'cell',
    html('small', '', `cell ${index}`),
    html(
      'div',
      'parts',
      cpus.length > 0 && html('span', 'cpus', ...cpus),
      own.shared > 0 && labelled('shared CPUs', used.shared, own.shared * ratios.cpu, tracked.shared),
      labelled('RAM, GB', used.memory_mb / 1024, memoryMb / 1024, tracked.memory_mb / 1024),
      ...HUGE_PAGES.map((size) =>
        own[size] ? labelled(pagesName(size), used[size], own[size], tracked[size]) : false,
      ),
      ...pinNotes(cell),
    ),
  );
}

/** `undefined` for a plain host. */
export function hardwareOf({ name, allocated, cells = [], devices = [] }: TracedHost): HTMLElement | undefined {
  const own = equipment.get(name);
  if (!own) return undefined;
  const pools = new Map(own.devices);
  const stocks = [
    ...own.classes.map(([each, total]) => labelled(each, allocated[each] ?? 0, total)),
    ...devices.map(({ alias, used, tracked }) => labelled(`${alias} devices`, used, pools.get(alias) ?? 0, tracked)),
  ];
  return html(
    'div',
    'hardware',
    stocks.length > 0 && html('div', 'parts', ...stocks),
    ...cells.map((cell, index) => cellLine(own, cell, index)),
    own.traits.length > 0 && html('small', 'below', `traits: ${own.traits.join(', ')}`),
  );
}
