import type { Need } from '../../properties/invariants/needs.ts';
import { RUNS_WHEN_SMALL } from '../check/check.ts';
import { missedAims, type Unexercised, unexercisedAmong } from '../check/exercise.ts';
import { type Exhausted, exhaust } from '../check/exhaust.ts';
import { planSample, type SamplePlan, type SearchSettings, sample, samplerFor } from '../check/sample.ts';
import type { Tally } from '../check/tally.ts';
import { whyUnplaced } from '../check/unplaced.ts';
import { missedText, STOPS } from '../check/verdict.ts';
import { compile, type Model } from '../cloud/compile.ts';
import { Follower } from '../search/follow.ts';
import type { Pilot } from '../search/play.ts';
import { type Limits, within } from '../search/work.ts';

export const SIDES = ['before', 'after'] as const;
export type SideName = (typeof SIDES)[number];
export const OTHER = { before: 'after', after: 'before' } as const;
export type Both<Value> = Readonly<Record<SideName, Value>>;

export const bySide = <Value>(make: (name: SideName) => Value): Both<Value> => ({
  before: make('before'),
  after: make('after'),
});

/** A run that can be made again, on any model of the same scenario. */
export interface Example {
  /** Its number in the sample, counted from 1, or all the sample's runs if something else found it. */
  readonly runs: number;
  /** The model to make it on, where that has other causes of the violation fixed. */
  readonly model?: Model;
  pilotFor(model: Model): Pilot;
}

const MS_TO_SAY_WHY = 500;

/** One of the two scenarios, and what its own search showed. */
export class Side {
  readonly name: SideName;
  readonly model: Model;
  readonly sampled: Tally;
  readonly exhausted: Exhausted | undefined;
  /** How the search fell short of what was asked, if it did. */
  readonly stopped: string | undefined;
  readonly #plan: SamplePlan;
  readonly #narrowed = new Map<string, Model>();

  constructor(name: SideName, model: Model, plan: SamplePlan, sampled: Tally, exhausted?: Exhausted) {
    this.name = name;
    this.model = model;
    this.sampled = sampled;
    this.exhausted = exhausted;
    this.#plan = plan;
    const isShort = sampled.runs < (plan.runs === Infinity ? 1 : plan.runs);
    const ofSample = plan.signal?.aborted ? 'interrupt' : isShort ? 'time' : null;
    const cause = exhausted ? exhausted.exhaustion.stopped_by : ofSample;
    this.stopped = cause ? `the search ${name} the change ${STOPS[cause]} before it was complete` : undefined;
  }

  get isComplete(): boolean {
    return this.exhausted?.exhaustion.complete === true;
  }

  get #tallies(): Tally[] {
    return this.exhausted ? [this.sampled, this.exhausted.tally] : [this.sampled];
  }

  get #unmetNeeds(): string[] {
    return [...this.sampled.unmetNeeds].filter((need) => this.#tallies.every(({ unmetNeeds }) => unmetNeeds.has(need)));
  }

  get #missedAims(): Need[] {
    return missedAims(this.model, new Set(this.#unmetNeeds));
  }

  get #hasViolations(): boolean {
    return this.#tallies.some(({ firstRuns }) => firstRuns.size > 0);
  }

  /** The model with only this property, or with none, which is faster. */
  checking(...properties: [] | [string]): Model {
    const { scenario, options } = this.model;
    const model = this.#narrowed.get(properties.join()) ?? compile(scenario, { ...options, properties });
    this.#narrowed.set(properties.join(), model);
    return model;
  }

  /** `undefined` if it is not checked. */
  kindOf(property: string): 'goal' | 'rule' | undefined {
    const monitor = this.model.kernel.system.monitors.find(({ name }) => name === property);
    return monitor && (monitor.isGoal ? 'goal' : 'rule');
  }

  meets(goal: string): boolean {
    return this.#tallies.some(({ goalsMet }) => goalsMet.has(goal));
  }

  example(run: number): Example {
    return { runs: run + 1, pilotFor: (model) => samplerFor(model, this.#plan, run) };
  }

  /** Runs that violate the property, or that meet it if it is a goal. */
  examplesOf(property: string): Example[] {
    const { firstRuns, sightings, runs } = this.sampled;
    const numbers = new Set([firstRuns.get(property) ?? [], sightings.get(property)?.runs ?? []].flat());
    const examples = [...numbers].map((run) => this.example(run));
    const choices = this.exhausted?.witnesses.get(property);
    return choices ? [...examples, { runs, pilotFor: ({ kernel }) => new Follower(kernel, choices) }] : examples;
  }

  /** How many of the sampled runs violated it. A goal is not violated by any one run. */
  runsViolating(property: string): number | null {
    return this.kindOf(property) === 'rule' ? (this.sampled.sightings.get(property)?.count ?? 0) : null;
  }

  unexercisedAmong(properties: readonly string[]): Unexercised[] {
    return unexercisedAmong(properties, this.#unmetNeeds);
  }

  /** Why its runs say nothing of placement: its requests reach no host, or always fail where the other side's do not. */
  async whyEmpty(other: Side, { signal, deadline = Infinity }: Limits): Promise<string | undefined> {
    // A violation that needed no host on the other side needs none here.
    const excused = other.#hasViolations ? other.#missedAims : [];
    const missed = this.#missedAims.filter((aim) => !excused.includes(aim));
    if (missed.length > 0) {
      const limits = { signal, deadline: Math.max(deadline, performance.now() + MS_TO_SAY_WHY) };
      const fates = await within(limits, whyUnplaced(this.model, missed));
      return `${missedText(missed.map(({ lack }) => lack))} in any run ${this.name} the change${fates ? `. ${fates}` : ''}`;
    }
    const lost = (['boot', 'move'] as const).filter((kind) => other.#hasArrivals(kind) && !this.#hasArrivals(kind));
    return lost.length > 0 ? `no ${lost.join(' or ')} succeeded in any run ${this.name} the change` : undefined;
  }

  /** Whether some run ended with no server in ERROR. */
  get hasCleanRun(): boolean {
    return this.#tallies.some(({ outcomes }) =>
      [...outcomes.values()].some(({ text }) => !text.includes('"status":"ERROR"')),
    );
  }

  #hasArrivals(kind: 'boot' | 'move'): boolean {
    return this.#tallies.some(({ arrivals }) => arrivals.has(kind));
  }
}

/** The share of a side's time for its sample, when a proof follows. */
const SAMPLE_BEFORE_PROOF = 0.2;

/** Gives both sides the same runs and the same time. A proof counts no runs, so it is preceded by a sample too. */
export async function searchSides(models: Both<Model>, settings: SearchSettings, timeMs: number): Promise<Both<Side>> {
  const { exhaustive } = settings;
  const planned = { ...settings, ...(exhaustive && { timeMs: undefined }) };
  const plans = SIDES.map((name) => planSample(models[name], planned, RUNS_WHEN_SMALL));
  const plan = plans.reduce((fewest, each) => (each.runs < fewest.runs ? each : fewest));
  const search = async (name: SideName): Promise<Side> => {
    const model = models[name];
    const deadline = performance.now() + timeMs;
    const sampled = await sample(model, { ...plan, timeMs: exhaustive ? timeMs * SAMPLE_BEFORE_PROOF : timeMs });
    const exhausted = exhaustive
      ? await exhaust(model, { ...settings, timeMs: deadline - performance.now() })
      : undefined;
    return new Side(name, model, plan, sampled, exhausted);
  };
  return { before: await search('before'), after: await search('after') };
}
