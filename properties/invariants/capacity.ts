import { accountedOn, capacityFor, demandOf, guestsOn } from '../../actors/accounting.ts';
import { type CloudView, hostOf } from '../../actors/deployment.ts';
import { including } from '../../actors/names.ts';
import { HYPERVISOR, PROVIDER, TRACKER } from '../../actors/roles.ts';
import { Table } from '../../src/kernel/system.ts';
import type { Resources } from '../../src/nova/views.ts';
import { addResources, NO_RESOURCES, RESOURCE_CLASSES } from '../../src/resources/capacity.ts';
import { firstViolation, type Property } from './property.ts';

/** Sums the flavors anew, so that a mistake in a running total cannot hide itself. */
export function overfilled(
  { env }: CloudView,
  host: string,
  servers: readonly string[],
  besides = NO_RESOURCES,
): (keyof Resources)[] {
  const used = addResources(demandOf(env, servers), besides);
  const limit = capacityFor(env, host);
  return RESOURCE_CLASSES.filter((resource) => used[resource] > Math.max(limit[resource], 0));
}

function excess(
  view: CloudView,
  host: string,
  holders: string,
  servers: readonly string[],
  besides = NO_RESOURCES,
): string | undefined {
  const [over] = overfilled(view, host, servers, besides);
  if (!over) return undefined;
  const amounts = `${demandOf(view.env, servers)[over] + besides[over]} ${over} of ${capacityFor(view.env, host)[over]}`;
  return `the ${holders} on ${host} (${servers.join(', ')}) take ${amounts}`;
}

const checkGuests = (view: CloudView, host: string): string | undefined =>
  excess(view, host, 'guests', guestsOn(view, host));

const checkBooks = (view: CloudView, host: string): string | undefined =>
  excess(
    view,
    host,
    view.env.hasPlacement ? 'allocations' : 'claims',
    accountedOn(view, host),
    hostOf(view.env, host).leaked,
  );

export const capacity: Property = {
  name: 'capacity',
  kind: 'invariant',
  watches: [PROVIDER, TRACKER, HYPERVISOR],
  atStart: (view) =>
    firstViolation(view, view.env.hosts.keys(), (_, host) => checkGuests(view, host) ?? checkBooks(view, host)),
  changed(view, { family, name }) {
    if (family === HYPERVISOR) return checkGuests(view, name);
    return family === (view.env.hasPlacement ? PROVIDER : TRACKER) ? checkBooks(view, name) : undefined;
  },
};

/** By host, the resources over which a forced boot was let in, and those for which one was turned away. */
const FORCED = new Table<{ admitted: readonly string[]; refused: readonly string[] }>('history: forced', () => ({
  admitted: [],
  refused: [],
}));

/** Placement refuses a forced boot like any other, so only a compute's own claim test can break this. */
export const forcedHostConsistent: Property = {
  name: 'forced-host-consistent',
  kind: 'invariant',
  observe(store, fact) {
    if (fact.type !== 'claimTested' || store.env.servers.get(fact.server)?.forced_host === undefined) return undefined;
    const { server, host, exceeded } = fact;
    const over = exceeded.length > 0 ? [] : overfilled(store, host, including(accountedOn(store, host), server));
    const before = store.get(FORCED, host);
    const admitted = including(before.admitted, ...over);
    const refused = including(before.refused, ...exceeded);
    store.set(FORCED, host, { admitted, refused });
    const both = admitted.find((resource) => refused.includes(resource));
    return both && `${host} refused one forced boot for lack of ${both}, and admitted another beyond its ${both}`;
  },
};
