import type { FilterSchedulerSettings } from '../../nova/options.ts';
import type { Release } from '../../nova/releases.ts';
import type { HostView, RequestView } from '../../nova/views.ts';
import { type Assessment, addTerms, type OwnWeigher, scaleBetween, scaleFromZero, type Weigher } from './weigher.ts';
import type { Bounds, Weighing } from './weighing.ts';

function assessed(
  weigher: Weigher | OwnWeigher,
  settings: FilterSchedulerSettings,
  { hosts, request, totals }: { hosts: readonly HostView[]; request: RequestView; totals: Float64Array },
  byAggregate: boolean,
): Omit<Assessment, 'values'> & { readonly values: Float64Array } {
  if ('assess' in weigher) {
    const assessment = weigher.assess(hosts, request, totals);
    return { ...assessment, values: Float64Array.from(assessment.values) };
  }
  const values = new Float64Array(hosts.length);
  if (!weigher.appliesTo || weigher.appliesTo(request)) weigher.measure(hosts, values, request);
  const configured = weigher.multiplier(settings, []);
  const multipliers = hosts.map(({ aggregates }) =>
    byAggregate ? weigher.multiplier(settings, aggregates) : configured,
  );
  return { values, multipliers, minval: weigher.scale === scaleFromZero ? 0 : undefined };
}

function widened(bounds: Bounds, name: string, values: Float64Array, minval?: number, maxval?: number): Bounds {
  const known = Object.hasOwn(bounds, name) ? bounds[name] : undefined;
  let min = known?.min ?? minval ?? Number.POSITIVE_INFINITY;
  let max = known?.max ?? maxval ?? Number.NEGATIVE_INFINITY;
  for (const value of values) {
    if (value < min) min = value;
    if (value > max) max = value;
  }
  // Adding 0 turns -0, which JSON cannot hold, into 0.
  return min === known?.min && max === known.max ? bounds : { ...bounds, [name]: { min: min + 0, max: max + 0 } };
}

/** Grizzly multiplies raw values, even those of a lone host. */
export const weighUnscaled: Weighing = (weighers, settings, hosts, request, bounds, observe) => {
  const totals = new Float64Array(hosts.length);
  for (const weigher of hosts.length > 0 ? weighers : []) {
    const { values: terms, multipliers } = assessed(weigher, settings, { hosts, request, totals }, false);
    addTerms(totals, terms, (index) => multipliers[index] as number);
    observe?.(weigher.name, terms);
  }
  return { totals, bounds };
};

/** Scales between the extremes that each weigher has ever seen, the zeros of requests it ignores included. */
export function weighWithLastingBounds({ loneHostUnweighed, aggregateMultipliers }: Release['has']): Weighing {
  return (weighers, settings, hosts, request, given, observe) => {
    const totals = new Float64Array(hosts.length);
    let bounds = given;
    if (hosts.length <= (loneHostUnweighed ? 1 : 0)) return { totals, bounds };
    for (const weigher of weighers) {
      const { values: terms, ...rest } = assessed(weigher, settings, { hosts, request, totals }, aggregateMultipliers);
      bounds = widened(bounds, weigher.name, terms, rest.minval, rest.maxval);
      const { min, max } = bounds[weigher.name] as Bounds[string];
      if (!scaleBetween(terms, min, max)) continue;
      addTerms(totals, terms, (index) => rest.multipliers[index] as number);
      observe?.(weigher.name, terms);
    }
    return { totals, bounds };
  };
}
