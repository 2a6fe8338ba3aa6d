import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import { simulate } from '../../src/library/functions.ts';
import { simulationCsv, simulationLines } from '../../src/simulate/tables.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';

const RETRIES = 'group-burst-out-of-retries';
const SLOT = fileURLToPath(new URL('../fixtures/hooks/reserved-slot.ts', import.meta.url));
const filter = (test) => `export default { filters: { Mine: (host) => ${test} } };`;
const cloud = { hosts: [host('h1'), host('h2')], flavors: SMALL, steps: [boot('a')] };

describe('simulate --vary plugin', () => {
  it('gives each setting what it gives alone', async () => {
    const { cells, comparison } = await simulate(RETRIES, { runs: 20, vary: { plugin: ['none', SLOT] } });
    for (const [index, plugins] of [[], [SLOT]].entries())
      expect({ ...cells[index], vary: {} }).toEqual((await simulate(RETRIES, { runs: 20, plugins })).cells[0]);
    expect(cells.map(({ error }) => error > 0)).toEqual([true, false]);
    expect(comparison).toMatchObject({ best: { plugin: SLOT }, beyond_noise: true });
  });

  it('takes objects, and says where a property was not checked', async () => {
    const rule = { properties: { never: { when: 'at-rest', check: ({ servers }) => servers.a && 'a is there' } } };
    const report = await simulate(cloud, { runs: 2, vary: { plugin: ['none', rule] } });
    expect(report.cells).toMatchObject([{ unchecked: ['never'] }, { vary: { plugin: 'object 2' } }]);
    expect(simulationLines(report).join('\n')).toMatch(/runs violating never +not checked +2 of 2/);
    expect(parse(simulationCsv(report), { columns: true }).map((row) => row['violations: never'])).toEqual(['', '2']);
  });

  it('compares two versions of a filter that the scenario names, in threads, in shards and on the page', () => {
    const { folder, write, json, novarace } = sandbox();
    write('cloud.json', { ...cloud, config: { filter_scheduler: { enabled_filters: ['Mine'] } } });
    write('<old>.mjs', filter('false'));
    write('new.mjs', filter('true'));
    const args = ['simulate', 'cloud.json', '--vary', 'plugin=<old>.mjs,new.mjs', '--vary', 'rate=1,2', '--runs', '6'];
    const whole = json(...args, '--jobs', '2', '--html', 'page.html');
    expect(whole.cells.map(({ error }) => error)).toEqual([6, 6, 0, 0]);
    const page = readFileSync(join(folder, 'page.html'), 'utf8');
    expect(page).toContain('plugin=&#60;old&#62;.mjs, rate=1');
    expect(page).not.toContain('<old>');

    const shard = (index) => write(`${index}.json`, novarace(...args, '--shard', `${index}/2`, '--json').stdout);
    expect(json('merge', shard(1), shard(2)).cells).toEqual(whole.cells);
    write('new.mjs', filter('host.name === "h2"'));
    expect(novarace('merge', '1.json', shard(2)).stderr).toContain('They differ in: plugins.');
  });

  it('crosses a Python plugin that the scenario names with its option, in threads', async () => {
    const { folder, write } = sandbox();
    const python = fileURLToPath(new URL('../plugins/fake-python.mjs', import.meta.url));
    const config = { own: { host: 'h2' }, filter_scheduler: { enabled_filters: ['Named'] } };
    const vary = { plugin: ['none', join(folder, write('own.py', 'Named'))], 'own.host': ['h1', 'nowhere'] };
    const { cells } = await simulate({ ...cloud, config }, { python, vary, runs: 4, jobs: 2, onWarning() {} });
    expect(cells.map(({ error }) => error)).toEqual([0, 0, 0, 4]);
  });

  it('loads several files as one setting', async () => {
    const { folder, write } = sandbox();
    const nowhere = join(folder, write('nowhere.mjs', filter('false')));
    const { cells } = await simulate(RETRIES, { runs: 1, vary: { plugin: [SLOT, `${SLOT},${nowhere}`] } });
    expect(cells.map(({ error }) => error)).toEqual([0, 4]);
  });

  it.each([
    [{ vary: { plugin: ['none', 'absent.ts'] } }, 'With plugin=absent.ts: absent.ts: there is no such plugin file.'],
    [{ vary: { plugin: ['', SLOT] } }, 'Write "none" for no plugin.'],
    [{ vary: { plugin: ['none', SLOT] }, plugins: [SLOT] }, 'come to the same plugins'],
    [{ vary: { plugin: ['none', 'none'] } }, 'give each value once'],
    [{ vary: { plugin: [3] } }, 'vary.plugin.0: expected a plugin, a path or "none"'],
    [{ vary: { rate: [{}] } }, 'vary.rate.0'],
  ])('refuses %j', (options, message) => expect(simulate(RETRIES, options)).rejects.toThrow(message));
});
