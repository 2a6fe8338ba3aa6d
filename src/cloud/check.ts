import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { explain } from '../report/explain.ts';
import { InputError } from '../scenario/errors.ts';
import { traceText, writeTrace } from '../trace/file.ts';
import type { Trace, TraceViolation } from '../trace/trace.ts';
import { planSurvey, type SearchOptions } from './budget.ts';
import { minimise } from './minimise.ts';
import type { Model } from './model.ts';
import { samplerFor, survey } from './survey.ts';
import type { Happenings } from './tally.ts';

export interface CheckViolation {
  readonly property: string;
  readonly message: string;
  /** Whether the scenario's `expect` lists it. */
  readonly expected: boolean;
  readonly runs_to_find: number;
  /** Up to the violation, after shrinking. */
  readonly steps: number;
  /** The path of the saved trace, or `null` if none was to be saved. */
  readonly trace: string | null;
  readonly explanation: string;
}

export interface CheckReport {
  readonly scenario: string;
  readonly verdict: 'violated' | 'proved' | 'no-violation-found';
  readonly seed: number;
  readonly runs: number;
  /** Distinct states. A sampled search estimates them, to about 1%. */
  readonly states: number;
  readonly distinct_outcomes: number;
  readonly reached: Readonly<Happenings>;
  readonly seconds: number;
  /** Those that were checked. */
  readonly properties: readonly string[];
  readonly violations: readonly CheckViolation[];
  /** Those that `expect` lists and that were checked, but not found. */
  readonly missing: readonly string[];
}

export interface CheckSettings extends SearchOptions {
  /** The folder to save traces in. */
  readonly out?: string;
  /** Takes the error of a trace that could not be saved, so that what the search found is still reported. */
  readonly onUnsaved?: (error: InputError) => void;
}

const RUNS_WHEN_SMALL = 10_000;

/** The digest keeps a new trace from overwriting a different one. */
function saveTrace(folder: string, trace: Trace, property: string): string {
  const digest = createHash('sha256').update(traceText(trace)).digest('hex').slice(0, 6);
  const stem = [trace.scenario.name, property].map((part) => part.replace(/[^\w-]+/g, '_').slice(0, 60)).join('.');
  const path = join(folder, `${stem}.${digest}.json`);
  writeTrace(path, trace);
  return path;
}

function reportViolation(model: Model, trace: Trace, runs: number, { out, onUnsaved }: CheckSettings): CheckViolation {
  const { property, message, step } = trace.violations[0] as TraceViolation;
  let path: string | undefined;
  try {
    if (out !== undefined) path = saveTrace(out, trace, property);
  } catch (error) {
    if (!onUnsaved || !(error instanceof InputError)) throw error;
    onUnsaved(error);
  }
  return {
    property,
    message,
    expected: model.scenario.expect.includes(property),
    runs_to_find: runs,
    steps: step,
    trace: path ?? null,
    explanation: explain(trace, { path }),
  };
}

export async function checkModel(model: Model, settings: CheckSettings = {}): Promise<CheckReport> {
  const started = performance.now();
  const plan = planSurvey(model, settings, RUNS_WHEN_SMALL);
  const tally = await survey(model, plan);
  const violations = model.properties.flatMap((property) => {
    const run = tally.firstRuns.get(property);
    if (run === undefined) return [];
    const trace = minimise(model, (own) => samplerFor(own, plan, run), property);
    return [reportViolation(model, trace, run + 1, settings)];
  });
  return {
    scenario: model.scenario.name,
    verdict: violations.length > 0 ? 'violated' : 'no-violation-found',
    seed: plan.seed,
    runs: tally.runs,
    states: tally.states.estimate(),
    distinct_outcomes: tally.outcomes.size,
    reached: tally.happenings,
    seconds: Math.round(performance.now() - started) / 1000,
    properties: model.properties,
    violations,
    missing: model.scenario.expect.filter((name) => model.properties.includes(name) && !tally.firstRuns.has(name)),
  };
}
