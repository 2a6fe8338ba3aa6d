import { counted, listed } from '../report/words.ts';
import type { Measure, MeasuredCell, SimulationCell } from './cells.ts';
import { isClearlyHigher, LEAST_RUNS } from './statistics.ts';

export interface Comparison {
  readonly best: SimulationCell['vary'];
  /** Whether it beats every other setting by more than chance explains. */
  readonly beyond_noise: boolean;
  readonly summary: string;
}

/** In order of importance. */
const CRITERIA: readonly (readonly [Measure, string])[] = [
  ['hard_policy_violation_rate', 'hard policy violations'],
  ['failure_rate', 'failures'],
  ['soft_policy_violation_rate', 'soft policy violations'],
  ['reschedules_per_server', 'reschedules'],
  ['median_seconds_to_active', 'time to ACTIVE'],
];

export function settingText(vary: SimulationCell['vary']): string {
  return (
    Object.entries(vary)
      .map(([name, value]) => `${name}=${value}`)
      .join(' ') || 'as given'
  );
}

/** A setting under which nothing became ACTIVE has no time to ACTIVE, and must not win by that. */
const valueIn = ({ resampled }: MeasuredCell, measure: Measure): number =>
  Number.isNaN(resampled[measure].value) ? Number.MAX_VALUE : resampled[measure].value;

/** Criterion by criterion, drops the settings that are clearly worse. Noise in one thus never hides a real gap in the next. */
export function compare(cells: readonly MeasuredCell[]): Comparison | null {
  const runs = cells[0]?.cell.runs ?? 0;
  if (cells.length < 2 || runs === 0) return null;
  const named = (some: readonly MeasuredCell[]): string =>
    listed(
      some.map(({ cell }) => settingText(cell.vary)),
      4,
    );
  let left = cells;
  const findings: string[] = [];
  for (const [measure, words] of CRITERIA) {
    const lowest = left.toSorted((a, b) => valueIn(a, measure) - valueIn(b, measure))[0] as MeasuredCell;
    const worse = left.filter((other) =>
      isClearlyHigher(other.resampled[measure], lowest.resampled[measure], cells.length - 1),
    );
    if (worse.length > 0)
      findings.push(`Beyond noise, ${named(worse)} ${worse.length > 1 ? 'do' : 'does'} worse on ${words}.`);
    left = left.filter((other) => !worse.includes(other));
  }
  const [best, ...rivals] = left.toSorted(
    (a, b) => CRITERIA.map(([measure]) => valueIn(a, measure) - valueIn(b, measure)).find(Boolean) ?? 0,
  );
  const { vary } = (best as MeasuredCell).cell;
  const doubt =
    runs < LEAST_RUNS
      ? `${counted(runs, 'run')} cannot tell a difference from noise`
      : `its difference from ${named(rivals)} is within noise`;
  const verdict =
    rivals.length === 0 ? `Best: ${settingText(vary)}.` : `No clear best: ${settingText(vary)} did best, but ${doubt}.`;
  return { best: vary, beyond_noise: rivals.length === 0, summary: [verdict, ...findings].join(' ') };
}
