import { expect } from 'vitest';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { counted } from '../base/words.ts';
import type { CheckReport } from '../check/check.ts';
import { describeUnexercised } from '../check/exercise.ts';
import { planSample } from '../check/sample.ts';
import { OUT_OF_TIME } from '../check/verdict.ts';
import type { CheckViolation } from '../check/violations.ts';
import { compile } from '../cloud/compile.ts';
import { openScenario } from '../cloud/open.ts';
import { replayCommand } from '../report/explain.ts';
import { novaLines } from '../report/nova-check.ts';
import { statusText } from '../report/replay-status.ts';
import type { Trace } from '../trace/trace.ts';
import { checkAndTell, type ScenarioSource } from './functions.ts';
import { noteIfNovas } from './novas-bugs.ts';
import { type CheckOptions, openOptionsFor } from './options.ts';
import { pluginFilesInTest } from './plugin-files.ts';

declare module 'vitest' {
  // Its type parameters differ between versions of vitest. All have defaults, so they can be left out.
  interface Matchers {
    /** Fails on any violation that the scenario's `expect` does not list. Await it. */
    toHoldInvariants(options?: CheckOptions): Promise<void>;
    /** Fails unless the search finds a violation of this property. Await it. */
    toViolate(property: string, options?: CheckOptions): Promise<void>;
  }
}

interface Verdict {
  readonly pass: boolean;
  message(): string;
}

/** Far below the budget of `check`, to fit vitest's default timeout of 5 s on a busy machine. */
const RUNS_WHEN_SMALL = 1_000;

/** Fails a test, but makes fast-check pass over a generated scenario, and not shrink towards one. */
async function emptySearch(message: string): Promise<Error> {
  const { PreconditionFailure } = await import('fast-check');
  return Object.assign(new PreconditionFailure(), { message: printable(message) });
}

/** A trace cannot name the file of a plugin that was given as an object, but the test's imports can. */
function withCommand(
  violation: CheckViolation,
  pluginFiles: readonly string[],
  nova?: string,
  python?: string,
): CheckViolation {
  const { trace, explanation } = violation;
  if (trace === null) return violation;
  const line = printable(`Replay: ${replayCommand(trace, pluginFiles, nova, python)}`);
  return { ...violation, explanation: explanation.replace(/^Replay: .*$/m, () => line) };
}

interface Searched {
  readonly report: CheckReport;
  /** The properties that the scenario's `expect` lists. */
  readonly excused: readonly string[];
  readonly traces: readonly Trace[];
}

/** A violation that the test asks for needs no looking into, so by default it leaves no trace file. */
async function search(source: ScenarioSource, options: CheckOptions, wantsViolation: boolean): Promise<Searched> {
  const { scenario, plugins } = openScenario(source, openOptionsFor('check', options));
  const hasBudget = options.time !== undefined || options.exhaustive || options.nova !== undefined;
  const {
    runs = hasBudget ? undefined : planSample(compile(scenario, { plugins }), {}, RUNS_WHEN_SMALL).runs,
    out = wantsViolation ? null : undefined,
  } = options;
  const traces: Trace[] = [];
  const report = await checkAndTell(source, { ...options, runs, out }, (trace) => traces.push(trace));
  const files = pluginFilesInTest(plugins.loaded);
  const violations = report.violations.map((violation) =>
    files ? withCommand(violation, files, options.nova, plugins.used.python) : violation,
  );
  return { report: { ...report, violations }, excused: scenario.expect, traces };
}

/** Heads each of Nova's own bugs with a line that says so, and puts them last, so that the first line hides no other. */
function withBlame(violations: readonly CheckViolation[], traces: readonly Trace[]): CheckViolation[] {
  const [others, novas]: [CheckViolation[], CheckViolation[]] = [[], []];
  for (const violation of violations) {
    const trace = traces.find((each) => each.violations[0]?.property === violation.property);
    const note = trace && noteIfNovas(trace);
    if (note) novas.push({ ...violation, explanation: `${note}\n${violation.explanation}` });
    else others.push(violation);
  }
  return [...others, ...novas];
}

/** Rejects unless it means something that the search found none of these properties violated. */
async function requireVerdict(report: CheckReport, properties: readonly string[]): Promise<void> {
  const { scenario, no_verdict, exhaustive } = report;
  if (exhaustive?.stopped_by) {
    throw new Error(
      `The exhaustive search of ${printable(scenario)} ran out of ${exhaustive.stopped_by}, so it has no verdict.`,
    );
  }
  const opening = `The search of ${scenario} has no verdict`;
  if (no_verdict?.startsWith(OUT_OF_TIME)) throw new Error(printable(`${opening}: ${no_verdict}.`));
  if (no_verdict !== null) throw await emptySearch(`${opening}: ${no_verdict}.`);
  const idle = report.unexercised.filter(({ property }) => properties.includes(property));
  if (idle.length === properties.length)
    throw await emptySearch(
      `${opening}: nothing that could fail had anything to act on: ${describeUnexercised(idle)}.`,
    );
}

function describe(report: CheckReport, violations: readonly CheckViolation[], ifNone: string): string {
  const { runs, seed, corpus, verdict } = report;
  const caveat = verdict === 'proved' ? '' : ' The search is a sample, so this is no proof.';
  const found = violations.map(({ explanation }) => `${explanation}\n`);
  return [
    ...(found.length > 0 ? found : [printable(`${ifNone}, but found none.${caveat}`)]),
    ...corpus.map((race) => printable(`Saved race ${race.trace}: ${statusText(race)}.`)),
    ...novaLines(report).map(printable),
    ...report.assumptions,
    `Searched ${counted(runs, 'run')}${report.nova ? ` on Nova ${report.nova}` : ''} with seed ${seed}.`,
  ].join('\n');
}

// An error in a plugin or in the input rejects instead of giving a verdict, which `.not` would turn into a pass.
expect.extend({
  async toHoldInvariants(source: ScenarioSource, options: CheckOptions = {}): Promise<Verdict> {
    const { report, excused, traces } = await search(source, options, this.isNot);
    const guarded = report.properties.filter((property) => !excused.includes(property));
    if (guarded.length === 0) {
      const cause = `"expect" in ${report.scenario} excuses every property that is checked (${report.properties.join(', ')})`;
      throw new InputError(printable(`toHoldInvariants(): ${cause}, so nothing could fail. Give ignoreExpect: true.`));
    }
    const unlisted = report.violations.filter(({ expected }) => !expected);
    if (unlisted.length === 0) await requireVerdict(report, guarded);
    const ifNone = `Expected a violation that ${report.scenario} does not list under "expect"`;
    return {
      pass: unlisted.length === 0,
      message: () => describe(report, withBlame(unlisted, options.nova ? [] : traces), ifNone),
    };
  },

  async toViolate(source: ScenarioSource, property: string, options: CheckOptions = {}): Promise<Verdict> {
    if (typeof property !== 'string') throw new InputError('toViolate(): expected the name of a property first.');
    const properties = [property, ...(options.properties ?? [])];
    const { report } = await search(source, { ...options, properties }, !this.isNot);
    const violations = report.violations.filter((violation) => violation.property === property);
    if (violations.length === 0) await requireVerdict(report, [property]);
    const ifNone = `Expected a violation of ${property} in ${report.scenario}`;
    return { pass: violations.length > 0, message: () => describe(report, violations, ifNone) };
  },
});
