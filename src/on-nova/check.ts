// `check` on real Nova. The model proposes the runs, and the properties are judged on Nova's own state.

import { setMaxListeners } from 'node:events';
import { availableParallelism } from 'node:os';
import { LONGEST_TIMER_MS } from '../base/duration.ts';
import { Nova } from '../bridge/nova.ts';
import { NovaError } from '../bridge/puppet.ts';
import { recastWarnings, requireSupported, scenarioFor, withheldAssumptions } from '../bridge/support.ts';
import { type CheckReport, type CheckSettings, RUNS_WHEN_SMALL } from '../check/check.ts';
import { type CorpusResult, type SavedRace, savedRaces } from '../check/corpus.ts';
import { firstDifference, whyDiverged } from '../check/divergence.ts';
import { shareOf } from '../check/findings.ts';
import { deadlineOf, planSample, sample, samplerFor } from '../check/sample.ts';
import { judge, OUT_OF_TIME } from '../check/verdict.ts';
import { compile, type Model } from '../cloud/compile.ts';
import type { LoadedScenario } from '../cloud/open.ts';
import { traceOf } from '../cloud/tracing.ts';
import type { Violation } from '../kernel/system.ts';
import { assumptionsOf } from '../nova/assumptions.ts';
import { Follower } from '../search/follow.ts';
import type { Pilot } from '../search/play.ts';
import { record } from '../search/record.ts';
import { type Limits, within } from '../search/work.ts';
import { minimiseSchedule } from '../shrink/minimise.ts';
import { reportNovaFinds, trialOf } from './findings.ts';
import { whyNotRun } from './not-run.ts';
import { Schedules } from './schedules.ts';
import { NovaTally } from './tally.ts';
import { Stopping, type Trial, tryAll } from './trials.ts';

interface NovaCheckSettings extends Omit<CheckSettings, 'exhaustive' | 'shard'> {
  /** A release or an interpreter. */
  readonly nova: string;
  readonly properties?: readonly string[];
  /** Takes a line of progress while a release is unpacked. */
  readonly onUnpack?: (line: string) => void;
  readonly onWarnings: (warnings: readonly string[]) => void;
}

const USUAL_RUNS = 10;

/** Makes the runs of a check, in their order: the saved races, the model's findings, and the further schedules. */
class Proposer {
  races: readonly SavedRace[] = [];
  /** What the model violates, each with the number of its run on Nova. */
  readonly findings: (Violation & { readonly run: number })[] = [];
  /** How many runs come before the further schedules, once that is known. A pass needs them all. */
  required = Infinity;
  total = Infinity;
  readonly #model: Model;
  readonly #settings: NovaCheckSettings;
  readonly #limits: Limits;

  constructor(model: Model, settings: NovaCheckSettings, limits: Limits) {
    this.#model = model;
    this.#settings = settings;
    this.#limits = limits;
  }

