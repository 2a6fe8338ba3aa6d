import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkModel } from '../../src/check/check.ts';
import { mergeChecks } from '../../src/check/merge.ts';
import { checkExitCode, checkLines } from '../../src/cli/search-results.ts';
import { check } from '../../src/library/index.ts';
import { boot, host, modelOf, SMALL, sandbox, withResident } from '../support.ts';

const cloud = (more) => ({ release: 'patched', hosts: [host('h1'), host('h2')], flavors: SMALL, ...more });
const resident = (name, on, more = {}) => ({ name, flavor: 'small', host: on, ...more });
const members = (...names) => names.map((name) => boot(name, { group: 'g' }));
const grouped = (policy, more) => cloud({ groups: { g: { policy } }, ...more });
const proof = (scenario, properties?) => checkModel(modelOf(scenario, { properties }), { exhaustive: true });

const OVER_QUOTA = cloud({
  config: { quota: { instances: 1 } },
  servers: [resident('old', 'h1')],
  steps: [{ parallel: [boot('a'), boot('b')] }],
});

describe('a search in which no boot reaches a host', () => {
  const huge = { flavors: { small: { ...SMALL.small, memory_mb: 40_000 } }, steps: [boot('a')] };
  const down = { hosts: [host('h1', { up: false })], steps: [boot('a', { count: 2 })] };

  it.each([
    ['a, b: refused by the quota (TooManyInstances)', OVER_QUOTA],
    ['a: NoValidHost, as Placement offered no host with room', cloud(huge)],
    ['a: NoValidHost, as RamFilter removed 2 hosts', cloud({ ...huge, release: 'mitaka' })],
    ['a-1, a-2: NoValidHost, as ComputeFilter removed 1 host', cloud(down)],
  ])('gives no verdict, and says: %s', async (why, scenario) => {
    for (const settings of [{ exhaustive: true }, { runs: 5 }]) {
      const report = await checkModel(modelOf({ ...scenario, expect: ['capacity'] }), settings);
      expect(report).toMatchObject({ verdict: 'no-violation-found', missing: [] });
      expect(report.no_verdict).toBe(`no boot reached a host in any run. ${why}`);
      expect(checkExitCode(report)).toBe(3);
    }
  });

  it('still reports a violation', async () => {
    const servers = ['x', 'y'].map((name) => resident(name, 'h1', { group: 'g' }));
    const report = await proof(grouped('anti-affinity', { ...OVER_QUOTA, servers }), ['anti-affinity']);
    expect(report).toMatchObject({ verdict: 'violated', no_verdict: null, unexercised: [] });
  });

  it('exits with 3, and is an error in JUnit', () => {
    const { novarace, write, folder } = sandbox();
    const { status, stdout } = novarace('check', write('s.json', OVER_QUOTA), '--exhaustive', '--junit', 'j.xml');
    expect(status).toBe(3);
    expect(stdout).toMatch(/^No verdict: no boot reached a host/);
    const xml = readFileSync(join(folder, 'j.xml'), 'utf8');
    expect(xml).toContain('<error type="no-verdict" message="no boot reached a host');
    expect(xml).not.toContain('system-out');
  });
});

