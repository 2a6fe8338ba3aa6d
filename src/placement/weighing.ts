import type { FilterSchedulerSettings } from './settings.ts';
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
 * `observe` sees each weigher's terms, unless that weigher cannot tell the hosts apart from 0.
 */
export function weighHosts(
  weighers: readonly (Weigher & { readonly name: string })[],
  settings: FilterSchedulerSettings,
  hosts: readonly HostView[],
  request: RequestView,
  observe?: (weigher: string, terms: readonly number[]) => void,
): number[] {
  const totals = new Array<number>(hosts.length).fill(0);
  // Nova does not weigh a lone host.
  if (hosts.length <= 1) return totals;
  const terms = totals.slice();
  for (const { name, prepare, scale, multiplier } of weighers) {
    const rawValue = prepare(request);
    if (!rawValue) continue;
    for (let index = 0; index < hosts.length; index++) terms[index] = rawValue(hosts[index] as HostView);
    if (!scale(terms)) continue;
    const configured = multiplier(settings, []);
    for (let index = 0; index < hosts.length; index++) {
      const { aggregates } = hosts[index] as HostView;
      const term = (aggregates.length === 0 ? configured : multiplier(settings, aggregates)) * (terms[index] as number);
      terms[index] = term;
      totals[index] = (totals[index] as number) + term;
    }
    observe?.(name, terms);
  }
  return totals;
}

export function bestFirst(hosts: readonly HostView[], totals: readonly number[]): Ranking {
  const order = totals.map((_, index) => index).sort((a, b) => (totals[b] as number) - (totals[a] as number));
  return {
    hosts: order.map((index) => hosts[index] as HostView),
    weights: order.map((index) => totals[index] as number),
  };
}
