import { sameName } from '../kernel/choice.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { Key } from '../kernel/keys.ts';
import { RESTARTS } from '../kernel/store.ts';
import { Follower } from './follow.ts';
import { choicesOf, type Entry, recording } from './record.ts';
import type { Work } from './work.ts';

/** Two steps of different threads, by index. With `second` put first, the violation went away. */
export interface Race {
  readonly first: number;
  readonly second: number;
  /** Whether `first` only read what `second` then wrote. */
  readonly staleRead: boolean;
}

const MAX_EXPERIMENTS = 200;

// The count of restarts is the kernel's own, and nothing that a service could have read too early.
const reads = ({ step }: Entry): readonly Key[] =>
  step.reads.slice(0, step.modelReads).filter(({ family }) => family !== RESTARTS);
const writes = ({ step }: Entry): readonly Key[] => step.writes.slice(0, step.modelWrites);

function conflict(first: Entry, second: Entry): Pick<Race, 'staleRead'> | undefined {
  if (writes(first).some((key) => reads(second).includes(key))) return { staleRead: false };
  return reads(first).some((key) => writes(second).includes(key)) ? { staleRead: true } : undefined;
}

/** The thread of an entry, and those that it goes on to start. */
function familyOf(entries: readonly Entry[], first: number): (entry: Entry) => boolean {
  const threads = new Set([entries[first]?.choice.thread]);
  for (const { choice, sentBy } of entries.slice(first)) {
    if (choice.kind === 'delivery' && sentBy >= first && threads.has(entries[sentBy]?.choice.thread))
      threads.add(choice.thread);
  }
  return ({ choice }) => threads.has(choice.thread);
}

/** Holds the thread of `first` back until `second` has happened. */
function reversed(entries: readonly Entry[], first: number, second: number): Entry[] {
  const between = entries.slice(first, second + 1);
  const isHeld = familyOf(entries, first);
  const swapped = [...between.filter((entry) => !isHeld(entry)), ...between.filter(isHeld)];
  return [...entries.slice(0, first), ...swapped, ...entries.slice(second + 1)];
}

/** Whether the thread of `first` still acts on what it knew, after `second` or in the violation itself. */
function outlives(entries: readonly Entry[], { first, second }: Race, lastStep: number): boolean {
  const later = second < lastStep ? entries.slice(second, lastStep) : entries.slice(lastStep - 1, lastStep);
  return later.some(familyOf(entries, first));
}

/** Whether the thread of `first` has itself written what it read by the time of `second`, and so has acted on it. */
function isActedOn(entries: readonly Entry[], { first, second }: Race): boolean {
  const contested = reads(entries[first] as Entry).filter((key) => writes(entries[second] as Entry).includes(key));
  const own = entries.slice(first + 1, second).filter(familyOf(entries, first));
  return own.some((entry) => writes(entry).some((key) => contested.includes(key)));
}

const resultOf = (entry: Entry | undefined): string => JSON.stringify([entry?.step.facts, entry?.step.sent]);

/** Replays a race the other way round: whether the property then holds, and how its first step then goes. */
function* reverse(
  kernel: Kernel,
  entries: readonly Entry[],
  race: Race,
  heldFrom: number,
  property: string,
): Work<{ holds: boolean; result: string }> {
  const experiment = yield* recording(
    kernel,
    new Follower(kernel, choicesOf(reversed(entries, heldFrom, race.second))),
  );
  const { choice: name } = entries[race.first] as Entry;
  return {
    holds: !experiment.findings.some((finding) => finding.property === property),
    result: resultOf(experiment.entries.slice(heldFrom).find(({ choice }) => sameName(choice, name))),
  };
}

/**
 * Finds by experiment the orderings that a violation needs: each pair of conflicting steps is replayed the other way
 * round. Each thread's last stale read is reported, latest first, or failing any, its last contested write. With
 * `isRead`, a step that is told as a write never counts as a stale read. With `withPassingStates`, the last resort is a read by a thread that was over before what it read changed.
 */
export function* decisiveRaces(
  kernel: Kernel,
  entries: readonly Entry[],
  violation: { readonly property: string; readonly step: number },
  isTellable: (entry: Entry) => boolean,
  overlap: (race: Race) => boolean = () => true,
  {
    withPassingStates = false,
    isRead = () => true,
  }: { withPassingStates?: boolean; isRead?: (entry: Entry) => boolean } = {},
): Work<Race[]> {
  const candidates: Race[] = [];
  for (let first = violation.step - 1; first >= 0 && candidates.length < MAX_EXPERIMENTS; first--) {
    const early = entries[first] as Entry;
    if (!isTellable(early)) continue;
    const isOwn = familyOf(entries, first);
    for (let second = first + 1; entries[second] && entries[second]?.choice.kind !== 'rest'; second++) {
      const late = entries[second] as Entry;
      const found = !isOwn(late) && isTellable(late) && conflict(early, late);
      const race = found && { first, second, staleRead: found.staleRead && isRead(early) };
      if (race && overlap(race)) candidates.push(race);
    }
  }
  const staleReads = candidates.filter((race) => race.staleRead && outlives(entries, race, violation.step));
  const threadOf = (race: Race): string | undefined => entries[race.first]?.choice.thread;
  const alone = (race: Race): number => race.first;
  // A thread may have read several things too early, so that putting off only one of them cures nothing.
  const withEarlier = (race: Race): number =>
    (staleReads.findLast((other) => threadOf(other) === threadOf(race)) ?? race).first;
  const contestedWrites = candidates.filter(({ staleRead }) => !staleRead);
  const passingStates = candidates
    .filter((race) => withPassingStates && race.staleRead && !staleReads.includes(race))
    .map((race) => ({ ...race, staleRead: false }));
  // A read that was acted on in time only admitted its request, so it explains least.
  const unacted = staleReads.filter((race) => !isActedOn(entries, race));
  const actedOn = staleReads.filter((race) => !unacted.includes(race));
  for (const [races, heldFrom] of [
    [unacted, alone],
    [unacted, withEarlier],
    [contestedWrites, alone],
    [actedOn, alone],
    [actedOn, withEarlier],
    [passingStates, alone],
  ] as const) {
    const byThread = new Map<string | undefined, Race>();
    const results = new Map<number, string>();
    for (const race of races) {
      if (byThread.has(threadOf(race))) continue;
      const { holds, result } = yield* reverse(kernel, entries, race, heldFrom(race), violation.property);
      // Holding a step back holds back the rest of its thread, so a write is to blame only if it changes that step.
      if (holds && result !== (results.get(race.first) ?? resultOf(entries[race.first])))
        byThread.set(threadOf(race), race);
      results.set(race.first, result);
    }
    if (byThread.size > 0) return [...byThread.values()];
  }
  return [];
}
