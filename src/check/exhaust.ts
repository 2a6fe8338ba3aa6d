import { totalmem } from 'node:os';
import { alikeIn } from '../cloud/alike.ts';
import type { Model } from '../cloud/compile.ts';
import type { Choice } from '../kernel/choice.ts';
import { shareOut, type Workload } from '../parallel/threads.ts';
import type { Scenario } from '../scenario/types.ts';
import { type Assumptions, type Refutation, without } from '../search/exhaustive/assumptions.ts';
import { collisionChance } from '../search/exhaustive/state-set.ts';
import { agree } from '../search/exhaustive/symmetry.ts';
import { boundsOf } from './bounds.ts';
import { forProofs, type ProofPlan, type ProofResult, Prover } from './prover.ts';
import type { Tally } from './tally.ts';

/** How an exhaustive search ended. */
export interface Exhaustion {
  /** Whether every interleaving was covered. One shard never covers them all, nor does a bound on preemptions. */
  readonly complete: boolean;
  /** `null` if it covered all that it set out to. */
  readonly stopped_by: 'time' | 'memory' | 'interrupt' | null;
  /** What the search covers. It says nothing of more hosts, requests or faults. */
  readonly bounds: string;
  /** The chance that two states shared a fingerprint, so that one of them was missed. */
  readonly collision_chance: number;
  /** The most preemptions of the orders that it set out to cover, if they were bounded. */
  readonly preemptions?: number;
  /** For a shard: a digest of the way in which it split the search. */
  readonly split?: string;
}

export interface Exhausted {
  /** Each distinct final state counts as one run. */
  readonly tally: Tally;
  /** Those that were stored. */
  readonly states: number;
  readonly witnesses: ReadonlyMap<string, readonly Choice[]>;
  readonly exhaustion: Exhaustion;
}

export interface ExhaustOptions extends Omit<Workload, 'runs' | 'overtimeMs'> {
  readonly memoryMb?: number;
  readonly preemptions?: number;
  /** Turned off only to test and measure the reductions. */
  readonly reduce?: boolean;
  /** How many slices of work one thread does before others are started. Only tests set it. */
  readonly slicesAlone?: number;
}

/** What another thread needs to join in. */
export interface ProofTask {
  readonly scenario: Scenario;
  readonly properties: readonly string[];
  readonly plan: ProofPlan;
}

const USUAL_MEMORY_MB = 4096;
const SHARE_OF_MACHINE = 0.7;
/** A proof that is over by then would not repay the start of a thread. */
const SLICES_ALONE = 300;

/** One try, under assumptions that it may refute. This thread's result comes first. */
async function attempt(model: Model, own: Prover, options: ExhaustOptions, deadline: number): Promise<ProofResult[]> {
  const { spareMs, signal, onProgress, slicesAlone = SLICES_ALONE } = options;
  const {
    scenario,
    properties,
    options: { plugins },
  } = model;
  const canShare = options.reduce !== false && (plugins?.loaded.every(({ file }) => file !== undefined) ?? true);
  const jobs = canShare ? (options.jobs ?? 1) : 1;
  const report = (): void =>
    onProgress?.({ done: own.search?.states ?? 0, total: Infinity, unit: 'state', stage: own.search?.stage });
  const work = (count: number, plan?: ProofPlan): Promise<ProofResult[]> =>
    shareOut(
      own,
      { script: 'src/check/proof-worker.js', task: { scenario, properties, plan } },
      plugins ? [plugins] : [],
      {
        runs: count,
        jobs: count,
        timeMs: deadline - performance.now(),
        spareMs,
        signal,
        onProgress: report,
      },
    );
  if (jobs > 1) own.slicesLeft = slicesAlone;
  const alone = await work(1);
  if (own.ending || own.slicesLeft > 0) return alone;
  own.slicesLeft = Infinity;
  return work(jobs, own.share());
}

function refutationIn(results: readonly ProofResult[], { alike }: Assumptions): Refutation | undefined {
  const [refutation] = results.flatMap(({ ending }) => (typeof ending === 'object' ? ending : []));
  return refutation ?? (agree(results.flatMap(({ orbits }) => orbits ?? [])) ? undefined : { names: alike.flat() });
}

function stopOf(results: readonly ProofResult[], { signal }: ExhaustOptions): Exhaustion['stopped_by'] {
  const endings = results.map(({ ending }) => ending);
  if (endings.includes('covered')) return null;
  if (endings.includes('memory')) return 'memory';
  return signal?.aborted ? 'interrupt' : 'time';
}

/** Explores every interleaving, or as many as the budget allows. */
export async function exhaust(given: Model, options: ExhaustOptions = {}): Promise<Exhausted> {
  const available = (Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2 ** 20) * SHARE_OF_MACHINE;
  const {
    timeMs = Infinity,
    memoryMb = Math.min(USUAL_MEMORY_MB, available),
    reduce = true,
    preemptions,
    shard,
  } = options;
  const deadline = performance.now() + timeMs;
  const model = forProofs(given);
  let assumptions: Assumptions = { alike: alikeIn(model), queueing: [] };
  // A run that was found stays real, whatever was assumed on the way to it.
  const witnesses = new Map<string, readonly Choice[]>();
  for (;;) {
    const own = new Prover(model, { assumptions, memoryMb, reduce, preemptions, shard });
    const results = await attempt(model, own, options, deadline);
    for (const [property, choices] of results.flatMap((result) => [...result.witnesses]))
      if (!witnesses.has(property)) witnesses.set(property, choices);
    const refutation = refutationIn(results, assumptions);
    if (refutation) {
      assumptions = without(assumptions, refutation);
      continue;
    }
    const { tally, search, split } = own;
    for (const other of results.slice(1)) tally.absorb(other.tally);
    for (const property of witnesses.keys()) if (!tally.firstRuns.has(property)) tally.firstRuns.set(property, 0);
    const [states, stopped_by] = [search?.states ?? 0, stopOf(results, options)];
    const exhaustion = {
      complete: stopped_by === null && preemptions === undefined && !shard,
      stopped_by,
      bounds: boundsOf(model),
      collision_chance: collisionChance(states, search?.symmetry?.renamings.count),
      ...(preemptions !== undefined && { preemptions }),
      ...(split && { split }),
    };
    return { tally, states, witnesses, exhaustion };
  }
}
