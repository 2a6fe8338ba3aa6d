// Checks the model against a Nova in both directions: Nova must be able to do what the model does, and the model
// what Nova does.

import { PROPERTY_NAMES } from '../../properties/invariants/index.ts';
import { Random } from '../base/random.ts';
import { describeCells } from '../bridge/cell-text.ts';
import { type Difference, follow } from '../bridge/follow.ts';
import type { Nova } from '../bridge/nova.ts';
import { retrace } from '../bridge/retrace.ts';
import { recastWarnings, scenarioFor } from '../bridge/support.ts';
import { wander } from '../bridge/wander.ts';
import { type Saving, saveTrace, tracePath } from '../check/violations.ts';
import { compile, type Model } from '../cloud/compile.ts';
import type { LoadedScenario } from '../cloud/open.ts';
import { traceOf } from '../cloud/tracing.ts';
import type { Progress } from '../parallel/threads.ts';
import { Follower } from '../search/follow.ts';
import type { Finding } from '../search/play.ts';
import { type Recording, record } from '../search/record.ts';
import { toEnd } from '../search/work.ts';
import { Schedules } from './schedules.ts';

export interface Disagreement extends Difference {
  readonly direction: 'model-to-nova' | 'nova-to-model';
  /** Counts from 1 in each direction. */
  readonly run: number;
  /** The path of the model's run, as far as it explains Nova's, or `null` if none was saved. */
  readonly trace: string | null;
}

export interface ConformReport {
  readonly scenario: string;
  /** Nova's version. */
  readonly nova: string;
  readonly seed: number;
  /** The runs of the model that Nova was steered through. */
  readonly steered: number;
  /** The runs of Nova that were looked for in the model. */
  readonly recorded: number;
  /** Of those, the ones for which the search ran out of budget. They show nothing either way. */
  readonly undecided: number;
  readonly disagreements: readonly Disagreement[];
  readonly interrupted: boolean;
}

interface ConformSettings extends Saving {
  /** In each direction. */
  readonly runs?: number;
  readonly seed?: number;
  readonly onWarnings?: (warnings: readonly string[]) => void;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

export const CONFORM_RUNS = 10;

/** The first property that only one side violates. */
function otherVerdict(inModel: readonly Finding[], onNova: readonly Finding[]): Difference | null {
  const only = (these: readonly Finding[], those: readonly Finding[]): Finding | undefined =>
    these.find(({ property }) => !those.some((other) => other.property === property));
  const [ofModel, ofNova] = [only(inModel, onNova), only(onNova, inModel)];
  if (ofModel) return { step: ofModel.step, model: ofModel.message, nova: `${ofModel.property} holds on Nova` };
  return ofNova ? { step: ofNova.step, model: `${ofNova.property} holds`, nova: `on Nova ${ofNova.message}` } : null;
}

interface Compared {
  readonly recording: Recording;
  readonly difference: Difference | null;
  readonly isUndecided?: boolean;
}

async function modelToNova(nova: Nova, model: Model, recording: Recording): Promise<Compared> {
  const { difference, findings } = await follow(nova, model, recording);
  return { recording, difference: difference ?? otherVerdict(recording.findings, findings) };
}

async function novaToModel(nova: Nova, model: Model, random: Random): Promise<Compared> {
  const { log, outcome, cells } = await nova.run(model, async (run) => {
    await wander(run, random, { injectsFaults: true });
    return { log: run.log, outcome: run.outcome(), cells: describeCells(run.judge.mirror) };
  });
  const { choices, difference, isUndecided } = retrace(model, log, outcome, cells);
  const recording = record(model.kernel, new Follower(model.kernel, choices, { finish: false }));
  return { recording, difference, isUndecided };
}

export async function conform(
  nova: Nova,
  loaded: Pick<LoadedScenario, 'scenario' | 'plugins'>,
  settings: ConformSettings = {},
): Promise<ConformReport> {
  const { runs = CONFORM_RUNS, seed = 1, signal, onProgress, out } = settings;
  const properties = [...PROPERTY_NAMES, ...loaded.plugins.used.properties];
  const scenario = scenarioFor(nova.version, loaded);
  settings.onWarnings?.(recastWarnings(loaded.scenario, scenario));
  const model = compile(scenario, { plugins: loaded.plugins, properties });
  const schedules = new Schedules(model, seed);
  const directions = {
    'model-to-nova': () => modelToNova(nova, model, toEnd(schedules.next())),
    'nova-to-model': (run: number) => novaToModel(nova, model, new Random(seed, run)),
  };
  const done = { 'model-to-nova': 0, 'nova-to-model': 0 };
  const disagreements: Disagreement[] = [];
  let undecided = 0;
  try {
    for (let run = 1; run <= runs; run++) {
      for (const direction of ['model-to-nova', 'nova-to-model'] as const) {
        const { recording, difference, isUndecided } = await directions[direction](run);
        done[direction]++;
        onProgress?.({ done: done['model-to-nova'] + done['nova-to-model'], total: 2 * runs, unit: 'run' });
        if (isUndecided) undecided++;
        if (!difference) continue;
        const trace = traceOf(model, recording);
        const path = out === undefined ? undefined : tracePath({ ...trace, violations: [] }, out);
        disagreements.push({
          direction,
          run,
          ...difference,
          trace: path && saveTrace(trace, path, settings) ? path : null,
        });
      }
    }
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
  return {
    scenario: model.scenario.name,
    nova: nova.version,
    seed,
    steered: done['model-to-nova'],
    recorded: done['nova-to-model'],
    undecided,
    disagreements,
    interrupted: signal?.aborted ?? false,
  };
}
