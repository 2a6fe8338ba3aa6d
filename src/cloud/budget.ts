import { estimatedSteps, type Model } from './model.ts';
import type { SurveyPlan } from './survey.ts';

export interface SearchOptions {
  /** By default as many as take a few seconds, which depends on the scenario's size alone. */
  readonly runs?: number;
  /** Stops after this long. Without `runs`, the search uses all of it. */
  readonly timeMs?: number;
  /** 1 by default. */
  readonly seed?: number;
  readonly strategy?: SurveyPlan['strategy'];
}

/** The size up to which nearly every step comes from the table. Beyond it the hit rate falls off steeply. */
const STEPS_OF_THREE_BOOTS = 170;
const LEAST_STEPS = 100_000;

export function planSurvey(model: Model, options: SearchOptions, runsWhenSmall: number): SurveyPlan {
  const { runs, timeMs, seed = 1, strategy = 'portfolio' } = options;
  const steps = estimatedSteps(model);
  const scaled = Math.max(runsWhenSmall * (STEPS_OF_THREE_BOOTS / steps) ** 3, LEAST_STEPS / steps, 1);
  const usual = timeMs === undefined ? Math.round(Math.min(scaled, runsWhenSmall)) : Infinity;
  return { seed, strategy, timeMs, runs: runs ?? usual };
}
