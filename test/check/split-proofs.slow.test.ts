import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { exhaust } from '../../src/check/exhaust.ts';
import { pluginSet } from '../../src/cloud/open.ts';
import { check, replay } from '../../src/library/index.ts';
import { boot, host, modelOf, SMALL, sandbox } from '../support.ts';

const members = (names, more = {}) => ({
  hosts: [host('h1'), host('h2')],
  flavors: SMALL,
  groups: { g: { policy: 'anti-affinity' } },
  steps: [{ parallel: [...names].map((name) => boot(name, { group: 'g' })) }],
  ...more,
});
const UNCHECKED = { config: { workarounds: { disable_group_policy_check_upcall: true } } };

const findings = ({ tally, witnesses, exhaustion }) => ({
  outcomes: Object.fromEntries([...tally.outcomes].map(([text, { count }]) => [text, count])),
  violated: [...witnesses.keys()].sort(),
  complete: exhaustion.complete,
});

describe('a proof with several jobs', () => {
  it.each([
    ['as it is', members('abc'), {}],
    ['with a violation', members('abc', UNCHECKED), {}],
    ['within a bound', members('abc'), { preemptions: 2 }],
  ])('finds what one job does: %s', async (_, scenario, options) => {
    const alone = await exhaust(modelOf(scenario), options);
    const shared = await exhaust(modelOf(scenario), { ...options, jobs: 3, slicesAlone: 1 });
    expect(findings(shared)).toEqual(findings(alone));
    expect(shared.exhaustion.stopped_by).toBeNull();
  });

  it('starts again in all threads when a plugin tells names apart late', async () => {
    const { folder, write } = sandbox();
    const check = `({ servers: { b } }) => (b?.status === 'ERROR' && b.fault !== 'NoValidHost' ? 'b is lost' : undefined)`;
    const file = write(
      'plugin.mjs',
      `export default { properties: { 'b-is-placed': { when: 'at-rest', check: ${check} } } };`,
    );
    const model = modelOf(members('abc'), { plugins: pluginSet([join(folder, file)]) });
    const shared = await exhaust(model, { jobs: 2, slicesAlone: 1 });
    expect(findings(shared)).toEqual(findings(await exhaust(model)));
    expect([...shared.witnesses.keys()]).toContain('b-is-placed');
  });

  it('keeps to one thread for a plugin that is no file', async () => {
    const model = modelOf(members('ab'), { plugins: pluginSet([{ filters: { Any: () => true } }]) });
    expect((await exhaust(model, { jobs: 2, slicesAlone: 1 })).exhaustion.complete).toBe(true);
  });

  it('says how far it has got', async () => {
    const stages = [];
    await exhaust(modelOf(members('abc')), {
      onProgress: ({ stage }) => stages.push(Number(/step (\d+)/.exec(stage)[1])),
    });
    expect(stages).toEqual(stages.toSorted((a, b) => b - a));
    expect(stages.at(-1)).toBeLessThan(stages[0]);
  });
});

