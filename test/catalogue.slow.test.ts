import { describe, expect, it } from 'vitest';
import { RUNS_WHEN_SMALL } from '../src/check/check.ts';
import { exhaust } from '../src/check/exhaust.ts';
import { planSample, SampledSearch } from '../src/check/sample.ts';
import { openInput } from '../src/cli/input.ts';
import { compile } from '../src/cloud/compile.ts';
import { catalogueNames, cataloguePath } from '../src/scenario/catalogue.ts';

const entry = (name, flags = {}) => compile(openInput(cataloguePath(name), flags).scenario);

async function violatedInAnyRun(model) {
  const { exhaustion, witnesses } = await exhaust(model, { memoryMb: Infinity });
  expect(exhaustion.complete).toBe(true);
  return [...witnesses.keys()].sort();
}

describe.each(catalogueNames().filter((name) => entry(name).env.hasMoves))('%s', (name) => {
  it('violates exactly what it expects', async () => {
    const model = entry(name);
    expect(await violatedInAnyRun(model)).toEqual([...model.scenario.expect].sort());
  });

  it('is proved on patched', async () => {
    expect(await violatedInAnyRun(entry(name, { release: 'patched' }))).toEqual([]);
  });
});

it.each(catalogueNames())('a check of %s finds all that it expects within its default runs', (name) => {
  const model = entry(name);
  const plan = planSample(model, {}, RUNS_WHEN_SMALL);
  const search = new SampledSearch(model, plan);
  const missing = () => model.scenario.expect.filter((property) => !search.tally.firstRuns.has(property));
  for (let run = 0; run < plan.runs && missing().length > 0; run++) search.sample(run);
  expect(missing()).toEqual([]);
});
