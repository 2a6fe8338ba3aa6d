import { counted } from '../base/words.ts';
import type { Measure, MeasuredCell, SimulationCell } from './cells.ts';
import { differenceOf, type Estimate, isClearlyHigher } from './intervals.ts';
import { amountText, unitOf } from './measures.ts';
import { groupText } from './settings.ts';
import { LEAST_RUNS } from './statistics.ts';

/** By how much a setting is worse than the one with the lowest figure. */
interface Difference extends Estimate {
  readonly measure: Measure;
  readonly worse: SimulationCell['vary'];
  readonly than: SimulationCell['vary'];
}

export interface Comparison {
  /** The one with the lowest figures. Unless `beyond_noise`, that may be chance. */
  readonly best: SimulationCell['vary'];
  /** Whether it beats every other setting by more than chance explains. */
  readonly beyond_noise: boolean;
  /** Those beyond noise. */
  readonly differences: readonly Difference[];
  readonly summary: string;
}

/** In order of importance. */
const CRITERIA: readonly (readonly [Measure, string])[] = [
  ['hard_policy_violation_rate', 'hard policy violations'],
  ['error_rate', 'servers left in ERROR'],
  ['failure_rate', 'failures'],
  ['soft_policy_violation_rate', 'soft policy violations'],
  ['reschedules_per_server', 'reschedules'],
  ['seconds_for_all_moves', 'the time for all moves'],
  ['median_seconds_to_active', 'time to ACTIVE'],
];

/** A setting under which nothing became ACTIVE has no time to ACTIVE, and must not win by that. */
const valueIn = ({ resampled }: MeasuredCell, measure: Measure): number =>
  Number.isNaN(resampled[measure].value) ? Number.MAX_VALUE : resampled[measure].value;

/** Where servers fail in any order, a setting is not named for being quicker or quieter about it. */
const DECISIVE: readonly Measure[] = ['hard_policy_violation_rate', 'error_rate', 'failure_rate'];

const unavoidableShare = ({ cell }: MeasuredCell): number => cell.unavoidable / cell.servers;

/** Such as "by 22.6 points (25.4% against 2.8%)". */
function sizeText(worse: readonly MeasuredCell[], lowest: MeasuredCell, measure: Measure): string {
  const unit = unitOf(measure);
  const range = (amounts: readonly number[], after: string): string =>
    `${[...new Set([Math.min(...amounts), Math.max(...amounts)].map((each) => amountText(each, unit)))].join(' to ')}${after}`;
  const [values, base] = [worse.map((each) => valueIn(each, measure)), valueIn(lowest, measure)];
  const gap = range(
    values.map((value) => value - base),
    unit === '%' ? ' points' : unit || ' per server',
  );
  const forced = worse.map((each) => Math.max(unavoidableShare(each) - unavoidableShare(lowest), 0));
  const share =
    measure === 'failure_rate' && forced.some(Boolean)
      ? `, and unavoidable failures are ${range(forced, ' points')} higher`
      : '';
  return `by ${gap} (${range(values, unit)} against ${range([base], unit)})${share}`;
}

/** Criterion by criterion, drops the settings that are clearly worse. Noise in one thus never hides a real gap in the next. */
export function compare(cells: readonly MeasuredCell[]): Comparison | null {
  const runs = cells[0]?.cell.runs ?? 0;
  if (cells.length < 2 || runs === 0) return null;
  const varies = (some: readonly MeasuredCell[]): SimulationCell['vary'][] => some.map(({ cell }) => cell.vary);
  const named = (some: readonly MeasuredCell[]): string => groupText(varies(some), varies(cells));
  const criteria = CRITERIA.filter(([measure]) => cells.some(({ cell }) => measure in cell));
  // The lowest is picked after the fact, so every pair could have been the one compared, on any criterion.
  const comparisons = (criteria.length * cells.length * (cells.length - 1)) / 2;
  let left = cells;
  const findings: string[] = [];
  const differences: Difference[] = [];
  let leastFailing = cells;
  for (const [measure, words] of criteria) {
    const lowest = left.toSorted((a, b) => valueIn(a, measure) - valueIn(b, measure))[0] as MeasuredCell;
    const worse = left.filter((other) =>
      isClearlyHigher(other.resampled[measure], lowest.resampled[measure], comparisons),
    );
    const losers = worse.length > 1 && worse.length === cells.length - 1 ? 'every other setting' : named(worse);
    if (worse.length > 0)
      findings.push(`Worse beyond noise on ${words}: ${losers}, ${sizeText(worse, lowest, measure)}.`);
    for (const { cell, resampled } of worse)
      differences.push({
        measure,
        worse: cell.vary,
        than: lowest.cell.vary,
        ...differenceOf(resampled[measure], lowest.resampled[measure]),
      });
    left = left.filter((other) => !worse.includes(other));
    if (DECISIVE.includes(measure)) leastFailing = left;
  }
  const best = left.toSorted(
    (a, b) => criteria.map(([measure]) => valueIn(a, measure) - valueIn(b, measure)).find(Boolean) ?? 0,
  )[0] as MeasuredCell;
  const isOutOfReach = cells.every(({ cell }) => cell.unavoidable > 0);
  const verdict = (): string => {
    if (isOutOfReach) {
      const fewest = Math.min(...cells.map(({ cell }) => cell.limits?.least_failures ?? 0));
      const limit = `No setting is enough: in each, at least ${counted(fewest, 'server fails', 'servers fail')} in any order.`;
      if (runs < LEAST_RUNS) return `${limit} ${counted(runs, 'run')} cannot tell any further difference from noise.`;
      if (leastFailing.length === cells.length) return `${limit} Their failures are within noise of each other.`;
      return `${limit} Least harm: ${named(leastFailing)}.`;
    }
    if (runs < LEAST_RUNS) return `No clear best: ${counted(runs, 'run')} cannot tell a difference from noise.`;
    if (left.length === cells.length) return 'No clear best: the settings are within noise of each other.';
    return left.length === 1 ? `Best: ${named(left)}.` : `Best, and within noise of each other: ${named(left)}.`;
  };
  return {
    best: best.cell.vary,
    beyond_noise: (isOutOfReach ? leastFailing : left).length === 1,
    differences,
    summary: [verdict(), ...findings].join(' '),
  };
}
