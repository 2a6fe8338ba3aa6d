import { countEstimateOf, type Estimate, estimateOf, shareEstimateOf } from './intervals.ts';
import type { Limits } from './limits/limits.ts';
import { HARD_POLICIES, type Sample, SOFT_POLICY } from './sample.ts';
import { type Resampled, ratio, resample, timeQuantile } from './statistics.ts';
import type { Variant } from './variants.ts';

/** The results of one combination of settings. The counts are totals over its runs. */
export interface SimulationCell {
  readonly vary: Variant['vary'];
  readonly runs: number;
  /** Those that the steps boot or move. */
  readonly servers: number;
  readonly active: number;
  readonly error: number;
  /** Claims that were refused. */
  readonly conflicts: number;
  readonly reschedules: number;
  /** Servers in ERROR, rejected, not created or stuck, or with a move that was refused or failed, by cause. */
  readonly failures: Readonly<Record<string, number>>;
  /** Those of the failures that no order of the requests would avoid. It is a lower bound. */
  readonly unavoidable: number;
  /** Only if the servers do not all fit. */
  readonly limits?: Limits;
  /** The runs that violated each property. */
  readonly violations: Readonly<Record<string, number>>;
  /** The properties that only the plugins of other settings define, if there are any. */
  readonly unchecked?: readonly string[];
  /** The share of servers that failed. */
  readonly failure_rate: Estimate;
  /** The share of runs that broke a hard group policy, and a soft one. */
  readonly hard_policy_violation_rate: Estimate;
  readonly soft_policy_violation_rate: Estimate;
  /** For each claim that was granted. */
  readonly conflicts_per_claim: Estimate;
  readonly reschedules_per_server: Estimate;
  readonly median_seconds_to_active: Estimate;
  readonly p95_seconds_to_active: Estimate;
  /** The standard deviation of the hosts' share of RAM in use. 0 is perfectly even. */
  readonly unevenness: Estimate;
  /** Only if a host has cells, further classes or devices: the share of each that is in use at the end. */
  readonly utilisation?: Readonly<Record<string, Estimate>>;
  /** Only with moves, most of whose failures leave the server running: the share of servers that end in ERROR. */
  readonly error_rate?: Estimate;
  /** Only with moves: from the request until the server has settled, for those that succeed. */
  readonly median_seconds_to_move?: Estimate;
  readonly p95_seconds_to_move?: Estimate;
  /** Only with moves: the mean time from a run's first request for a move to the end of its last. */
  readonly seconds_for_all_moves?: Estimate;
}

export type Measure = {
  [Name in keyof SimulationCell]-?: Required<SimulationCell>[Name] extends Estimate ? Name : never;
}[keyof SimulationCell];

export interface MeasuredCell {
  readonly cell: SimulationCell;
  readonly resampled: Record<Measure, Resampled>;
}

/** Resampling never goes past the slowest server seen, so a quantile's interval needs this many servers beyond it. */
const LEAST_IN_TAIL = 5;

function totals(counts: readonly (readonly [string, number])[]): Record<string, number> {
  const sums = new Map<string, number>();
  for (const [name, count] of counts) sums.set(name, (sums.get(name) ?? 0) + count);
  return Object.fromEntries([...sums].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)));
}

function utilisationOf(samples: readonly Sample[]): Record<string, Estimate> {
  const shareOf =
    (name: string) =>
    (sample: Sample): number =>
      sample.utilisation?.find(([each]) => each === name)?.[1] ?? 0;
  const names = (samples[0]?.utilisation ?? []).map(([name]) => name);
  const means = Object.fromEntries(names.map((name) => [name, ratio(samples, shareOf(name), () => 1)]));
  const resampled = Object.entries(resample(means, samples.length));
  // Guests can take more than there is.
  return Object.fromEntries(
    resampled.map(([name, share]) => [name, (share.value > 1 ? countEstimateOf : shareEstimateOf)(share)]),
  );
}

const failedIn = ({ failures }: Sample): number => failures.reduce((sum, [, count]) => sum + count, 0);

