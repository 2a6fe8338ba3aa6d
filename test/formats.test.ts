import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { check, loadScenario, replay } from '../src/library/index.ts';
import { readTrace } from '../src/trace/file.ts';
import { renderView, VIEW_FORMATS } from '../src/viewer/formats.ts';
import { inconsistencyIn } from '../src/viewer/validate.ts';
import { sandbox } from './support.ts';

const stored = (name) => fileURLToPath(new URL(`formats/1/${name}`, import.meta.url));
const asWritten = (name) => parse(readFileSync(stored(name), 'utf8'));
const CORPUS_TRACE = `corpus/${readdirSync(stored('corpus'))[0]}`;

describe('files of format 1', () => {
  it('opens a scenario with every key, as it was opened when it was stored', () => {
    const warnings = [];
    const scenario = loadScenario(stored('every-key.yaml'), { onWarning: (warning) => warnings.push(warning) });
    expect(warnings).toEqual([]);
    expect(scenario).toMatchObject({ ...asWritten('run.json').scenario, plugins: [stored('plugin.mjs')] });
    expect(Object.keys(scenario)).toEqual(expect.arrayContaining(Object.keys(asWritten('every-key.yaml'))));
  });

  describe.each([
    ['check.json', []],
    ['run.json', [stored('plugin.mjs')]],
    [CORPUS_TRACE, []],
  ])('%s', (name, plugins) => {
    it('opens whole', () => {
      expect(readTrace(stored(name))).toMatchObject(asWritten(name));
    });

    it('replays step for step', async () => {
      const { outcome } = asWritten(name);
      expect(await replay(stored(name), { plugins })).toMatchObject({
        status: 'reproduced',
        first_difference: null,
        outcome,
      });
    });

    it.each(VIEW_FORMATS)('is drawn as %s', (format) => {
      const trace = readTrace(stored(name));
      expect(inconsistencyIn(trace)).toBeUndefined();
      const output = renderView(trace, format);
      expect(output).toContain(asWritten(name).scenario.name);
      expect(output).toMatch(/scheduler-\d chooses/);
    });
  });

  it('runs a corpus before the search', async () => {
    const corpus = join(sandbox().folder, 'corpus');
    cpSync(stored('corpus'), corpus, { recursive: true });
    expect(await check(asWritten(CORPUS_TRACE).scenario, { corpus, out: null, runs: 1 })).toMatchObject({
      corpus: [{ property: 'host-blame', status: 'reproduced', first_difference: null }],
    });
  });
});
