import type { Release } from '../../nova/releases.ts';
import type { HostView, RequestView } from '../../nova/views.ts';
import { scaleBetween, scaleFromZero, type Weigher } from './weigher.ts';
import type { Bounds, Weighing } from './weighing.ts';

function rawValues({ appliesTo, measure }: Weigher, hosts: readonly HostView[], request: RequestView): Float64Array {
  const values = new Float64Array(hosts.length);
  if (!appliesTo || appliesTo(request)) measure(hosts, values, request);
  return values;
}

/** Multiplies the values in place, and adds them to the totals. */
function addTerms(totals: Float64Array, values: Float64Array, multiplierAt: (index: number) => number): void {
  for (let index = 0; index < totals.length; index++) {
    const term = multiplierAt(index) * (values[index] as number);
    values[index] = term;
    totals[index] = (totals[index] as number) + term;
  }
}

function widened(bounds: Bounds, name: string, values: Float64Array, startsAtZero: boolean): Bounds {
  const known = Object.hasOwn(bounds, name) ? bounds[name] : undefined;
  let min = known?.min ?? (startsAtZero ? 0 : Number.POSITIVE_INFINITY);
  let max = known?.max ?? Number.NEGATIVE_INFINITY;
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
  for (const weigher of weighers) {
    const terms = rawValues(weigher, hosts, request);
    const configured = weigher.multiplier(settings, []);
    addTerms(totals, terms, () => configured);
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
      const terms = rawValues(weigher, hosts, request);
      bounds = widened(bounds, weigher.name, terms, weigher.scale === scaleFromZero);
      const { min, max } = bounds[weigher.name] as Bounds[string];
      if (!scaleBetween(terms, min, max)) continue;
      const configured = weigher.multiplier(settings, []);
      addTerms(totals, terms, (index) =>
        aggregateMultipliers ? weigher.multiplier(settings, (hosts[index] as HostView).aggregates) : configured,
      );
      observe?.(weigher.name, terms);
    }
    return { totals, bounds };
  };
}
