import type { Alike } from './renamings.ts';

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
  if ('lock' in refutation) return { alike, queueing: [...queueing, refutation.lock] };
  return { alike: alike.filter((names) => !names.some((name) => refutation.names.includes(name))), queueing };
}