/** The samples must be in the order of their runs. */
export function measure(vary: Variant['vary'], samples: readonly Sample[], limits?: Limits): MeasuredCell {
  const runs = samples.length;
  const one = (): number => 1;
  const broke =
    (properties: readonly string[]) =>
    ({ violated }: Sample): number =>
      Number(violated.some((name) => properties.includes(name)));
  const moveTimes = ({ moves }: Sample): [number, readonly number[]] => [moves?.made ?? 0, moves?.seconds ?? []];
  const resampled = resample<Measure>(
    {
      failure_rate: ratio(samples, failedIn, ({ servers }) => servers),
      hard_policy_violation_rate: ratio(samples, broke(HARD_POLICIES), one),
      soft_policy_violation_rate: ratio(samples, broke([SOFT_POLICY]), one),
      conflicts_per_claim: ratio(
        samples,
        ({ conflicts }) => conflicts,
        ({ claims }) => claims,
      ),
      reschedules_per_server: ratio(
        samples,
        ({ reschedules }) => reschedules,
        ({ servers }) => servers,
      ),
      median_seconds_to_active: timeQuantile(samples, 0.5),
      p95_seconds_to_active: timeQuantile(samples, 0.95),
      unevenness: ratio(samples, ({ unevenness }) => unevenness, one),
      error_rate: ratio(
        samples,
        ({ error }) => error,
        ({ servers }) => servers,
      ),
      median_seconds_to_move: timeQuantile(samples, 0.5, moveTimes),
      p95_seconds_to_move: timeQuantile(samples, 0.95, moveTimes),
      seconds_for_all_moves: ratio(samples, ({ moves }) => moves?.secondsInAll ?? 0, one),
    },
    runs,
  );
  const sum = (name: 'servers' | 'active' | 'error' | 'conflicts' | 'reschedules' | 'activations'): number =>
    samples.reduce((total, sample) => total + sample[name], 0);
  const timeEstimateOf = (time: Resampled, shareAbove: number, timed = sum('activations')): Estimate =>
    estimateOf(timed * shareAbove < LEAST_IN_TAIL ? { ...time, replicas: [] } : time);
  const moved = samples.reduce((total, { moves }) => total + (moves?.made ?? 0), 0);
  const cell: SimulationCell = {
    vary,
    runs,
    servers: sum('servers'),
    active: sum('active'),
    error: sum('error'),
    conflicts: sum('conflicts'),
    reschedules: sum('reschedules'),
    failures: totals(samples.flatMap(({ failures }) => failures)),
    // A drain that its client never begins has no servers to fail.
    unavoidable: samples.reduce((total, sample) => total + Math.min(failedIn(sample), limits?.least_failures ?? 0), 0),
    ...(limits && { limits }),
    violations: totals(samples.flatMap(({ violated }) => violated.map((name) => [name, 1] as const))),
    failure_rate: shareEstimateOf(resampled.failure_rate),
    hard_policy_violation_rate: shareEstimateOf(resampled.hard_policy_violation_rate),
    soft_policy_violation_rate: shareEstimateOf(resampled.soft_policy_violation_rate),
    conflicts_per_claim: countEstimateOf(resampled.conflicts_per_claim),
    reschedules_per_server: countEstimateOf(resampled.reschedules_per_server),
    median_seconds_to_active: timeEstimateOf(resampled.median_seconds_to_active, 0.5),
    p95_seconds_to_active: timeEstimateOf(resampled.p95_seconds_to_active, 0.05),
    unevenness: countEstimateOf(resampled.unevenness),
    ...(samples[0]?.utilisation && { utilisation: utilisationOf(samples) }),
    ...(samples.some(({ moves }) => moves) && {
      error_rate: shareEstimateOf(resampled.error_rate),
      median_seconds_to_move: timeEstimateOf(resampled.median_seconds_to_move, 0.5, moved),
      p95_seconds_to_move: timeEstimateOf(resampled.p95_seconds_to_move, 0.05, moved),
      seconds_for_all_moves: estimateOf(resampled.seconds_for_all_moves),
    }),
  };
  return { cell, resampled };
}