  async *trials(hasTime: () => boolean): AsyncGenerator<Trial> {
    const { corpus, timeMs, runs = timeMs === undefined ? USUAL_RUNS : Infinity, seed = 1, strategy } = this.#settings;
    const races = await within(this.#limits, savedRaces(this.#model, corpus));
    if (!races) return;
    this.races = races;
    for (const { model, trace } of this.races) yield trialOf(model, trace.choices);
    yield* this.#findings(this.races.length);
    this.required = this.races.length + this.findings.length;
    this.total = this.required + runs;
    const schedules = new Schedules(this.#model, seed, strategy);
    for (let made = 0; made < runs && hasTime(); made++) {
      const recording = await within(this.#limits, schedules.next());
      if (!recording) return;
      yield { model: this.#model, recording };
    }
  }

  async *#findings(runsBefore: number): AsyncGenerator<Trial> {
    const model = this.#model;
    const { seed, strategy } = this.#settings;
    const plan = planSample(model, { seed, strategy, signal: this.#limits.signal }, RUNS_WHEN_SMALL);
    const { deadline = Infinity } = shareOf(this.#limits, 4);
    const { firstRuns } = await sample(model, { ...plan, timeMs: deadline - performance.now() });
    for (const property of model.properties) {
      const run = firstRuns.get(property);
      if (run === undefined) continue;
      const pilotFor = (own: Model): Pilot => samplerFor(own, plan, run);
      const { trace } = await minimiseSchedule(model, pilotFor, property, shareOf(this.#limits, 8));
      const { message } = trace.violations[0] as Violation;
      this.findings.push({ property, message, run: runsBefore + this.findings.length + 1 });
      yield trialOf(model, trace.choices);
    }
  }
}

/** As in the model, a race is still there if any run of the scenario violates its property. */
function corpusResult({ path, property, trace, model }: SavedRace, tally: NovaTally): CorpusResult {
  const { firstRuns, runs } = tally;
  const follower = new Follower(model.kernel, trace.choices);
  const followed = { recorded: trace, now: traceOf(model, record(model.kernel, follower)), takenAt: follower.takenAt };
  const result = { trace: path, property, searched: null, reason: null, first_difference: firstDifference(followed) };
  if (firstRuns.has(property)) return { ...result, status: 'reproduced' };
  const reason =
    whyDiverged(followed, model) ??
    whyNotRun(followed, { outcomes: [...tally.outcomes.values()], hasBuilt: tally.hasBuilt });
  if (reason) return { ...result, status: 'diverged', reason };
  return { ...result, status: 'fixed', searched: { nearby: 0, sampled: runs - 1, complete: false } };
}

async function checkWith(
  novas: readonly Nova[],
  model: Model,
  settings: NovaCheckSettings,
  limits: Required<Limits>,
): Promise<CheckReport> {
  const { seed = 1, startedAt = performance.now(), onProgress } = settings;
  const [nova] = novas as [Nova];
  const tally = new NovaTally(model);
  const proposer = new Proposer(model, settings, limits);
  const { deadline: timeToShrink = Infinity } = shareOf(limits, 2);
  const trials = proposer.trials(() => tally.firstRuns.size === 0 || performance.now() < timeToShrink);
  const stopping = new Stopping(limits.signal);
  await tryAll(novas, trials, stopping, (tried) => {
    tally.note(tried);
    onProgress?.({ done: tally.runs, total: proposer.total, unit: 'run' });
  });
  if (stopping.breakdown && tally.firstRuns.size === 0) throw stopping.breakdown;
  const hasBrokenDown = stopping.breakdown !== undefined;
  const { properties, scenario } = model;
  const { races } = proposer;
  const finds = properties.flatMap((property) => {
    const tried = tally.firstRuns.get(property);
    if (!tried) return [];
    return { property, tried, runs: tried.run, corpus: tried.run > races.length ? settings.corpus : undefined };
  });
  const found = await reportNovaFinds(nova, finds, settings, limits, stopping);
  model.options.plugins?.verify();

  const { runs } = tally;
  const interrupted = settings.signal?.aborted ?? false;
  const unrun = runs < races.length ? 'saved race' : 'finding of the model';
  const skipped = runs > 0 && runs < proposer.required ? unrun : undefined;
  const { verdict, no_verdict, ...judged } = judge({
    ...tally.unseen(),
    properties,
    found,
    runs,
    skipped,
    interrupted,
    hasBrokenDown,
  });
  return {
    scenario: scenario.name,
    nova: nova.version,
    verdict,
    no_verdict,
    assumptions: [...assumptionsOf(scenario.release), ...withheldAssumptions(scenario)],
    seed,
    runs,
    states: 0,
    runs_counted: 0,
    distinct_outcomes: tally.outcomes.size,
    reached: tally.coverage,
    seconds: Math.round(performance.now() - startedAt) / 1000,
    properties,
    ...judged,
    corpus: races.slice(0, runs).map((race) => corpusResult(race, tally)),
    interrupted,
    ...(stopping.breakdown && { breakdown: stopping.breakdown.message }),
    differences: tally.differences,
    model_only: proposer.findings
      .filter(({ property, run }) => run <= runs && !tally.firstRuns.has(property))
      .map(({ property, message }) => ({ property, message })),
  };
}

export async function checkOnNova(loaded: LoadedScenario, settings: NovaCheckSettings): Promise<CheckReport> {
  const { nova: name, jobs = 1, properties, timeMs, onUnpack, onWarnings } = settings;
  const options = { plugins: loaded.plugins, properties };
  requireSupported(loaded);
  // A misspelt property is told before the wait for Nova.
  compile(loaded.scenario, options);
  const deadline = deadlineOf(settings);
  const done = new AbortController();
  const leftMs = Math.min(Math.max(Math.ceil(deadline - performance.now()), 0), LONGEST_TIMER_MS);
  const timeout = timeMs === undefined ? undefined : AbortSignal.timeout(leftMs);
  const signal = AbortSignal.any([done.signal, settings.signal, timeout].filter((each) => each !== undefined));
  setMaxListeners(0, signal);
  try {
    const novas = await Promise.all(
      Array.from({ length: Math.min(jobs, availableParallelism()) }, () =>
        Nova.start(name, { signal, onProgress: onUnpack }),
      ),
    );
    const scenario = scenarioFor((novas[0] as Nova).version, loaded);
    onWarnings(recastWarnings(loaded.scenario, scenario));
    return await checkWith(novas, compile(scenario, options), settings, { signal, deadline });
  } catch (error) {
    if (error === timeout?.reason)
      throw new NovaError(`There is no verdict, as ${OUT_OF_TIME} before Nova had started.`);
    throw error;
  } finally {
    // This stops every Nova, also one that is still starting.
    done.abort();
  }
}
