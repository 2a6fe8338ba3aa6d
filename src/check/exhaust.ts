import { totalmem } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { getHeapStatistics } from 'node:v8';
import { startsWarm } from '../../actors/deployment.ts';
import { counted } from '../base/words.ts';
import { compile, type Model } from '../cloud/compile.ts';
import { outcomeOf } from '../cloud/read-outcome.ts';
import type { Choice } from '../kernel/choice.ts';
import { SLICE_MS, type Workload } from '../parallel/threads.ts';
import { guarded, type PluginSet } from '../plugins/plugin-set.ts';
import { assumptionsFor } from '../scenario/ignored.ts';
import { LIMITS } from '../scenario/limits.ts';
import { resolveFaults } from '../scenario/resolve.ts';
import { ReducedSearch } from '../search/exhaustive/reduced.ts';
import { choicesAlong, type ExhaustiveSearch, type Observer } from '../search/exhaustive/search.ts';
import { collisionChance } from '../search/exhaustive/state-set.ts';
import { UnreducedSearch } from '../search/exhaustive/unreduced.ts';
import { NeedWatch } from './exercise.ts';
import { Tally } from './tally.ts';

/** How an exhaustive search ended. */
export interface Exhaustion {
  /** Whether every interleaving was covered. */
  readonly complete: boolean;
  readonly stopped_by: 'time' | 'memory' | 'interrupt' | null;
  /** What the search covers. It says nothing of more hosts, requests or faults. */
  readonly bounds: string;
  /** The chance that two states shared a fingerprint, so that one of them was missed. */
  readonly collision_chance: number;
}

export interface Exhausted {
  /** Each distinct final state counts as one run. */
  readonly tally: Tally;
  /** Those that were stored. */
  readonly states: number;
  readonly witnesses: ReadonlyMap<string, readonly Choice[]>;
  readonly exhaustion: Exhaustion;
}

export interface ExhaustOptions extends Pick<Workload, 'timeMs' | 'spareMs' | 'signal' | 'onProgress'> {
  readonly memoryMb?: number;
  /** Turned off only to test and measure the reduction. */
  readonly reduce?: boolean;
}

const MEGABYTE = 2 ** 20;
const USUAL_MEMORY_MB = 4096;
const HEAP_SHARE = 0.7;
/** Steps between looks at the clock. On a large cloud, where one step can take long, it is looked at after each. */
const WORK_BETWEEN_LOOKS = 200;

function boundsOf({ scenario, env }: Model): string {
  const faults = Object.entries(resolveFaults(scenario)).filter(([, budget]) => budget > 0);
  const sizes = [
    scenario.release,
    counted(env.hosts.size, 'host'),
    counted(env.servers.size, 'server'),
    counted(env.workers.length, 'scheduler worker'),
    `${startsWarm(env, false) ? 'warm' : 'cold'} scheduler caches`,
    counted(env.settings.scheduler.max_attempts, 'attempt'),
    faults.map(([name, budget]) => `${name} up to ${budget}`).join(', ') || 'no injected faults',
  ].join(', ');
  return [sizes, ...assumptionsFor(scenario).map((sentence) => sentence.slice(0, -1))].join('. ');
}

function isOutOfMemory({ states }: ExhaustiveSearch, memoryMb: number): boolean {
  const { used_heap_size, heap_size_limit } = getHeapStatistics();
  return (
    used_heap_size > heap_size_limit * HEAP_SHARE ||
    process.memoryUsage.rss() + states.bytesToGrow > memoryMb * MEGABYTE
  );
}

async function drive(
  search: ExhaustiveSearch,
  plugins: PluginSet | undefined,
  work: number,
  options: ExhaustOptions,
  hasFailed: () => boolean,
): Promise<Exhaustion['stopped_by']> {
  const available = Math.min(totalmem(), process.constrainedMemory() || Infinity) / MEGABYTE;
  const {
    timeMs = Infinity,
    spareMs = 0,
    memoryMb = Math.min(USUAL_MEMORY_MB, available * HEAP_SHARE),
    signal,
    onProgress,
  } = options;
  const deadline = performance.now() + timeMs;
  for (;;) {
    const pause = Math.min(performance.now() + SLICE_MS, deadline);
    const isDone = guarded(plugins, () => {
      do if (search.advance(work)) return true;
      while (performance.now() < pause);
      return false;
    });
    if (isDone) return null;
    onProgress?.({ done: search.states.size, total: Infinity, unit: 'state' });
    await nextTurn();
    if (signal?.aborted) return 'interrupt';
    if (performance.now() >= deadline - (hasFailed() ? spareMs : 0)) return 'time';
    if (isOutOfMemory(search, memoryMb)) return 'memory';
  }
}

/** Explores every interleaving, or as many as the budget allows. */
export async function exhaust(model: Model, options: ExhaustOptions = {}): Promise<Exhausted> {
  const tabled = compile(model.scenario, { ...model.options, stepping: 'table', maxTableNodes: Infinity });
  const { kernel } = tabled;
  const needs = new NeedWatch(tabled);
  const tally = new Tally(needs.unmet);
  const witnesses = new Map<string, readonly Choice[]>();
  const observer: Observer = {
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
    sawEnd(world) {
      tally.runs++;
      tally.noteOutcome(JSON.stringify(outcomeOf(kernel.view(world))), 1);
    },
  };
  const search =
    options.reduce === false
      ? new UnreducedSearch(kernel, observer)
      : new ReducedSearch(kernel, observer, LIMITS.stepsPerRun);
  // An expected violation is not worth the chance to finish.
  const hasFailed = (): boolean => [...witnesses.keys()].some((name) => !model.scenario.expect.includes(name));
  const stopped_by = await drive(
    search,
    model.options.plugins,
    kernel.system.incremental ? 1 : WORK_BETWEEN_LOOKS,
    options,
    hasFailed,
  );
  model.options.plugins?.verify();
  if (stopped_by === null) kernel.requireUnchanged();
  const states = search.states.size;
  const exhaustion = {
    complete: stopped_by === null,
    stopped_by,
    bounds: boundsOf(model),
    collision_chance: collisionChance(states),
  };
  return { tally, states, witnesses, exhaustion };
}
