import { type Choice, choiceOf } from '../../kernel/choice.ts';
import type { Cells } from '../../kernel/footprint.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { Move, Pending } from '../../kernel/pending.ts';
import type { Step } from '../../kernel/step.ts';
import type { Draft, World } from '../../kernel/world.ts';

/** Is told what an exhaustive search meets. The same thing may be met many times. */
export interface Observer {
  /** Has the reduced search tell of the steps with neither a fact nor a violation too. */
  readonly seesEveryStep?: boolean;
  /** For each step with a fact or a violation. `path` gives the moves up to and including it. */
  sawStep(step: Step, path: () => Move[], before: Cells): void;
  /** Whether it is to be told of this step each time that it is met, and not just once. */
  awaits?(step: Step): boolean;
  sawEnd(world: Cells): void;
}

export interface Taken extends Move {
  readonly step: Step;
}

/** A moment in the midst of a run. */
export interface Midst {
  readonly world: World;
  /** The grants that wait in a lock's queue. */
  readonly queued: readonly Pending[];
}

/** A depth-first search that can be paused. */
export interface ExhaustiveSearch {
  /** How many it has stored. */
  readonly states: number;
  /** What it may be about to allocate, which a memory budget has to allow for. */
  readonly bytesToGrow?: number;
  /** That by which it takes states for one, if any. */
  readonly symmetry?: { readonly renamings: { readonly count: number }; orbits(): ReadonlyMap<string, number> };
  /** How far it has got, in words. */
  readonly stage?: string;
  /** Does a bounded amount of work, and returns whether the search is complete. */
  advance(work: number): boolean;
}

/** Ends a search when something that its verdict would rest on does not hold. */
export function unsound(reason: string): never {
  throw new Error(`the exhaustive search cannot be trusted: ${reason}`);
}

/** Items are compared as objects and states by fingerprint, and both hold only as long as one table lasts. */
export function requireLastingTable(kernel: Kernel): void {
  if (!kernel.keepsTable) unsound('its kernel may clear or drop the transition table');
}

export function choicesAlong(kernel: Kernel, moves: readonly Move[], world: Draft = kernel.begin()): Choice[] {
  return moves.map((move) => {
    const choice = choiceOf(move, move.pending.background ? world.background : world.pending);
    kernel.apply(world, move.pending, move.option);
    return choice;
  });
}
