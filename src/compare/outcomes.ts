// Finds the outcomes that only one side has.

import { compile, type Model } from '../cloud/compile.ts';
import { outcomeOf } from '../cloud/read-outcome.ts';
import { LIMITS } from '../scenario/limits.ts';
import { ReducedSearch } from '../search/exhaustive/reduced.ts';
import { playing, recording } from '../search/record.ts';
import { type Limits, upTo, type Work, within } from '../search/work.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { Side, SideName } from './side.ts';
import { following, near, type PilotMaker } from './steer.ts';

export interface ChangedOutcome {
  readonly outcome: Outcome;
  /** How many sampled runs ended so. It is 0 if only the exhaustive search did. */
  readonly count: number;
  /** Whether every interleaving of the other side was covered. */
  readonly proved: boolean;
}

export interface UndecidedOutcome extends Omit<ChangedOutcome, 'proved'> {
  /** The side that reached it. */
  readonly side: SideName;
}

interface Entry {
  readonly outcome: Outcome;
  readonly count: number;
  readonly run: number;
}

const BUDGET_TO_COVER = 100_000;
const BUDGET_TO_FOLLOW = 1_000_000;
const BUDGET_NEARBY = 200_000;
const STEPS_BETWEEN_PAUSES = 100;
const CHANCE = 0.05;

/** The same for two scenarios that list their hosts or servers in another order. */
function keyOf(outcome: Outcome): string {
  const sorted = (byName: object): unknown[] => Object.entries(byName).sort(([a], [b]) => (a < b ? -1 : 1));
  const hosts = Object.entries(outcome.hosts).map(([name, host]) => [
    name,
    { ...host, allocated: sorted(host.allocated) },
  ]);
  return JSON.stringify([sorted(outcome.servers), sorted(Object.fromEntries(hosts)), outcome.refused]);
}

/** Rare outcomes count together by what they share: all but the servers' names, or the way in which some server ends. */
function traitsOf(outcome: Outcome): string[] {
  const servers = Object.values(outcome.servers);
  const nameless = servers.map((server) => JSON.stringify(server)).sort();
  const ends = servers.flatMap(({ status, fault, host }) => [`${status} with ${fault}`, `${status} on ${host}`]);
  return [keyOf(outcome), nameless.join(), ...new Set(ends)];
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
    { maxSteps: LIMITS.stepsPerRun },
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
  /** Those of every outcome that the side has reached. */
  readonly traits = new Set<string>();
  isProved: boolean;
  readonly #side: Side;
  readonly #other: Side;

  constructor(side: Side, other: Side) {
    this.#side = side;
    this.#other = other;
    this.unreached = outcomesOn(other);
    for (const { outcome } of outcomesOn(side).values()) this.#reach(outcome);
    this.isProved = side.isComplete && side.exhausted?.tally.unlistedRuns === 0;
  }

  *run(): Work<true> {
    const model = this.#side.checking();
    if (this.isProved || this.unreached.size === 0) return true;
    if (!model.kernel.system.incremental) {
      this.isProved =
        (yield* upTo(
          BUDGET_TO_COVER,
          cover(model, (outcome) => this.#reach(outcome)),
        )) === true;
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
    this.#reach(outcomeOf(kernel.view(world)));
  }

  #reach(outcome: Outcome): void {
    this.unreached.delete(keyOf(outcome));
    for (const trait of traitsOf(outcome)) this.traits.add(trait);
  }
}

interface Lacked {
  readonly outcomes: ChangedOutcome[];
  /** Those that the side did not reach either, with too little evidence to say that it cannot. */
  readonly undecided: UndecidedOutcome[];
}

/** Steering can miss too. These traits came up so often on the other side alone that chance would hardly do it. */
function tellingTraits({ unreached, followed, traits }: Pursuit, side: Side, other: Side): Set<string> {
  const counts = new Map<string, number>();
  for (const [key, { outcome, count }] of unreached) {
    for (const trait of followed.has(key) ? traitsOf(outcome) : [])
      if (!traits.has(trait)) counts.set(trait, (counts.get(trait) ?? 0) + count);
  }
  const share = other.sampled.runs / (other.sampled.runs + side.sampled.runs - side.sampled.unlistedRuns);
  return new Set([...counts].flatMap(([trait, count]) => (share ** count * counts.size < CHANCE ? trait : [])));
}

/** The outcomes of `other` that `side` does not reach. */
export async function outcomesLacked(side: Side, other: Side, limits: Limits): Promise<Lacked> {
  const pursuit = new Pursuit(side, other);
  const isDone = pursuit.unreached.size === 0 || pursuit.isProved || (await within(limits, pursuit.run()));
  const { unreached, isProved: proved } = pursuit;
  const telling = isDone && !side.stopped ? tellingTraits(pursuit, side, other) : new Set<string>();
  const lacked: Lacked = { outcomes: [], undecided: [] };
  for (const { outcome, count } of unreached.values()) {
    if (proved || traitsOf(outcome).some((trait) => telling.has(trait)))
      lacked.outcomes.push({ outcome, count, proved });
    else lacked.undecided.push({ outcome, count, side: other.name });
  }
  return lacked;
}
