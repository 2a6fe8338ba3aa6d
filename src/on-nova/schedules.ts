// A run on Nova costs as much as thousands in the model, so the model picks the few that differ the most.

import { type CloudFact, factsOf } from '../../actors/facts.ts';
import type { Model } from '../cloud/compile.ts';
import { outcomeOf } from '../cloud/read-outcome.ts';
import { dependencies } from '../search/causality.ts';
import { mix, STRATEGIES, type StrategyName } from '../search/portfolio.ts';
import { type Entry, type Recording, recording } from '../search/record.ts';
import { Sampler } from '../search/sampler.ts';
import type { Strategy } from '../search/strategy.ts';
import { estimatedSteps } from '../search/strategy.ts';
import type { Work } from '../search/work.ts';

const STEPS_A_BATCH = 150_000;
const RUNS_A_BATCH = { least: 10, most: 1_000 };
/** Once this share of a batch is picked, a new one has more to offer. */
const SHARE_PICKED = 0.1;
/** A run has hundreds of orders, which must not outweigh one branch that Nova has not been down yet. */
const WEIGHTS = { event: 30, outcome: 5, story: 5, order: 1 };
/** What is left of a trait's worth with each pick that has it. */
const WEAR = 0.1;

type Traits = Map<string, number>;

/** Which way the code went, whatever the server and the host. */
function branchOf(fact: CloudFact): string {
  const details = Object.entries(fact).flatMap(([key, value]) => {
    if (typeof value === 'boolean' || ['attempt', 'after', 'failure', 'save'].includes(key)) return `${key}=${value}`;
    return value === null || (Array.isArray(value) && value.length === 0) ? `no ${key}` : [];
  });
  return [fact.type, ...details, fact.type === 'failed' ? fact.fault?.name : ''].join(' ');
}

const withoutNames = (text = ''): string => text.replace(/^.*\/|\(.*/g, '');

function kindOf({ choice: { kind, what, from, to } }: Entry): string {
  return `${withoutNames(from)} ${kind === 'request' ? what.split(' ')[0] : withoutNames(what)} ${withoutNames(to)}`;
}

function traitsOf({ kernel }: Model, { entries, world }: Recording): Traits {
  const traits: Traits = new Map([[JSON.stringify(outcomeOf(kernel.view(world))), WEIGHTS.outcome]]);
  const stories = new Map<string, string>();
  const kinds = entries.map(kindOf);
  for (const [index, earlier] of dependencies(entries).entries()) {
    const { choice, step } = entries[index] as Entry;
    const events = factsOf(step).map(branchOf);
    if (choice.fault) events.push(`${choice.fault} at ${kinds[index]}`);
    for (const event of events) traits.set(event, WEIGHTS.event);
    stories.set(choice.thread, `${stories.get(choice.thread) ?? ''}${events.join()}`);
    if (choice.kind === 'rest') continue;
    for (const other of earlier) {
      const { thread } = (entries[other] as Entry).choice;
      if (thread !== choice.thread) traits.set(`${kinds[other]} before ${kinds[index]}`, WEIGHTS.order);
    }
  }
  for (const story of stories.values()) traits.set(`story ${story}`, WEIGHTS.story);
  return traits;
}

interface Candidate {
  readonly run: number;
  readonly traits: readonly Trait[];
}

interface Trait {
  readonly weight: number;
  /** How many sampled runs have it, and how many picked ones. */
  sampled: number;
  picked: number;
}

/** An endless series of a model's runs, each as unlike those before it as the sample allows, the rarest first. */
export class Schedules {
  readonly #model: Model;
  readonly #seed: number;
  readonly #strategy: Strategy;
  readonly #batchSize: number;
  readonly #traits = new Map<string, Trait>();
  #candidates: Candidate[] = [];
  #sampled = 0;

  constructor(model: Model, seed: number, strategy: StrategyName = 'portfolio') {
    this.#model = model;
    this.#seed = seed;
    // Steered runs repeat much of each other, and some are the same throughout.
    this.#strategy = strategy === 'portfolio' ? mix : STRATEGIES[strategy];
    const affordable = Math.floor(STEPS_A_BATCH / estimatedSteps(model));
    this.#batchSize = Math.min(Math.max(affordable, RUNS_A_BATCH.least), RUNS_A_BATCH.most);
  }

  *next(): Work<Recording> {
    if (this.#candidates.length <= this.#batchSize * (1 - SHARE_PICKED)) yield* this.#sampleBatch();
    const worthOf = ({ weight, sampled, picked }: Trait): number =>
      weight * (1 + Math.log(this.#sampled / sampled)) * WEAR ** picked;
    const scores = this.#candidates.map(({ traits }) => traits.reduce((sum, trait) => sum + worthOf(trait), 0));
    const [best] = this.#candidates.splice(scores.indexOf(Math.max(...scores)), 1) as [Candidate];
    for (const trait of best.traits) trait.picked++;
    return yield* this.#record(best.run);
  }

  #record(run: number): Work<Recording> {
    return recording(this.#model.kernel, new Sampler(this.#model, this.#strategy, this.#seed, run));
  }

  *#sampleBatch(): Work<void> {
    this.#candidates = [];
    while (this.#candidates.length < this.#batchSize) {
      const run = this.#sampled++;
      const traits = [...traitsOf(this.#model, yield* this.#record(run))].map(([name, weight]) => {
        const trait = this.#traits.get(name) ?? { weight, sampled: 0, picked: 0 };
        this.#traits.set(name, trait);
        trait.sampled++;
        return trait;
      });
      this.#candidates.push({ run, traits });
    }
  }
}
