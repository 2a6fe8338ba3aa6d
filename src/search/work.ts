import { setImmediate as nextTurn } from 'node:timers/promises';
import { stoppable } from '../base/confine/confine.ts';

/**
 * A computation that pauses often, each time saying what it has cost since the last pause. The unit is one step of a
 * small cloud. Budgets count that and not time, so that a result is the same on every machine.
 */
export type Work<Result> = Generator<number, Result, void>;

export interface Limits {
  readonly signal?: AbortSignal;
  /** On the clock of `performance.now()`. */
  readonly deadline?: number;
}

const MS_BETWEEN_TURNS = 25;

/** Goes on until the work is done or the time has come. */
function advance<Result>(work: Work<Result>, until: number): IteratorResult<number, Result> {
  return stoppable(() => {
    for (;;) {
      const pause = work.next();
      if (pause.done || performance.now() >= until) return pause;
    }
  });
}

export function toEnd<Result>(work: Work<Result>): Result {
  return advance(work, Infinity).value as Result;
}

/** Gives the work up once it has cost more than the budget. */
export function* upTo<Result>(budget: number, work: Work<Result>): Work<Result | undefined> {
  for (let spent = 0; spent <= budget; ) {
    const pause = work.next();
    if (pause.done) return pause.value;
    spent += pause.value;
    yield pause.value;
  }
  return undefined;
}

/** Gives the work up at a signal or a deadline. The event loop turns meanwhile, so that a signal can arrive. */
export async function within<Result>(
  { signal, deadline = Infinity }: Limits,
  work: Work<Result>,
): Promise<Result | undefined> {
  while (!signal?.aborted && performance.now() < deadline) {
    const pause = advance(work, Math.min(performance.now() + MS_BETWEEN_TURNS, deadline));
    if (pause.done) return pause.value;
    await nextTurn();
  }
  return undefined;
}
