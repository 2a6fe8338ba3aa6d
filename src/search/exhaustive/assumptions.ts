import type { Alike } from './renamings.ts';
import { unsound } from './search.ts';

/** What a search takes for granted until a step shows otherwise. */
export interface Assumptions {
  readonly alike: Alike;
  /** The names of the locks for which it must let requests queue. It assumes of any other that it need not. */
  readonly queueing: readonly string[];
}

/** What a step has shown to be wrong: that these names are alike, or that nothing need queue for this lock. */
export type Refutation = { readonly names: readonly string[] } | { readonly lock: string };

/** What the search has stored may rest on the wrong assumption, so it has to start again. */
export class Refuted extends Error {
  readonly refutation: Refutation;

  constructor(refutation: Refutation) {
    super(`the search assumed too much of ${JSON.stringify(refutation)}`);
    this.refutation = refutation;
  }
}

export function without({ alike, queueing }: Assumptions, refutation: Refutation): Assumptions {
  const lock = 'lock' in refutation && !queueing.includes(refutation.lock) ? [refutation.lock] : [];
  const left = alike.filter((names) => !names.some((name) => 'names' in refutation && refutation.names.includes(name)));
  // The search would start again for ever.
  if (lock.length === 0 && left.length === alike.length) unsound(`it never assumed ${JSON.stringify(refutation)}`);
  return { alike: left, queueing: [...queueing, ...lock] };
}
