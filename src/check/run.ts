import { compile, type Model } from '../cloud/compile.ts';
import type { LoadedScenario } from '../cloud/open.ts';
import { outcomeOf } from '../cloud/read-outcome.ts';
import { traceOf } from '../cloud/tracing.ts';
import { LiveCloud } from '../embed/live-cloud.ts';
import type { Violation } from '../kernel/system.ts';
import { guarded } from '../plugins/plugin-set.ts';
import { LIMITS } from '../scenario/limits.ts';
import { type Played, play } from '../search/play.ts';
import { record } from '../search/record.ts';
import { writeTrace } from '../trace/file.ts';
import type { Outcome } from '../trace/outcome.ts';
import { samplerFor } from './sample.ts';

export interface RunReport {
  /** On real Nova, its version, such as `26.2.2`. */
  readonly nova?: string;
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
  /** Runs started actors on real timers, so the seed no longer decides the order. */
  readonly live?: boolean;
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
  const recording =
    trace === undefined ? undefined : record(model.kernel, pilot, { ...limit, clock: () => pilot.ordering.nowMs });
  const played = recording ?? play(model.kernel, pilot, limit);
  const outcome = outcomeOf(model.kernel.view(played.world));
  model.options.plugins?.verify();
  if (trace !== undefined && recording) writeTrace(trace, traceOf(model, recording));
  return { seed, steps: played.steps, outcome, violations: violationsOf(played) };
}

export async function runScenario(loaded: LoadedScenario, settings: RunSettings): Promise<RunReport> {
  const { seed = 1, trace: path, live } = settings;
  if (!live) {
    const { scenario, plugins } = loaded;
    return guarded(plugins, () => runModel(compile(scenario, { plugins, stepping: 'direct' }), settings));
  }
  const cloud = new LiveCloud(loaded, { seed });
  const outcome = await cloud.settled().finally(() => cloud.stop());
  const trace = cloud.trace();
  if (path !== undefined) writeTrace(path, trace);
  return { seed, steps: trace.choices.length, outcome, violations: violationsOf({ findings: trace.violations }) };
}
