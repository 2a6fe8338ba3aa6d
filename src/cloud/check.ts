import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { explain } from '../report/explain.ts';
import { counted } from '../report/words.ts';
import { InputError } from '../scenario/errors.ts';
import { printable } from '../scenario/printable.ts';
import type { Pilot } from '../search/play.ts';
import { traceText, writeTrace } from '../trace/file.ts';
import type { Trace, TraceViolation } from '../trace/trace.ts';
import { planSurvey, type SearchOptions } from './budget.ts';
import { type CorpusResult, runCorpus } from './corpus.ts';
import { minimise, minimiseSchedule } from './minimise.ts';
import type { Model } from './model.ts';
import { samplerFor, survey } from './survey.ts';
import type { Happenings, Tally } from './tally.ts';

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
  /** The saved races that were run first. */
  readonly corpus: readonly CorpusResult[];
}

export interface CheckSettings extends SearchOptions {
  /** The folder to save traces in. */
  readonly out?: string;
  /** A folder of races to run first, and to save new ones in. */
  readonly corpus?: string;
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

function unmetGoals({ kernel, scenario }: Model, { goalsMet, runs }: Tally): CheckViolation[] {
  const unmet = kernel.system.monitors.filter(({ isGoal, name }) => isGoal && !goalsMet.has(name));
  return unmet.map(({ name: property }) => {
    const message = `it should hold sometimes, but did so in none of ${counted(runs, 'run')}`;
    const explanation = printable(`${property} is violated: ${message}.`);
    return {
      property,
      message,
      expected: scenario.expect.includes(property),
      runs_to_find: runs,
      steps: 0,
      trace: null,
      explanation,
    };
  });
}

export async function checkModel(model: Model, settings: CheckSettings = {}): Promise<CheckReport> {
  const started = performance.now();
  const corpus = runCorpus(model, settings.corpus);
  const plan = planSurvey(model, settings, RUNS_WHEN_SMALL);
  const tally = await survey(model, plan);
  const found = model.properties.flatMap((property) => {
    const saved = corpus.reproduced.get(property);
    const run = saved ? 0 : tally.firstRuns.get(property);
    if (run === undefined) return [];
    const pilotFor = saved ?? ((own: Model): Pilot => samplerFor(own, plan, run));
    // The corpus keeps the whole scenario, so that its schedule still fits when it is next tried on that scenario.
    if (!saved && settings.corpus !== undefined)
      saveTrace(settings.corpus, minimiseSchedule(model, pilotFor, property), property);
    return [reportViolation(model, minimise(model, pilotFor, property), run + 1, settings)];
  });
  model.options.plugins?.verify();
  const violations = [...found, ...unmetGoals(model, tally)];
  const isFound = (name: string): boolean => violations.some(({ property }) => property === name);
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
    missing: model.scenario.expect.filter((name) => model.properties.includes(name) && !isFound(name)),
    corpus: corpus.results,
  };
}
