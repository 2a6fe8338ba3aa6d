import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { check, loadScenario, replay } from '../../src/library/index.ts';
import { host, sandbox } from '../support.ts';

const CURED = { late_check_counts_as_failed_build: false };
const blame = loadScenario('late-check-blame');
const withHost = (scenario, extra) => ({ ...scenario, hosts: [...scenario.hosts, extra] });
const EXTRA_HOSTS = [
  ['small', host('extra', { vcpus: 1, memory_mb: 1024, disk_gb: 10 })],
  ['middling', host('extra')],
  ['large', host('extra', { vcpus: 128, memory_mb: 524288, disk_gb: 4000 })],
];

describe('a corpus', () => {
  it('saves a race once, runs it first, and keeps it when it is fixed', async () => {
    const corpus = join(sandbox().folder, 'races');
    const checkWith = (scenario, more) => check(scenario, { corpus, out: null, runs: 30, ...more });
    expect(await checkWith(blame)).toMatchObject({ verdict: 'violated', corpus: [] });
    const saved = readdirSync(corpus);
    expect(saved).toHaveLength(1);

    expect(await checkWith(blame, { seed: 7 })).toMatchObject({
      violations: [{ property: 'host-blame', runs_to_find: 1 }],
      corpus: [{ status: 'reproduced', first_difference: null }],
    });
    for (const [, extra] of EXTRA_HOSTS) {
      expect((await checkWith(withHost(blame, extra), { runs: 1 })).corpus).toMatchObject([{ status: 'reproduced' }]);
    }
    expect(await checkWith(blame, { quirks: CURED })).toMatchObject({
      violations: [],
      corpus: [{ status: 'fixed', first_difference: { step: expect.any(Number) } }],
    });
    const unrelated = { ...blame, steps: [{ boot: 'z', flavor: 'small' }] };
    expect((await checkWith(unrelated)).corpus).toMatchObject([{ status: 'diverged' }]);
    expect((await checkWith({ ...unrelated, name: 'another' })).corpus).toEqual([]);
    expect(readdirSync(corpus)).toEqual(saved);
  });

  it('names a file that is no trace, and a corpus that is no folder', async () => {
    const { folder, write } = sandbox();
    const file = join(folder, write('torn.json', '{"format":'));
    await expect(check(blame, { corpus: folder })).rejects.toThrow('torn.json');
    await expect(check(blame, { corpus: file })).rejects.toThrow('a corpus is a folder');
  });
});

describe('a trace of late-check-blame', () => {
  const found = async () => {
    const { violations } = await check(blame, { runs: 30, out: sandbox().folder });
    return JSON.parse(readFileSync(violations[0].trace, 'utf8'));
  };

  it('is fixed with the quirk off', async () => {
    expect(await replay(await found(), { quirks: CURED })).toMatchObject({ status: 'fixed', violations: [] });
  });

  it.each(EXTRA_HOSTS)('is reproduced with a %s host added', async (_, extra) => {
    const trace = await found();
    const grown = { ...trace, scenario: withHost(trace.scenario, extra) };
    expect(await replay(grown)).toMatchObject({ status: 'reproduced', violations: [{ property: 'host-blame' }] });
    expect(await replay(grown, { quirks: CURED })).toMatchObject({ status: 'fixed' });
  });
});
