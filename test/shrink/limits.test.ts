import { expect, it } from 'vitest';
import { rerun } from '../../src/check/replay.ts';
import { sample, samplerFor } from '../../src/check/sample.ts';
import { compile } from '../../src/cloud/compile.ts';
import { openScenario } from '../../src/cloud/open.ts';
import { minimise, minimiseSync, unshrunk } from '../../src/shrink/minimise.ts';

const plan = { seed: 1, strategy: 'portfolio', runs: 20 };
const model = compile(openScenario('late-check-blame').scenario);
const run = (await sample(model, plan)).firstRuns.get('host-blame');
const violation = [model, (own) => samplerFor(own, plan, run), 'host-blame'];

it('gives the same trace with and without pauses', async () => {
  expect(await minimise(...violation)).toEqual({ trace: minimiseSync(...violation), cutShort: false });
});

it('gives the run as it was found when the time is already up', async () => {
  expect(await minimise(...violation, { deadline: 0 })).toEqual({
    trace: await unshrunk(...violation),
    cutShort: true,
  });
});

it('hears a signal while it works, and gives a trace that replays', async () => {
  const crowded = compile({
    ...model.scenario,
    steps: [...model.scenario.steps, ...Array(300).fill({ audit: model.scenario.hosts[0].name })].reverse(),
  });
  const found = (await sample(crowded, plan)).firstRuns.get('host-blame');
  const later = new AbortController();
  setImmediate(() => later.abort());
  const { trace, cutShort } = await minimise(crowded, (own) => samplerFor(own, plan, found), 'host-blame', later);
  expect(cutShort).toBe(true);
  expect(rerun(compile(trace.scenario), trace)).toMatchObject({ status: 'reproduced', first_difference: null });
});
