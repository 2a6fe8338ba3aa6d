import type { Kernel } from '../kernel/kernel.ts';
import type { Key } from '../kernel/keys.ts';
import { Follower } from './follow.ts';
import { choicesOf, type Entry } from './record.ts';
import { witness } from './shrink.ts';

/** Two steps of different threads, by index. With `second` put first, the violation went away. */
export interface Race {
  readonly first: number;
  readonly second: number;
  /** Whether `first` only read what `second` then wrote. */
  readonly staleRead: boolean;
}

const MAX_EXPERIMENTS = 200;

function conflict(first: Entry, second: Entry): Pick<Race, 'staleRead'> | undefined {
  const reads = ({ step }: Entry): readonly Key[] => step.reads.slice(0, step.modelReads);
  const writes = ({ step }: Entry): readonly Key[] => step.writes.slice(0, step.modelWrites);
  if (writes(first).some((key) => reads(second).includes(key))) return { staleRead: false };
  return reads(first).some((key) => writes(second).includes(key)) ? { staleRead: true } : undefined;
}

/** Holds the thread of `first` back until `second` has happened. */
function reversed(entries: readonly Entry[], first: number, second: number): Entry[] {
  const between = entries.slice(first, second + 1);
  const isHeld = ({ choice }: Entry): boolean => choice.thread === entries[first]?.choice.thread;
  const swapped = [...between.filter((entry) => !isHeld(entry)), ...between.filter(isHeld)];
  return [...entries.slice(0, first), ...swapped, ...entries.slice(second + 1)];
}

/**
 * Finds by experiment the orderings that a violation needs: each pair of conflicting steps is replayed the other way
 * round. Holding a step back holds back the rest of its thread, so only each thread's last such step is reported.
 * Stale reads come first, and later ones before earlier ones.
 */
export function decisiveRaces(
  kernel: Kernel,
  entries: readonly Entry[],
  violation: { readonly property: string; readonly step: number },
  isTellable: (entry: Entry) => boolean,
): Race[] {
  const candidates: Race[] = [];
  for (let first = violation.step - 1; first >= 0 && candidates.length < MAX_EXPERIMENTS; first--) {
    const early = entries[first] as Entry;
    if (!isTellable(early)) continue;
    for (let second = first + 1; entries[second] && entries[second]?.choice.kind !== 'rest'; second++) {
      const late = entries[second] as Entry;
      const found = late.choice.thread !== early.choice.thread && isTellable(late) && conflict(early, late);
      if (found) candidates.push({ first, second, ...found });
    }
  }
  const byThread = new Map<string | undefined, Race>();
  for (const race of candidates.toSorted((a, b) => Number(b.staleRead) - Number(a.staleRead))) {
    const thread = entries[race.first]?.choice.thread;
    if (byThread.has(thread)) continue;
    const experiment = new Follower(kernel, choicesOf(reversed(entries, race.first, race.second)));
    if (!witness(kernel, experiment, violation.property)) byThread.set(thread, race);
  }
  return [...byThread.values()];
}
