// Where both sides violate a property, finds the causes that only one of them has. A run's cause is what a diagnosis
// would give: the fixes that cure it or else its injected faults, and whether it needs a race at all.

import { hasFixAmong, searchWhole } from '../check/replay.ts';
import { compile } from '../cloud/compile.ts';
import { Follower } from '../search/follow.ts';
import type { Pilot } from '../search/play.ts';
import { choicesOf } from '../search/record.ts';
import { witness } from '../search/shrink.ts';
import type { Work } from '../search/work.ts';
import { type Cure, Experiments, withCure } from '../shrink/experiments.ts';
import type { Example, Side } from './side.ts';
import { following, near } from './steer.ts';

/** A violating run, and why it violates. */
interface Case {
  readonly example: Example;
  readonly experiments: Experiments;
  /** Those that cure it alone, or else together. */
  readonly cures: readonly Cure[];
  readonly faults: readonly string[];
  /** Whether it also happens with the requests in turn, as listed. */
  readonly isInTurn: boolean;
}

/** How often a side is searched again, each time with the causes fixed that are known by then. */
const MOST_ROUNDS = 4;
/** How many violating runs near a case are diagnosed in search of its cause. */
const MOST_NEARBY_CASES = 24;

const settingsOf = ({ cures }: Case): string[] => cures.map(({ setting }) => setting);

/** Either of two fixes may happen to cure a run, so one in common is enough. A run may also have needless faults. */
function sharesCause(one: Case, other: Case): boolean {
  if (one.cures.length + other.cures.length > 0)
    return settingsOf(one).some((each) => settingsOf(other).includes(each));
  return other.faults.every((fault) => one.faults.includes(fault));
}

function* isCuredLike(run: Experiments, { cures }: Case): Work<boolean> {
  for (const cure of cures) if (yield* run.under(cure)) return false;
  return cures.length > 0;
}

type Part = Pick<Case, 'experiments' | 'cures'>;

/** A run that needs several fixes has several causes, if leaving out each fix leaves a different violation. */
function* takenApart({ model, run, finding }: Experiments, joint: readonly Cure[]): Work<Part[] | undefined> {
  const parts: Part[] = [];
  for (const cure of joint) {
    const own = compile(joint.filter((each) => each !== cure).reduce(withCure, model.scenario), model.options);
    const left = yield* witness(own.kernel, new Follower(own.kernel, choicesOf(run.entries)), finding.property);
    if (left) parts.push({ experiments: new Experiments(own, left, finding.property), cures: [cure] });
  }
  const messages = new Set(parts.map(({ experiments }) => experiments.finding.message));
  return joint.length > 1 && messages.size === joint.length ? parts : undefined;
}

/** The violating runs of one side that have been diagnosed. */
export class Cases {
  readonly known: Case[] = [];
  readonly #side: Side;
  readonly #property: string;
  /** Whether some run was too long to diagnose, so that nothing can be said to be absent. */
  #hasUnknown = false;

  constructor(side: Side, property: string) {
    this.#side = side;
    this.#property = property;
  }

