// The requests of a scenario in turn: each in a step of its own, so that it ends before the next one arrives.

import { ordersWithin } from '../base/lists.ts';
import type { Choice } from '../kernel/choice.ts';
import {
  feasible,
  isBoot,
  namesOf,
  requestsOf,
  serverNames,
  serversMadeBy,
  serversNamedBy,
} from '../scenario/requests.ts';
import type { RequestEntry, Scenario } from '../scenario/types.ts';
import type { Entry } from '../search/record.ts';

export type Order = readonly RequestEntry[];

/** With more orders than this, only the likeliest are tried. */
const MOST_ORDERS = 6;

export const listedOrder = ({ steps }: Scenario): Order => feasible(steps.flatMap(requestsOf));

/** For each entry, the thread of the request or ambient fault that it follows from. A rest has ''. */
export function ownersOf({ steps }: Scenario, entries: readonly Entry[]): string[] {
  const byThread = new Map<string, string>();
  for (const request of steps.flatMap(requestsOf)) {
    const { thread } = namesOf(request);
    for (const own of [thread, ...serversMadeBy(request)]) byThread.set(own, thread);
  }
  const owners: string[] = [];
  for (const { choice, sentBy } of entries) {
    owners.push(byThread.get(choice.thread) ?? (owners[sentBy] || choice.thread));
  }
  return owners;
}

function everyOrder(steps: readonly Order[]): Order[] {
  const count = steps.flatMap((step) => [...step.keys()]).reduce((product, index) => product * (index + 1), 1);
  return count > MOST_ORDERS ? [] : ordersWithin(steps);
}

/**
 * Orders that the scenario allows besides the listed one: those in which a run began and ended its requests, the
 * reverse, and all if they are few. Boots that differ only in a name that nothing mentions count as the same.
 */
export function otherOrders(scenario: Scenario, entries: readonly Entry[]): Order[] {
  const steps = scenario.steps.map(requestsOf);
  const owners = ownersOf(scenario, entries);
  const sortedBy = (placeOf: (thread: string) => number): Order => {
    const rank = (request: RequestEntry): number => placeOf(namesOf(request).thread) + 1 || owners.length + 1;
    return steps.flatMap((step) => step.toSorted((a, b) => rank(a) - rank(b)));
  };
  const orders = [
    sortedBy((thread) => owners.indexOf(thread)),
    sortedBy((thread) => owners.lastIndexOf(thread)),
    steps.flatMap((step) => step.toReversed()),
    ...everyOrder(steps),
  ].map(feasible);
  const hinted = (request: RequestEntry): unknown[] =>
    isBoot(request) ? Object.values(request.scheduler_hints ?? {}).flat() : [];
  const mentioned = new Set(steps.flat().flatMap((request) => [...serversNamedBy(request), ...hinted(request)]));
  const shapeOf = (order: Order): string =>
    JSON.stringify(
      order.map((each) =>
        isBoot(each) && !serverNames(each).some((name) => mentioned.has(name)) ? { ...each, boot: '' } : each,
      ),
    );
  const distinct = new Map(orders.toReversed().map((order) => [shapeOf(order), order]));
  distinct.delete(shapeOf(listedOrder(scenario)));
  return [...distinct.values()];
}

/** The choices of a run, one request after another. An ambient fault stays with the request that it interrupted. */
export function choicesInTurn(scenario: Scenario, entries: readonly Entry[], order: Order): Choice[] {
  const places = new Map(order.map((request, index) => [namesOf(request).thread, index]));
  const owners = ownersOf(scenario, entries);
  let place = -1;
  return entries
    .map(({ choice }, index) => {
      place = places.get(owners[index] as string) ?? place;
      return { choice, place };
    })
    .filter(({ choice }) => choice.kind !== 'rest')
    .sort((a, b) => a.place - b.place)
    .map(({ choice }) => choice);
}
