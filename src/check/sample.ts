import { expectShortLivedObjects } from '../base/collector.ts';
import { InputError } from '../base/errors.ts';
import type { Model } from '../cloud/compile.ts';
import { outcomeOf } from '../cloud/read-outcome.ts';
import type { Move } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import type { World } from '../kernel/world.ts';
import { type RunWorker, shareOut, type Workload } from '../parallel/threads.ts';
import { LIMITS } from '../scenario/limits.ts';
import type { Scenario } from '../scenario/types.ts';
import { playInSlices } from '../search/play.ts';
import { STRATEGIES, type StrategyName } from '../search/portfolio.ts';
import { Sampler } from '../search/sampler.ts';
import { estimatedSteps } from '../search/strategy.ts';
import { NeedWatch } from './exercise.ts';
import type { ExhaustOptions } from './exhaust.ts';
import { Tally, type TallyData } from './tally.ts';

export interface SearchSettings extends Partial<SamplePlan>, ExhaustOptions {
  readonly exhaustive?: boolean;
  /** When `timeMs` began, on the clock of `performance.now()`, if that was before the search. */
  readonly startedAt?: number;
}

export function deadlineOf({ startedAt = performance.now(), timeMs = Infinity }: SearchSettings): number {
  return startedAt + timeMs;
}

/** The size up to which nearly every step comes from the table. Beyond it the hit rate falls off steeply. */
const STEPS_OF_THREE_BOOTS = 170;
const LEAST_STEPS = 100_000;

/** Without `runs` or `timeMs`, a search makes as many runs as take a few seconds, judging by the scenario's size alone. */
export function planSample(model: Model, settings: SearchSettings, runsWhenSmall: number): SamplePlan {
  const { runs, timeMs, seed = 1, strategy = 'portfolio', jobs, shard, signal, onProgress } = settings;
  if (settings.preemptions !== undefined && !settings.exhaustive)
    throw new InputError('A bound on preemptions is for an exhaustive search. Ask for that too.');
  if (settings.preemptions !== undefined && shard)
    throw new InputError('A search with a bound on preemptions cannot be split into shards. It can use more jobs.');
  const steps = estimatedSteps(model);
  const scaled = Math.max(runsWhenSmall * (STEPS_OF_THREE_BOOTS / steps) ** 3, LEAST_STEPS / steps, 1);
  const usual = timeMs === undefined ? Math.round(Math.min(scaled, runsWhenSmall)) : Infinity;
  return { seed, strategy, timeMs, runs: runs ?? usual, jobs, shard, signal, onProgress };
}

/** What the shards of one search must share, beyond their model. */
export const sharedBy = (
  { seed, strategy, runs }: SamplePlan,
  { exhaustive }: SearchSettings,
): Record<string, unknown> => (exhaustive ? { exhaustive } : { seed, strategy, runs });

export interface SamplePlan extends Workload {
  readonly seed: number;
  readonly strategy: StrategyName;
}

/** What another thread needs to make the same runs. */
export interface SampleTask {
  readonly scenario: Scenario;
  readonly properties: readonly string[];
  readonly plan: Pick<SamplePlan, 'seed' | 'strategy'>;
}

const MAX_REMEMBERED_ENDS = 100_000;
/** Up to this many steps a run, the table gives fingerprints for free. Above it, only the first runs are counted. */
const SHORT_RUN = 600;
const STEPS_COUNTED_IN_LONG_RUNS = 5_000;

export function samplerFor(
  model: Model,
  { seed, strategy }: Pick<SamplePlan, 'seed' | 'strategy'>,
  run: number,
): Sampler {
  return new Sampler(model, STRATEGIES[strategy], seed, run);
}

/** How many of a search's runs have their states counted. */
export function countedRuns(model: Model): number {
  const steps = estimatedSteps(model);
  return steps <= SHORT_RUN ? Infinity : Math.floor(STEPS_COUNTED_IN_LONG_RUNS / steps);
}

/** Makes seeded runs of one model and tallies what they show. */
export class SampledSearch implements RunWorker<TallyData> {
  readonly tally: Tally;
  readonly #needs: NeedWatch;
  readonly #model: Model;
  readonly #plan: Pick<SamplePlan, 'seed' | 'strategy'>;
  readonly #countedRuns: number;
  readonly #outcomeByEnd = new Map<number, string>();

  constructor(model: Model, plan: Pick<SamplePlan, 'seed' | 'strategy'>) {
    this.#model = model;
    this.#plan = plan;
    this.#needs = new NeedWatch(model);
    this.tally = new Tally(this.#needs.unmet);
    this.#countedRuns = countedRuns(model);
    if (estimatedSteps(model) > SHORT_RUN) expectShortLivedObjects();
  }

  get hasFound(): boolean {
    return this.tally.firstRuns.size > 0;
  }

  sample(run: number): void {
    for (const _ of this.slices(run));
  }

  *slices(run: number): Generator<void, void, void> {
    const { tally } = this;
    const needs = this.#needs;
    const { kernel } = this.#model;
    const sampler = samplerFor(this.#model, this.#plan, run);
    const isCounted = run < this.#countedRuns;
    kernel.keepsFingerprints = isCounted;
    const pilot = {
      next: (world: World): Move => sampler.next(world),
      saw(move: Move, step: Step, world: World): void {
        sampler.saw(move, step, world);
        if (isCounted) tally.states.add(world.fingerprintHigh, world.fingerprintLow);
        if (step.facts.length === 0) return;
        tally.noteFacts(step);
        needs.saw(step, world);
      },
    };
    const slices = playInSlices(kernel, pilot, LIMITS.stepsPerRun);
    let slice = slices.next();
    for (; !slice.done; slice = slices.next()) {
      // A run that is given up has still found what it found.
      tally.noteFindings(run, slice.value);
      yield;
    }
    const played = slice.value;
    tally.noteRun(run, played, this.#outcomeText(played.world, isCounted));
  }

  result(): TallyData {
    this.#model.options.plugins?.verify();
    return this.tally;
  }

  #outcomeText(world: World, hasFingerprint: boolean): string {
    const describe = (): string => JSON.stringify(outcomeOf(this.#model.kernel.view(world)));
    if (!hasFingerprint) return describe();
    const end = (world.fingerprintHigh >>> 11) * 2 ** 32 + (world.fingerprintLow >>> 0);
    if (this.#outcomeByEnd.size > MAX_REMEMBERED_ENDS) this.#outcomeByEnd.clear();
    const known = this.#outcomeByEnd.get(end);
    if (known !== undefined) return known;
    const text = this.tally.sharedText(describe());
    this.#outcomeByEnd.set(end, text);
    return text;
  }
}

/** A search without one whole run says nothing, so its first may pass the time limit, if it can hope to end. */
const OVERTIME_MS = 5_000;
const MOST_STEPS_IN_OVERTIME = 50_000;

export async function sample(model: Model, plan: SamplePlan): Promise<Tally> {
  const { seed, strategy } = plan;
  const task: SampleTask = { scenario: model.scenario, properties: model.properties, plan: { seed, strategy } };
  const search = new SampledSearch(model, task.plan);
  const overtimeMs = estimatedSteps(model) <= MOST_STEPS_IN_OVERTIME ? OVERTIME_MS : 0;
  const { plugins } = model.options;
  const [, ...others] = await shareOut(search, { script: 'src/check/worker.js', task }, plugins ? [plugins] : [], {
    ...plan,
    overtimeMs,
  });
  for (const other of others) search.tally.absorb(other);
  return search.tally;
}
