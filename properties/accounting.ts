import { ALLOCATED_ON } from '../actors/placement/allocations.ts';
import { hypervisorAt, instanceAt, providerAt } from '../actors/roles.ts';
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

export const guestsAccounted: Property = {
  name: 'guests-accounted',
  kind: 'invariant',
  atRest: eachHost((view, host) => {
    const { consumers } = view.actor(providerAt(host)).context;
    const stray = view.actor(hypervisorAt(host)).context.guests.find((guest) => !consumers.includes(guest));
    return stray && `the hypervisor of ${host} holds ${stray}, but nothing is accounted to it there`;
  }),
};
