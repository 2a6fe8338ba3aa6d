import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Random } from '../../src/base/random.ts';
import { Nova } from '../../src/bridge/nova.ts';
import { wander } from '../../src/bridge/wander.ts';
import { samplerFor } from '../../src/check/sample.ts';
import { compile } from '../../src/cloud/compile.ts';
import { openScenario, openTrace } from '../../src/cloud/open.ts';
import { traceOf } from '../../src/cloud/tracing.ts';
import { check, explore, replay } from '../../src/library/index.ts';
import { courseLines, replayOnNova } from '../../src/on-nova/replay.ts';
import { runOnNova } from '../../src/on-nova/run.ts';
import { requestText } from '../../src/scenario/requests.ts';
import { record } from '../../src/search/record.ts';
import { drains, unshrunk } from '../nova-test/traces.ts';
import { boot, host, modelOf, SMALL, sandbox } from '../support.ts';

const ONE_BOOT = { hosts: [host('h1')], flavors: SMALL, steps: [boot('a')] };

async function foundIn(scenario, options = {}) {
  const { violations } = await check(scenario, { runs: 100, out: sandbox().folder, ...options });
  return violations[0].trace;
}

function wholeRun(scenario) {
  const explorer = explore(scenario);
  explorer.run();
  return explorer.trace();
}

describe('on Zed', () => {
  let nova: Nova;
  beforeAll(async () => {
    nova = await Nova.start('zed', { onProgress: console.log });
  });
  afterAll(() => nova.stop());
  const replayed = (trace, options = {}) => replayOnNova(nova, openTrace(trace, options));

  it('recasts a trace of an older flow, and says so', async () => {
    const opened = openTrace(await foundIn('masked-fault'));
    const report = await replayOnNova(nova, opened);
    expect(report).toMatchObject({ status: 'reproduced', nova: '26.2.2', recast: 'zed', first_difference: null });
    expect(report.outcome.servers.a.fault).toBe('MaxRetriesExceeded');
    expect(report.explanation).toMatch(/fails to spawn a\n +in nova\.compute\.manager\._build_and_run_instance\n/);
    expect(courseLines(report, opened.scenario).join(' ')).toContain('The trace is of grizzly');
  });

  it("numbers a departure by the trace's own steps, though the model has gained some", async () => {
    const path = 'test/formats/1/corpus/late-check-blame.host-blame.409095.json';
    const { violations } = JSON.parse(readFileSync(path, 'utf8'));
    expect(await replayed(path)).toMatchObject({
      status: 'fixed',
      searched: { nearby: 3, sampled: 1, complete: false },
      violations: [],
      first_difference: { step: violations[0].step, recorded: 'h1 has failed_builds=1', now: 'h1 has failed_builds=0' },
    });
  });

  it('names the step of a violation that Nova does not share, though the two end alike', async () => {
    const { scenario } = openScenario('late-check-blame');
    const model = compile(scenario);
    const runs = Array.from({ length: 100 }, (_, run) =>
      record(model.kernel, samplerFor(model, { seed: 1, strategy: 'portfolio' }, run)),
    );
    const trace = runs
      .map((run) => traceOf(model, run))
      .find(({ violations, outcome }) => violations.length > 0 && outcome.hosts.h1?.failed_builds === 0);
    expect(await replayed(trace)).toMatchObject({
      status: 'fixed',
      first_difference: { step: trace?.violations[0]?.step, now: 'host-blame holds' },
    });
  });

  it('holds a trace without a violation to its outcome', async () => {
    const trace = wholeRun(ONE_BOOT);
    expect(await replayed(trace)).toMatchObject({ status: 'reproduced', recast: null, first_difference: null });
    const other = { ...trace, outcome: { ...trace.outcome, servers: {} } };
    expect(await replayed(other)).toMatchObject({ status: 'diverged', reason: 'Nova ends in another outcome' });
  });

  it('reproduces the race of a parallel drain, and keeps to the limit without a model to follow', async () => {
    const trace = unshrunk(drains('migrate', 2), ({ violations }) => violations[0]?.property === 'anti-affinity');
    expect(await replayed(trace)).toMatchObject({ status: 'reproduced', recast: null, first_difference: null });
    const log = await nova.run(modelOf(drains('migrate', 1)), async (run) => {
      await wander(run, new Random(1, 0));
      return run.log;
    });
    const made = log.flatMap(({ entry }) => (entry ? requestText(entry) : []));
    expect(made.slice(0, 5)).toEqual(['drain h1 by migrate', 'migrate a', 'confirm a', 'migrate c', 'confirm c']);
    expect(made).toContain('migrate b');
  });

  it('does not take a refused boot for a fix', async () => {
    const report = await replayed(await foundIn('failed-cleanup'), { set: ['quota.instances=0'] });
    expect(report).toMatchObject({ status: 'diverged', reason: 'the API now refuses "a"' });
  });

  it('makes the same run for the same seed, and judges it', async () => {
    const warnings: string[] = [];
    const run = () => runOnNova(nova, openScenario('masked-fault'), 3, (told) => warnings.push(...told));
    const report = await run();
    expect(report).toMatchObject({ nova: '26.2.2', seed: 3, violations: [{ property: 'fault-names-cause' }] });
    expect(report.violations[0]?.message).not.toContain('before the first step');
    expect(warnings).toEqual([expect.stringContaining('release grizzly')]);
    expect(await run()).toEqual(report);
  });
});

it('reproduces the masked fault on 2025.1 from the library', async () => {
  const report = await replay(await foundIn('masked-fault'), { nova: '2025.1' });
  expect(report).toMatchObject({ status: 'reproduced', nova: '31.0.0', recast: '2025.1' });
});

it('makes a run from the command line', () => {
  const { json, write } = sandbox();
  expect(json('run', write('one.json', ONE_BOOT), '--nova', 'victoria')).toMatchObject({
    exit: 0,
    nova: '22.0.1',
    outcome: { servers: { a: { status: 'ACTIVE', host: 'h1' } } },
    violations: [],
  });
});

it('tours the late-check blame: there on Victoria, and gone on Zed', () => {
  const { status, stdout } = sandbox().novarace('tour', '--nova');
  expect(stdout).toMatch(/violated on Nova 22\.0\.1.*\n {2}reproduced\n.*Nova 26\.2\.2 first departs.*\n {2}fixed: /s);
  expect(status).toBe(0);
});
