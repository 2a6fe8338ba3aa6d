import { describe, expect, it } from 'vitest';
import { outcomesOf, reachedOf } from '../vectors/reach.ts';
import { readVectors } from '../vectors/read.ts';

describe('cells, traits, volumes and further classes end as they did on real Nova', () => {
  it.each(readVectors('resources-sequential'))('$scenario.name', async ({ scenario, outcome }) => {
    expect(await outcomesOf(scenario, { runs: 4, seed: 3 }, 1)).toEqual([outcome]);
  });
});

describe('races for cells reach every outcome that real Nova showed', () => {
  it.each(readVectors('resources-parallel'))('$scenario.name', { timeout: 120_000 }, async ({ scenario, outcomes }) => {
    await reachedOf(scenario, outcomes);
  });
});
