import { describe, expect, it } from 'vitest';
import { rank } from '../../src/ranking/rank.ts';
import { fitsInventory } from '../../src/resources/capacity.ts';
import { readVectors } from '../vectors/read.ts';

describe('rank agrees with Nova', () => {
  const vectors = readVectors('rank');

  it('has all the vectors', () => expect(vectors).toHaveLength(600));

  it.each(vectors)('$id', ({ input, expected }) => {
    const result = rank(input);
    // Exact, since the last bit of a weight decides a tie.
    expect(result).toStrictEqual(expected);
    expect(Object.keys(result.weights)).toEqual(Object.keys(expected.weights));
  });
});

describe('the capacity rule agrees with Placement', () => {
  const vectors = readVectors('capacity');

  function grants({ inventories, allocations = [] }, resources) {
    return Object.entries(resources).every(([name, amount]) => {
      const used = allocations.reduce((sum, allocation) => sum + (allocation[name] ?? 0), 0);
      return name in inventories && fitsInventory(inventories[name], used, amount);
    });
  }

  it('has all the vectors', () => expect(vectors).toHaveLength(300));

  it.each(vectors)('$id', ({ input: { providers, request }, expected }) => {
    const claims = Object.fromEntries(providers.map((each) => [each.name, grants(each, request.resources)]));
    const candidates = providers.map(({ name }) => name).filter((name) => claims[name]);
    expect({ candidates, claims }).toEqual(expected);
  });
});
