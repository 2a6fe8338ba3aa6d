import type { FilterSchedulerSettings } from '../../nova/options.ts';
import type { Aggregate, HostView, RequestView } from '../../nova/views.ts';

export interface Weigher {
  /** False if every host would get 0 for this request. */
  appliesTo?(request: RequestView): boolean;
  /** Writes each host's raw value to the same index of `values`. */
  measure(hosts: readonly HostView[], values: Float64Array, request: RequestView): void;
  readonly scale: Scaling;
  /** The multiplier for a host in these aggregates. */
  multiplier(settings: FilterSchedulerSettings, aggregates: readonly Aggregate[]): number;
}

/** What a plugin's weigher says of the hosts of one decision, by index. */
export interface Assessment {
  readonly values: readonly number[];
  readonly multipliers: readonly number[];
  /** The values that are scaled to 0 and to 1, if not the smallest and the largest. */
  readonly minval?: number;
  readonly maxval?: number;
}

export interface OwnWeigher {
  /** `totals` are the sums of the weighers before it. */
  assess(hosts: readonly HostView[], request: RequestView, totals: Float64Array): Assessment;
}

/** Multiplies the values in place, and adds them to the totals. */
export function addTerms(totals: Float64Array, values: Float64Array, multiplierAt: (index: number) => number): void {
  for (let index = 0; index < totals.length; index++) {
    const term = multiplierAt(index) * (values[index] as number);
    values[index] = term;
    totals[index] = (totals[index] as number) + term;
  }
}

/** Turns raw values into fractions, in place. Returns false, and leaves them alone, if all would be 0. */
type Scaling = (values: Float64Array) => boolean;

export function scaleBetween(values: Float64Array, lowest: number, highest: number): boolean {
  if (highest <= lowest) return false;
  const range = highest - lowest;
  for (let index = 0; index < values.length; index++) {
    const value = values[index] as number;
    values[index] = value > lowest ? (value - lowest) / range : 0;
  }
  return true;
}

/** Divides by the largest value. A negative value counts as 0. */
export function scaleFromZero(values: Float64Array): boolean {
  let highest = 0;
  for (let index = 0; index < values.length; index++) {
    const value = values[index] as number;
    if (value > highest) highest = value;
  }
  return scaleBetween(values, 0, highest);
}

/** Gives the smallest value 0 and the largest 1. */
export function scaleFromSmallest(values: Float64Array): boolean {
  let lowest = Number.POSITIVE_INFINITY;
  let highest = Number.NEGATIVE_INFINITY;
  for (let index = 0; index < values.length; index++) {
    const value = values[index] as number;
    if (value < lowest) lowest = value;
    if (value > highest) highest = value;
  }
  return scaleBetween(values, lowest, highest);
}
