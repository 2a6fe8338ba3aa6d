import fc from 'fast-check';
import { SampledSearch, samplerFor } from '../../src/check/sample.ts';
import { type Coverage, noCoverage, type Tally } from '../../src/check/tally.ts';
import { compile } from '../../src/cloud/compile.ts';
import { explain } from '../../src/report/explain.ts';
import type { Scenario } from '../../src/scenario/types.ts';
import { minimise } from '../../src/shrink/minimise.ts';
import { arbitraryScenario, type ScenarioOptions } from '../arbitraries/scenario.ts';

export interface Suite {
  readonly name: string;
  readonly options: ScenarioOptions;
  readonly properties: readonly string[];
}

interface Budget {
  readonly seed: number;
  readonly scenarios: number;
  /** The most runs of one scenario. */
  readonly runsEach: number;
}

interface Result {
  readonly scenarios: number;
  readonly runs: number;
  readonly reached: Coverage;
  /** The explanation of the first violation, after shrinking. */
  readonly failure?: string;
}

export interface Case {
  readonly scenario: Scenario;
  /** Seeds the search of its schedules. */
  readonly seed: number;
}

const FIRST_RUNS = 20;

export function arbitraryCase(options: ScenarioOptions): fc.Arbitrary<Case> {
  return fc.record({ scenario: arbitraryScenario(options), seed: fc.noShrink(fc.noBias(fc.nat())) });
}

/** Each further outcome earns more runs, up to `runs`, so that they go where order matters. Stops at a violation. */
export function searchSchedules(
  { scenario, seed }: Case,
  properties: readonly string[],
  runs: number,
  runsPerOutcome = FIRST_RUNS,
): Tally {
  const search = new SampledSearch(compile(scenario, { properties }), { seed, strategy: 'portfolio' });
  const { tally } = search;
  do search.sample(tally.runs);
  while (
    tally.firstRuns.size === 0 &&
    tally.runs < Math.min(runs, FIRST_RUNS + runsPerOutcome * (tally.outcomes.size - 1))
  );
  return tally;
}

/** A crash in the model is thrown again, with the scenario that causes it. */
function explainFailure(failing: Case, properties: readonly string[], runs: number): string {
  const { scenario, seed } = failing;
  try {
    const [[property, run]] = [...searchSchedules(failing, properties, runs).firstRuns] as [[string, number]];
    const plan = { seed, strategy: 'portfolio' } as const;
    const trace = minimise(compile(scenario, { properties }), (model) => samplerFor(model, plan, run), property);
    return `${explain(trace)}\nScenario: ${JSON.stringify(trace.scenario)}`;
  } catch (cause) {
    throw new Error(`the model crashed with seed ${seed} on ${JSON.stringify(scenario)}`, { cause });
  }
}

/** fast-check generates and shrinks the scenarios; `minimise` then shrinks what is left, and the schedule. */
export function runSuite({ options, properties }: Suite, { seed, scenarios, runsEach }: Budget): Result {
  const reached = noCoverage();
  let runs = 0;
  const holds = fc.property(arbitraryCase(options), (each) => {
    const tally = searchSchedules(each, properties, runsEach);
    runs += tally.runs;
    for (const name of Object.keys(reached) as (keyof Coverage)[]) reached[name] += tally.coverage[name];
    return tally.firstRuns.size === 0;
  });
  const { numRuns, counterexample } = fc.check(holds, { seed, numRuns: scenarios });
  const failure = counterexample ? explainFailure(counterexample[0], properties, runsEach) : undefined;
  return { scenarios: numRuns, runs, reached, failure };
}
