import type { Random } from '../base/random.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { Move, Option, Pending } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import type { World } from '../kernel/world.ts';

export interface Latency {
  readonly minMs: number;
  readonly meanMs: number;
}

/** What a search is told about a model, beyond its steps. It is fixed in advance, and a kernel has only one. */
export interface SearchTarget {
  readonly kernel: Kernel;
  /** Roughly how many steps each phase takes. */
  readonly phaseSteps: readonly number[];
  /** By channel. */
  readonly latencies: Readonly<Record<string, Latency>>;
}

export function estimatedSteps({ phaseSteps }: SearchTarget): number {
  return phaseSteps.reduce((sum, steps) => sum + steps, 1);
}

/** Orders the items of one run. The sampler picks options and faults, except in a move that is repeated. */
export interface Ordering {
  /** `world.pending` is not empty. */
  choose(world: World): Pending;
  /** Is asked before each step, and may answer with a whole move of an earlier run. */
  repeat?(world: World): Move | undefined;
  /** Is told of every step, the rests and faults that it did not choose included. */
  saw?(taken: Pending, step: Step, world: World, option: Option): void;
  /** The virtual time, where one is kept. */
  readonly nowMs?: number;
}

/** A run may depend on nothing else, since any thread or shard must be able to make it. */
interface RunId {
  readonly seed: number;
  readonly run: number;
}

export type Strategy = (random: Random, target: SearchTarget, id: RunId) => Ordering;
