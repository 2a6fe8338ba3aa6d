// Filters and weighers that are classes of Nova's kind. Unlike a function of one host, each is asked about all at once.

import type { HostView, RequestView } from '../nova/views.ts';
import type { Filter, FilterContext } from './filters/filter.ts';
import { type Screen, screenFor } from './filters/screen.ts';
import type { Assessment } from './weighers/weigher.ts';

/** The calls of one decision, in their order. Each is given some of the hosts of the first. */
export interface ClassDecision {
  /** Those that pass, in the order that the filter gives them. */
  sift(filter: string, hosts: readonly HostView[]): HostView[];
  assess(weigher: string, hosts: readonly HostView[], totals: Float64Array): Assessment;
}

export interface RankingClasses {
  /** By name, whether it runs although the settings do not name it. */
  readonly filters: ReadonlyMap<string, boolean>;
  readonly weighers: ReadonlyMap<string, boolean>;
  begin(request: RequestView, round: number): ClassDecision;
}

/** Stands for a class among the filters or weighers. */
export interface ByClass {
  readonly isClass: true;
}

export interface Sifted {
  readonly survivors: readonly HostView[];
  readonly rejection: Screen;
}

/** Runs one filter after another, each on all the hosts that are left, as Nova does. */
export function siftInTurn(
  filters: readonly ((Filter | ByClass) & { readonly name: string })[],
  context: FilterContext,
  decision: ClassDecision,
  { hosts, request, round }: { hosts: readonly HostView[]; request: RequestView; round: number },
): Sifted {
  const reasons = new Map<HostView, string>();
  const passing = (given: readonly HostView[], screen: Screen): HostView[] =>
    given.filter((host) => {
      const reason = screen(host);
      if (reason !== undefined) reasons.set(host, reason);
      return reason === undefined;
    });
  let survivors = passing(hosts, screenFor([], context, request, round));
  for (const filter of request.force_hosts.length > 0 ? [] : filters) {
    if (survivors.length === 0) break;
    if ('isClass' in filter) {
      const kept = decision.sift(filter.name, survivors);
      for (const host of survivors) reasons.set(host, filter.name);
      for (const host of kept) reasons.delete(host);
      survivors = kept;
    } else survivors = passing(survivors, screenFor([filter], context, request, round));
  }
  return { survivors, rejection: (host) => reasons.get(host) };
}
