import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { retrace } from '../../src/bridge/retrace.ts';
import { compile } from '../../src/cloud/compile.ts';
import { loadScenario } from '../../src/library/index.ts';

// What Nova 26.2.2 did in a seeded order, with two boots and room for one.
const [{ scenario, outcome }, ...log] = readFileSync(new URL('two-boots.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const model = compile(loadScenario(scenario));
const indexOf = (call) => log.findIndex(({ gate }) => gate?.call === call);

it('finds the run of the model that explains a run of Nova', () => {
  const { choices, difference, isUndecided } = retrace(model, log, outcome);
  expect({ difference, isUndecided }).toEqual({ difference: null, isUndecided: undefined });
  expect(choices.at(-1)).toMatchObject({ kind: 'rest', what: 'rest 1' });
});

it('does not take the mirror image, which the model can reach but not by those calls', () => {
  const { a, b } = outcome.servers;
  const { difference } = retrace(model, log, { ...outcome, servers: { a: b, b: a } });
  expect(difference.nova).toMatch(/^Nova ends as/);
});

it('names a call that Nova left out', () => {
  const { difference } = retrace(model, log.toSpliced(indexOf('driver spawn'), 1), outcome);
  expect(difference).toMatchObject({ model: expect.stringMatching(/spawns/), nova: expect.stringMatching(/active/) });
});

it('refuses calls in an order that the model cannot take', () => {
  const spawn = indexOf('driver spawn');
  const { actor } = log[spawn].gate;
  const [build, others] = [true, false].map((is) => log.filter(({ gate }) => (gate?.actor === actor) === is));
  expect(retrace(model, [...build, ...others], outcome).difference).not.toBeNull();
});
