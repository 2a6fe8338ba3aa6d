// Finds the outcomes that only one side has.

import { compile, type Model } from '../cloud/compile.ts';
import { outcomeOf } from '../cloud/read-outcome.ts';
import { LIMITS } from '../scenario/limits.ts';
import { ReducedSearch } from '../search/exhaustive/reduced.ts';
import { playing, recording } from '../search/record.ts';
import { type Limits, upTo, type Work, within } from '../search/work.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { Side } from './side.ts';
import { following, near, type PilotMaker } from './steer.ts';

export interface ChangedOutcome {
  readonly outcome: Outcome;
  /** How many sampled runs ended so. It is 0 if only the exhaustive search did. */
  readonly count: number;
  /** Whether every interleaving of the other side was covered. */
  readonly proved: boolean;
}

interface Entry {
  readonly outcome: Outcome;
  readonly count: number;
  readonly run: number;
}

const BUDGET_TO_COVER = 100_000;
const BUDGET_TO_FOLLOW = 1_500_000;
const BUDGET_NEARBY = 500_000;
const STEPS_BETWEEN_PAUSES = 100;

/** The same for two scenarios that list their hosts or servers in another order. */
function keyOf(outcome: Outcome): string {
  const sorted = (byName: object): unknown[] => Object.entries(byName).sort(([a], [b]) => (a < b ? -1 : 1));
  const hosts = Object.entries(outcome.hosts).map(([name, host]) => [
    name,
    { ...host, allocated: sorted(host.allocated) },
  ]);
  return JSON.stringify([sorted(outcome.servers), sorted(Object.fromEntries(hosts)), outcome.refused]);
}

/** By key, the most frequent first. */
export function outcomesOn({ sampled, exhausted }: Side): Map<string, Entry> {
  const proofOnly = [...(exhausted?.tally.outcomes.values() ?? [])].filter(({ text }) => !sampled.outcomes.has(text));
  const listed = [...sampled.outcomes.values(), ...proofOnly.map((each) => ({ ...each, count: 0 }))];
  return new Map(
    listed
      .sort((a, b) => b.count - a.count || (a.text < b.text ? -1 : 1))
      .map(({ text, count, run }) => {
        const outcome = JSON.parse(text) as Outcome;
        return [keyOf(outcome), { outcome, count, run }];
      }),
  );
}

/** Tells of every outcome that the model has. */
function* cover({ scenario, options }: Model, saw: (outcome: Outcome) => void): Work<true> {
  const { kernel } = compile(scenario, { ...options, stepping: 'table', maxTableNodes: Infinity });
  let cost = 0;
  const search = new ReducedSearch(
    kernel,
    {
      sawStep({ reads }) {
        cost += reads.length / 8;
      },
      sawEnd: (world) => saw(outcomeOf(kernel.view(world))),
    },
    LIMITS.stepsPerRun,
  );
  for (; !search.advance(STEPS_BETWEEN_PAUSES); cost = 0) yield STEPS_BETWEEN_PAUSES + cost;
  kernel.requireUnchanged();
  return true;
}

/** Tries to bring a side to each outcome that only the other's search met. It can be given up at any pause. */
class Pursuit {
  readonly unreached: Map<string, Entry>;
  /** The keys of those through whose run the side has been steered. */
  readonly followed = new Set<string>();
  isProved: boolean;
  readonly #side: Side;
  readonly #other: Side;

  constructor(side: Side, other: Side, unreached: Map<string, Entry>) {
    this.#side = side;
    this.#other = other;
    this.unreached = unreached;
    this.isProved = side.isComplete && side.exhausted?.tally.unlistedRuns === 0;
  }

  *run(): Work<true> {
    const model = this.#side.checking();
    if (this.isProved || this.unreached.size === 0) return true;
    if (!model.kernel.system.incremental) {
      const saw = (outcome: Outcome): unknown => this.unreached.delete(keyOf(outcome));
      this.isProved = (yield* upTo(BUDGET_TO_COVER, cover(model, saw))) === true;
      if (this.isProved) return true;
    }
    const nearby = new Map<string, PilotMaker[]>();
    yield* upTo(BUDGET_TO_FOLLOW, this.#follow(model, nearby));
    yield* upTo(BUDGET_NEARBY, this.#stray(model, nearby));
    return true;
  }

  *#follow(model: Model, nearby: Map<string, PilotMaker[]>): Work<void> {
    const own = this.#other.checking();
    for (const [key, { run: number }] of this.unreached) {
      if (number === Infinity) continue;
      const run = yield* recording(own.kernel, this.#other.example(number).pilotFor(own));
      for (const pilot of following(model, run)) if (this.unreached.has(key)) yield* this.#play(model, pilot);
      this.followed.add(key);
      if (this.unreached.has(key)) nearby.set(key, near(model, [run]));
    }
  }

  /** Takes turns among the outcomes, so that each gets a part of the budget. */
  *#stray(model: Model, nearby: Map<string, PilotMaker[]>): Work<void> {
    while (nearby.size > 0) {
      for (const [key, pilots] of nearby) {
        const pilot = this.unreached.has(key) && pilots.pop();
        if (pilot) yield* this.#play(model, pilot);
        else nearby.delete(key);
      }
    }
  }

  *#play({ kernel }: Model, pilot: PilotMaker): Work<void> {
    const { world } = yield* playing(kernel, pilot());
    this.unreached.delete(keyOf(outcomeOf(kernel.view(world))));
  }
}

export interface Lacked {
  readonly outcomes: ChangedOutcome[];
  /** How many more the side did not reach, with too little evidence to say that it cannot. */
  readonly undecided: number;
  readonly isCutShort: boolean;
}

/** The outcomes of `other` that `side` does not reach. */
export async function outcomesLacked(side: Side, other: Side, limits: Limits): Promise<Lacked> {
  const own = outcomesOn(side);
  const pursuit = new Pursuit(side, other, new Map([...outcomesOn(other)].filter(([key]) => !own.has(key))));
  const isDone = pursuit.unreached.size === 0 || pursuit.isProved || (await within(limits, pursuit.run()));
  const { unreached, followed, isProved: proved } = pursuit;
  const outcomes = [...unreached]
    .filter(([key]) => proved || (isDone && !side.stopped && followed.has(key)))
    .map(([, { outcome, count }]) => ({ outcome, count, proved }));
  return { outcomes, undecided: unreached.size - outcomes.length, isCutShort: !isDone };
}
