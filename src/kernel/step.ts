import type { ActorRuntime } from './actor-runtime.ts';
import type { Fact } from './effects.ts';
import { StepExecution } from './execution.ts';
import { type Cells, Footprint } from './footprint.ts';
import type { Key, Keys } from './keys.ts';
import { runMonitors } from './monitoring.ts';
import { ambientFault, request } from './network.ts';
import type { Move, Pending } from './pending.ts';
import { StepStore } from './store.ts';
import type { System, Violation } from './system.ts';

/** All that one move does to a world. It depends only on the move and on the values of `reads`. */
export interface Step {
  /** In order of first use, written keys included. */
  readonly reads: readonly Key[];
  readonly writes: readonly Key[];
  /** The new value of each of `writes`. */
  readonly values: readonly unknown[];
  /** How many of the leading reads and writes are the model's own. The rest are the monitors'. */
  readonly modelReads: number;
  readonly modelWrites: number;
  /** Of the actors with a watched state or a forgettable field, those of which it read more than whether they are in that state. */
  readonly inspected: readonly Key[];
  readonly sent: readonly Pending[];
  /** Grants that now wait in a lock's queue. A later step sends them. */
  readonly queued: readonly Pending[];
  /** How many more actors wait for something than before. */
  readonly waiting: number;
  readonly facts: readonly Fact[];
  readonly violations: readonly Violation[];
  /** What the step adds to the two halves of the world's fingerprint, where fingerprints are kept. */
  readonly deltaHigh: number;
  readonly deltaLow: number;
}

/** What a step needs to know of the world. */
export interface Situation extends Cells {
  /** How many times the system has come to rest. */
  readonly rests: number;
  /** The keys written since the last rest, or `null` if they are not tracked. */
  touchedKeys(): readonly Key[] | null;
}

function issuePhase(system: System, rests: number): Pending[] {
  const requests = (system.phases[rests] ?? []).map(request);
  if (rests > 0) return requests;
  const offers = Object.entries(system.ambientFaults ?? {}).filter(
    ([budget, targets]) => system.budgets?.[budget] && targets.length > 0,
  );
  return [...requests, ...offers.map(([budget, targets]) => ambientFault(budget, targets))];
}

function restIn(world: Situation): { isStart: boolean; touched: readonly Key[] | null } {
  const isStart = world.rests === 0;
  return { isStart, touched: isStart ? null : world.touchedKeys() };
}

/** Works a step out by running the machines and then the monitors. It changes nothing. */
export function computeStep(system: System, keys: Keys, runtime: ActorRuntime, world: Situation, move: Move): Step {
  const footprint = new Footprint(keys, world);
  const store = new StepStore(system, footprint);
  const execution = new StepExecution(system, runtime, footprint, store);
  execution.take(move);
  const modelReads = footprint.reads.length;
  const modelWrites = footprint.writes.length;
  const rest = move.pending.kind === 'rest' ? restIn(world) : undefined;
  const violations = runMonitors(system.monitors, store, { facts: execution.facts, written: footprint.writes, rest });

  return {
    reads: footprint.reads,
    writes: footprint.writes,
    values: footprint.values,
    modelReads,
    modelWrites,
    inspected: store.inspected,
    sent: rest ? issuePhase(system, world.rests) : execution.sent,
    queued: execution.queued,
    waiting: execution.waiting,
    facts: execution.facts,
    violations,
    deltaHigh: 0,
    deltaLow: 0,
  };
}
