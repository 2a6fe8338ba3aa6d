import type { Model } from '../cloud/compile.ts';
import type { Violation } from '../kernel/system.ts';
import { digestOf, type ShardTag, shardTag } from '../parallel/shards.ts';
import { runsOfShard } from '../parallel/threads.ts';
import { assumptionsFor } from '../scenario/ignored.ts';
import { Follower } from '../search/follow.ts';
import type { Pilot } from '../search/play.ts';
import { within } from '../search/work.ts';
import type { NovaDifference } from '../trace/trace.ts';
import { type CorpusResult, runCorpus } from './corpus.ts';
import { missedAims } from './exercise.ts';
import { type Exhaustion, exhaust } from './exhaust.ts';
import { type Find, reportFinds } from './findings.ts';
import { withIgnored } from './ignored-in-shards.ts';
import {
  countedRuns,
  deadlineOf,
  planSample,
  type SamplePlan,
  type SearchSettings,
  sample,
  samplerFor,
  sharedBy,
} from './sample.ts';
import type { Coverage, Tally } from './tally.ts';
import { whyUnplaced } from './unplaced.ts';
import { type Judgement, judge, type Unseen } from './verdict.ts';
import type { Saving } from './violations.ts';

/** What `merge` needs of a shard beyond its report. */
export interface CheckShard extends ShardTag, Unseen {
  readonly state_sketch: string;
  readonly outcome_digests: readonly string[];
}

export interface CheckReport extends Judgement {
  readonly scenario: string;
  /** What is taken for granted of the release and of what is not modelled, as sentences. */
  readonly assumptions: readonly string[];
  readonly seed: number;
  /** For an exhaustive search, the distinct final states. */
  readonly runs: number;
  /** Those that an exhaustive search stored, or a sampled one's estimate of the distinct states, to about 1%. */
  readonly states: number;
  /** How many of the runs `states` covers. On a large cloud it is only the first few. */
  readonly runs_counted: number;
  readonly distinct_outcomes: number;
  readonly reached: Readonly<Coverage>;
  readonly seconds: number;
  /** Those that were checked. */
  readonly properties: readonly string[];
  /** The saved races that were run first. */
  readonly corpus: readonly CorpusResult[];
  readonly interrupted: boolean;
  readonly exhaustive?: Exhaustion;
  readonly shard?: CheckShard;
  /** The version of the Nova on which the runs were made, if they were. It has no count of states. */
  readonly nova?: string;
  /** With `nova`: the runs, counted from 1, in which it departed from the model. */
  readonly differences?: readonly (NovaDifference & { readonly run: number })[];
  /** With `nova`: how it broke down, if it did so after a violation had been found. */
  readonly breakdown?: string;
  /** With `nova`: what the model violates, and Nova did in no run. */
  readonly model_only?: readonly Violation[];
}

export interface CheckSettings extends SearchSettings, Saving {
  /** A folder of races to run first, and to save new ones in. */
  readonly corpus?: string;
}

export const RUNS_WHEN_SMALL = 10_000;
const MS_TO_SAY_WHY = 500;

/** The part of the time that a search leaves for shrinking: half, up to 5 s, or a tenth if that is more. */
function timeToShrink({ timeMs = 0 }: CheckSettings): number {
  return Math.max(Math.min(timeMs / 2, 5_000), timeMs / 10);
}

interface Searched extends Pick<CheckReport, 'states' | 'runs_counted' | 'exhaustive'> {
  readonly tally: Tally;
  pilotFor(model: Model, property: string, run: number): Pilot;
}

async function search(model: Model, plan: SamplePlan, settings: CheckSettings): Promise<Searched> {
  if (settings.exhaustive) {
    const { tally, states, witnesses, exhaustion } = await exhaust(model, settings);
    const pilotFor = ({ kernel }: Model, property: string): Pilot =>
      new Follower(kernel, witnesses.get(property) ?? []);
    return { tally, states, runs_counted: tally.runs, exhaustive: exhaustion, pilotFor };
  }
  const tally = await sample(model, plan);
  const pilotFor = (own: Model, _property: string, run: number): Pilot => samplerFor(own, plan, run);
  return {
    tally,
    states: tally.states.estimate(),
    runs_counted: Math.min(tally.runs, runsOfShard(countedRuns(model), plan.shard)),
    pilotFor,
  };
}

async function unseenIn(model: Model, tally: Tally, { signal, timeMs }: CheckSettings): Promise<Unseen> {
  const goals = model.kernel.system.monitors.filter(({ isGoal }) => isGoal).map(({ name }) => name);
  // A search that used all of its time has none left for this.
  const limits = { signal, deadline: timeMs === undefined ? Infinity : performance.now() + MS_TO_SAY_WHY };
  const missed = missedAims(model, tally.unmetNeeds);
  return {
    expect: model.scenario.expect,
    unmet_goals: goals.filter((goal) => !tally.goalsMet.has(goal)),
    unmet_needs: [...tally.unmetNeeds],
    unplaced:
      missed.length > 0 ? ((await within(limits, whyUnplaced(model, missed))) ?? 'No time was left to see why') : null,
  };
}

export async function checkModel(model: Model, settings: CheckSettings = {}): Promise<CheckReport> {
  const started = performance.now();
  const plan = planSample(model, settings, RUNS_WHEN_SMALL);
  const limits = { signal: settings.signal, deadline: deadlineOf(settings) };
  const corpus = await runCorpus(model, settings.corpus, limits);
  const [leftMs, spareMs] = [limits.deadline - performance.now(), timeToShrink(settings)];
  const time = corpus.reproduced.size > 0 ? { timeMs: leftMs - spareMs } : { timeMs: leftMs, spareMs };
  const { tally, states, runs_counted, exhaustive, ...searched } = await search(
    model,
    { ...plan, ...time },
    { ...settings, ...time },
  );
  const finds = model.properties.flatMap((property): Find[] => {
    const saved = corpus.reproduced.get(property);
    if (saved) return [{ property, runs: 1, ...saved }];
    const run = tally.firstRuns.get(property);
    if (run === undefined) return [];
    return [
      {
        property,
        model,
        runs: run + 1,
        pilotFor: (own) => searched.pilotFor(own, property, run),
        corpus: settings.corpus,
      },
    ];
  });
  const found = await reportFinds(finds, settings, limits);
  const unseen = await unseenIn(model, tally, settings);
  const interrupted = settings.signal?.aborted ?? false;
  model.options.plugins?.verify();

  const { properties } = model;
  const isShard = plan.shard !== undefined;
  const { verdict, no_verdict, ...judged } = judge({
    ...unseen,
    properties,
    found,
    runs: tally.runs,
    isShard,
    skipped: corpus.isComplete ? undefined : 'saved race',
    interrupted,
    exhaustive,
  });
  const shard = plan.shard && {
    ...shardTag('check', plan.shard, model, sharedBy(plan, settings)),
    ...unseen,
    state_sketch: Buffer.from(tally.states.registers).toString('base64'),
    outcome_digests: [...tally.outcomes.keys()].map(digestOf),
  };
  return {
    scenario: model.scenario.name,
    verdict,
    no_verdict,
    assumptions: assumptionsFor(model.scenario),
    seed: plan.seed,
    runs: tally.runs,
    states,
    runs_counted,
    distinct_outcomes: tally.outcomes.size,
    reached: tally.coverage,
    seconds: Math.round(performance.now() - started) / 1000,
    properties,
    ...judged,
    corpus: corpus.results,
    interrupted,
    ...(exhaustive && { exhaustive }),
    ...(shard && { shard: withIgnored(shard, model.scenario) }),
  };
}
