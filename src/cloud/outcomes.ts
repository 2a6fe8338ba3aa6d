import type { Outcome } from '../trace/outcome.ts';
import { planSurvey, type SearchOptions } from './budget.ts';
import type { Model } from './model.ts';
import { survey } from './survey.ts';

export interface OutcomesReport {
  /** Whether every interleaving was covered, so that no other outcome is possible. */
  readonly complete: boolean;
  readonly runs: number;
  /** The most frequent first. Counts reflect the search, not production rates. */
  readonly outcomes: readonly { readonly outcome: Outcome; readonly count: number }[];
  /** Runs that ended in further outcomes, once the list had reached its limit. */
  readonly unlisted_runs: number;
}

const RUNS_WHEN_SMALL = 50_000;

export async function outcomesOfModel(model: Model, options: SearchOptions = {}): Promise<OutcomesReport> {
  const tally = await survey(model, planSurvey(model, options, RUNS_WHEN_SMALL));
  const outcomes = [...tally.outcomes.values()]
    .sort((a, b) => b.count - a.count || (a.text < b.text ? -1 : 1))
    .map(({ text, count }) => ({ outcome: JSON.parse(text) as Outcome, count }));
  return { complete: false, runs: tally.runs, outcomes, unlisted_runs: tally.unlistedRuns };
}
