import type { Model } from '../cloud/compile.ts';
import { type ShardTag, shardTag } from '../parallel/shards.ts';
import { assumptionsFor } from '../scenario/ignored.ts';
import type { Outcome } from '../trace/outcome.ts';
import { type Exhaustion, exhaust } from './exhaust.ts';
import { withIgnored } from './ignored-in-shards.ts';
import { deadlineOf, planSample, type SearchSettings, sample, sharedBy } from './sample.ts';
import type { Tally } from './tally.ts';

export interface OutcomesReport {
  /** Whether every interleaving was covered, so that no other outcome is possible. */
  readonly complete: boolean;
  /** For an exhaustive search, the distinct final states. */
  readonly runs: number;
  /** The most frequent first. Counts reflect the search, not production rates. */
  readonly outcomes: readonly { readonly outcome: Outcome; readonly count: number }[];
  /** Runs that ended in further outcomes, once the list had reached its limit. */
  readonly unlisted_runs: number;
  /** What is taken for granted of the release and of what is not modelled, as sentences. */
  readonly assumptions: readonly string[];
  readonly interrupted: boolean;
  readonly exhaustive?: Exhaustion;
  readonly shard?: ShardTag;
}

const RUNS_WHEN_SMALL = 50_000;

export function listOutcomes(tally: Tally): Pick<OutcomesReport, 'runs' | 'outcomes' | 'unlisted_runs'> {
  const outcomes = [...tally.outcomes.values()]
    .sort((a, b) => b.count - a.count || (a.text < b.text ? -1 : 1))
    .map(({ text, count }) => ({ outcome: JSON.parse(text) as Outcome, count }));
  return { runs: tally.runs, outcomes, unlisted_runs: tally.unlistedRuns };
}

export async function outcomesOfModel(model: Model, settings: SearchSettings = {}): Promise<OutcomesReport> {
  const plan = planSample(model, settings, RUNS_WHEN_SMALL);
  const timeMs = deadlineOf(settings) - performance.now();
  const exhausted = settings.exhaustive ? await exhaust(model, { ...settings, timeMs }) : undefined;
  const listed = listOutcomes(exhausted?.tally ?? (await sample(model, { ...plan, timeMs })));
  const { shard } = plan;
  return {
    complete: exhausted?.exhaustion.complete === true && listed.unlisted_runs === 0,
    ...listed,
    assumptions: assumptionsFor(model.scenario),
    interrupted: settings.signal?.aborted ?? false,
    ...(exhausted && { exhaustive: exhausted.exhaustion }),
    ...(shard && { shard: withIgnored(shardTag('outcomes', shard, model, sharedBy(plan, settings)), model.scenario) }),
  };
}
