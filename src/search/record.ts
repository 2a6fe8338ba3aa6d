import { type Choice, choiceOf } from '../kernel/choice.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { Move, Pending } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import type { Draft } from '../kernel/world.ts';
import { type Pilot, type Played, type PlayOptions, play } from './play.ts';

/** One step of a recorded run. */
export interface Entry {
  readonly choice: Choice;
  readonly move: Move;
  readonly step: Step;
  /** The index of the entry that sent its item, or -1. */
  readonly sentBy: number;
  readonly timeMs?: number;
}

export interface Recording extends Played {
  readonly entries: readonly Entry[];
}

/** Wraps a pilot and writes down what it does. */
class Recorder implements Pilot {
  readonly entries: Entry[] = [];
  readonly #pilot: Pilot;
  /** The table makes equal items one object, so an item can be in flight more than once. */
  readonly #senders = new Map<Pending, number[]>();
  readonly #clock: (() => number | undefined) | undefined;
  #choice: Choice | undefined;

  constructor(pilot: Pilot, clock?: () => number | undefined) {
    this.#pilot = pilot;
    this.#clock = clock;
  }

  next(world: Draft): Move | undefined {
    const move = this.#pilot.next(world);
    this.#choice = move && choiceOf(move, move.pending.background ? world.background : world.pending);
    return move;
  }

  saw(move: Move, step: Step, world: Draft): void {
    const senders = this.#senders.get(move.pending);
    const sentBy = senders?.shift() ?? -1;
    if (senders?.length === 0) this.#senders.delete(move.pending);
    for (const item of step.sent) this.#senders.set(item, [...(this.#senders.get(item) ?? []), this.entries.length]);
    this.entries.push({ choice: this.#choice as Choice, move, step, sentBy, timeMs: this.#clock?.() });
    this.#pilot.saw(move, step, world);
  }
}

export function record(
  kernel: Kernel,
  pilot: Pilot,
  options?: PlayOptions & { clock?: () => number | undefined },
): Recording {
  const recorder = new Recorder(pilot, options?.clock);
  return { ...play(kernel, recorder, options), entries: recorder.entries };
}

export function choicesOf(entries: readonly Entry[]): Choice[] {
  return entries.map(({ choice }) => choice);
}
