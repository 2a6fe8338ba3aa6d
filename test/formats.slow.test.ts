import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { modelForTrace, rerun } from '../src/check/replay.ts';
import { openTrace } from '../src/cloud/open.ts';
import { check, loadScenario, replay } from '../src/library/index.ts';
import { choicesOf } from '../src/search/record.ts';
import { readTrace, toTrace } from '../src/trace/file.ts';
import { renderView, VIEW_FORMATS } from '../src/viewer/formats.ts';
import { inconsistencyIn } from '../src/viewer/validate.ts';
import { sandbox } from './support.ts';

const WORDS_AND_ESTIMATES = ['assumptions', 'comparison', 'explanation', 'message', 'low', 'high'];
const propertiesOf = ({ violations }) => violations.map(({ property }) => property).sort();

/** Those of `recorded` that are left when the others have been found in `taken`, in order. */
function notTaken(recorded, taken) {
  let next = 0;
  for (const choice of taken) if (isDeepStrictEqual(choice, recorded[next])) next++;
  return recorded.slice(next);
}

describe.each([
  [1, []],
  [2, ['cut-off.json']],
])('files of format %i', (format, moreTraces) => {
  const stored = (name) => fileURLToPath(new URL(`formats/${format}/${name}`, import.meta.url));
  const asWritten = (name) => parse(readFileSync(stored(name), 'utf8'));
  const CORPUS_TRACE = `corpus/${readdirSync(stored('corpus'))[0]}`;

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
    ...moreTraces.map((name) => [name, []]),
  ])('%s', (name, plugins) => {
    it('opens whole', () => {
      expect(readTrace(stored(name))).toMatchObject({ ...asWritten(name), format });
    });

    it('replays to its outcome and its violations', async () => {
      const report = await replay(stored(name), { plugins });
      expect(report).toMatchObject({ status: 'reproduced', outcome: asWritten(name).outcome });
      // A shrunk trace records one property, and a replay checks them all.
      const others = name === 'cut-off.json' ? ['guests-accounted', 'host-blame'] : [];
      expect(propertiesOf(report)).toEqual([...propertiesOf(asWritten(name)), ...others].sort());
    });

    // The model may gain steps and reword its sentences, so neither is compared.
    it('takes each of its choices again, in order', () => {
      const opened = openTrace(stored(name), { plugins });
      const { recording } = rerun(modelForTrace(opened, opened.trace), opened.trace);
      expect(notTaken(asWritten(name).choices, choicesOf(recording.entries))).toEqual([]);
    });

    it.each(VIEW_FORMATS.filter((view) => view !== 'nova-test'))('is drawn as %s', (view) => {
      const trace = readTrace(stored(name));
      expect(inconsistencyIn(trace)).toBeUndefined();
      const output = renderView(trace, view);
      expect(output).toContain(asWritten(name).scenario.name);
      expect(output).toMatch(/scheduler-\d chooses/);
    });
  });

  it('runs with the caches of its format, unless its scenario names them', () => {
    const opened = openTrace(stored('check.json'), {});
    expect(asWritten('check.json').scenario.scheduler_cache).toBeUndefined();
    const { scenario } = modelForTrace(opened, opened.trace);
    expect(scenario.scheduler_cache ?? 'warm').toBe(format === 1 ? 'cold' : 'warm');
  });

  it('runs a corpus before the search', async () => {
    const corpus = join(sandbox().folder, 'corpus');
    cpSync(stored('corpus'), corpus, { recursive: true });
    expect(await check(asWritten(CORPUS_TRACE).scenario, { corpus, out: null, runs: 1 })).toMatchObject({
      corpus: [{ property: 'host-blame', status: 'reproduced' }],
    });
  });

  it.each(['check', 'outcomes', 'simulate'])('merges the shards of %s to the same result', (command) => {
    const shards = [1, 2].map((index) => stored(`shards/${command}-${index}.json`));
    const merged = readFileSync(stored(`shards/${command}-merged.json`), 'utf8');
    const facts = JSON.parse(merged, (key, value) => (WORDS_AND_ESTIMATES.includes(key) ? undefined : value));
    expect(sandbox().json('merge', ...shards)).toMatchObject({ exit: 0, ...facts });
  });
});

