import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compile } from '../../src/cloud/compile.ts';
import { openScenario } from '../../src/cloud/open.ts';
import { traceOf } from '../../src/cloud/tracing.ts';
import { check, explore, replay } from '../../src/library/index.ts';
import { trialOf } from '../../src/on-nova/findings.ts';
import { NovaTally } from '../../src/on-nova/tally.ts';
import { explain } from '../../src/report/explain.ts';
import { sandbox } from '../support.ts';

const SCENARIO = 'anti-affinity-2-on-2';
const trial = trialOf(compile(openScenario(SCENARIO).scenario), []);
const ofModel = traceOf(trial.model, trial.recording);

/** As `check --nova` saves a violation that the model lacks. */
const ofNova = {
  ...ofModel,
  nova: '26.2.2',
  nova_difference: { step: 70, model: 'b is ACTIVE on h2', nova: 'b is ACTIVE on h1' },
  violations: [{ property: 'anti-affinity', message: 'a, b are ACTIVE on h1', step: 80 }],
};

test.each([['--exhaustive'], ['--shard', '1/2']])('%s is refused by name', (...flag) => {
  const { status, stderr } = sandbox().novarace('check', SCENARIO, '--nova', 'zed', ...flag);
  expect(status).toBe(2);
  expect(stderr).toContain(`cannot be used with option '${flag[0]}`);
});

test('the library refuses what cannot apply, and a misspelt property, before it looks for Nova', async () => {
  await expect(check(SCENARIO, { nova: './none', exhaustive: true })).rejects.toThrow('"exhaustive" cannot be used');
  await expect(check(SCENARIO, { nova: './none', properties: ['afinity'] })).rejects.toThrow('afinity');
});

test('a command that is no Python is bad input, and fails the JUnit report', () => {
  const { novarace, folder } = sandbox();
  const { status, stderr } = novarace('check', SCENARIO, '--nova', 'true', '--jobs', '2', '--junit', 'out.xml');
  expect(status).toBe(2);
  expect(stderr).toMatch(/^true: Nova does not start.*Give victoria, zed/);
  expect(readFileSync(join(folder, 'out.xml'), 'utf8')).toContain('errors="1"');
});

test("the model does not call Nova's own violation fixed, in a replay or a corpus", async () => {
  const diverged = { status: 'diverged', reason: expect.stringContaining('only --nova') };
  expect(await replay(ofNova)).toMatchObject(diverged);
  const { folder, write } = sandbox();
  write('race.json', ofNova);
  expect((await check(SCENARIO, { corpus: folder, runs: 5, out: null })).corpus).toMatchObject([diverged]);
});

test('its story stops where Nova departed, which is where the REPL opens it', () => {
  const story = explain(ofNova, { path: 'race.json', nova: 'my nova/python' });
  const steps = [...story.matchAll(/^ +(\d+) {2}/gm)].map(([, step]) => Number(step));
  expect(steps).not.toEqual([]);
  expect(Math.max(...steps)).toBeLessThan(70);
  expect(story).toContain('at step 70 b is ACTIVE on h1, where in the model b is ACTIVE on h2');
  expect(story).toContain("Replay: novarace replay race.json --nova 'my nova/python'");
  const warnings: string[] = [];
  expect(explore(ofNova, { onWarning: (warning) => warnings.push(warning) }).trace().choices).toHaveLength(70);
  expect(warnings).toEqual([expect.stringContaining('only Nova 26.2.2 violated anti-affinity')]);
});

test('what the model does after Nova has departed counts as no exercise', () => {
  const unmetAfter = (step: number) => {
    const tally = new NovaTally(trial.model);
    const unmetNeeds = new Set(tally.unseen().unmet_needs);
    const difference = { ...ofNova.nova_difference, step };
    tally.note({ ...trial, findings: [], outcome: ofModel.outcome, difference, goalsMet: new Set(), unmetNeeds });
    return tally.unseen().unmet_needs;
  };
  expect(unmetAfter(10)).toContain('no driver was asked to spawn');
  expect(unmetAfter(trial.recording.steps)).not.toContain('no driver was asked to spawn');
});
