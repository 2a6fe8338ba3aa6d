import { describe, expect, it } from 'vitest';
import { outcomesOf } from '../vectors/reach.ts';
import { readVectors } from '../vectors/read.ts';

describe('sequential scenarios end as they did on real Nova', () => {
  it.each(readVectors('sequential'))('$scenario.name', async ({ scenario, outcome }) => {
    expect(await outcomesOf(scenario, { runs: 12, seed: 3 }, 1)).toEqual([outcome]);
    expect(await outcomesOf(scenario, { runs: 12, seed: 4 }, 2)).toContainEqual(outcome);
  });
});

describe('sequential scenarios end as they did on each release, cold and warm', () => {
  it.each(readVectors('releases'))('$scenario.name', async ({ scenario, outcomes, reached }) => {
    expect(Object.keys(reached)).toEqual(['victoria', 'zed', '2025.1']);
    for (const [release, byCache] of Object.entries(reached)) {
      for (const [scheduler_cache, index] of Object.entries(byCache)) {
        const ends = await outcomesOf({ ...scenario, release, scheduler_cache }, { runs: 2, seed: 3 }, 1);
        expect(ends, `${release}, ${scheduler_cache}`).toEqual([outcomes[index]]);
      }
    }
  });
});
