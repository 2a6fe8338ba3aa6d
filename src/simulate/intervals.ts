import jStat from 'jstat';
import type { Resampled } from './statistics.ts';

/** A figure with its 95% confidence interval. Each is `null` where there is too little to say. */
export interface Estimate {
  readonly value: number | null;
  readonly low: number | null;
  readonly high: number | null;
}

const TAIL = 0.025;
/** Below this share of a figure, a spread is only rounding error. */
const ROUNDING = 1e-9;

/** The margin of error that leaves `tail` on each side. NaN without replicas. */
function marginOf({ runs, value, replicas }: Resampled, tail = TAIL): number {
  const known = replicas.filter((replica) => !Number.isNaN(replica));
  const variance = known.reduce((sum, replica) => sum + (replica - value) ** 2, 0) / known.length;
  const margin = -jStat.studentt.inv(tail, runs - 1) * Math.sqrt((variance * runs) / (runs - 1));
  return margin <= Math.abs(value) * ROUNDING ? 0 : margin;
}

/** The share of runs that could end quite otherwise, and still have been missed. */
function unseenShare(runs: number): number {
  return 1 - TAIL ** (1 / runs);
}

function rounded(value: number): number | null {
  return Number.isNaN(value) ? null : Number(value.toPrecision(4));
}

/** Runs that all agree say nothing of how far a rare one may differ, so an interval of no width is left out. */
function between(value: number, low: number, high: number): Estimate {
  return low < high
    ? { value: rounded(value), low: rounded(low), high: rounded(high) }
    : { value: rounded(value), low: null, high: null };
}

/** For a positive amount. The interval is even on a log scale, as times have a long tail. */
export function estimateOf(amount: Resampled): Estimate {
  const factor = Math.exp(marginOf(amount) / amount.value);
  return between(amount.value, amount.value / factor, amount.value * factor);
}

/** For what comes in lumps, such as events: a score interval, which reaches further upwards when events were few. */
export function countEstimateOf(count: Resampled): Estimate {
  const { value, runs } = count;
  const margin = marginOf(count);
  if (margin === 0) return between(value, value, value);
  const shift = margin ** 2 / value / 2;
  const half = Math.hypot(margin, shift);
  return between(value, Math.min(value + shift - half, value * (1 - unseenShare(runs))), value + shift + half);
}

/** Wilson's interval, for as many independent trials as the runs turned out to be worth. */
export function shareEstimateOf(share: Resampled): Estimate {
  const { value, runs } = share;
  const margin = marginOf(share);
  if (margin === 0) {
    const unseen = unseenShare(runs);
    return between(value, value * (1 - unseen), value + (1 - value) * unseen);
  }
  const pull = margin ** 2 / (value * (1 - value));
  const half = Math.hypot(margin, pull / 2);
  return between(value, (value + pull / 2 - half) / (1 + pull), (value + pull / 2 + half) / (1 + pull));
}

function gapBetween(other: Resampled, best: Resampled): Resampled {
  const replicas = other.replicas.map((replica, round) => replica - (best.replicas[round] as number));
  return { runs: best.runs, value: other.value - best.value, replicas };
}

/** How much higher `other` is than `best`, on the same seeds. */
export function differenceOf(other: Resampled, best: Resampled): Estimate {
  const gap = gapBetween(other, best);
  return between(gap.value, gap.value - marginOf(gap), gap.value + marginOf(gap));
}

/** Whether `other` is higher than `best` beyond noise, at 95% over all the comparisons that could be made. */
export function isClearlyHigher(other: Resampled, best: Resampled, comparisons: number): boolean {
  const gap = gapBetween(other, best);
  return gap.value > marginOf(gap, TAIL / comparisons);
}
