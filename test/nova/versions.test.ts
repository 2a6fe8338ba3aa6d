import { expect, test } from 'vitest';
import { openScenario } from '../../src/cloud/open.ts';
import { assumptionsOf } from '../../src/nova/assumptions.ts';
import { releaseOf } from '../../src/nova/releases.ts';
import { parseScenario } from '../../src/scenario/load.ts';
import { resolveTopology } from '../../src/scenario/resolve.ts';
import { base, load, refusal, size } from '../scenario/sample.ts';

const newest = (filter_scheduler, extra = {}) => load({ release: '2026.1', config: { filter_scheduler }, ...extra });

test.each([
  ['ZED', '26.2.2'],
  ['26', '26.2.2'],
  ['victoria', '22.0.1'],
  ['2025.1', '31.0.0'],
  ['Epoxy', '31.0.0'],
  ['train', '20.6.1'],
  ['2023.1', '27.5.1'],
  ['27.1.0', '27.1.0'],
  ['grizzly', '2013.1'],
  ['2013.1.5', '2013.1.5'],
  ['mitaka', '13.1.4'],
  ['patched', '26.2.2'],
])('%s is Nova %s, and keeps its name', (release, version) => {
  const { scenario, warnings } = load({ release, groups: {} });
  expect([scenario.release, warnings]).toEqual([release.toLowerCase(), []]);
  expect(releaseOf(scenario.release).version).toBe(version);
});

test.each(['austin', 'havana', '2014.1.5', '12', 'newton', 'ocata', '2026.2'])(
  '%s borrows a flow, and says so',
  (release) => {
    expect(load({ release, groups: {} }).warnings).toEqual([expect.stringContaining(`"${release}" is not modelled`)]);
    expect(assumptionsOf(release)[0]).toMatch(/^Nova [0-9].* is assumed to /);
  },
);

test('only a version that was run, or whose own flow is modelled, assumes nothing', () => {
  const own = ['grizzly', 'mitaka', 'victoria', 'zed', '26.2.2', '2025.1', 'patched'];
  const others = ['pike', 'train', '22.4.0', '26.2.1', '27.1.0', '2026.1'];
  expect([...own, ...others].filter((release) => assumptionsOf(release).length === 0)).toEqual(own);
  expect(assumptionsOf('17.0.5').join()).toContain('disables itself');
  expect(assumptionsOf('17.0.6').join()).not.toContain('disables itself');
});

test.each([
  [
    'late_check_counts_as_failed_build',
    '16.1.5 pike 17.0.6 18.0.0 train victoria xena 25.2.1 26.0.0 26.2.0 27.0.0 27.1.0',
    'mitaka 16.1.4 17.0.0 17.0.5 25.3.0 yoga 26.2.1 zed 27.2.0 2023.1 28.0.0 2026.1 patched',
  ],
  ['policy_failure_keeps_allocation', '25.3.0 26.2.1 27.2.0 28.0.0', 'victoria 25.2.1 26.2.0 27.1.0 patched'],
  ['exhausted_retries_stay_in_build', 'essex grizzly 2013.1.2', '2013.1.3 havana queens'],
  ['full_alternates_stay_in_build', '17.0.0 17.0.11 18.2.1 19.0.1', 'pike queens 18.2.2 19.0.2 20.0.0'],
  ['delete_trusts_first_read', 'ocata zed', 'newton patched'],
])('%s follows the stable branches', (quirk, having, lacking) => {
  const all = `${having} ${lacking}`.split(' ');
  expect(all.filter((release) => releaseOf(release).quirks[quirk]).join(' ')).toBe(having);
});

test.each([
  ['RetryFilter', 'grizzly mitaka pike stein'],
  ['AvailabilityZoneFilter', 'grizzly mitaka pike stein train wallaby'],
  ['DiskFilter', 'mitaka'],
  ['BuildFailureWeigher', 'pike stein train wallaby xena 2023.1 2023.2 2025.1'],
  ['CPUWeigher', 'stein train wallaby xena 2023.1 2023.2 2025.1'],
  ['HypervisorVersionWeigher', '2023.2 2025.1'],
  ['ImagePropertiesWeigher', '2025.1'],
])('%s is a default in %s', (name, having) => {
  const isDefault = (release) => {
    const { enabled_filters, weight_classes } = releaseOf(release).defaults.filter_scheduler;
    return [...enabled_filters, ...weight_classes].includes(name);
  };
  const all = 'grizzly mitaka pike stein train wallaby xena 2023.1 2023.2 2025.1'.split(' ');
  expect(all.filter(isDefault).join(' ')).toBe(having);
});

test.each([
  ['carcal', 'Did you mean "caracal"?'],
  ['2026.3', 'Did you mean "2026.1"?'],
  ['99', 'a Nova version such as 27.1.0'],
  ['27.1.0.1', 'unknown release'],
  ['constructor', 'unknown release'],
])('%s is no release', (release, hint) => {
  expect(refusal(() => load({ release }))).toContain(hint);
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
  const early = newest({ image_props_weight_multiplier: 1 }, { release: '2025.1' });
  expect(early.warnings).toEqual([expect.stringContaining('is assumed to work')]);
  expect(load({ aggregates }).warnings).toEqual([expect.stringContaining('has no effect in zed')]);
});

test('warnings speak of the release that runs', () => {
  const config = { filter_scheduler: { num_instances_weight_multiplier: 1 }, libvirt: {} };
  const warningsOn = (release) => openScenario({ ...base, release: 'ocata', config }, { release }).warnings;
  const unmodelled = expect.stringContaining('section libvirt');
  expect(warningsOn(undefined)).toHaveLength(3);
  expect(warningsOn('2026.1')).toEqual([unmodelled]);
  expect(warningsOn('caracal')).toEqual([unmodelled]);
  expect(warningsOn('2026.2')).toEqual([unmodelled, expect.stringMatching(/^--release 2026.2: .* as 33.0.2/)]);
  expect(warningsOn('zed')).toEqual([unmodelled, expect.stringContaining('no effect in zed')]);
  expect(warningsOn('mitaka')).toEqual([unmodelled, expect.stringContaining('no effect in mitaka')]);
});

test('leaked amounts are filled in with zeros, and are never negative', () => {
  const leaking = (leaked) => load({ hosts: [{ name: 'h', ...size, leaked }] });
  const { hosts } = resolveTopology(leaking({ VCPU: 2 }).scenario);
  expect(hosts.get('h').leaked).toEqual({ VCPU: 2, MEMORY_MB: 0, DISK_GB: 0 });
  expect(refusal(() => leaking({ DISK_GB: -1 }))).toContain('DISK_GB must be a whole number');
});
