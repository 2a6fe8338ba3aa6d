import { stoppable } from '../base/confine/confine.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { Move } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import type { Violation } from '../kernel/system.ts';
import type { Draft } from '../kernel/world.ts';

/** Decides a run. Sampling, replay and shrinking differ only in this. */
export interface Pilot {
  /** `undefined` ends the run early. */
  next(world: Draft): Move | undefined;
  /** Is told what the move did. */
  saw(move: Move, step: Step, world: Draft): void;
}

/** A property's first violation in a run. Steps count from 1. */
export interface Finding extends Violation {
  readonly step: number;
}

export interface Played {
  readonly world: Draft;
  readonly steps: number;
  readonly findings: readonly Finding[];
  readonly goalsMet: readonly string[];
}

export interface PlayOptions {
  readonly from?: Draft;
  /** Ends the run at the first violation of this property. */
  readonly until?: string;
  readonly maxSteps?: number;
  /** Returns once the run has made this many steps. */
  readonly pauseAt?: number;
  /** A run that was paused, to go on with. */
  readonly after?: Played;
}

export class StepLimitError extends Error {}

/** Adds the violations of a step that are the first of their property. */
export function noteFindings(findings: Finding[], { violations }: Step, step: number): void {
  for (const { property, message, isGoal } of violations) {
    if (!isGoal && !findings.some((known) => known.property === property)) findings.push({ property, message, step });
  }
}

export function play(kernel: Kernel, pilot: Pilot, options: PlayOptions = {}): Played {
  return stoppable(() => playOut(kernel, pilot, options));
}

function playOut(kernel: Kernel, pilot: Pilot, options: PlayOptions): Played {
  const { from, until, maxSteps = Infinity, pauseAt = Infinity, after } = options;
  const world = after?.world ?? from ?? kernel.begin();
  const findings: Finding[] = after ? [...after.findings] : [];
  const goalsMet: string[] = after ? [...after.goalsMet] : [];
  let steps = after?.steps ?? 0;
  while (!world.finished && steps < pauseAt) {
    const move = pilot.next(world);
    if (!move) break;
    if (++steps > maxSteps) throw new StepLimitError(`a run passed the limit of ${maxSteps} steps`);
    const step = kernel.apply(world, move.pending, move.option);
    pilot.saw(move, step, world);
    if (step.violations.length === 0) continue;
    noteFindings(findings, step, steps);
    for (const { property, isGoal } of step.violations)
      if (isGoal && !goalsMet.includes(property)) goalsMet.push(property);
    if (findings.some(({ property }) => property === until)) break;
  }
  return { world, steps, findings, goalsMet };
}

const STEPS_A_SLICE = 256;

/** Plays a run to its end, and pauses now and then to show it so far. A short run has no pause. */
export function* playInSlices(kernel: Kernel, pilot: Pilot, maxSteps: number): Generator<Played, Played, void> {
  for (let after: Played | undefined; ; yield after) {
    const pauseAt: number = (after?.steps ?? 0) + STEPS_A_SLICE;
    after = play(kernel, pilot, { maxSteps, pauseAt, after });
    if (after.world.finished || after.steps < pauseAt) return after;
  }
}
