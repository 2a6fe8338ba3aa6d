import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { importScenario } from '../../src/import/import.ts';
import { readSources } from '../../src/import/sources.ts';
import { importText, writeImport } from '../../src/import/write.ts';
import { parseScenario, toScenario } from '../../src/scenario/load.ts';
import { host, MAIN, SMALL, sandbox } from '../support.ts';

const CONF = '[DEFAULT]\ntransport_url = rabbit://u:hunter2@mq\n[scheduler]\nmax_attempts = 7\n[quota]\ncores = 1\n';
const uncommented = (text) => text.replace(/^#( {2}- \{ boot)/m, '$1');

function folderWith(files) {
  const { folder } = sandbox();
  mkdirSync(join(folder, 'sub'));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return (name = '') => join(folder, name);
}

it('makes from nova.conf alone a scenario that runs, and so does its example', () => {
  const { write, json, folder } = sandbox();
  const imported = json('import', write('nova.conf', CONF), '-o', 'cloud.yaml');
  expect(imported).toMatchObject({ exit: 0, scenario: { config: { scheduler: { max_attempts: 7 } }, steps: [] } });
  expect(imported.warnings.join()).toMatch(/openstack resource provider list.*openstack flavor list/);
  const text = readFileSync(join(folder, 'cloud.yaml'), 'utf8');
  expect(text).toMatch(/Quotas are lifted.*\n.*cores = 1/);
  expect(text).not.toContain('hunter2');
  expect(parse(text)).toEqual({ ...imported.scenario, steps: null });
  const { servers } = json('run', write('cloud.yaml', uncommented(text))).outcome;
  expect(Object.values(servers).map(({ status }) => status)).toEqual(['ACTIVE', 'ACTIVE', 'ACTIVE']);
}, 60_000);

describe('the files read', () => {
  it('applies a folder in name order, and skips what is not meant', () => {
    const attempts = (count) => `[scheduler]\nmax_attempts=${count}\n`;
    const path = folderWith({
      'a.conf': attempts(4),
      'sub/b.conf': attempts(5),
      'sub/b.conf.old': attempts(6),
      'sub/cinder.conf': attempts(7),
      'sub/logo.png': Buffer.from([0x89, 0, 1]),
      'sub/notes.txt': 'hunter2',
    });
    symlinkSync(path(), path('sub/loop'), 'junction');
    const { scenario, warnings } = importScenario(readSources([path()]));
    expect(scenario.config.scheduler).toEqual({ max_attempts: 5 });
    expect(warnings.filter((line) => line.endsWith('skipped.'))).toHaveLength(4);
    expect(() => readSources([path('sub/notes.txt')])).toThrow(/notes.txt: this is neither/);
    expect(() => readSources([path('missing')])).toThrow(/missing: cannot read/);
  });

  it('refuses a folder with nothing to import, or too deep', () => {
    const path = folderWith({});
    expect(() => readSources([path()])).toThrow(/found no nova.conf/);
    mkdirSync(path('a/'.repeat(9)), { recursive: true });
    expect(() => readSources([path()])).toThrow(/levels deep/);
  });

  it.each(['utf8', 'utf16le'])('imports %s with a byte order mark, and says that Nova would not', (encoding) => {
    const path = folderWith({ 'nova.conf': Buffer.from(`\uFEFF${CONF}`, encoding) });
    const { scenario, warnings } = importScenario(readSources([path()]));
    expect(scenario.config.scheduler).toEqual({ max_attempts: 7 });
    expect(warnings[0]).toMatch(/nova.conf:1: Nova would refuse.*byte order mark/);
  });

  it('notices a byte order mark in a pipe', () => {
    const options = { input: `\uFEFF${CONF}`, encoding: 'utf8' };
    expect(spawnSync(process.execPath, [MAIN, 'import', '/dev/stdin'], options).stderr).toContain('byte order mark');
  });

  it('keeps the release, and refuses an unknown one', () => {
    const sources = readSources([folderWith({ 'nova.conf': CONF })()]);
    const { scenario, warnings } = importScenario(sources, 'Yoga');
    expect(scenario.release).toBe('yoga');
    expect(warnings.join()).not.toContain('yoga');
    expect(() => importScenario(sources, 'yogurt')).toThrow(/--release: unknown release/);
  });
});

describe('the file written', () => {
  it('replaces only an import that nobody has edited', () => {
    const path = folderWith({ 'nova.conf': CONF, 'mine.yaml': 'hosts: []', 'empty.conf': '' });
    const text = importText(importScenario(readSources([path('nova.conf')])));
    const later = importText(importScenario(readSources([path('nova.conf')]), 'mitaka'));
    const write = (name) => () => writeImport(path(name), later, [path('empty.conf')]);
    writeFileSync(path('out.yaml'), text.replaceAll('\n', '\r\n'));
    write('out.yaml')();
    expect(readFileSync(path('out.yaml'), 'utf8')).toBe(later);

    writeFileSync(path('out.yaml'), uncommented(text));
    expect(write('out.yaml')).toThrow(/was edited/);
    expect(readFileSync(path('out.yaml'), 'utf8')).toBe(uncommented(text));
    expect(write('mine.yaml')).toThrow(/not an earlier import/);
    expect(write('empty.conf')).toThrow(/one of the inputs/);
  });

  it("keeps users' text as text", () => {
    const names = ['007', '1e3', 'null', 'yes', '<<', '*a', '# b', 'c: d, e', '__proto__', '"', '~'];
    const values = [...names, '', 'a\nb\n', '\x1b[2J\x85\u2028\u202e', `${'long '.repeat(30)}\n end`];
    const scenario = {
      hosts: names.map((name) => host(name)),
      aggregates: {
        a: {
          hosts: names,
          metadata: Object.fromEntries(values.map((text, index) => [names[index] ?? `k${index}`, text])),
        },
      },
      flavors: { 'a }, #': SMALL.small },
      servers: [{ name: 'example-1', flavor: 'a }, #', host: '007' }],
    };
    const text = importText({ scenario, assumptions: ['x\nplugins: [x.ts]'], warnings: ['\x1b[2J\rname: y'] });
    expect(text.replaceAll('\n', '')).toMatch(/^[ -~]+$/);
    expect(parseScenario(text, 'scenario.yaml').scenario).toEqual(toScenario(scenario, 'test').scenario);
    expect(parseScenario(uncommented(text), 'scenario.yaml').scenario.steps).toHaveLength(1);
  });
});
