import { type CloudView, hostOf, serverOf } from '../actors/deployment.ts';
import { HYPERVISOR, hypervisorAt, PROVIDER, providerAt } from '../actors/roles.ts';
import { addResources, capacityOf, NO_RESOURCES, RESOURCE_CLASSES, resourcesOf } from '../src/placement/capacity.ts';
import { firstViolation, type Property } from './property.ts';

/** Sums the flavors anew, so that a mistake in a running total cannot hide itself. */
function excess(view: CloudView, host: string, holders: string, servers: readonly string[]): string | undefined {
  const demands = servers.map((server) => resourcesOf(serverOf(view.env, server).flavor));
  const used = demands.reduce((sum, demand) => addResources(sum, demand), NO_RESOURCES);
  const limit = capacityOf(hostOf(view.env, host));
  const over = RESOURCE_CLASSES.find((resource) => used[resource] > Math.max(limit[resource], 0));
  return over && `the ${holders} on ${host} (${servers.join(', ')}) take ${used[over]} ${over} of ${limit[over]}`;
}

const checkGuests = (view: CloudView, host: string): string | undefined =>
  excess(view, host, 'guests', view.actor(hypervisorAt(host)).context.guests);

const checkAllocations = (view: CloudView, host: string): string | undefined =>
  excess(view, host, 'allocations', view.actor(providerAt(host)).context.consumers);

export const capacity: Property = {
  name: 'capacity',
  kind: 'invariant',
  watches: [PROVIDER, HYPERVISOR],
  atStart: (view) =>
    firstViolation(view, view.env.hosts.keys(), (_, host) => checkGuests(view, host) ?? checkAllocations(view, host)),
  changed: (view, { family, name }) => (family === PROVIDER ? checkAllocations : checkGuests)(view, name),
};
