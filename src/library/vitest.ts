import { expect } from 'vitest';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { counted } from '../base/words.ts';
import type { CheckReport } from '../check/check.ts';
import { planSample } from '../check/sample.ts';
import type { CheckViolation } from '../check/violations.ts';
import { compile } from '../cloud/compile.ts';
import { openScenario } from '../cloud/open.ts';
import { check, type ScenarioSource } from './functions.ts';
import { type CheckOptions, openOptionsFor } from './options.ts';

declare module 'vitest' {
  interface Matchers<T> {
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

function defaultRuns(source: ScenarioSource, options: CheckOptions): number | undefined {
  if (options.time !== undefined || options.exhaustive) return undefined;
  const { scenario, plugins } = openScenario(source, openOptionsFor('check', options));
  return planSample(compile(scenario, { plugins }), {}, RUNS_WHEN_SMALL).runs;
}

/** A violation that the test asks for needs no looking into, so by default it leaves no trace file. */
async function search(source: ScenarioSource, options: CheckOptions, wantsViolation: boolean): Promise<CheckReport> {
  const { runs = defaultRuns(source, options), out = wantsViolation ? null : undefined } = options;
  const report = await check(source, { ...options, runs, out });
  const stoppedBy = report.exhaustive?.stopped_by;
  if (stoppedBy && report.violations.every(({ expected }) => expected && !wantsViolation)) {
    throw new Error(
      `The exhaustive search of ${printable(report.scenario)} ran out of ${stoppedBy}, so it has no verdict.`,
    );
  }
  return report;
}

function describe(report: CheckReport, violations: readonly CheckViolation[], ifNone: string): string {
  const { runs, seed, corpus, verdict } = report;
  const caveat = verdict === 'proved' ? '' : ' The search is a sample, so this is no proof.';
  const found = violations.map(({ explanation }) => `${explanation}\n`);
  return [
    ...(found.length > 0 ? found : [printable(`${ifNone}, but found none.${caveat}`)]),
    ...corpus.map(({ trace, status }) => printable(`Saved race ${trace}: ${status}.`)),
    `Searched ${counted(runs, 'run')} with seed ${seed}.`,
  ].join('\n');
}

// An error in a plugin or in the input rejects instead of giving a verdict, which `.not` would turn into a pass.
expect.extend({
  async toHoldInvariants(source: ScenarioSource, options: CheckOptions = {}): Promise<Verdict> {
    const report = await search(source, options, this.isNot);
    const unlisted = report.violations.filter(({ expected }) => !expected);
    const ifNone = `Expected a violation that ${report.scenario} does not list under "expect"`;
    return { pass: unlisted.length === 0, message: () => describe(report, unlisted, ifNone) };
  },

  async toViolate(source: ScenarioSource, property: string, options: CheckOptions = {}): Promise<Verdict> {
    if (typeof property !== 'string') throw new InputError('toViolate(): expected the name of a property first.');
    const properties = [property, ...(options.properties ?? [])];
    const report = await search(source, { ...options, properties }, !this.isNot);
    const violations = report.violations.filter((violation) => violation.property === property);
    const ifNone = `Expected a violation of ${property} in ${report.scenario}`;
    return { pass: violations.length > 0, message: () => describe(report, violations, ifNone) };
  },
});
