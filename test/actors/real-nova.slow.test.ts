import { describe, expect, it } from 'vitest';
import { reachedOf } from '../vectors/reach.ts';
import { readVectors } from '../vectors/read.ts';

const activeHosts = ({ servers }) =>
  Object.values(servers)
    .filter(({ status }) => status === 'ACTIVE')
    .map(({ host }) => host);

describe('racing scenarios reach every outcome that real Nova showed', () => {
  it.each(readVectors('parallel'))('$scenario.name', async ({ scenario, outcomes, no_sleeps }) => {
    const reached = await reachedOf(scenario, [...outcomes, ...no_sleeps.outcomes]);

    const isChecked = scenario.groups.g?.policy === 'anti-affinity' && !scenario.config.workarounds;
    for (const hosts of reached.map(activeHosts)) {
      if (isChecked) expect(hosts).toEqual([...new Set(hosts)]);
      if (scenario.name === 'last-slot') expect(hosts).toEqual(['h1']);
    }
  });

  it.each(readVectors('more-races'))('$scenario.name', { timeout: 120_000 }, async ({ scenario, outcomes }) => {
    await reachedOf(scenario, outcomes);
  });
});
