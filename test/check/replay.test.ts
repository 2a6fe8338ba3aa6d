import { cpSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { modelForTrace, rerun } from '../../src/check/replay.ts';
import { openTrace } from '../../src/cloud/open.ts';
import { check, loadScenario, replay } from '../../src/library/index.ts';
import { statusText } from '../../src/report/replay-status.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';

const stored = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const member = (name: string, more = {}) => boot(name, { group: 'web', ...more });
const UNCHECKED = { workarounds: { disable_group_policy_check_upcall: true } };
const RACY = {
  name: 'web',
  config: UNCHECKED,
  hosts: [host('h', { count: 2 })],
  flavors: SMALL,
  groups: { web: { policy: 'anti-affinity' } },
  steps: [boot('first'), { parallel: [member('a'), member('b')] }],
};

async function saved(scenario) {
  const corpus = sandbox().folder;
  await check(scenario, { corpus, out: null, runs: 30 });
  return async (change) => (await check({ ...scenario, ...change }, { corpus, out: null, runs: 1 })).corpus[0];
}

describe('a saved race', () => {
  it('has diverged, and is not fixed, when what it rests on does not run', async () => {
    const after = await saved(RACY);
    for (const [change, reason] of [
      [{ steps: [boot('first')] }, /"boot [ab]" did not run/],
      [{ steps: [boot('first'), member('a'), member('b')] }, /no longer comes together|did not run/],
      [{ steps: [boot('first'), { parallel: [member('a'), boot('b')] }] }, /"boot b" has changed/],
      [{ groups: { web: { policy: 'soft-anti-affinity' } } }, /has changed/],
      [{ config: { ...UNCHECKED, quota: { instances: 1 } } }, /the API now refuses/],
      [{ hosts: [host('h', { count: 2, vcpus: 1, cpu_allocation_ratio: 0.5 })] }, /no request reaches a host/],
      [{ hosts: [host('h', { count: 2, spawn: 'fail' })] }, /is in another state/],
    ]) {
      expect(await after(change)).toMatchObject({
        status: 'diverged',
        reason: expect.stringMatching(reason),
        searched: null,
      });
    }
    expect(await after({ config: {} })).toMatchObject({
      status: 'fixed',
      reason: null,
      searched: { nearby: expect.any(Number) },
    });
  });

  it('has diverged without its fault, or the server that was there', async () => {
    const stuck = { name: 'stuck', hosts: [host('h')], flavors: SMALL, steps: [boot('a')] };
    const lost = await saved({ ...stuck, faults: { lost_messages: 1 } });
    expect((await lost({ faults: {} })).reason).toContain('lost_messages');
    const servers = [{ name: 'old', host: 'h', flavor: 'small', group: 'web' }];
    const forced = [member('a', { availability_zone: 'nova:h' })];
    const beside = await saved({ ...RACY, hosts: [host('h')], servers, steps: forced });
    expect((await beside({ servers: [] })).reason).toContain('"old"');
  });

  it('runs cold if it is of format 1, unless the scenario says otherwise', async () => {
    const corpus = sandbox().folder;
    cpSync(stored('formats/1/corpus'), corpus, { recursive: true });
    const { scheduler_cache: _, ...scenario } = loadScenario('late-check-blame');
    const cacheOf = async (given) => {
      const { violations } = await check(given, { corpus, out: sandbox().folder, runs: 1 });
      return JSON.parse(readFileSync(violations[0].trace, 'utf8')).scenario.scheduler_cache;
    };
    expect(await cacheOf(scenario)).toBe('cold');
    expect(await cacheOf({ ...scenario, scheduler_cache: 'warm' })).toBe('warm');
  });
});

describe('a replay', () => {
  it('finds a violation that an option has only made rare', () => {
    const opened = openTrace(stored('fixtures/verdicts/false-fixed.json'), {
      set: ['DEFAULT.max_concurrent_builds=1'],
    });
    expect(rerun(modelForTrace(opened, opened.trace), opened.trace).status).toBe('reproduced');
  });

  it('says how far it looked', async () => {
    const report = await replay(stored('formats/1/check.json'), {
      quirks: { late_check_counts_as_failed_build: false },
    });
    expect(report).toMatchObject({ status: 'fixed', searched: { nearby: 300, complete: true } });
    expect(statusText(report)).toContain('every interleaving');
    expect(statusText({ ...report, searched: { nearby: 300, sampled: 2000, complete: false } })).toMatch(
      /300 near it and 2,000 sampled runs.*no proof/,
    );
  });

  it('sees no difference in the steps that the model has gained, but sees one in a story', async () => {
    const trace = JSON.parse(readFileSync(stored('formats/1/check.json'), 'utf8'));
    const opened = openTrace(trace);
    const { recording, first_difference } = rerun(modelForTrace(opened, opened.trace), opened.trace);
    expect(recording.entries.length).toBeGreaterThan(trace.choices.length);
    expect(first_difference).toBeNull();
    const index = trace.events.findLastIndex(({ says }) => says);
    trace.events[index].says[0].text = 'something else';
    expect((await replay(trace)).first_difference).toMatchObject({
      step: index + 1,
      recorded: expect.stringContaining('something else'),
    });
  });
});

it('shows no difference where format 1 had a restarted scheduler read its lists late', async () => {
  const report = await replay(stored('fixtures/verdicts/restarted-scheduler.json'));
  expect(report).toMatchObject({ status: 'reproduced', first_difference: null });
});

it('names the other quirk that breaks a property, in the fix of a report and in a replay with that fix', async () => {
  const { violations } = await check('confirm-meets-revert', {
    properties: ['guest-survives'],
    runs: 150,
    jobs: 1,
    out: sandbox().folder,
  });
  const [{ trace, explanation }] = violations;
  expect(explanation.replace(/\s+/g, ' ')).toContain(
    'with --quirk confirm_sets_no_task=false the property holds in this run, but another run still violates it, ' +
      'and needs --quirk admission_trusts_first_read=false too.',
  );
  expect(await replay(trace)).not.toHaveProperty('other_quirk');
  const { diagnosis, ...undiagnosed } = JSON.parse(readFileSync(trace, 'utf8'));
  for (const recorded of [trace, undiagnosed]) {
    const report = await replay(recorded, { quirks: { confirm_sets_no_task: false } });
    expect(report).toMatchObject({ status: 'reproduced', other_quirk: 'admission_trusts_first_read' });
    expect(statusText(report)).toContain('through admission_trusts_first_read');
  }
});
