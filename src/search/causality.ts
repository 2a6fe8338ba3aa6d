import type { Key } from '../kernel/keys.ts';
import type { Entry } from './record.ts';

/**
 * For each entry, the earlier ones that it depends on directly: its sender, the last writer of what it read, the
 * readers of what it wrote, and across a rest everything. Any order that respects these gives the same steps.
 */
export function dependencies(entries: readonly Entry[]): number[][] {
  const lastWriter = new Map<Key, number>();
  const readers = new Map<Key, number[]>();
  let lastRest = -1;
  return entries.map(({ move, step, sentBy }, index) => {
    const direct = new Set([sentBy, lastRest]);
    if (move.pending.kind === 'rest') {
      for (let earlier = lastRest + 1; earlier < index; earlier++) direct.add(earlier);
      lastRest = index;
    }
    for (const key of step.reads) {
      direct.add(lastWriter.get(key) ?? -1);
      const since = readers.get(key) ?? [];
      since.push(index);
      readers.set(key, since);
    }
    for (const key of step.writes) {
      for (const reader of readers.get(key) ?? []) direct.add(reader);
      readers.delete(key);
      lastWriter.set(key, index);
    }
    direct.delete(-1);
    direct.delete(index);
    return [...direct];
  });
}

/** The entries that had to happen for `last` to happen, and `last` itself, in order. */
export function causalPast(depends: readonly (readonly number[])[], last: number): number[] {
  const past = new Set([last]);
  for (const index of past) for (const earlier of depends[index] ?? []) past.add(earlier);
  return [...past].sort((a, b) => a - b);
}

/** Drops what the last entry does not depend on, and stays with each thread for as long as the dependencies allow. */
export function untangle(entries: readonly Entry[]): Entry[] {
  const depends = dependencies(entries);
  const waiting = causalPast(depends, entries.length - 1);
  const placed = new Set<number>();
  const isInWatchedState = (index: number): boolean => (depends[index] ?? []).every((earlier) => placed.has(earlier));
  let thread = '';
  while (waiting.length > 0) {
    const sameThread = waiting.findIndex((index) => entries[index]?.choice.thread === thread);
    const [next = 0] = waiting.splice(sameThread > 0 && isInWatchedState(waiting[sameThread] ?? 0) ? sameThread : 0, 1);
    placed.add(next);
    thread = entries[next]?.choice.thread ?? '';
  }
  return [...placed].map((index) => entries[index] as Entry);
}