describe('files of format 2 with moves', () => {
  const stored = (name) => fileURLToPath(new URL(`formats/2/moves/${name}`, import.meta.url));
  const asWritten = (name) => parse(readFileSync(stored(name), 'utf8'));

  it.each(['run.json', 'check.json', `corpus/${readdirSync(stored('corpus'))[0]}`])(
    'opens, replays and draws %s',
    async (name) => {
      const trace = readTrace(stored(name));
      expect(trace).toMatchObject(asWritten(name));
      expect(await replay(stored(name))).toMatchObject({ status: 'reproduced', outcome: trace.outcome });
      const opened = openTrace(stored(name), {});
      const { recording } = rerun(modelForTrace(opened, opened.trace), opened.trace);
      expect(notTaken(trace.choices, choicesOf(recording.entries))).toEqual([]);
      for (const view of VIEW_FORMATS.filter((each) => each !== 'nova-test'))
        expect(renderView(trace, view)).toContain('starts the guest of');
    },
  );

  it.each([
    ['outcome.refused', ({ outcome }) => Object.assign(outcome, { refused: 'confirm a' })],
    ['migrations.0', ({ outcome }) => Object.assign(outcome.servers.a, { migrations: [null] })],
    ['hosts.0.stopped', ({ events }) => Object.assign(events[0].hosts[0], { stopped: 1 })],
  ])('refuses a trace whose %s is damaged', (place, damage) => {
    const trace = asWritten('run.json');
    damage(trace);
    expect(() => toTrace(trace, 'run.json')).toThrow(place);
  });

  it('runs a corpus before the search', async () => {
    const corpus = join(sandbox().folder, 'corpus');
    cpSync(stored('corpus'), corpus, { recursive: true });
    const options = { corpus, out: null, runs: 1, properties: ['anti-affinity'] };
    expect(await check(stored('two-migrations.yaml'), options)).toMatchObject({
      corpus: [{ property: 'anti-affinity', status: 'reproduced' }],
    });
  });

  it.each(['check', 'outcomes'])('merges the shards of %s to the same result', (command) => {
    const shards = [1, 2].map((index) => stored(`shards/${command}-${index}.json`));
    expect(sandbox().json('merge', ...shards)).toMatchObject({
      exit: 0,
      ...asWritten(`shards/${command}-merged.json`),
    });
  });
});

it.each(['check', 'outcomes'])('merges the shards of a proof by %s of format 2 to the same result', (command) => {
  const stored = (part) => fileURLToPath(new URL(`formats/2/proof/${command}-${part}.json`, import.meta.url));
  const merged = JSON.parse(readFileSync(stored('merged'), 'utf8'));
  expect(merged.exhaustive.complete).toBe(true);
  expect(sandbox().json('merge', stored(1), stored(2))).toMatchObject({ exit: 0, ...merged });
});

describe('files of format 2 with cells', () => {
  const stored = (name) => fileURLToPath(new URL(`formats/2/cells/${name}`, import.meta.url));
  const asWritten = (name) => parse(readFileSync(stored(name), 'utf8'));

  it('opens a scenario with every key of hardware, as it was opened when it was stored', () => {
    const warnings = [];
    const scenario = loadScenario(stored('every-key.yaml'), { onWarning: (warning) => warnings.push(warning) });
    expect(warnings).toEqual([expect.stringContaining('locality of the extra spec')]);
    expect(scenario).toMatchObject(asWritten('run.json').scenario);
  });

  it.each(['run.json', 'check.json'])('opens, replays and draws %s', async (name) => {
    const trace = readTrace(stored(name));
    expect(trace).toMatchObject(asWritten(name));
    const report = await replay(stored(name));
    expect(report).toMatchObject({ status: 'reproduced', outcome: trace.outcome });
    expect(propertiesOf(report)).toEqual(expect.arrayContaining(propertiesOf(trace)));
    const opened = openTrace(stored(name), {});
    const { recording } = rerun(modelForTrace(opened, opened.trace), opened.trace);
    expect(notTaken(trace.choices, choicesOf(recording.entries))).toEqual([]);
    for (const view of VIEW_FORMATS.filter((each) => each !== 'nova-test'))
      expect(renderView(trace, view)).toMatch(/h\d fits \S+ into cell/);
  });

  it('counts the CPUs that are pinned twice for Perfetto', () => {
    const { traceEvents } = JSON.parse(renderView(readTrace(stored('check.json')), 'perfetto'));
    const counts = traceEvents
      .filter(({ ph, name }) => ph === 'C' && name === 'h1')
      .map(({ args }) => args.cpus_pinned_twice);
    expect([counts[0], counts.at(-1)]).toEqual([0, 2]);
  });

  it.each([
    ['hosts.0.cells.0.used', ({ events }) => Object.assign(events[0].hosts[0].cells[0], { used: null })],
    ['hosts.0.devices', ({ events }) => Object.assign(events[0].hosts[0], { devices: {} })],
    [
      'decisions.0.leftOut',
      ({ events }) => Object.assign(events.find((each) => each.decisions).decisions[0], { leftOut: [] }),
    ],
  ])('refuses a trace whose %s is damaged', (place, damage) => {
    const trace = asWritten('run.json');
    damage(trace);
    expect(() => toTrace(trace, 'run.json')).toThrow(place);
  });
});
