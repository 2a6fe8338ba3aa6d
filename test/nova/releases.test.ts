// What the rows' versions come to in whole runs.

import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { searchSchedules } from '../../properties/suites/search.ts';
import { checkModel } from '../../src/check/check.ts';
import { outcomesOfModel } from '../../src/check/outcomes.ts';
import '../../src/library/vitest.ts';
import { checkLines, outcomesLines } from '../../src/cli/search-results.ts';
import { compile } from '../../src/cloud/compile.ts';
import { openScenario } from '../../src/cloud/open.ts';
import { readConf } from '../../src/import/conf/index.ts';
import { run } from '../../src/library/functions.ts';
import { assumptionsOf } from '../../src/nova/assumptions.ts';
import { simulateScenario } from '../../src/simulate/simulate.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';

const fixture = (name) => fileURLToPath(new URL(`../fixtures/releases/${name}`, import.meta.url));
const modelOn = (source, release, properties = []) =>
  compile(openScenario(source, { release }).scenario, { properties });

/** Where a server ends over some runs: its host, or else its fault or status. */
async function endsOf(server, source, release, runs = 4) {
  const { outcomes } = await outcomesOfModel(modelOn(source, release), { runs, jobs: 1 });
  const ends = outcomes.map(({ outcome }) => outcome.servers[server]);
  return [...new Set(ends.map(({ status, host, fault }) => (status === 'ACTIVE' ? host : (fault ?? status))))].sort();
}

const BIG = { vcpus: 32, memory_mb: 65536, disk_gb: 800 };
const cloud = (hosts, steps, more = {}) => ({ hosts, flavors: SMALL, steps, ...more });

describe('the late check', () => {
  const blames = (release) => {
    const { scenario } = openScenario(fixture('late-blame.yaml'), { release });
    return searchSchedules({ scenario, seed: 1 }, ['host-blame'], 30).firstRuns.has('host-blame');
  };

  it.each(['16.1.5', '17.0.6', 'train', 'victoria', '27.1.0'])('is blamed on the host in %s', (release) => {
    expect(blames(release)).toBe(true);
  });

  it.each(['16.1.4', '25.3.0', '26.2.1', '27.2.0', '28.0.0'])('is not blamed in %s', (release) => {
    expect(blames(release)).toBe(false);
  });

  it.each([
    ['kilo', 'h2'],
    ['liberty', 'RescheduledException'],
  ])('lets a forced member of an affinity group on %s end as %s', async (release, end) => {
    const steps = ['h1', 'h2'].map((name) => boot(`on-${name}`, { group: 'g', availability_zone: `:${name}` }));
    const split = cloud([host('h1'), host('h2')], steps, { groups: { g: { policy: 'affinity' } } });
    expect(await endsOf('on-h2', split, release)).toEqual([end]);
  });
});

describe('a failed build', () => {
  const broken = (more) => cloud([host('h1', { ...BIG, spawn: 'fail' }), host('h2', more)], [boot('a')]);

  it('goes back to the scheduler on pike, where only RetryFilter keeps it off the same host', async () => {
    expect(await endsOf('a', broken(), 'pike')).toEqual(['h2']);
    const filter_scheduler = { enabled_filters: ['ComputeFilter'], build_failure_weight_multiplier: 0 };
    const unfiltered = { ...broken(), config: { filter_scheduler } };
    expect(await endsOf('a', unfiltered, 'pike', 20)).toEqual(['MaxRetriesExceeded']);
    expect(await endsOf('a', unfiltered, 'queens')).toEqual(['h2']);
  });

  it.each([
    ['pike', 'NoValidHost'],
    ['queens', 'MaxRetriesExceeded'],
  ])('that runs out of hosts on %s ends as %s', async (release, fault) => {
    expect(await endsOf('a', broken({ spawn: 'fail' }), release)).toEqual([fault]);
  });

  it('finds a host on pike that was no candidate at first', async () => {
    const steps = [{ parallel: [boot('a'), { enable: 'h2' }] }];
    const late = { ...broken({ disabled: true }), steps };
    const { outcomes } = await outcomesOfModel(modelOn(late, 'pike'), { exhaustive: true });
    expect(outcomes.map(({ outcome }) => outcome.servers.a.host ?? outcome.servers.a.fault).sort()).toEqual([
      'NoValidHost',
      'h2',
    ]);
  });

  it.each([
    ['pike', false],
    ['queens', true],
  ])('of a burst on %s takes an alternate: %s', async (release, takesOne) => {
    const trace = `${sandbox().folder}/t.json`;
    await run(fixture('pike-retries.yaml'), { release, trace });
    const story = readFileSync(trace, 'utf8');
    expect(story).toContain('handed back to be rescheduled');
    expect(story.includes('on its alternate')).toBe(takesOne);
  });
});

it.each([
  ['2023.1', 'plain'],
  ['2023.2', 'zoned'],
])('AvailabilityZoneFilter on %s puts a server of the default zone on %s', async (release, end) => {
  expect(await endsOf('a', fixture('antelope-az.yaml'), release)).toEqual([end]);
});

it.each([
  ['wallaby', undefined, 'h1'],
  ['wallaby', true, 'h2'],
  ['xena', undefined, 'h2'],
  ['xena', false, 'h1'],
])('without that filter, %s with the zone option %s boots on %s', async (release, option, end) => {
  const hosts = [host('h1', BIG), host('h2', { availability_zone: 'edge' })];
  const config = {
    scheduler: { query_placement_for_availability_zone: option },
    filter_scheduler: { enabled_filters: ['ComputeFilter'] },
  };
  expect(await endsOf('a', cloud(hosts, [boot('a', { availability_zone: 'edge' })], { config }), release)).toEqual([
    end,
  ]);
});

