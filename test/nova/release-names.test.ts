import { expect, test } from 'vitest';
import { openScenario } from '../../src/cloud/open.ts';
import { ignoresOldOptionNames, nearestRelease } from '../../src/nova/release-names.ts';
import { parseScenario } from '../../src/scenario/load.ts';
import { resolveTopology } from '../../src/scenario/resolve.ts';
import { base, load, refusal, size } from '../scenario/sample.ts';

const newest = (filter_scheduler, extra = {}) => load({ release: '2026.1', config: { filter_scheduler }, ...extra });

test.each([
  ['grizzly', ['austin', 'Havana', '2012.2']],
  ['mitaka', ['icehouse', '2014.1.5', 'OCATA', '12']],
  ['zed', ['pike', 'yoga', '25.3.0']],
  ['2026.1', ['antelope', '2024.1', 'Caracal', '29.2.0', '2026.2']],
])('%s stands in for %j, with a notice', (release, names) => {
  for (const name of names) {
    const { scenario, warnings } = load({ release: name, groups: {} });
    expect(scenario.release).toBe(release);
    expect(warnings).toEqual([
      `input: release: release "${name}" is not modelled, so the nearest is used: ${release}.`,
    ]);
  }
});

test.each([
  ['ZED', 'zed'],
  ['26.2.2', 'zed'],
  ['2013.1', 'grizzly'],
  ['Gazpacho', '2026.1'],
  ['33', '2026.1'],
])('%s is %s itself', (name, release) => {
  expect(nearestRelease(name)).toEqual({ release });
});

test.each([
  ['carcal', 'Did you mean "caracal"?'],
  ['2026.3', 'Did you mean "2026.1"?'],
  ['99', 'Modelled: grizzly, mitaka, zed, 2026.1, patched.'],
  ['constructor', 'unknown release'],
])('%s is no release', (release, hint) => {
  expect(refusal(() => load({ release }))).toContain(hint);
});

test('old option names are ignored from Xena on', () => {
  const names = ['mitaka', 'wallaby', '23.2', 'Xena', 'zed', '2024.1', '2026.1', 'patched', 'nonsense'];
  expect(names.filter(ignoresOldOptionNames)).toEqual(['Xena', 'zed', '2024.1', '2026.1', 'patched']);
});

test('2026.1 needs no quotes, and has its own ratios', () => {
  const json = JSON.stringify({ release: 2026.1, ...base });
  for (const text of [json, `release: 2026.1\nhosts: ${JSON.stringify(base.hosts)}`]) {
    const { scenario, warnings } = parseScenario(text, 'a.yaml');
    expect([scenario.release, warnings]).toEqual(['2026.1', []]);
    expect(resolveTopology(scenario).hosts.get('h1')).toMatchObject({
      cpu_allocation_ratio: 4,
      ram_allocation_ratio: 1,
    });
  }
});

test('2026.1 ignores AvailabilityZoneFilter', () => {
  const { scenario, warnings } = newest({ enabled_filters: 'AvailabilityZoneFilter,ComputeFilter' });
  expect(warnings).toEqual([expect.stringContaining('AvailabilityZoneFilter has no effect in 2026.1')]);
  expect(resolveTopology(scenario).settings.filter_scheduler.enabled_filters).toEqual(['ComputeFilter']);
});

test('image weights must be pairs, and need the configured multiplier', () => {
  expect(refusal(() => newest({ image_props_weight_setting: 'os_distro' }))).toContain('property=weight pairs');
  const aggregates = { packed: { hosts: 'h1', metadata: { image_props_weight_multiplier: 2 } } };
  expect(newest({}, { aggregates }).warnings).toEqual([expect.stringContaining('has no effect while')]);
  expect(newest({ image_props_weight_multiplier: 1 }, { aggregates }).warnings).toEqual([]);
  expect(load({ aggregates }).warnings).toEqual([expect.stringContaining('has no effect in zed')]);
});

test('warnings speak of the release that runs', () => {
  const config = { filter_scheduler: { num_instances_weight_multiplier: 1 }, libvirt: {} };
  const warningsOn = (release) => openScenario({ ...base, release: 'yoga', config }, { release }).warnings;
  const unmodelled = expect.stringContaining('section libvirt');
  expect(warningsOn(undefined)).toHaveLength(3);
  expect(warningsOn('2026.1')).toEqual([unmodelled]);
  expect(warningsOn('caracal')).toEqual([unmodelled, expect.stringMatching(/^--release caracal: .* used: 2026.1/)]);
  expect(warningsOn('zed')).toEqual([unmodelled, expect.stringContaining('no effect in zed')]);
  expect(warningsOn('mitaka')).toEqual([unmodelled, expect.stringContaining('no effect in mitaka')]);
});

test('leaked amounts are filled in with zeros, and are never negative', () => {
  const leaking = (leaked) => load({ hosts: [{ name: 'h', ...size, leaked }] });
  const { hosts } = resolveTopology(leaking({ VCPU: 2 }).scenario);
  expect(hosts.get('h').leaked).toEqual({ VCPU: 2, MEMORY_MB: 0, DISK_GB: 0 });
  expect(refusal(() => leaking({ DISK_GB: -1 }))).toContain('DISK_GB must be a whole number');
});
