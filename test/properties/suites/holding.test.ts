import { describe, expect, it } from 'vitest';
import { HOLDING_SUITES } from '../../../properties/suites/holding.ts';
import { judge, runSuite } from '../../../properties/suites/search.ts';
import { EVERY_FIX } from '../../../src/nova/quirks.ts';
import { toScenario } from '../../../src/scenario/load.ts';

it('shrinks a failure in scenario and schedule, and explains it', () => {
  const options = { release: 'patched', quirks: { delete_counts_as_failed_build: true } } as const;
  const suite = { name: 'planted', options, properties: ['host-blame'] };
  const { failure = '' } = runSuite(suite, { seed: 1, scenarios: 1000, runsEach: 10 });
  expect(failure).toMatch(/^host-blame is violated/);
  expect(failure).toContain('--quirk delete_counts_as_failed_build=false');
  const scenario = JSON.parse(failure.split('Scenario: ')[1]);
  expect(scenario.hosts).toHaveLength(1);
  expect(scenario.steps).toMatchObject([{ parallel: [{ boot: expect.any(String) }, { delete: expect.any(String) }] }]);
});

describe('a stock suite', () => {
  const zed = HOLDING_SUITES.find(({ name }) => name === 'zed');
  const verdictOn = (changes, seed = 1, runs = 60) => {
    const written = {
      hosts: [{ name: 'h', count: 2, vcpus: 8, memory_mb: 16384, disk_gb: 200 }],
      flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } },
      groups: { g: { policy: 'anti-affinity' } },
      ...changes,
    };
    return judge({ scenario: toScenario(written, 'test').scenario, seed }, zed, runs);
  };
  // On zed, every run of this boot stays in BUILD.
  const onDeadHost = {
    hosts: [
      { name: 'h', count: 2, vcpus: 8, memory_mb: 16384, disk_gb: 200 },
      { name: 'dead', up: false, vcpus: 8, memory_mb: 16384, disk_gb: 200 },
    ],
    steps: [
      { boot: 'stuck', flavor: 'small', availability_zone: ':dead' },
      { boot: 'a', flavor: 'small', group: 'g', burst: 2 },
    ],
  };
  // No quirk's fix brings the late check back.
  const planted = { config: { workarounds: { disable_group_policy_check_upcall: true } } };

  it('excuses what fixing the quirks cures, and searches on', () => {
    const { failure, excused, tally } = verdictOn(onDeadHost);
    expect(failure).toBeUndefined();
    expect([...excused]).toContain('no-stuck-build');
    expect(tally.runs).toBeGreaterThan(1);
  });

  it('does not excuse a bug that no quirk causes', () => {
    const { failure } = verdictOn({ ...planted, steps: onDeadHost.steps.slice(1) });
    expect(failure.property).toBe('anti-affinity');
  });

  it('finds that bug behind a violation that it excuses, and shows it with the quirks fixed', () => {
    const { failure } = verdictOn({ ...planted, ...onDeadHost });
    expect(failure.property).toBe('anti-affinity');
    expect(failure.model.scenario.quirks).toEqual(EVERY_FIX);
  });

  it('searches the fixed scenario too, and so finds what a replay alone would pass', () => {
    const isFoundAfterExcuse = (seed) => {
      const { excused, failure } = verdictOn({ ...planted, ...onDeadHost }, seed, 1);
      // With only one run, an excuse means that its replay passed.
      return excused.size > 0 && failure?.property === 'anti-affinity';
    };
    expect([...Array(30).keys()].some(isFoundAfterExcuse)).toBe(true);
  });
});
