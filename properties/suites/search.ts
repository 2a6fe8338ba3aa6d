import fc from 'fast-check';
import { SampledSearch, type SamplePlan, samplerFor } from '../../src/check/sample.ts';
import { addCoverage, type Coverage, noCoverage, type Tally } from '../../src/check/tally.ts';
import { compile, type Model } from '../../src/cloud/compile.ts';
import { EVERY_FIX } from '../../src/nova/quirks.ts';
import { explain } from '../../src/report/explain.ts';
import type { Scenario } from '../../src/scenario/types.ts';
import { Follower } from '../../src/search/follow.ts';
import { type Pilot, play } from '../../src/search/play.ts';
import { choicesOf, record } from '../../src/search/record.ts';
import { minimiseSync } from '../../src/shrink/minimise.ts';
import { arbitraryScenario, type ScenarioOptions } from '../arbitraries/scenario.ts';

export interface Suite {
  readonly name: string;
  readonly options: ScenarioOptions;
  readonly properties: readonly string[];
  /** A violation is no failure if fixing the release's quirks cures it. */
  readonly excusesQuirks?: boolean;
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
  /** The properties whose violations were put down to quirks. */
  readonly excused: ReadonlySet<string>;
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

const planOf = (seed: number): Pick<SamplePlan, 'seed' | 'strategy'> => ({ seed, strategy: 'portfolio' });

/** Makes one run after another. Each further outcome earns more, up to `runs`, so that they go where order matters. */
function* runsOf(search: SampledSearch, runs: number, runsPerOutcome = FIRST_RUNS): Generator<number> {
  const { tally } = search;
  do {
    search.sample(tally.runs);
    yield tally.runs - 1;
  } while (tally.runs < Math.min(runs, FIRST_RUNS + runsPerOutcome * (tally.outcomes.size - 1)));
}

function sampleToViolation(model: Model, seed: number, runs: number, runsPerOutcome?: number): Tally {
  const search = new SampledSearch(model, planOf(seed));
  for (const _ of runsOf(search, runs, runsPerOutcome)) if (search.tally.firstRuns.size > 0) break;
  return search.tally;
}

/** Stops at a violation. */
export function searchSchedules(
  { scenario, seed }: Case,
  properties: readonly string[],
  runs: number,
  runsPerOutcome?: number,
): Tally {
  return sampleToViolation(compile(scenario, { properties }), seed, runs, runsPerOutcome);
}

/** A run that violates a property. */
interface Failure {
  readonly model: Model;
  readonly pilotFor: (model: Model) => Pilot;
  readonly property: string;
}

interface Verdict {
  readonly tally: Tally;
  readonly excused: ReadonlySet<string>;
  readonly failure?: Failure;
}

function judgeStrictly(model: Model, seed: number, runs: number): Verdict {
  const tally = sampleToViolation(model, seed, runs);
  const [first] = tally.firstRuns;
  const failure = first && {
    model,
    property: first[0],
    pilotFor: (own: Model): Pilot => samplerFor(own, planOf(seed), first[1]),
  };
  return { tally, excused: new Set(), failure };
}

/**
 * Replays each violating run with every quirk fixed at once, since a violation may rest on several, and goes on if
 * that replay violates nothing. A fix can also merely knock the replay off its schedule, so the fixed scenario then
 * gets a search of its own. A failure is one of the fixed scenario, so that it cannot shrink into a quirk's violation.
 */
function judgeExcusingQuirks(model: Model, seed: number, runs: number): Verdict {
  const search = new SampledSearch(model, planOf(seed));
  const { tally } = search;
  const excused = new Set<string>();
  let fixed: Model | undefined;
  for (const run of runsOf(search, runs)) {
    if (tally.firstRuns.size === 0) continue;
    fixed ??= compile({ ...model.scenario, quirks: EVERY_FIX }, model.options);
    const choices = choicesOf(record(model.kernel, samplerFor(model, planOf(seed), run)).entries);
    const pilotFor = ({ kernel }: Model): Pilot => new Follower(kernel, choices);
    const [left] = play(fixed.kernel, pilotFor(fixed)).findings;
    if (left) return { tally, excused, failure: { model: fixed, pilotFor, property: left.property } };
    for (const property of tally.firstRuns.keys()) excused.add(property);
    tally.firstRuns.clear();
  }
  return { tally, excused, failure: fixed && judgeStrictly(fixed, seed, runs).failure };
}

export function judge({ scenario, seed }: Case, { properties, excusesQuirks }: Suite, runs: number): Verdict {
  return (excusesQuirks ? judgeExcusingQuirks : judgeStrictly)(compile(scenario, { properties }), seed, runs);
}

/** A crash in the model is thrown again, with the scenario that causes it. */
function explainFailure(failing: Case, suite: Suite, runs: number): string {
  try {
    const { model, pilotFor, property } = judge(failing, suite, runs).failure as Failure;
    const trace = minimiseSync(model, pilotFor, property);
    return `${explain(trace)}\nScenario: ${JSON.stringify(trace.scenario)}`;
  } catch (cause) {
    throw new Error(`the model crashed with seed ${failing.seed} on ${JSON.stringify(failing.scenario)}`, { cause });
  }
}

/** fast-check generates and shrinks the scenarios; `minimise` then shrinks what is left, and the schedule. */
export function runSuite(suite: Suite, { seed, scenarios, runsEach }: Budget): Result {
  const reached = noCoverage();
  const excused = new Set<string>();
  let runs = 0;
  const holds = fc.property(arbitraryCase(suite.options), (each) => {
    const verdict = judge(each, suite, runsEach);
    runs += verdict.tally.runs;
    addCoverage(reached, verdict.tally.coverage);
    for (const property of verdict.excused) excused.add(property);
    return verdict.failure === undefined;
  });
  const { numRuns, counterexample } = fc.check(holds, { seed, numRuns: scenarios });
  const failure = counterexample ? explainFailure(counterexample[0], suite, runsEach) : undefined;
  return { scenarios: numRuns, runs, reached, excused, failure };
}
