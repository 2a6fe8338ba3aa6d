import { setsMultiplier } from './aggregates.ts';
import type { FilterSchedulerSettings } from './settings.ts';
import { descendingOrder } from './sorting.ts';
import type { HostView, RequestView } from './views.ts';
import type { Weigher } from './weighers.ts';

export interface Ranking {
  /** Best first. Equal weights keep the order they came in. */
  readonly hosts: HostView[];
  /** The weight of the host at the same index. */
  readonly weights: number[];
}

/**
 * Each host's total weight. Terms are added in weigher order, which fixes the last bits of a sum and so the ties.
 * `observe` sees each weigher's terms, except those of a weigher that gives every host 0.
 */
export function weighHosts(
  weighers: readonly (Weigher & { readonly name: string })[],
  settings: FilterSchedulerSettings,
  hosts: readonly HostView[],
  request: RequestView,
  observe?: (weigher: string, terms: Float64Array) => void,
): Float64Array {
  const totals = new Float64Array(hosts.length);
  // Nova does not weigh a lone host.
  if (hosts.length <= 1) return totals;
  const terms = new Float64Array(hosts.length);
  const hasOwnMultiplier = hosts.map((host) => setsMultiplier(host.aggregates));
  for (const { name, appliesTo, measure, scale, multiplier } of weighers) {
    if (appliesTo && !appliesTo(request)) continue;
    measure(hosts, terms, request);
    if (!scale(terms)) continue;
    const configured = multiplier(settings, []);
    for (let index = 0; index < hosts.length; index++) {
      const factor = hasOwnMultiplier[index] ? multiplier(settings, (hosts[index] as HostView).aggregates) : configured;
      const term = factor * (terms[index] as number);
      terms[index] = term;
      totals[index] = (totals[index] as number) + term;
    }
    observe?.(name, terms);
  }
  return totals;
}

export function bestFirst(hosts: readonly HostView[], totals: Float64Array): Ranking {
  const ranking: Ranking = { hosts: [], weights: [] };
  for (const index of descendingOrder(totals)) {
    ranking.hosts.push(hosts[index] as HostView);
    ranking.weights.push(totals[index] as number);
  }
  return ranking;
}
