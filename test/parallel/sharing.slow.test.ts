import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkModel } from '../../src/check/check.ts';
import { mergeChecks, mergeOutcomes } from '../../src/check/merge.ts';
import { outcomesOfModel } from '../../src/check/outcomes.ts';
import { compile } from '../../src/cloud/compile.ts';
import { pluginSet } from '../../src/cloud/open.ts';
import { check } from '../../src/library/index.ts';
import { readShards } from '../../src/parallel/shards.ts';
import { boot, host, modelOf, SMALL, sandbox } from '../support.ts';

const RACE = {
  hosts: [host('h1'), host('h2')],
  flavors: SMALL,
  groups: { g: { policy: 'anti-affinity' } },
  config: { workarounds: { disable_group_policy_check_upcall: true } },
  faults: { spawn_failures: 1 },
  steps: [{ parallel: [boot('a', { group: 'g' }), boot('b', { group: 'g' })] }],
};
const GOALS = `module.exports = { properties: {
  'one-fails': { when: 'sometimes', check: ({ servers }) => (servers.a?.status === 'ERROR' ? undefined : 'no') },
  'never-met': { when: 'sometimes', check: () => 'no' },
} };`;

const timeless = (report) => ({ ...JSON.parse(JSON.stringify(report)), seconds: 0 });

async function shardsOf(search, model, settings, count) {
  const reports = [];
  for (let index = 1; index <= count; index++)
    reports.push(await search(model, { ...settings, shard: { index, count } }));
  return reports;
}

function saved(reports) {
  const { folder, write } = sandbox();
  return reports.map((report, index) => join(folder, write(`${index + 1}.json`, report)));
}

function pluginFile(text) {
  const { folder, write } = sandbox();
  return join(folder, write('plugin.cjs', text));
}

describe('for one seed and number of runs', () => {
  it('shards merge into the unsharded report, and a goal needs only one of them', async () => {
    const model = modelOf(RACE, {
      plugins: pluginSet([pluginFile(GOALS)]),
      properties: ['anti-affinity', 'one-fails', 'never-met'],
    });
    const settings = { runs: 24, seed: 4 };
    const whole = await checkModel(model, settings);
    expect(whole.violations.map(({ property }) => property)).toEqual(['anti-affinity', 'never-met']);
    const shards = await shardsOf(checkModel, model, settings, 8);
    expect(new Set(shards.map(({ shard }) => shard.unmet_goals.includes('one-fails'))).size).toBe(2);
    expect(timeless(mergeChecks(readShards(saved(shards).reverse())))).toEqual(timeless(whole));
  });

  it('so do shards with no run, and those whose states are counted only at first', async () => {
    const model = modelOf({ hosts: [host('h1')], flavors: SMALL, steps: [boot('a', { count: 60 })] });
    for (const count of [2, 4]) {
      const merged = mergeChecks(readShards(saved(await shardsOf(checkModel, model, { runs: 2 }, count))));
      expect(merged).toMatchObject({ runs: 2, runs_counted: 1 });
      expect(timeless(merged)).toEqual(timeless(await checkModel(model, { runs: 2 })));
    }
  });

  it('outcomes are the same in shards', async () => {
    const model = modelOf(RACE, { properties: [] });
    const shards = await shardsOf(outcomesOfModel, model, { runs: 200 }, 3);
    expect(mergeOutcomes(readShards(saved(shards)))).toEqual(await outcomesOfModel(model, { runs: 200 }));
    const cut = shards.with(1, { ...shards[1], outcomes: shards[1].outcomes.slice(1) });
    expect(() => mergeOutcomes(readShards(saved(cut)))).toThrow('2.json: outcomes: the counts do not add up');
  });

  it('a second job changes nothing', async () => {
    // The filter holds this thread back until the other has begun its runs.
    const plugin = pluginFile(`${GOALS}
      const { existsSync, writeFileSync } = require('node:fs');
      const { isMainThread } = require('node:worker_threads');
      module.exports.filters = { Meet() {
        if (!isMainThread) writeFileSync(__filename + '.met', '');
        while (!existsSync(__filename + '.met')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
        return true;
      } };`);
    const options = {
      runs: 100,
      plugins: [plugin],
      properties: ['anti-affinity', 'one-fails', 'never-met'],
      out: null,
    };
    const shared = await check(RACE, { ...options, jobs: 2 });
    expect(timeless(shared)).toEqual(timeless(await check(RACE, options)));
  });
});

describe('jobs', () => {
  it("pass on a plugin's error from another thread, and stop the search", async () => {
    const plugin = pluginFile(`module.exports = { filters: { Fussy() {
      if (!require('node:worker_threads').isMainThread) throw new Error('not here');
      return true;
    } } };`);
    await expect(check(RACE, { time: '1h', jobs: 2, plugins: [plugin], out: null })).rejects.toMatchObject({
      name: 'PluginError',
      message: expect.stringMatching(/Fussy.*not here/s),
    });
  });

  it('refuse a plugin object', async () => {
    await expect(check(RACE, { jobs: 2, plugins: [{ filters: { F: () => true } }] })).rejects.toThrow('as paths');
  });
});

it('an interrupted search reports and saves what it had found', async () => {
  const stop = new AbortController();
  const onProgress = ({ done }) => done >= 50 && stop.abort();
  const settings = { runs: Infinity, signal: stop.signal, onProgress, out: sandbox().folder };
  expect(await checkModel(modelOf({ ...RACE, faults: {} }), settings)).toMatchObject({
    interrupted: true,
    violations: [{ property: 'anti-affinity', trace: expect.stringContaining(settings.out) }],
  });
});

it('merge refuses shards that are missing, repeated, mismatched or damaged', async () => {
  const model = modelOf({ ...RACE, steps: [boot('a')] });
  const [one, two] = await shardsOf(checkModel, model, { runs: 4 }, 2);
  const second = (settings, other = model) =>
    checkModel(other, { runs: 4, shard: { index: 2, count: 2 }, ...settings });
  const cases = [
    [[], 'missing: 2/2'],
    [[two, one], '3.json: shard 1/2 is repeated'],
    [[await second({ seed: 2, runs: 5 })], 'differ in: seed, runs.'],
    [[await second({ strategy: 'pct' })], 'differ in: strategy.'],
    [[await second({ shard: { index: 2, count: 3 } })], 'differ in: number of shards.'],
    [[await second({}, modelOf({ ...RACE, steps: [boot('b')] }))], 'differ in: scenario.'],
    [[await second({}, compile(model.scenario, { properties: ['quota'] }))], 'differ in: properties.'],
    [[await second({ shard: undefined })], '2.json: this is not the report of a shard'],
    [[JSON.stringify(two).slice(0, 500)], '2.json'],
    [[{ ...two, interrupted: true }], '2.json: this shard was interrupted'],
    [[{ ...two, violations: undefined }], '2.json: violations:'],
    [[{ ...two, reached: {} }], '2.json: reached.conflicts:'],
    [[{ ...two, shard: { ...two.shard, state_sketch: 'AAAA' } }], '2.json: shard.state_sketch:'],
  ];
  for (const [others, message] of cases) {
    expect(() => mergeChecks(readShards(saved([one, ...others])))).toThrow(message);
  }
});
