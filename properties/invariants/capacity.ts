import { type Allocation, allocationFor, type Claim, demandFor, sumOf } from '../../actors/claims.ts';
import { accountedOn, guestsOn } from '../../actors/compute/accounting.ts';
import { type CloudView, type Deployment, hostOf } from '../../actors/deployment.ts';
import { including } from '../../actors/names.ts';
import { HYPERVISOR, PROVIDER, TRACKER } from '../../actors/roles.ts';
import { Table } from '../../src/kernel/roles.ts';
import type { Resources } from '../../src/nova/views.ts';
import { exceededClasses, NO_RESOURCES } from '../../src/resources/capacity.ts';
import { capacityIn } from '../../src/resources/limits.ts';
import { excessOfHardware } from './cells.ts';
import { runningOn } from './guests.ts';
import { A_FORCED_BOOT, A_LOAD } from './needs.ts';
import { firstViolation, type Property } from './property.ts';

const capacityFor = (env: Deployment, host: string): Resources => capacityIn(env.release, hostOf(env, host));

/** The classes of which a host could not hold these and one more server. */
export function overfilledWith(env: Deployment, host: string, held: readonly Allocation[], added: Claim): string[] {
  const others = held.filter(({ consumer }) => consumer !== added.server);
  return exceededClasses(sumOf(others, demandFor(env, added).resources), capacityFor(env, host));
}

/** Sums them anew, so that a mistake in a running total cannot hide itself. */
function excess(
  env: Deployment,
  host: string,
  what: string,
  held: readonly Allocation[],
  besides: Resources,
): string | undefined {
  const used = sumOf(held, besides);
  const capacity = capacityFor(env, host);
  const [over] = exceededClasses(used, capacity);
  if (!over) return undefined;
  const holders = [...held.map(({ consumer }) => consumer), ...(besides[over] ? ['"leaked"'] : [])].join(', ');
  return `the ${what} on ${host} (${holders}) take ${used[over]} ${over} of ${capacity[over] ?? 0}`;
}

function checkGuests(view: CloudView, host: string): string | undefined {
  const guests = view.env.hasMoves ? runningOn(view, host) : guestsOn(view, host);
  const held = guests.map((guest) => allocationFor(view.env, host, guest));
  return excess(view.env, host, 'guests', held, NO_RESOURCES) ?? excessOfHardware(view.env, host, guests);
}

function checkBooks(view: CloudView, host: string): string | undefined {
  const { env } = view;
  return excess(
    env,
    host,
    env.hasPlacement ? 'allocations' : 'claims',
    accountedOn(view, host),
    hostOf(env, host).leaked,
  );
}

export const capacity: Property = {
  name: 'capacity',
  kind: 'invariant',
  needs: [A_LOAD],
  watches: [PROVIDER, TRACKER, HYPERVISOR],
  atStart: (view) =>
    firstViolation(view, view.env.hosts.keys(), (_, host) => checkGuests(view, host) ?? checkBooks(view, host)),
  changed(view, { family, name }) {
    if (family === HYPERVISOR) return checkGuests(view, name);
    return family === (view.env.hasPlacement ? PROVIDER : TRACKER) ? checkBooks(view, name) : undefined;
  },
};

/** By host, the resources over which a forced boot was let in, and those for which one was turned away. */
const FORCED = new Table<{ admitted: readonly string[]; refused: readonly string[] }, Deployment>(
  'history: forced',
  () => ({
    admitted: [],
    refused: [],
  }),
);

/** Placement refuses a forced boot like any other, so only a compute's own claim test can break this. */
export const forcedHostConsistent: Property = {
  name: 'forced-host-consistent',
  kind: 'invariant',
  needs: [A_FORCED_BOOT],
  observe(store, fact) {
    if (fact.type !== 'claimTested' || store.env.servers.get(fact.server)?.forced_host === undefined) return undefined;
    const { host, exceeded } = fact;
    const over = exceeded.length > 0 ? [] : overfilledWith(store.env, host, accountedOn(store, host), fact);
    const before = store.get(FORCED, host);
    const admitted = including(before.admitted, over);
    const refused = including(before.refused, exceeded);
    store.set(FORCED, host, { admitted, refused });
    const both = admitted.find((resource) => refused.includes(resource));
    return both && `${host} refused one forced boot for lack of ${both}, and admitted another beyond its ${both}`;
  },
};
