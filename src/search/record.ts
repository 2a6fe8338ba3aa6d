import { type Choice, choiceOf } from '../kernel/choice.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { Move, Pending } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import type { Draft } from '../kernel/world.ts';
import { type Finding, type Pilot, type Played, type PlayOptions, play } from './play.ts';
import type { Work } from './work.ts';

/** One step of a recorded run. */
export interface Entry {
  readonly choice: Choice;
  readonly move: Move;
  readonly step: Step;
  /** The index of the entry that sent its item, or -1. */
  readonly sentBy: number;
  /** For a grant that had to wait, the index of the entry that asked for it. The holder's release sent it. */
  readonly askedBy?: number;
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
  readonly #askers = new Map<Pending, number>();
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
    const askedBy = this.#askers.get(move.pending);
    this.#askers.delete(move.pending);
    for (const grant of step.queued) this.#askers.set(grant, this.entries.length);
    this.entries.push({ choice: this.#choice as Choice, move, step, sentBy, askedBy, timeMs: this.#clock?.() });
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

const STEPS_BETWEEN_PAUSES = 200;
/** A step costs as much again for this many cells read, as when hosts are ranked, or for this many items in flight. */
export const READS_A_STEP = 8;
const ITEMS_A_STEP = 100;

/** `play`, as work that can be paused. */
export function* playing(kernel: Kernel, pilot: Pilot, until?: string): Work<Played> {
  const world = kernel.begin();
  const findings: Finding[] = [];
  const goalsMet = new Set<string>();
  for (let steps = 0; ; ) {
    let stepsLeft = STEPS_BETWEEN_PAUSES;
    let cost = 0;
    const metered: Pilot = {
      next: (now) => (stepsLeft-- > 0 ? pilot.next(now) : undefined),
      saw(move, step, now) {
        cost += 1 + step.reads.length / READS_A_STEP + now.pending.length / ITEMS_A_STEP;
        pilot.saw(move, step, now);
      },
    };
    const slice = play(kernel, metered, { from: world, until });
    for (const finding of slice.findings) {
      if (!findings.some(({ property }) => property === finding.property))
        findings.push({ ...finding, step: steps + finding.step });
    }
    for (const goal of slice.goalsMet) goalsMet.add(goal);
    steps += slice.steps;
    yield cost;
    if (stepsLeft >= 0) return { world, steps, findings, goalsMet: [...goalsMet] };
  }
}

/** `record`, as work that can be paused. */
export function* recording(kernel: Kernel, pilot: Pilot, until?: string): Work<Recording> {
  const recorder = new Recorder(pilot);
  return { ...(yield* playing(kernel, recorder, until)), entries: recorder.entries };
}

export function choicesOf(entries: readonly Entry[]): Choice[] {
  return entries.map(({ choice }) => choice);
}
