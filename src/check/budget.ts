import { InputError } from '../base/errors.ts';
import { estimatedSteps, type Model } from '../cloud/compile.ts';
import type { ExhaustOptions } from './exhaust.ts';
import type { SamplePlan } from './sample.ts';

export interface SearchSettings extends Partial<SamplePlan>, ExhaustOptions {
  readonly exhaustive?: boolean;
}

/** The size up to which nearly every step comes from the table. Beyond it the hit rate falls off steeply. */
const STEPS_OF_THREE_BOOTS = 170;
const LEAST_STEPS = 100_000;

/** Without `runs` or `timeMs`, a search makes as many runs as take a few seconds, judging by the scenario's size alone. */
export function planSample(model: Model, settings: SearchSettings, runsWhenSmall: number): SamplePlan {
  const { runs, timeMs, seed = 1, strategy = 'portfolio', jobs, shard, signal, onProgress } = settings;
  if (settings.exhaustive && shard) throw new InputError('An exhaustive search cannot be split into shards.');
  const steps = estimatedSteps(model);
  const scaled = Math.max(runsWhenSmall * (STEPS_OF_THREE_BOOTS / steps) ** 3, LEAST_STEPS / steps, 1);
  const usual = timeMs === undefined ? Math.round(Math.min(scaled, runsWhenSmall)) : Infinity;
  return { seed, strategy, timeMs, runs: runs ?? usual, jobs, shard, signal, onProgress };
}
