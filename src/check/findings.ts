import { existsSync, rmSync } from 'node:fs';
import type { Model } from '../cloud/compile.ts';
import type { Pilot } from '../search/play.ts';
import { type Limits, type Work, within } from '../search/work.ts';
import { minimise, minimiseSchedule, type Shrunk, unshrunk } from '../shrink/minimise.ts';
import type { Trace } from '../trace/trace.ts';
import { type CheckViolation, reportViolation, type Saving, saveTrace, tracePath } from './violations.ts';

/** A violation as the search left it. */
export interface Find {
  readonly property: string;
  readonly model: Model;
  /** The number of the run that showed it, counted from 1. */
  readonly runs: number;
  readonly pilotFor: (model: Model) => Pilot;
  /** The corpus to add it to, unless it came from there. */
  readonly corpus?: string;
  /** Whether a trace of a smaller scenario may stand for it. If not, only the schedule is shrunk. */
  readonly accepts?: (smaller: Trace) => Work<boolean>;
}

/** The file of one violation in one folder, in which each better trace takes the place of the one before. */
export class TraceSlot {
  readonly #saving: Saving;
  #trace: Trace | undefined;
  #path: string | undefined;
  /** A file that an earlier search saved is not this one's to remove. */
  #isNew = false;

  constructor(saving: Saving) {
    this.#saving = saving;
  }

  /** Returns the path at which this trace is now saved, if it is. */
  put(trace: Trace): string | undefined {
    const { out } = this.#saving;
    if (out === undefined || trace === this.#trace) return this.#path;
    const path = tracePath(trace, out);
    if (path === this.#path) return path;
    const isNew = !existsSync(path);
    if (!saveTrace(trace, path, this.#saving)) return undefined;
    if (this.#path !== undefined && this.#isNew) rmSync(this.#path, { force: true });
    [this.#trace, this.#path, this.#isNew] = [trace, path, isNew];
    return path;
  }
}

/** Enough to shrink a small case, for someone who has stopped the search and is waiting. */
const MS_AFTER_INTERRUPT = 2_000;

/** An equal part of the time that is left. */
export function shareOf({ signal, deadline = Infinity }: Limits, parts: number): Limits {
  const now = performance.now();
  return { signal, deadline: now + (deadline - now) / parts };
}

/** Saves every violation as it was found, and only then shrinks each, as far as the limits allow. */
export async function reportFinds(finds: readonly Find[], saving: Saving, given: Limits): Promise<CheckViolation[]> {
  const { signal, deadline = Infinity } = given;
  const grace = signal?.aborted && { deadline: Math.min(deadline, performance.now() + MS_AFTER_INTERRUPT) };
  const limits: Limits = grace || { signal, deadline };
  const hasTime = (): boolean => !limits.signal?.aborted && performance.now() < (limits.deadline ?? Infinity);

  const saved = [];
  for (const find of finds) {
    const trace = await unshrunk(find.model, find.pilotFor, find.property);
    const [inCorpus, inOut] = [new TraceSlot({ ...saving, out: find.corpus }), new TraceSlot(saving)];
    inCorpus.put(trace);
    inOut.put(trace);
    saved.push({ ...find, trace, inCorpus, inOut });
  }

  const violations: CheckViolation[] = [];
  for (const [index, { property, model, pilotFor, runs, corpus, accepts, trace, inCorpus, inOut }] of saved.entries()) {
    const share = shareOf(limits, saved.length - index);
    let best: Shrunk = { trace, cutShort: true };
    // The corpus keeps the whole scenario, so that its schedule still fits when it is next tried on that scenario.
    if (corpus !== undefined && hasTime()) {
      best = { ...(await minimiseSchedule(model, pilotFor, property, shareOf(share, 2))), cutShort: true };
      inCorpus.put(best.trace);
    }
    if (hasTime()) best = await minimise(model, pilotFor, property, share);
    if (accepts && !best.cutShort && (await within(share, accepts(best.trace))) === false)
      best = await minimiseSchedule(model, pilotFor, property, share);
    saving.onShrunk?.(best.trace);
    violations.push(reportViolation(best, runs, inOut.put(best.trace)));
  }
  return violations;
}