it.each([
  ['stein', 'h1'],
  ['train', 'NoValidHost'],
])('a boot forced on a disabled host of %s ends as %s', async (release, end) => {
  const forced = boot('a', { availability_zone: ':h1' });
  expect(await endsOf('a', cloud([host('h1', { disabled: true })], [forced]), release)).toEqual([end]);
  expect(await endsOf('a', cloud([host('h1')], [{ disable: 'h1' }, forced]), release)).toEqual([end]);
  expect(await endsOf('a', cloud([host('h1')], [{ disable: 'h1' }, boot('a')]), release)).toEqual(['NoValidHost']);
});

it.each([
  ['ussuri', 'h2'],
  ['victoria', 'h1'],
])('after a large soft-affinity group, %s puts the second member of a small one on %s', async (release, end) => {
  const resident = (name, flavor, group) => ({ name, flavor, group, host: 'h1' });
  const size = { vcpus: 64, memory_mb: 65536, disk_gb: 2000 };
  const scenario = {
    config: {
      quota: { instances: -1, server_group_members: -1, ram: -1 },
      scheduler: { workers: 1 },
      filter_scheduler: { soft_affinity_weight_multiplier: 2 },
    },
    hosts: [host('h1', size), host('h2', size)],
    flavors: { small: { vcpus: 1, memory_mb: 1024, root_gb: 10 }, fat: { vcpus: 1, memory_mb: 32768, root_gb: 10 } },
    groups: { old: { policy: 'soft-affinity' }, new: { policy: 'soft-affinity' } },
    servers: [
      ...Array.from({ length: 10 }, (_, at) => resident(`o${at}`, 'small', 'old')),
      resident('n0', 'fat', 'new'),
    ],
    steps: [boot('o', { group: 'old' }), boot('n1', { group: 'new' })],
  };
  expect(await endsOf('n1', scenario, release)).toEqual([end]);
});

it.each([
  ['rocky', 'h1'],
  ['stein', 'h2'],
])("with an aggregate's multiplier, %s boots on %s", async (release, end) => {
  const aggregates = { favoured: { hosts: ['h2'], metadata: { ram_weight_multiplier: '100' } } };
  expect(await endsOf('a', cloud([host('h1', BIG), host('h2')], [boot('a')], { aggregates }), release)).toEqual([end]);
});

it.each([
  ['queens', 'NoValidHost'],
  ['rocky', 'h1'],
])('with max_server_per_host 2, a second member on %s ends as %s', async (release, end) => {
  const groups = { g: { policy: 'anti-affinity', max_server_per_host: 2 } };
  const steps = ['a', 'b'].map((name) => boot(name, { group: 'g' }));
  expect(await endsOf('b', cloud([host('h1')], steps, { groups }), release)).toEqual([end]);
});

it.each([
  ['29.4.0', 'h1'],
  ['30.0.0', 'NoValidHost'],
])('a key that starts with filter_tenant_id makes a stranger on %s end as %s', async (release, end) => {
  expect(await endsOf('a', fixture('tenant-prefix.yaml'), release)).toEqual([end]);
});

it('knows the filters and options of each release by name', () => {
  expect(openScenario(fixture('queens-retryfilter.yaml'), {}).warnings).toEqual([]);
  expect(openScenario(fixture('queens-retryfilter.yaml'), { release: 'ussuri' }).warnings).toEqual([]);
  expect(openScenario(fixture('queens-retryfilter.yaml'), { release: 'victoria' }).warnings).toEqual([
    expect.stringContaining('victoria has no RetryFilter'),
  ]);
  expect(openScenario(fixture('new-options.yaml'), {}).warnings).toEqual(
    Array(2).fill(expect.stringContaining('is not modelled')),
  );
});

it.each([
  [readFileSync(fixture('soft-old.conf'), 'utf8'), 'rocky', 'stein'],
  ['[DEFAULT]\nscheduler_max_attempts = 5', 'wallaby', 'xena'],
  ['[DEFAULT]\ninitial_cpu_allocation_ratio = 2', 'stein', 'rocky'],
])('%j is imported for %s, but not for %s', (text, reading, ignoring) => {
  const sectionsOn = (release) => Object.keys(readConf([{ path: 'nova.conf', text }], { release }).config);
  expect([sectionsOn(reading).length, sectionsOn(ignoring).length]).toEqual([1, 0]);
});

it('says in every verdict what is assumed of the release', async () => {
  const train = { ...cloud([host('h1')], [boot('a')]), release: 'Train' };
  const assumed = assumptionsOf('train').join(' ');
  const few = { runs: 2, jobs: 1 };
  const flat = (lines) => lines.join(' ').replace(/\s+/g, ' ');
  const model = modelOn(train, undefined, ['capacity']);
  expect(flat(checkLines(await checkModel(model, few)))).toContain(assumed);
  expect(flat(outcomesLines(await outcomesOfModel(model, few)))).toContain(assumed);
  const proof = await checkModel(model, { exhaustive: true });
  expect(proof.exhaustive.bounds).toMatch(/^train, .* Nova 20.6.1 .train. is assumed/);
  expect(flat(checkLines(proof)).split(assumed)).toHaveLength(2);
  const varied = { ...few, vary: [['release', ['zed', 'train']]] };
  expect((await simulateScenario({ source: train, options: {} }, varied)).assumptions).toContain(assumed);
  await expect(expect(train).toViolate('capacity', few)).rejects.toThrow(assumptionsOf('train')[0]);

  const { novarace, write } = sandbox();
  novarace('run', write('s.json', train), '--trace', 't.json');
  expect(flat([novarace('replay', 't.json').stdout])).toContain(assumed);
});
