import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { checkModel } from '../../src/check/check.ts';
import { pluginSet } from '../../src/cloud/open.ts';
import { replay } from '../../src/library/index.ts';
import { boot, host, modelOf, racing, SMALL, sandbox } from '../support.ts';

const RACY = { ...racing('anti-affinity-no-upcall'), release: 'patched' };
const properties = ['anti-affinity'];

/** Checks a race, and calls back at each decision of the scheduler. */
function checkWatching(onDecision, settings) {
  const Spy = () => {
    onDecision();
    return true;
  };
  return checkModel(modelOf(RACY, { properties, plugins: pluginSet([{ filters: { Spy } }]) }), {
    runs: 50,
    ...settings,
  });
}

it('saves a violation before it shrinks it, and then leaves only the shrunk trace', async () => {
  const [out, corpus] = [sandbox().folder, sandbox().folder];
  const seen = new Set();
  const { violations } = await checkWatching(() => readdirSync(out).map((name) => seen.add(name)), { out, corpus });
  const [{ trace, cut_short }] = violations;
  expect(cut_short).toBe(false);
  expect([...seen].filter((name) => name !== basename(trace))).toHaveLength(1);
  expect(readdirSync(out)).toEqual([basename(trace)]);
  expect(readdirSync(corpus)).toHaveLength(1);
});

it('stops shrinking at a signal, says so, and keeps a trace that replays', async () => {
  const out = sandbox().folder;
  const stop = new AbortController();
  const report = await checkWatching(() => readdirSync(out).length > 0 && stop.abort(), { out, signal: stop.signal });
  expect(report).toMatchObject({ verdict: 'violated', interrupted: true, violations: [{ cut_short: true }] });
  const [{ trace, explanation }] = report.violations;
  expect(explanation).toContain('only as far as time allowed');
  expect((await replay(trace, { plugins: [{ filters: { Spy: () => true } }] })).status).toBe('reproduced');
});

it('gives up a long run when the time is up, and gives no verdict without a whole one', async () => {
  const config = { quota: { instances: -1, cores: -1, ram: -1 } };
  const long = { config, hosts: [host('h', { count: 100 })], flavors: SMALL, steps: [boot('a', { burst: 2000 })] };
  const report = await checkModel(modelOf(long), { timeMs: 1 });
  expect(report).toMatchObject({ runs: 0, no_verdict: 'the time ran out before any run had ended' });
});

it('counts the corpus against the time, and does not pass without it', async () => {
  const corpus = join(sandbox().folder, 'races');
  await checkModel(modelOf(RACY, { properties }), { runs: 50, corpus });
  const report = await checkModel(modelOf({ ...RACY, config: {} }, { properties }), {
    corpus,
    timeMs: 1,
    startedAt: 0,
  });
  expect(report).toMatchObject({ corpus: [], no_verdict: 'the time ran out before every saved race had been run' });
});
