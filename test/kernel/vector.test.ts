import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Vector } from '../../src/kernel/vector.ts';

const index = fc.oneof(fc.nat(40), fc.constantFrom(1023, 1024, 32_767, 32_768, 2 ** 20), fc.nat(2 ** 24));
const operation = fc.record({ on: fc.nat(), fork: fc.boolean(), index });

it('behaves as a Map that is copied at each fork', () => {
  const property = fc.property(fc.array(operation, { maxLength: 40, size: 'max' }), (operations) => {
    const pairs = [{ vector: new Vector(), map: new Map() }];
    for (const [value, { on, fork, index }] of operations.entries()) {
      const { vector, map } = pairs[on % pairs.length];
      if (fork) pairs.push({ vector: vector.fork(), map: new Map(map) });
      vector.swap(index, value);
      map.set(index, value);
    }
    const probes = operations.flatMap(({ index }) => [index, index + 32]);
    for (const { vector, map } of pairs) {
      expect(probes.map((at) => vector.get(at))).toEqual(probes.map((at) => map.get(at)));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
