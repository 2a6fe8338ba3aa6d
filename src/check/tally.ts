import { factsOf } from '../../actors/facts.ts';
import type { Step } from '../kernel/step.ts';
import type { Played } from '../search/play.ts';
import { Sketch } from '../search/sketch.ts';

/** How often the things happened that make a pass worth something. */
export interface Coverage {
  /** Claims that were refused because another request got there first. */
  conflicts: number;
  reschedules: number;
  late_check_failures: number;
  exhausted_retries: number;
  deletes_in_build: number;
}

/** Keeps memory flat on a large cloud, where nearly every run ends differently. */
const MAX_OUTCOME_CHARACTERS = 20_000_000;

export function noCoverage(): Coverage {
  return { conflicts: 0, reschedules: 0, late_check_failures: 0, exhausted_retries: 0, deletes_in_build: 0 };
}

export function countCoverage(coverage: Coverage, step: Step): void {
  for (const fact of factsOf(step)) {
    if (fact.type === 'allocationRefused' || fact.type === 'claimRefused') coverage.conflicts++;
    else if (fact.type === 'claimTested' && fact.exceeded.length > 0) coverage.conflicts++;
    else if (fact.type === 'rescheduled') coverage.reschedules++;
    else if ((fact.type === 'policyChecked' || fact.type === 'ownCheckMade') && !fact.passed)
      coverage.late_check_failures++;
    else if (fact.type === 'retriesAbandoned' || (fact.type === 'failed' && fact.fault?.name === 'MaxRetriesExceeded'))
      coverage.exhausted_retries++;
    else if (fact.type === 'saveRefused' || fact.type === 'deleteOverwritten') coverage.deletes_in_build++;
  }
}

export function addCoverage(total: Coverage, more: Readonly<Coverage>): void {
  for (const name of Object.keys(total) as (keyof Coverage)[]) total[name] += more[name] ?? 0;
}

/** The runs that violated a property, or that met it if it is a goal. */
interface Sightings {
  readonly count: number;
  /** The lowest of their numbers, in order. */
  readonly runs: readonly number[];
}

const MOST_RUNS_KEPT = 16;

/** What is left of a tally when it is sent from another thread. */
export type TallyData = Pick<
  Tally,
  | 'runs'
  | 'steps'
  | 'firstRuns'
  | 'goalsMet'
  | 'outcomes'
  | 'unlistedRuns'
  | 'coverage'
  | 'unmetNeeds'
  | 'sightings'
  | 'arrivals'
> & {
  readonly states: Pick<Sketch, 'registers'>;
};

/** What a set of runs showed. */
export class Tally {
  runs = 0;
  steps = 0;
  /** For each violated property, the lowest number of a run that violated it. */
  readonly firstRuns = new Map<string, number>();
  readonly goalsMet = new Set<string>();
  /** By property, of the runs that have ended. */
  readonly sightings = new Map<string, Sightings>();
  /** The kinds of request that ever got a guest running on a host. */
  readonly arrivals = new Set<'boot' | 'move'>();
  /** By the outcome's JSON text. `run` is the lowest number of a run that ended so, or `Infinity` if none is known. */
  readonly outcomes = new Map<string, { readonly text: string; count: number; run: number }>();
  /** Runs whose outcome found no room in `outcomes`. */
  unlistedRuns = 0;
  readonly states = new Sketch();
  readonly coverage = noCoverage();
  /** What the properties need in order to act, and no run has met. */
  readonly unmetNeeds: Set<string>;
  #outcomeCharacters = 0;

  constructor(unmetNeeds = new Set<string>()) {
    this.unmetNeeds = unmetNeeds;
  }

  noteFacts(step: Step): void {
    countCoverage(this.coverage, step);
    for (const { type } of factsOf(step)) {
      if (type === 'activated') this.arrivals.add('boot');
      else if (type === 'guestStarted' || type === 'guestHandedOver') this.arrivals.add('move');
    }
  }

  noteRun(run: number, played: Played, outcome: string): void {
    this.runs++;
    this.steps += played.steps;
    this.noteFindings(run, played);
    for (const { property } of played.findings) this.#noteSightings(property, { count: 1, runs: [run] });
    for (const goal of played.goalsMet) this.#noteSightings(goal, { count: 1, runs: [run] });
    this.noteOutcome(outcome, 1, run);
  }

  noteFindings(run: number, { findings, goalsMet }: Played): void {
    for (const { property } of findings) this.#noteViolation(property, run);
    for (const goal of goalsMet) this.goalsMet.add(goal);
  }

  /** The copy of this text that is held already, if any, so that a cache of texts costs no second one. */
  sharedText(outcome: string): string {
    return this.outcomes.get(outcome)?.text ?? outcome;
  }

  noteOutcome(text: string, count: number, run = Infinity): void {
    const known = this.outcomes.get(text);
    if (known) {
      known.count += count;
      known.run = Math.min(known.run, run);
    } else if (this.#outcomeCharacters < MAX_OUTCOME_CHARACTERS) {
      this.#outcomeCharacters += text.length;
      this.outcomes.set(text, { text, count, run });
    } else {
      this.unlistedRuns += count;
    }
  }

  absorb(other: TallyData): void {
    this.runs += other.runs;
    this.steps += other.steps;
    this.unlistedRuns += other.unlistedRuns;
    for (const [property, run] of other.firstRuns) this.#noteViolation(property, run);
    for (const goal of other.goalsMet) this.goalsMet.add(goal);
    for (const [property, sightings] of other.sightings) this.#noteSightings(property, sightings);
    for (const kind of other.arrivals) this.arrivals.add(kind);
    for (const { text, count, run } of other.outcomes.values()) this.noteOutcome(text, count, run);
    for (const need of this.unmetNeeds) if (!other.unmetNeeds.has(need)) this.unmetNeeds.delete(need);
    this.states.merge(other.states.registers);
    addCoverage(this.coverage, other.coverage);
  }

  #noteSightings(property: string, more: Sightings): void {
    const { count = 0, runs = [] } = this.sightings.get(property) ?? {};
    const lowest = [...runs, ...more.runs].sort((a, b) => a - b).slice(0, MOST_RUNS_KEPT);
    this.sightings.set(property, { count: count + more.count, runs: lowest });
  }

  #noteViolation(property: string, run: number): void {
    this.firstRuns.set(property, Math.min(run, this.firstRuns.get(property) ?? run));
  }
}
