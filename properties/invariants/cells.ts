// What guests may take of a host's cells and devices, which Placement does not see.

import { type Claim, demandFor } from '../../actors/claims.ts';
import { SERVERS_ON } from '../../actors/database/tables.ts';
import { type CloudView, type Deployment, hostOf } from '../../actors/deployment.ts';
import { HYPERVISOR, rowOf } from '../../actors/roles.ts';
import { devicesOf } from '../../actors/usage.ts';
import { listed, numbered } from '../../src/base/words.ts';
import { HUGE_PAGES, pinsOf, usageOfGuests } from '../../src/resources/cells.ts';
import { lackingDevice } from '../../src/resources/devices.ts';
import { liveGuestsOn } from './guests.ts';
import { RIVAL_PINS } from './needs.ts';
import { eachHost, type Property } from './property.ts';
import { eachSettledHost } from './settled.ts';

const namesOf = (guests: readonly Claim[]): string => guests.map(({ server }) => server).join(', ');

function excessInCells(env: Deployment, name: string, guests: readonly Claim[]): string | undefined {
  const { numa = [], cpu_allocation_ratio, ram_allocation_ratio } = hostOf(env, name);
  for (const [index, used] of usageOfGuests(numa, guests).entries()) {
    const cell = numa[index] as (typeof numa)[number];
    const amounts = [
      ['shared CPUs', used.shared, cell.shared * cpu_allocation_ratio],
      // A pinned guest may fill a cell whatever the ratio is.
      ['MB', used.memory_mb, cell.memory_mb * Math.max(ram_allocation_ratio, 1)],
      ...HUGE_PAGES.map((size) => [size, used[size], cell[size] ?? 0] as const),
    ] as const;
    const [what, taken, room = 0] = amounts.find(([, taken, room]) => taken > room) ?? [];
    const holders = guests.filter(({ cells }) => cells?.some((part) => part.cell === index));
    if (what)
      return `the guests in cell ${index} of ${name} (${namesOf(holders)}) take ${taken} ${what} of ${Math.floor(room)}`;
  }
  return undefined;
}

/** In a cloud that declares no cells at all, nothing is known of them. */
function homelessGuest(env: Deployment, host: string, guests: readonly Claim[]): string | undefined {
  if (!env.hasCells || hostOf(env, host).numa) return undefined;
  const guest = guests.find((each) => demandFor(env, each).cells);
  return guest && `${guest.server} runs on ${host} without the NUMA cells that it asks for, since ${host} has none`;
}

function excessOfDevices(env: Deployment, name: string, guests: readonly Claim[]): string | undefined {
  const host = hostOf(env, name);
  const taken = host.pci_devices && devicesOf(env, guests);
  const alias = taken && lackingDevice(host, taken);
  if (!taken || alias === undefined) return undefined;
  const holders = guests.filter((guest) => Object.hasOwn(demandFor(env, guest).devices ?? {}, alias));
  return `the guests on ${name} (${namesOf(holders)}) take ${taken[alias]} ${alias} devices, which is more than it has`;
}

export function excessOfHardware(env: Deployment, host: string, guests: readonly Claim[]): string | undefined {
  return excessInCells(env, host, guests) ?? homelessGuest(env, host, guests) ?? excessOfDevices(env, host, guests);
}

/** The first two servers that share a CPU. A server may be listed more than once. */
function clash(claims: readonly Claim[]): readonly [Claim, Claim, string] | undefined {
  const holders = new Map<number, Claim>();
  for (const claim of claims) {
    const pins = pinsOf(claim.cells);
    const other = pins.map((cpu) => holders.get(cpu)).find((each) => each && each.server !== claim.server);
    if (other)
      return [
        other,
        claim,
        numbered(
          'CPU',
          pins.filter((cpu) => holders.get(cpu) === other),
        ),
      ];
    for (const cpu of pins) holders.set(cpu, claim);
  }
  return undefined;
}

/** A stopped guest counts, since a revert starts it again where it was. */
function checkGuests(view: CloudView, host: string): string | undefined {
  const [first, second, cpus] = (hostOf(view.env, host).numa && clash(liveGuestsOn(view, host))) ?? [];
  return first && `the guests of ${first.server} and ${second?.server} are both pinned to ${cpus} of ${host}`;
}

/** A row is a claim, since the next audit counts it. */
function checkRows(view: CloudView, host: string, isSettled: (server: string) => boolean): string | undefined {
  if (!hostOf(view.env, host).numa) return undefined;
  const rows = view.get(SERVERS_ON, host).map((server) => ({ server, ...rowOf(view, server) }));
  const claims = [...liveGuestsOn(view, host), ...rows.filter(({ state }) => state !== 'terminated')];
  const [first, second, cpus] = clash(claims.filter(({ server }) => isSettled(server))) ?? [];
  return first && `the row of ${second?.server} names ${cpus} of ${host}, which ${first.server} has too`;
}

export const pinsExclusive: Property = {
  name: 'pins-exclusive',
  kind: 'invariant',
  isAbout: 'cells',
  needs: [RIVAL_PINS],
  watches: [HYPERVISOR],
  changed: (view, { name }) => checkGuests(view, name),
  observe(_, fact) {
    if (fact.type !== 'pinningFailed' || fact.others.length === 0) return undefined;
    const { host, server, pins, others } = fact;
    return `the audit of ${host} counts ${server} on ${numbered('CPU', pins)}, where it has counted ${listed(others)} already, and crashes`;
  },
  atRest: eachHost((view, host) => checkRows(view, host, () => true)),
  withMoves: eachSettledHost(checkRows),
};