describe('a proof in shards', () => {
  function shards(box, command, scenario, flagsOf = () => []) {
    const file = box.write('cloud.json', scenario);
    return [1, 2].map((index) => {
      const { stdout } = box.novarace(
        command,
        file,
        '--exhaustive',
        '--shard',
        `${index}/2`,
        '--json',
        ...flagsOf(index),
      );
      return box.write(`${index}.json`, stdout);
    });
  }
  const read = ({ folder }, name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));

  it('is proved by merge, and by no shard', () => {
    const box = sandbox();
    const files = shards(box, 'check', members('ab'));
    for (const file of files)
      expect(read(box, file)).toMatchObject({
        verdict: 'no-violation-found',
        exhaustive: { complete: false, stopped_by: null },
      });
    const { distinct_outcomes } = box.json('check', 'cloud.json', '--exhaustive');
    expect(box.json('merge', ...files)).toMatchObject({
      exit: 0,
      verdict: 'proved',
      distinct_outcomes,
      exhaustive: { complete: true },
    });
    expect(box.novarace('check', 'cloud.json', '--exhaustive', '--shard', '1/2').stdout).toContain(
      'is one shard, so this is no proof',
    );
  });

  it('lists every outcome once merged', () => {
    const box = sandbox();
    const merged = box.json('merge', ...shards(box, 'outcomes', members('ab')));
    const texts = ({ outcomes }) => outcomes.map(({ outcome }) => JSON.stringify(outcome)).sort();
    expect(merged.complete).toBe(true);
    expect(texts(merged)).toEqual(texts(box.json('outcomes', 'cloud.json', '--exhaustive')));
  });

  it('reports the violation of any shard', () => {
    const box = sandbox();
    expect(box.json('merge', ...shards(box, 'check', members('ab', UNCHECKED)))).toMatchObject({
      exit: 1,
      verdict: 'violated',
    });
  });

  it('has no verdict if a shard ran out of time', () => {
    const box = sandbox();
    const files = shards(box, 'check', members('abc'), (index) => (index === 2 ? ['--time', '300ms'] : []));
    expect(box.json('merge', ...files)).toMatchObject({
      exit: 3,
      verdict: 'no-violation-found',
      exhaustive: { complete: false, stopped_by: 'time' },
    });
  });

  it('refuses shards that were split otherwise, damaged or sampled', () => {
    const box = sandbox();
    const [first, second] = shards(box, 'check', members('ab'));
    const report = read(box, second);
    box.write('odd.json', { ...report, exhaustive: { ...report.exhaustive, split: 'other' } });
    expect(box.novarace('merge', first, 'odd.json').stderr).toContain(
      'odd.json: it split the proof otherwise than 1.json',
    );
    box.write('emptied.json', { ...report, verdict: 'violated' });
    expect(box.novarace('merge', first, 'emptied.json').stderr).toContain('violations: they do not fit the verdict');
    box.write('sampled.json', box.novarace('check', 'cloud.json', '--runs', '9', '--shard', '2/2', '--json').stdout);
    expect(box.novarace('merge', first, 'sampled.json').stderr).toContain('They differ in: exhaustive');
  });
});

describe('a bound on preemptions', () => {
  it('proves nothing, in words, in JSON and in JUnit', () => {
    const { write, json, novarace, folder } = sandbox();
    const flags = [write('cloud.json', members('ab')), '--exhaustive', '--preemptions', '1'];
    expect(json('check', ...flags)).toMatchObject({
      exit: 0,
      verdict: 'no-violation-found',
      no_verdict: null,
      exhaustive: { complete: false, stopped_by: null, preemptions: 1 },
    });
    const { stdout } = novarace('check', ...flags, '--junit', 'report.xml');
    for (const text of [stdout, readFileSync(join(folder, 'report.xml'), 'utf8')])
      expect(text).toContain('more than 1 preemption, so this is no proof');
    expect(stdout).toContain('Every interleaving with at most 1 preemption was covered');
  });

  it('finds a race of four boots with one preemption, and none without', async () => {
    const hosts = Array.from({ length: 4 }, (_, index) => host(`h${index}`, { memory_mb: 16384 + index * 512 }));
    const scenario = members('abcd', { ...UNCHECKED, hosts, scheduler_cache: 'cold' });
    const options = { exhaustive: true, properties: ['anti-affinity'], out: sandbox().folder };
    const config = { ...UNCHECKED.config, scheduler: { workers: 1 } };
    expect((await check({ ...scenario, config }, { ...options, preemptions: 0 })).verdict).toBe('no-violation-found');
    const { violations } = await check({ ...scenario, config }, { ...options, preemptions: 1 });
    expect((await replay(violations[0].trace)).status).toBe('reproduced');
  });

  it.each([
    [['--preemptions', '1'], 'is for an exhaustive search'],
    [['--exhaustive', '--preemptions', '1', '--shard', '1/2'], 'cannot be split into shards'],
    [['--exhaustive', '--preemptions', '-1'], 'a whole number, 0 or more'],
  ])('refuses %j', (flags, reason) => {
    const { status, stderr } = sandbox().novarace('check', 'anti-affinity-2-on-2', ...flags);
    expect([status, stderr]).toEqual([2, expect.stringContaining(reason)]);
  });
});