describe('a property', () => {
  const pair = { steps: [{ parallel: members('a', 'b') }] };
  const broken = { hosts: [host('h1', { spawn: 'fail' })] };
  const one = { steps: [boot('a')] };

  it.each([
    ['affinity', 'the scenario has no affinity group', grouped('anti-affinity', pair)],
    ['affinity', 'the release ignores affinity groups', grouped('affinity', { ...pair, release: 'grizzly' })],
    ['affinity', 'was ever ACTIVE', grouped('affinity', { ...pair, ...broken })],
    ['affinity', 'enough members', grouped('affinity', { steps: [...members('a'), boot('b')] })],
    [
      'anti-affinity',
      'enough members',
      grouped('anti-affinity', { steps: members('a', 'b').toSpliced(1, 0, { delete: 'a' }) }),
    ],
    [
      'anti-affinity',
      'enough members',
      cloud({ ...pair, groups: { g: { policy: 'anti-affinity', max_server_per_host: 2 } } }),
    ],
    ['soft-policy-honoured', 'no soft group', grouped('affinity', pair)],
    ['quota', 'no quota could be reached', cloud(one)],
    [
      'fault-names-cause',
      'no driver failed',
      cloud({ ...one, hosts: [host('h1'), host('h2', { spawn: 'fail', disabled: true })] }),
    ],
    ['host-blame', 'no build failed', cloud(one)],
    ['host-blame', 'counts no failed builds', cloud({ ...one, ...broken, release: 'mitaka' })],
    ['forced-host-consistent', 'no forced boot', cloud(one)],
    ['no-leaked-allocation', 'no Placement', cloud({ ...one, release: 'mitaka' })],
    ['capacity', 'no host held anything', cloud({})],
  ])('is not proved with nothing to act on: %s, %s', async (property, reason, scenario) => {
    const report = await proof(scenario, [property]);
    expect(report).toMatchObject({
      verdict: 'no-violation-found',
      no_verdict: expect.stringContaining(reason),
      unexercised: [{ property, reason: expect.stringContaining(reason) }],
    });
  });

  it.each([
    ['anti-affinity', 'a member is turned away', grouped('anti-affinity', { ...pair, hosts: [host('h1')] })],
    [
      'affinity',
      'a member joins a resident',
      grouped('affinity', { servers: [resident('x', 'h1', { group: 'g' })], steps: members('a') }),
    ],
    ['soft-policy-honoured', 'two members boot', grouped('soft-anti-affinity', { steps: members('a', 'b') })],
    ['quota', 'one of two is refused', cloud({ config: { quota: { instances: 1 } }, steps: [boot('a'), boot('b')] })],
    ['fault-names-cause', 'a fault is injected', cloud({ ...one, faults: { spawn_failures: 1 } })],
    ['host-blame', 'a late check fails', grouped('anti-affinity', pair)],
    ['forced-host-consistent', 'a boot is forced', cloud({ steps: [boot('a', { availability_zone: 'nova:h1' })] })],
  ])('is proved when it had something: %s, %s', async (property, _, scenario) => {
    expect(await proof(scenario, [property])).toMatchObject({ verdict: 'proved', no_verdict: null, unexercised: [] });
  });

  it('is proved of a scenario with no steps only if its servers bear on it', async () => {
    const servers = [resident('x', 'h1', { group: 'g' }), resident('y', 'h2', { group: 'g' })];
    const report = await proof(grouped('anti-affinity', { servers }));
    expect(checkLines(report).slice(0, 2)).toEqual([
      'Proved: capacity, anti-affinity.',
      expect.stringMatching(/^Nothing to act on: affinity \(/),
    ]);
    expect(checkExitCode(report)).toBe(0);
  });
});

describe('merge', () => {
  async function shardsOf(model, count) {
    const reports = [];
    for (let index = 1; index <= count; index++)
      reports.push(await checkModel(model, { runs: count, shard: { index, count } }));
    return reports;
  }
  const merged = (reports) => mergeChecks(reports.map((report) => ({ path: 'shard', tag: report.shard, report })));

  it('gives the verdict that no single shard can', async () => {
    const shards = await shardsOf(modelOf(OVER_QUOTA), 2);
    expect(shards.map(checkExitCode)).toEqual([0, 0]);
    expect(merged(shards).no_verdict).toContain('refused by the quota');
  });

  it('counts what any shard exercised', async () => {
    const scenario = cloud({ steps: [boot('a')], faults: { spawn_failures: 1 } });
    const shards = await shardsOf(modelOf(scenario, { properties: ['fault-names-cause'] }), 12);
    expect(new Set(shards.map(({ unexercised }) => unexercised.length))).toEqual(new Set([0, 1]));
    expect(merged(shards)).toMatchObject({ no_verdict: null, unexercised: [] });
  });

  it('takes the shards of release 0.1.0, which do not say what they exercised', async () => {
    const old = (await shardsOf(modelOf(cloud({ steps: [boot('a')] })), 2)).map(
      ({ no_verdict, unexercised, shard: { unmet_needs, unplaced, ...shard }, ...report }) => ({ ...report, shard }),
    );
    expect(merged(old)).toMatchObject({ runs: 2, no_verdict: null, unexercised: [] });
  });
});

describe('a scenario of residents and moves', () => {
  it.each([
    [[{ evacuate: 'a' }], 'evacuate a: refused with ComputeServiceInUse'],
    [[{ disable: 'h2' }, { migrate: 'a', host: 'h2' }], 'migrate a to h2: NoValidHost, as Placement offered no host'],
    [[{ drain: 'h2' }], 'There was no server to move'],
  ])('has no verdict if no move of %j reaches a host', async (steps, why) => {
    const report = await proof(withResident(steps));
    expect(report.no_verdict).toContain(`no move reached a host in any run. ${why}`);
    expect(checkExitCode(report)).toBe(3);
  });

  it.each([[[{ shelve: 'a' }]], [[{ live_migrate: 'a' }, { confirm: 'a' }]]])('is proved for %j', async (steps) => {
    const report = await proof(withResident(steps, { release: 'patched' }));
    expect(report.verdict).toBe('proved');
    expect(report.unexercised.map(({ property }) => property)).not.toContain('guest-survives');
  });

  it('leaves a property of moves nothing to act on where there is none', async () => {
    const report = await proof(withResident([boot('b')]), ['usage-tracked']);
    expect(report.no_verdict).toContain('usage-tracked (no move was accepted)');
  });
});

describe('a scenario of boots and moves', () => {
  const refused = withResident([boot('b'), { evacuate: 'b' }], { release: 'patched' });
  const full = { release: 'patched', config: { quota: { instances: 1 } } };

  it.each([
    [refused, 'no move reached a host in any run. evacuate b: refused with ComputeServiceInUse'],
    [
      withResident([boot('b'), { live_migrate: 'a' }], full),
      'no boot reached a host in any run. b: refused by the quota (TooManyInstances)',
    ],
    [
      withResident([boot('b'), { confirm: 'a' }], full),
      'no boot or move reached a host in any run. b: refused by the quota (TooManyInstances); confirm a: refused with InstanceInvalidState',
    ],
  ])('has no verdict unless some of each reach a host: %#', async (scenario, why) => {
    const report = await proof(scenario);
    expect(report).toMatchObject({ verdict: 'no-violation-found', no_verdict: why });
    expect(checkExitCode(report)).toBe(3);
  });

  it('has a verdict if only properties that judge a refusal are checked', async () => {
    const nowhere = withResident([boot('b'), { disable: 'h2' }, { migrate: 'a', host: 'h2' }], { release: 'patched' });
    expect((await proof(nowhere)).no_verdict).toContain('no move reached a host');
    expect((await proof(nowhere, ['refusal-harmless'])).verdict).toBe('proved');
    const plugins = [{ properties: { refuses: { when: 'at-rest', check: () => undefined } } }];
    const own = { plugins, properties: ['refuses'], exhaustive: true, out: null };
    expect((await check(refused, own)).verdict).toBe('proved');
    expect((await check(withResident([{ drain: 'h2' }]), own)).no_verdict).toContain('There was no server to move');
  });
});

it('does not speak of boots alone when a scenario only shelves', async () => {
  const scenario = cloud({ servers: [resident('x', 'h1')], steps: [{ shelve: 'x' }] });
  const { no_verdict, unexercised } = await checkModel(modelOf(scenario), { runs: 1 });
  expect(no_verdict).toBeNull();
  expect(unexercised).toContainEqual({
    property: 'attempt-limit',
    reason: 'no boot, resize, migration or evacuation reached a host',
  });
});
