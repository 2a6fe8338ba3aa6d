import type { Move, Option, Pending } from '../../../kernel/pending.ts';
import type { Step } from '../../../kernel/step.ts';
import type { World } from '../../../kernel/world.ts';
import type { Ordering } from '../../strategy.ts';

/** A move by its place in the lists, which is enough to make it again after the same moves. */
export interface Turn extends Pick<Pending, 'kind' | 'thread' | 'what'> {
  readonly item: number;
  readonly option: number;
}

/** Of a longer run, only the start is learnt from. */
export const STEPS_OF_A_LESSON = 2000;

type Learn = (turns: readonly Turn[], steps: readonly Step[]) => void;

/** Notes the run of another ordering, and hands it over at its end. */
export class Lesson implements Ordering {
  readonly #ordering: Ordering;
  readonly #learn: Learn;
  readonly #turns: Turn[] = [];
  readonly #steps: Step[] = [];
  #item = 0;
  #isOver = false;

  constructor(ordering: Ordering, learn: Learn) {
    this.#ordering = ordering;
    this.#learn = learn;
  }

  repeat(world: World): Move | undefined {
    const move = this.#ordering.repeat?.(world);
    if (move) this.#item = world.pending.indexOf(move.pending);
    return move;
  }

  choose(world: World): Pending {
    const chosen = this.#ordering.choose(world);
    if (!this.#isOver) this.#item = world.pending.indexOf(chosen);
    return chosen;
  }

  saw(taken: Pending, step: Step, world: World, option: Option): void {
    this.#ordering.saw?.(taken, step, world, option);
    if (this.#isOver) return;
    const { kind, thread, what, options } = taken;
    this.#turns.push({ kind, thread, what, item: kind === 'rest' ? 0 : this.#item, option: options.indexOf(option) });
    this.#isOver = this.#steps.push(step) === STEPS_OF_A_LESSON || world.finished;
    if (this.#isOver) this.#learn(this.#turns, this.#steps);
  }
}
