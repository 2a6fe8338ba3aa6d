import { describe, expect, it } from 'vitest';
import { Procedure, perform } from '../../src/kernel/effects.ts';
import { Kernel } from '../../src/kernel/kernel.ts';
import { Table } from '../../src/kernel/roles.ts';
import { Follower } from '../../src/search/follow.ts';
import { play } from '../../src/search/play.ts';
import { STRATEGIES } from '../../src/search/portfolio.ts';
import { choicesOf } from '../../src/search/record.ts';
import { busy, duplicates } from '../toys/busy.ts';
import { counter } from '../toys/counter.ts';
import { fingerprint, sampled } from '../toys/drive.ts';
import { stimulus, toy } from '../toys/script.ts';
import { workers } from '../toys/workers.ts';

describe.each(Object.keys(STRATEGIES))('under %s', (strategy) => {
  it.each([
    ['counter', () => counter({ adders: 3, noise: 1 })],
    ['busy', busy],
    ['duplicates', duplicates],
  ])('every way of stepping gives the same runs of %s', (_name, system) => {
    const [table, auto, direct] = ['table', 'auto', 'direct'].map((stepping) => {
      const kernel = new Kernel(system(), { stepping });
      return Array.from({ length: 25 }, (_, run) => {
        const { entries, findings } = sampled(kernel, strategy, 7, run);
        const effects = entries.map(({ step, sentBy }) => [sentBy, step.facts, step.values]);
        return { choices: choicesOf(entries), findings, effects: JSON.stringify(effects) };
      });
    });
    expect(auto).toEqual(table);
    expect(direct).toEqual(table);
  });
});

const CELLS = new Table('cell', () => 0);
const toEnd = (kernel) => play(kernel, new Follower(kernel, [])).world;

/** Each phase adds one to a cell and then reads `width` others, so each takes that many nodes of the table. */
function wide(phases, width) {
  const calls = { count: 0 };
  const bump = new Procedure('bump', 'db', (store) => {
    calls.count++;
    store.set(CELLS, 'sum', store.get(CELLS, 'sum') + 1);
    for (let index = 0; index < width; index++) store.get(CELLS, String(index));
  });
  return { calls, system: toy(Array.from({ length: phases }, () => [stimulus('a', perform(bump, null))])) };
}

it('works a step out once for each situation', () => {
  const { calls, system } = wide(10, 5);
  const kernel = new Kernel(system, { stepping: 'table' });
  expect(fingerprint(toEnd(kernel))).toBe(fingerprint(toEnd(kernel)));
  expect(calls.count).toBe(10);
});

it('goes on correctly when a full table is cleared in mid-run', () => {
  const { calls, system } = wide(650, 1000);
  const kernel = new Kernel(system, { stepping: 'table' });
  const ends = [toEnd(kernel), toEnd(kernel)];
  expect(calls.count).toBeGreaterThan(650);
  expect(kernel.usesTable).toBe(true);
  expect(ends.map((end) => kernel.view(end).get(CELLS, 'sum'))).toEqual([650, 650]);
  const unfilled = new Kernel(wide(650, 0).system, { stepping: 'table' });
  expect(ends.map(fingerprint)).toEqual(Array(2).fill(fingerprint(toEnd(unfilled))));
});

it('goes on correctly when a table that does not pay is dropped in mid-run', () => {
  const [auto, table] = ['auto', 'table'].map((stepping) => new Kernel(workers(2, 4100), { stepping }));
  auto.keepsFingerprints = true;
  expect(auto.usesTable).toBe(true);
  const [dropped, kept] = [auto, table].map((kernel) => sampled(kernel, 'random', 1, 0));
  expect([auto.usesTable, table.usesTable]).toEqual([false, true]);
  expect(choicesOf(dropped.entries)).toEqual(choicesOf(kept.entries));
  expect(fingerprint(dropped.world)).toBe(fingerprint(kept.world));
});
