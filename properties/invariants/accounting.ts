import { accountedOn, auditCounts, guestsOn } from '../../actors/compute/accounting.ts';
import type { CloudView } from '../../actors/deployment.ts';
import { ALLOCATED_ON } from '../../actors/placement/allocations.ts';
import { rowOf } from '../../actors/roles.ts';
import { healingOfGuest, healingOfResources } from './healing.ts';
import { A_CHANGE_OF_BOOKS, PLACEMENT } from './needs.ts';
import { eachHost, eachServer, type Property } from './property.ts';

export const noLeakedAllocation: Property = {
  name: 'no-leaked-allocation',
  kind: 'invariant',
  needs: [PLACEMENT, A_CHANGE_OF_BOOKS],
  atRest: eachServer((view, server) => {
    const row = rowOf(view, server);
    const host = view.get(ALLOCATED_ON, server).find((provider) => provider !== row.host);
    if (host === undefined) return undefined;
    const where = row.host === null ? 'has no host' : `is on ${row.host}`;
    return `${server} ${row.isGone ? 'is deleted' : where}, but still holds an allocation on ${host}; ${healingOfResources(view, host, server)}`;
  }),
};

/** Without Placement the rows are the books, and the tracker is a running sum that each audit rebuilds from them. */
function isOnTheRows(view: CloudView, server: string, host: string): boolean {
  if (view.env.hasPlacement) return false;
  const row = rowOf(view, server);
  return row.host === host && auditCounts(view, host, server, row.state);
}

export const guestsAccounted: Property = {
  name: 'guests-accounted',
  kind: 'invariant',
  needs: [A_CHANGE_OF_BOOKS],
  atRest: eachHost((view, host) => {
    const accounted = new Set(accountedOn(view, host).map(({ consumer }) => consumer));
    const stray = guestsOn(view, host).find(({ server }) => !accounted.has(server) && !isOnTheRows(view, server, host));
    return (
      stray &&
      `the hypervisor of ${host} holds ${stray.server}, but nothing is accounted to it there; ${healingOfGuest(view, host, stray.server)}`
    );
  }),
};

export const noStrandedCapacity: Property = {
  name: 'no-stranded-capacity',
  kind: 'advisory',
  needs: [A_CHANGE_OF_BOOKS],
  atRest: eachHost((view, host) => {
    const guests = new Set(guestsOn(view, host).map(({ server }) => server));
    const idle = accountedOn(view, host).find(({ consumer }) => !guests.has(consumer));
    return (
      idle &&
      `resources on ${host} are accounted to ${idle.consumer}, which holds nothing there; ${healingOfResources(view, host, idle.consumer)}`
    );
  }),
};
