import { setsMultiplier } from '../../nova/aggregates.ts';
import type { FilterSchedulerSettings } from '../../nova/options.ts';
import type { HostView, RequestView } from '../../nova/views.ts';
import { descendingOrder } from './sorting.ts';
import { type Assessment, addTerms, type OwnWeigher, type Weigher } from './weigher.ts';

/** The extremes of each weigher's raw values so far, which a worker before Victoria carries from one request to the next. Plain JSON. */
export type Bounds = Readonly<Record<string, { readonly min: number; readonly max: number }>>;

export interface Ranking {
  /** Best first. Equal weights keep the order they came in. */
  readonly hosts: HostView[];
  /** The weight of the host at the same index. */
  readonly weights: number[];
  /** For the next request. The very object that was given, unless a bound widened. */
  readonly bounds: Bounds;
}

interface Weighed {
  readonly totals: Float64Array;
  readonly bounds: Bounds;
}

/**
 * Each host's total weight. Terms are added in weigher order, which fixes the last bits of a sum and so the ties.
 * `observe` sees each weigher's terms, but may be spared those of a weigher that gives every host 0.
 */
export type Weighing = (
  weighers: readonly ((Weigher | OwnWeigher) & { readonly name: string })[],
  settings: FilterSchedulerSettings,
  hosts: readonly HostView[],
  request: RequestView,
  bounds: Bounds,
  observe?: (weigher: string, terms: Float64Array) => void,
) => Weighed;

/** As Nova's `normalize`, which leaves a value beyond the bounds outside 0..1. */
function normalised({ values, minval, maxval }: Assessment): Float64Array {
  const lowest = minval ?? values.reduce((a, b) => Math.min(a, b));
  const range = (maxval ?? values.reduce((a, b) => Math.max(a, b))) - lowest;
  return Float64Array.from(values, (value) => (range === 0 ? 0 : (value - lowest) / range));
}

/** Scales over the hosts at hand, and lets aggregates override multipliers. */
export const weighWithFreshBounds: Weighing = (weighers, settings, hosts, request, bounds, observe) => {
  const totals = new Float64Array(hosts.length);
  // Nova does not weigh a lone host.
  if (hosts.length <= 1) return { totals, bounds };
  const terms = new Float64Array(hosts.length);
  const hasOwnMultiplier = hosts.map((host) => setsMultiplier(host.aggregates));
  for (const weigher of weighers) {
    if ('assess' in weigher) {
      const assessment = weigher.assess(hosts, request, totals);
      const own = normalised(assessment);
      addTerms(totals, own, (index) => assessment.multipliers[index] as number);
      observe?.(weigher.name, own);
      continue;
    }
    const { name, appliesTo, measure, scale, multiplier } = weigher;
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
  return { totals, bounds };
};

export function bestFirst(hosts: readonly HostView[], { totals, bounds }: Weighed): Ranking {
  const order = descendingOrder(totals);
  return {
    hosts: order.map((index) => hosts[index] as HostView),
    weights: order.map((index) => totals[index] as number),
    bounds,
  };
}
