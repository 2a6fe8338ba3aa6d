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
}

export class StepLimitError extends Error {}

/** Adds the violations of a step that are the first of their property. */
export function noteFindings(findings: Finding[], { violations }: Step, step: number): void {
  for (const { property, message, isGoal } of violations) {
    if (!isGoal && !findings.some((known) => known.property === property)) findings.push({ property, message, step });
  }
}

export function play(kernel: Kernel, pilot: Pilot, { from, until, maxSteps = Infinity }: PlayOptions = {}): Played {
  const world = from ?? kernel.begin();
  const findings: Finding[] = [];
  const goalsMet: string[] = [];
  let steps = 0;
  while (!world.finished) {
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
