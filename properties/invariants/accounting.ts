import { accountedOn, auditCounts, guestsOn } from '../../actors/accounting.ts';
import type { CloudView } from '../../actors/deployment.ts';
import { ALLOCATED_ON } from '../../actors/placement/allocations.ts';
import { instanceAt } from '../../actors/roles.ts';
import { eachHost, eachServer, type Property } from './property.ts';

export const noLeakedAllocation: Property = {
  name: 'no-leaked-allocation',
  kind: 'invariant',
  atRest: eachServer((view, server) => {
    const { value, context } = view.actor(instanceAt(server));
    const host = view.get(ALLOCATED_ON, server).find((provider) => provider !== context.host);
    if (host === undefined) return undefined;
    const isGone = value === 'destroyed' || value === 'withdrawn';
    const where = context.host === null ? 'has no host' : `is on ${context.host}`;
    return `${server} ${isGone ? 'is deleted' : where}, but still holds an allocation on ${host}`;
  }),
};

/** Without Placement the rows are the books, and the tracker is a running sum that each audit rebuilds from them. */
function isOnTheRows(view: CloudView, server: string, host: string): boolean {
  if (view.env.hasPlacement) return false;
  const { value, context } = view.actor(instanceAt(server));
  return context.host === host && auditCounts(view, host, server, value);
}

export const guestsAccounted: Property = {
  name: 'guests-accounted',
  kind: 'invariant',
  atRest: eachHost((view, host) => {
    const accounted = new Set(accountedOn(view, host));
    const stray = guestsOn(view, host).find((guest) => !accounted.has(guest) && !isOnTheRows(view, guest, host));
    return stray && `the hypervisor of ${host} holds ${stray}, but nothing is accounted to it there`;
  }),
};

export const noStrandedCapacity: Property = {
  name: 'no-stranded-capacity',
  kind: 'advisory',
  atRest: eachHost((view, host) => {
    const guests = new Set(guestsOn(view, host));
    const idle = accountedOn(view, host).find((server) => !guests.has(server));
    return idle && `resources on ${host} are accounted to ${idle}, which holds nothing there`;
  }),
};
