// One thread's part in an exhaustive search.

import { getHeapStatistics } from 'node:v8';
import { alikeIn } from '../cloud/alike.ts';
import { compile, type Model } from '../cloud/compile.ts';
import { outcomeOf } from '../cloud/read-outcome.ts';
import type { Choice } from '../kernel/choice.ts';
import { type RunWorker, type Shard, SLICE_MS } from '../parallel/threads.ts';
import { LIMITS } from '../scenario/limits.ts';
import { type Assumptions, type Refutation, Refuted } from '../search/exhaustive/assumptions.ts';
import { BoundedSearch } from '../search/exhaustive/bounded.ts';
import { LockPolicy } from '../search/exhaustive/locks.ts';
import { OutOfRoom, Records, type SharedRecords } from '../search/exhaustive/records.ts';
import { ReducedSearch } from '../search/exhaustive/reduced.ts';
import { choicesAlong, type ExhaustiveSearch, type Observer } from '../search/exhaustive/search.ts';
import { partOf } from '../search/exhaustive/split.ts';
import { UnreducedSearch } from '../search/exhaustive/unreduced.ts';
import { NeedWatch } from './exercise.ts';
import { Tally, type TallyData } from './tally.ts';

export interface ProofPlan {
  readonly assumptions: Assumptions;
  readonly memoryMb: number;
  readonly reduce: boolean;
  readonly preemptions?: number;
  readonly shard?: Shard;
  /** For a thread that joins in: the first one's records, and the locks for which it puts requests off. */
  readonly joining?: { readonly records: SharedRecords; readonly putOff: readonly string[] };
}

export interface ProofResult {
  readonly tally: TallyData;
  readonly witnesses: ReadonlyMap<string, readonly Choice[]>;
  /** How the search ended in this thread, unless it was stopped. */
  readonly ending?: 'covered' | 'memory' | Refutation;
  /** What this thread has learnt of the symmetry, for the others to agree with. */
  readonly orbits?: ReadonlyMap<string, number>;
}

const MEGABYTE = 2 ** 20;
const HEAP_SHARE = 0.7;
/** Steps between looks at the clock. On a large cloud, where one step can take long, it is looked at after each. */
const WORK_BETWEEN_LOOKS = 200;

export const forProofs = ({ scenario, options }: Pick<Model, 'scenario' | 'options'>): Model =>
  compile(scenario, { ...options, stepping: 'table', maxTableNodes: Infinity });

export class Prover implements RunWorker<ProofResult> {
  /** Each distinct final state counts as one run. */
  readonly tally: Tally;
  readonly witnesses = new Map<string, readonly Choice[]>();
  ending: ProofResult['ending'];
  search: ExhaustiveSearch | undefined;
  /** The digest of the split, once a shard has made it. */
  split: string | undefined;
  /** It returns from `slices` after this many more, and goes on where it was when called again. */
  slicesLeft = Infinity;
  readonly #model: Model;
  readonly #plan: ProofPlan;
  readonly #needs: NeedWatch;
  readonly #records: Records;
  readonly #locks: LockPolicy;

  constructor(model: Model, plan: ProofPlan) {
    this.#model = model;
    this.#plan = plan;
    this.#needs = new NeedWatch(model);
    this.tally = new Tally(this.#needs.unmet);
    this.#records = new Records(plan.memoryMb * MEGABYTE, plan.joining?.records);
    this.#locks = new LockPolicy(plan.assumptions.queueing, plan.joining?.putOff);
  }

  /** An expected violation is not worth the chance to finish. */
  get hasFound(): boolean {
    return [...this.witnesses.keys()].some((name) => !this.#model.scenario.expect.includes(name));
  }

  /** The plan for the threads that are to join in. */
  share(): ProofPlan {
    return { ...this.#plan, joining: { records: this.#records.share(), putOff: this.#locks.settle() } };
  }

  *slices(variant: number): Generator<void, void, void> {
    if (this.#records.isClosed) return;
    try {
      this.search ??= yield* this.#begin(variant);
      this.ending = yield* this.#advance(this.search);
    } catch (error) {
      if (!(error instanceof Refuted || error instanceof OutOfRoom)) throw error;
      this.ending = error instanceof Refuted ? error.refutation : 'memory';
    }
    if (this.ending) this.#records.close();
  }

  result(): ProofResult {
    const { tally, witnesses, ending, search } = this;
    this.#model.options.plugins?.verify();
    if (ending === 'covered' || this.#locks.isSettled) this.#model.kernel.requireUnchanged();
    return { tally, witnesses, ending, ...(this.#locks.isSettled && { orbits: search?.symmetry?.orbits() }) };
  }

  *#begin(variant: number): Generator<void, ExhaustiveSearch> {
    const { kernel } = this.#model;
    const { assumptions, reduce, preemptions, shard } = this.#plan;
    const observer = this.#observer();
    if (!reduce) return new UnreducedSearch(kernel, observer);
    const options = { maxSteps: LIMITS.stepsPerRun, alike: assumptions.alike, records: this.#records, variant };
    if (preemptions !== undefined) return new BoundedSearch(kernel, observer, { ...options, preemptions });
    // Other shards need not learn what this one does, so the split goes by the first guess.
    const part = shard && (yield* partOf(kernel, observer, alikeIn(this.#model), shard));
    this.split = part?.digest;
    return new ReducedSearch(kernel, observer, {
      ...options,
      locks: this.#locks,
      forOutcomesOnly: true,
      starts: part?.starts,
    });
  }

  *#advance(search: ExhaustiveSearch): Generator<void, ProofResult['ending']> {
    const work = this.#model.kernel.system.incremental ? 1 : WORK_BETWEEN_LOOKS;
    let lookAt = performance.now() + SLICE_MS;
    while (!search.advance(work)) {
      if (this.#records.isClosed || --this.slicesLeft <= 0) return undefined;
      yield;
      if (performance.now() < lookAt) continue;
      if (this.#isOutOfMemory(search)) return 'memory';
      lookAt = performance.now() + SLICE_MS;
    }
    return 'covered';
  }

  #isOutOfMemory({ bytesToGrow = 0 }: ExhaustiveSearch): boolean {
    const { used_heap_size, heap_size_limit } = getHeapStatistics();
    return (
      used_heap_size > heap_size_limit * HEAP_SHARE ||
      process.memoryUsage.rss() + bytesToGrow > this.#plan.memoryMb * MEGABYTE
    );
  }

  #observer(): Observer {
    const { tally, witnesses } = this;
    const { kernel } = this.#model;
    const needs = this.#needs;
    return {
      sawStep(step, path, before) {
        needs.saw(step, before);
        tally.noteFacts(step);
        for (const { property, isGoal } of step.violations) {
          if (isGoal) tally.goalsMet.add(property);
          if (isGoal || witnesses.has(property)) continue;
          witnesses.set(property, choicesAlong(kernel, path()));
          tally.firstRuns.set(property, tally.runs);
        }
      },
      awaits: (step) => needs.awaits(step),
      sawEnd(world) {
        tally.runs++;
        tally.noteOutcome(JSON.stringify(outcomeOf(kernel.view(world))), 1);
      },
    };
  }
}
