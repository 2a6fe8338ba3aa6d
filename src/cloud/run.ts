import type { Violation } from '../kernel/model.ts';
import { LIMITS } from '../scenario/limits.ts';
import { type Played, play } from '../search/play.ts';
import { record } from '../search/record.ts';
import { writeTrace } from '../trace/file.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { Model } from './model.ts';
import { outcomeOf } from './outcome.ts';
import { samplerFor } from './survey.ts';
import { traceOf } from './tracing.ts';

export interface RunReport {
  readonly seed: number;
  readonly steps: number;
  readonly outcome: Outcome;
  readonly violations: readonly Violation[];
}

export interface RunSettings {
  /** 1 by default. */
  readonly seed?: number;
  /** A file to save the run's trace in. */
  readonly trace?: string;
}

export function violationsOf({ findings }: Pick<Played, 'findings'>): Violation[] {
  return findings.map(({ property, message, step }) => ({
    property,
    message: step === 1 ? `${message} (already before the first step)` : message,
  }));
}

/** One run on the virtual clock, with the latencies that the seed draws. */
export function runModel(model: Model, { seed = 1, trace }: RunSettings = {}): RunReport {
  const pilot = samplerFor(model, { seed, strategy: 'latency' }, 0);
  const limit = { maxSteps: LIMITS.stepsPerRun };
  const recording = trace === undefined ? undefined : record(model.kernel, pilot, limit);
  if (trace !== undefined && recording) writeTrace(trace, traceOf(model, recording));
  const played = recording ?? play(model.kernel, pilot, limit);
  const outcome = outcomeOf(model.kernel.view(played.world));
  return { seed, steps: played.steps, outcome, violations: violationsOf(played) };
}
