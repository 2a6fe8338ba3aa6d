import { hash } from 'node:crypto';
import { expect, it } from 'vitest';
import { Sketch } from '../../src/search/sketch.ts';

function sketchOf(from, to, sketch = new Sketch()) {
  for (let value = from; value < to; value++) {
    const digest = hash('sha1', String(value), 'buffer');
    sketch.add(digest.readInt32LE(0), digest.readInt32LE(4));
  }
  return sketch;
}

// The standard error is 0.8%. The middle sizes lie around the switch from linear counting.
it.each([0, 1, 20, 1000, 45_000, 55_000, 150_000])('counts %i values to within 2.5 percent', (count) => {
  expect(Math.abs(sketchOf(0, count).estimate() - count)).toBeLessThanOrEqual(count * 0.025);
});

it('ignores repeats', () => {
  expect(sketchOf(0, 500, sketchOf(0, 500)).estimate()).toBe(sketchOf(0, 500).estimate());
});

it('merges into the sketch of the union', () => {
  const merged = sketchOf(0, 6000);
  merged.merge(sketchOf(4000, 10_000).registers);
  expect(merged.registers).toEqual(sketchOf(0, 10_000).registers);
});
