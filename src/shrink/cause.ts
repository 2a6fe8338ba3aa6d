import type { Work } from '../search/work.ts';
import type { Cure, Experiments } from './experiments.ts';
import type { Sought } from './seek.ts';

interface Cures {
  /** With each of these the property holds in the run. */
  readonly whole: readonly Cure[];
  /** With each of these the very same violation happens. Any other cure uncovers a second one. */
  readonly none: readonly Cure[];
}

/** Why a run of the user's scenario violates a property. A smaller run may stand for it only if the same is true of it. */
export interface Cause {
  /** The search of the scenario with its requests in turn, as listed. */
  readonly asListed: Sought;
  /** `undefined` if it happens as listed, or the run is too long to tell. */
  readonly inAnotherOrder: boolean | undefined;
  readonly overlap: number;
  /** `undefined` while the run is too long to tell. */
  readonly cures: Cures | undefined;
}

export function* curesOf(run: Experiments): Work<Cures | undefined> {
  if (!run.isShort) return undefined;
  const none: Cure[] = [];
  for (const cure of run.possibleCures())
    if ((yield* run.under(cure))?.message === run.finding.message) none.push(cure);
  return { whole: yield* run.cures(), none };
}

export function* causeOf(run: Experiments): Work<Cause> {
  const asListed = yield* run.searchAsListed();
  return {
    asListed,
    inAnotherOrder: asListed.choices || !run.isShort ? undefined : yield* run.happensInAnotherOrder(),
    overlap: yield* run.overlap(),
    cures: yield* curesOf(run),
  };
}

/** The experiments that are cheap, and catch most runs that have another cause. */
export function* seemsToKeep(run: Experiments, { asListed, overlap, cures }: Cause): Work<boolean> {
  if (!asListed.choices && ((yield* run.happensAsListed()) || (yield* run.overlap()) < overlap)) return false;
  for (const cure of cures?.whole ?? []) if (yield* run.under(cure)) return false;
  return !asListed.choices || (yield* run.searchAsListed()).choices !== undefined;
}

export function* keeps(run: Experiments, cause: Cause): Work<boolean> {
  if (!(yield* seemsToKeep(run, cause))) return false;
  for (const cure of cause.cures?.none ?? []) if (!(yield* run.under(cure))) return false;
  if (cause.asListed.choices) return true;
  if ((yield* run.searchAsListed()).choices) return false;
  return cause.inAnotherOrder !== false || !(yield* run.happensInAnotherOrder());
}
