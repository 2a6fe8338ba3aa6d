import { type Choice, choiceOf } from '../../kernel/choice.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { Move } from '../../kernel/pending.ts';
import type { Step } from '../../kernel/step.ts';
import type { World } from '../../kernel/world.ts';
import type { StateSet } from './state-set.ts';

/** Is told what an exhaustive search meets. The same thing may be met many times. */
export interface Observer {
  /** For each step with a fact or a violation. `path` gives the moves up to and including it. */
  sawStep(step: Step, path: () => Move[]): void;
  sawEnd(world: World): void;
}

/** A depth-first search that can be paused. The kernel must keep fingerprints. */
export interface Explorer {
  readonly states: StateSet;
  /** Does a bounded amount of work, and returns whether the search is complete. */
  advance(work: number): boolean;
}

export function choicesAlong(kernel: Kernel, moves: readonly Move[]): Choice[] {
  const world = kernel.begin();
  return moves.map((move) => {
    const among = move.pending.background ? world.background : kernel.due(world);
    // If the table was cleared on the way, an item here is only equal to the one that the search held.
    const text = JSON.stringify(move.pending);
    const pending = among.find((item) => item === move.pending || JSON.stringify(item) === text) ?? move.pending;
    const choice = choiceOf({ pending, option: move.option }, among);
    kernel.apply(world, pending, move.option);
    return choice;
  });
}
