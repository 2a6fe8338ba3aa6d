import { expect, test } from 'vitest';
import { factsOf } from '../../actors/facts.ts';
import { samplerFor } from '../../src/check/sample.ts';
import { compile } from '../../src/cloud/compile.ts';
import { openScenario } from '../../src/cloud/open.ts';
import { Schedules } from '../../src/on-nova/schedules.ts';
import { choicesOf, type Recording, record } from '../../src/search/record.ts';
import { toEnd } from '../../src/search/work.ts';

const modelOf = (name: string) => compile({ ...openScenario(name).scenario, release: 'zed', quirks: {} });
function mostDifferent(model, count, seed) {
  const schedules = new Schedules(model, seed);
  return Array.from({ length: count }, () => toEnd(schedules.next()));
}

const factsIn = (runs: Recording[]) =>
  new Set(runs.flatMap(({ entries }) => entries.flatMap(({ step }) => factsOf(step).map(({ type }) => type))));

test('ten picked runs hold every kind of fact that 200 sampled ones do, and the first ten sampled do not', () => {
  const model = modelOf('delete-leaves-guest');
  const sampled = Array.from({ length: 200 }, (_, run) =>
    record(model.kernel, samplerFor(model, { seed: 1, strategy: 'portfolio' }, run)),
  );
  const picked = factsIn(mostDifferent(model, 10, 1));
  expect([...factsIn(sampled)].filter((type) => !picked.has(type))).toEqual([]);
  expect(factsIn(sampled.slice(0, 10)).size).toBeLessThan(picked.size);
});

test('a larger count goes on from a smaller one, past the first batch, with whole runs that all differ', () => {
  const model = modelOf('delete-leaves-guest');
  const many = mostDifferent(model, 105, 7);
  const texts = (runs: Recording[]) => runs.map(({ entries }) => JSON.stringify(choicesOf(entries)));
  expect(texts(mostDifferent(model, 3, 7))).toEqual(texts(many.slice(0, 3)));
  expect(new Set(texts(many)).size).toBe(105);
  expect(many.every(({ world }) => world.finished)).toBe(true);
});
