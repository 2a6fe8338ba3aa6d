import { isDeepStrictEqual } from 'node:util';
import { type Allocation, allocationFor, type Claim } from '../../actors/claims.ts';
import { accountedOn, auditCounts, guestsOn } from '../../actors/compute/accounting.ts';
import { migrationsOf } from '../../actors/database/migrations.ts';
import type { CloudView } from '../../actors/deployment.ts';
import { ALLOCATED_ON } from '../../actors/placement/allocations.ts';
import { rowOf } from '../../actors/roles.ts';
import { isPinned } from '../../src/resources/cells.ts';
import { liveGuestsOn } from './guests.ts';
import { healingOfGuest, healingOfResources } from './healing.ts';
import { A_CHANGE_OF_BOOKS, PLACEMENT } from './needs.ts';
import { eachHost, eachServer, firstViolation, type Property } from './property.ts';
import { eachSettledHost, eachSettledServer } from './settled.ts';

/** An evacuated server may hold its source too, and a migration its source while the server waits for a confirm. */
function leakWithMoves(view: CloudView, server: string): string | undefined {
  const migrations = migrationsOf(view, server);
  const row = rowOf(view, server);
  const isExcused = (host: string): boolean =>
    row.host !== null &&
    migrations.some(({ type, status, source }) => type === 'evacuation' && status === 'done' && source === host);
  const host = view.get(ALLOCATED_ON, server).find((each) => each !== row.host && !isExcused(each));
  if (host !== undefined) return leakText(view, server, host);
  for (const { name, status, source } of migrations) {
    const held = view.get(ALLOCATED_ON, name).find((each) => each !== source || status !== 'finished' || row.isGone);
    if (held === undefined) continue;
    const owner = row.isGone
      ? `${server} is deleted, but a migration of it`
      : `a migration of ${server}, which is ${status},`;
    return `${owner} still holds an allocation on ${held}; no periodic task frees that`;
  }
  return undefined;
}

function leakText(view: CloudView, server: string, host: string): string {
  const row = rowOf(view, server);
  const where = row.host === null ? 'has no host' : `is on ${row.host}`;
  return `${server} ${row.isGone ? 'is deleted' : where}, but still holds an allocation on ${host}; ${healingOfResources(view, host, server)}`;
}

export const noLeakedAllocation: Property = {
  name: 'no-leaked-allocation',
  kind: 'invariant',
  needs: [PLACEMENT, A_CHANGE_OF_BOOKS],
  atRest: eachServer((view, server) => {
    const row = rowOf(view, server);
    const host = view.get(ALLOCATED_ON, server).find((provider) => provider !== row.host);
    return host === undefined ? undefined : leakText(view, server, host);
  }),
  withMoves: eachSettledServer(leakWithMoves),
};

/** Without Placement the rows are the books, and the tracker is a running sum that each audit rebuilds from them. */
function isOnTheRows(view: CloudView, server: string, host: string): boolean {
  if (view.env.hasPlacement) return false;
  const row = rowOf(view, server);
  return row.host === host && auditCounts(view, host, server, row.state);
}

/** The stopped guest on the source of a cold move is held by the migration. */
function holdersOf(view: CloudView, server: string): string[] {
  const waiting = migrationsOf(view, server).filter(({ status }) => status === 'finished');
  return [server, ...waiting.map(({ name }) => name)];
}

function strayText(view: CloudView, host: string, server: string): string {
  const isHeld =
    view.env.hasMoves && migrationsOf(view, server).some(({ name }) => view.get(ALLOCATED_ON, name).includes(host));
  return `the hypervisor of ${host} holds ${server}, but nothing is accounted to it there${isHeld ? ', only to a migration that has not reached its confirm' : ''}; ${healingOfGuest(view, host, server)}`;
}

function misfitOf(view: CloudView, host: string, guest: Claim, held: readonly Allocation[]): string | undefined {
  const { server, flavor, cells } = guest;
  const needed = allocationFor(view.env, host, guest).resources;
  if (held.some(({ resources }) => isDeepStrictEqual(resources, needed))) return undefined;
  if (isPinned(cells) && !held.some(({ resources }) => resources.PCPU)) {
    return `${server} is pinned on ${host}, but its allocation there has no PCPU; no periodic task corrects that`;
  }
  return `the guest of ${server} on ${host} has the flavor ${flavor.name}, but its allocation there is of another size`;
}

function accountingOf(view: CloudView, host: string, guest: Claim): string | undefined {
  const holders = holdersOf(view, guest.server);
  const held = accountedOn(view, host).filter(({ consumer }) => holders.includes(consumer));
  return held.length === 0 ? strayText(view, host, guest.server) : misfitOf(view, host, guest, held);
}

export const guestsAccounted: Property = {
  name: 'guests-accounted',
  kind: 'invariant',
  needs: [A_CHANGE_OF_BOOKS],
  atRest: eachHost((view, host) => {
    const accounted = new Map(accountedOn(view, host).map((held) => [held.consumer, held]));
    return firstViolation(view, guestsOn(view, host), (_, guest) => {
      const held = accounted.get(guest.server);
      if (!held && !isOnTheRows(view, guest.server, host)) return strayText(view, host, guest.server);
      return held && guest.cells && misfitOf(view, host, guest, [held]);
    });
  }),
  withMoves: eachSettledHost((view, host, isSettled) =>
    firstViolation(view, liveGuestsOn(view, host), (_, guest) =>
      isSettled(guest.server) ? accountingOf(view, host, guest) : undefined,
    ),
  ),
};

export const noStrandedCapacity: Property = {
  name: 'no-stranded-capacity',
  kind: 'advisory',
  needs: [A_CHANGE_OF_BOOKS],
  atRest: eachHost((view, host) => {
    const guests = new Set(
      guestsOn(view, host).flatMap(({ server }) => (view.env.hasMoves ? holdersOf(view, server) : server)),
    );
    const idle = accountedOn(view, host).find(({ consumer }) => !guests.has(consumer));
    return (
      idle &&
      `resources on ${host} are accounted to ${idle.consumer}, which holds nothing there; ${healingOfResources(view, host, idle.consumer)}`
    );
  }),
};
