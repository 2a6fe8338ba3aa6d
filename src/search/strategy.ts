import type { Random } from '../base/random.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { Pending } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import type { World } from '../kernel/world.ts';

export interface Latency {
  readonly minMs: number;
  readonly meanMs: number;
}

/** What a search is told about a model, beyond its steps. It is fixed in advance, so that no run depends on another. */
export interface SearchTarget {
  readonly kernel: Kernel;
  /** Roughly how many steps each phase takes. */
  readonly phaseSteps: readonly number[];
  /** By channel. */
  readonly latencies: Readonly<Record<string, Latency>>;
}

/** Orders the items of one run. Which option of an item is taken is not its concern. */
export interface Ordering {
  /** `world.pending` is not empty. */
  choose(world: World): Pending;
  /** Is told of every step, the rests and faults that it did not choose included. */
  saw?(taken: Pending, step: Step, world: World): void;
  /** The virtual time, where one is kept. */
  readonly nowMs?: number;
}

export type Strategy = (random: Random, target: SearchTarget) => Ordering;
