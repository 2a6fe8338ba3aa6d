import { counted } from '../base/words.ts';

/** How far a replay looked for a violation that its own schedule no longer shows. */
interface Searched {
  /** Schedules near the recorded one. */
  readonly nearby: number;
  /** Runs of the whole scenario. */
  readonly sampled: number;
  /** Whether every interleaving of the scenario was covered. */
  readonly complete: boolean;
  /** On a Nova that has the fix of the recorded race, a quirk by which its model still breaks the property there. */
  readonly other_quirk?: string;
}

export interface ReplayStatus {
  /**
   * `reproduced`: a recorded property is violated again, or a run without a violation ended as recorded. `fixed`: all
   * that led to the violation still runs, and a search did not find it. `diverged`: the trace no longer describes
   * this system.
   */
  readonly status: 'reproduced' | 'fixed' | 'diverged';
  /** For `fixed`, and else `null`. */
  readonly searched: Searched | null;
  /** For `diverged`, what is no longer as recorded, and else `null`. */
  readonly reason: string | null;
  /** For `reproduced` on a model that has a fix of the recorded race, the quirk by which it breaks the property now. */
  readonly other_quirk?: string;
}

/** The shards of release 0.1.0 have only a status. */
export function statusText({ status, searched, reason, other_quirk }: ReplayStatus): string {
  if (reason) return `${status}: ${reason}`;
  if (other_quirk)
    return `${status}: the recorded race has its fix, but another, through ${other_quirk}, breaks the property`;
  if (!searched) return status;
  if (searched.complete) return `${status}: the recorded violation is gone from every interleaving of the scenario`;
  const near = searched.nearby > 0 ? `, ${searched.nearby} near it` : '';
  const runs = `${near} and ${counted(searched.sampled, 'sampled run')}`;
  const gone = `${status}: the violation is gone from this schedule${runs}, which is no proof`;
  return searched.other_quirk
    ? `${gone}; another race, through ${searched.other_quirk}, still breaks the property`
    : gone;
}