  /** A frequent cause fills a sample, so the search goes on with it fixed. */
  *gather(examples: readonly Example[]): Work<void> {
    const model = this.#side.checking(this.#property);
    for (const { pilotFor, runs } of examples) yield* this.#add(pilotFor(model), runs, this.known);
    const fixed = new Map<string, Cure>();
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const size = fixed.size;
      for (const { cures } of this.known) for (const cure of cures) fixed.set(cure.setting, cure);
      if (fixed.size === size) return;
      const cured = compile([...fixed.values()].reduce(withCure, model.scenario), model.options);
      const { choices } = yield* searchWhole(cured, [this.#property]);
      if (choices) yield* this.#add(new Follower(model.kernel, choices));
    }
  }

  /** The cases of the other side whose cause this one lacks, even when it is steered through them. One for each cause. */
  *lackedOf(other: Cases): Work<Case[]> {
    const lacked: Case[] = [];
    const tried = new Set<string>();
    for (const each of [...other.known]) {
      const key = JSON.stringify([each.cures, each.faults, each.isInTurn]);
      if (tried.has(key) || lacked.some((earlier) => sharesCause(each, earlier))) continue;
      const verdict = yield* this.#judge(each);
      if (verdict !== 'hidden') tried.add(key);
      if (verdict === 'absent') lacked.push(each);
    }
    return lacked;
  }

  /** Whether this side has the cause as far as is known, without a further search. */
  has(wanted: Case): boolean {
    return this.#hasUnknown || this.known.some((own) => sharesCause(wanted, own));
  }

  /** A cause is hidden if this side lacks its fix and fails in the same run, though for another reason as well. */
  *#judge(wanted: Case): Work<'present' | 'hidden' | 'absent'> {
    const needsRaceHere = wanted.isInTurn && !(yield* this.#failsInTurn());
    const isPresent = (): boolean => this.has(wanted) && !needsRaceHere;
    if (isPresent()) return 'present';
    const model = this.#side.checking(this.#property);
    const { run, finding } = wanted.experiments;
    const count = this.known.length;
    for (const pilot of following(model, run)) yield* this.#add(pilot());
    const isAlike = ({ cures, experiments }: Case): boolean =>
      cures.length === 0 || (wanted.cures.length > 0 && experiments.finding.message === finding.message);
    const failsAlike = this.known.slice(count).some(isAlike);
    for (const pilot of needsRaceHere ? [] : near(model, [run])) {
      if (isPresent() || this.known.length >= count + MOST_NEARBY_CASES) break;
      yield* this.#add(pilot());
    }
    if (isPresent()) return 'present';
    return failsAlike && !needsRaceHere && !hasFixAmong(model, wanted.cures) ? 'hidden' : 'absent';
  }

  *#failsInTurn(): Work<boolean> {
    const model = this.#side.checking(this.#property);
    const first = this.known.find(({ experiments }) => experiments.model === model) ?? this.known[0];
    if (!first || this.#hasUnknown || this.known.some(({ isInTurn }) => isInTurn)) return true;
    return (yield* first.experiments.searchAsListed()).choices !== undefined;
  }

  /** A run that is like one of `earlier` is passed over, which saves trying every fix on it. */
  *#add(pilot: Pilot, runs = this.#side.sampled.runs, earlier: readonly Case[] = []): Work<void> {
    const model = this.#side.checking(this.#property);
    const run = yield* witness(model.kernel, pilot, this.#property);
    if (!run) return;
    const experiments = new Experiments(model, run, this.#property);
    this.#hasUnknown ||= !experiments.isShort;
    if (!experiments.isShort) return;
    const isInTurn = yield* experiments.happensAsListed();
    for (const each of earlier) if (each.isInTurn === isInTurn && (yield* isCuredLike(experiments, each))) return;
    const alone = yield* experiments.cures();
    const joint = alone.length > 0 ? [] : yield* experiments.jointCure();
    const parts = (yield* takenApart(experiments, joint)) ?? [{ experiments, cures: [...alone, ...joint] }];
    for (const part of parts) {
      const choices = choicesOf(part.experiments.run.entries);
      this.known.push({
        ...part,
        example: { runs, model: part.experiments.model, pilotFor: ({ kernel }) => new Follower(kernel, choices) },
        faults: [...new Set(choices.flatMap(({ fault }) => fault ?? []))].sort(),
        isInTurn: yield* part.experiments.happensAsListed(),
      });
    }
  }
}

/** What sets a case apart from those of the other side. */
export function causeText(found: Case, other: Cases): string {
  const { cures, faults } = found;
  if (other.has(found)) return 'the requests need no race for it';
  if (cures.length > 0) return `cured by ${cures.map(({ setting, value }) => `${setting}=${value}`).join(', ')}`;
  return `cured by no known fix${faults.length > 0 ? `, in a run with ${faults.join(' and ')}` : ''}`;
}
