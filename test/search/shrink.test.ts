import { expect, it } from 'vitest';
import { Kernel } from '../../src/kernel/kernel.ts';
import { Follower } from '../../src/search/follow.ts';
import * as races from '../../src/search/races.ts';
import { choicesOf } from '../../src/search/record.ts';
import * as shrink from '../../src/search/shrink.ts';
import { toEnd } from '../../src/search/work.ts';
import { counter, LOST_UPDATE } from '../toys/counter.ts';
import { sampled } from '../toys/drive.ts';

const shrinkSchedule = (...given) => toEnd(shrink.shrinkSchedule(...given));
const witness = (...given) => toEnd(shrink.witness(...given))?.entries;
const decisiveRaces = (...given) => toEnd(races.decisiveRaces(...given));

function failures(system) {
  const kernel = new Kernel(system);
  const found = Array.from({ length: 40 }, (_, run) => sampled(kernel, 'random', 5, run))
    .filter(({ findings }) => findings.length > 0)
    .map(({ entries, findings }) => entries.slice(0, findings[0].step));
  expect(found.length).toBeGreaterThan(10);
  return { kernel, found };
}

it('cuts a race among noise down to its nine steps in three stretches', () => {
  const { kernel, found } = failures(counter({ noise: 5 }));
  for (const entries of found) {
    const shrunk = shrinkSchedule(kernel, entries, LOST_UPDATE);
    const replayed = witness(kernel, new Follower(kernel, shrunk, { finish: false }), LOST_UPDATE);
    expect(choicesOf(replayed)).toEqual(shrunk);
    const threads = shrunk.slice(1).map(({ thread }) => thread);
    expect(threads.toSorted()).toEqual([...Array(4).fill('add0'), ...Array(4).fill('add1')]);
    expect(threads.filter((thread, index) => thread !== threads[index - 1])).toHaveLength(3);
  }
});

it('takes out faults that the violation does not need', () => {
  const { kernel, found } = failures({ ...counter({ adders: 3 }), budgets: { timeouts: 1, lost_messages: 1 } });
  const faulty = found.filter((entries) => entries.some(({ choice }) => choice.fault));
  expect(faulty.length).toBeGreaterThan(0);
  for (const entries of faulty) {
    const shrunk = shrinkSchedule(kernel, entries, LOST_UPDATE);
    expect(shrunk.filter(({ fault }) => fault)).toEqual([]);
    expect(witness(kernel, new Follower(kernel, shrunk, { finish: false }), LOST_UPDATE)).toBeDefined();
  }
});

it('names the stale read and the write that it missed', () => {
  const { kernel, found } = failures(counter({ noise: 2 }));
  for (const run of found) {
    const entries = witness(kernel, new Follower(kernel, shrinkSchedule(kernel, run, LOST_UPDATE)), LOST_UPDATE);
    const violation = { property: LOST_UPDATE, step: entries.length };
    const [race] = decisiveRaces(kernel, entries, violation, () => true);
    expect(race.staleRead).toBe(true);
    const [read, write] = [entries[race.first].choice, entries[race.second].choice];
    expect([read.what, write.what]).toEqual(['read', 'write']);
    expect(read.thread).not.toBe(write.thread);
    expect(decisiveRaces(kernel, entries, violation, ({ choice }) => choice.what !== 'read')).toEqual([]);
  }
});
