// What a host's guests take of its cells and devices, beside what its tracker believes.

import { type CloudView, hostOf } from '../../actors/deployment.ts';
import { trackerAt } from '../../actors/roles.ts';
import { devicesOf } from '../../actors/usage.ts';
import { liveGuestsOn } from '../../properties/invariants/guests.ts';
import type { Amounts } from '../nova/views.ts';
import { pinsOf, usageOfGuests } from '../resources/cells.ts';
import type { TracedCell, TracedHost } from '../trace/trace.ts';

/** Aliases are users' names, so one may be `constructor`. */
export const countOf = (amounts: Amounts | undefined, alias: string): number =>
  (amounts && Object.hasOwn(amounts, alias) && amounts[alias]) || 0;

/** A guest that an evacuation has left on a dead host takes nothing. */
export function hardwareOn(view: CloudView, host: string): Pick<TracedHost, 'cells' | 'devices'> {
  const { numa, pci_devices } = hostOf(view.env, host);
  if (!numa && !pci_devices) return {};
  const guests = liveGuestsOn(view, host);
  const books = view.actor(trackerAt(host)).context;
  const cells = usageOfGuests(numa ?? [], guests).map(
    (used, index): TracedCell => ({
      guests: guests.flatMap(({ server, cells: own = [] }) => {
        const parts = own.filter(({ cell }) => cell === index);
        return parts.length > 0 ? { server, pins: pinsOf(parts) } : [];
      }),
      used,
      tracked: books.cells?.[index] ?? used,
    }),
  );
  const used = devicesOf(view.env, guests);
  const tracked = devicesOf(view.env, [...books.tracked, ...(books.moves?.moving ?? [])]);
  const devices = Object.keys(pci_devices ?? {}).map((alias) => ({
    alias,
    used: countOf(used, alias),
    tracked: countOf(tracked, alias),
  }));
  return { ...(numa && { cells }), ...(pci_devices && { devices }) };
}
