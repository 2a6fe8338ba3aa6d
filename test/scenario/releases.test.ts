import { expect, test } from 'vitest';
import { releaseOf } from '../../src/nova/releases.ts';
import { applyOverrides } from '../../src/scenario/overrides.ts';
import { resolveTopology } from '../../src/scenario/resolve.ts';
import { SAMPLE_RELEASES } from '../support.ts';
import { base, boot, load, refusal, size } from './sample.ts';

const scheduling = (options: object) => ({ config: { filter_scheduler: options } });
const on = (release, extra = {}) => load({ release, groups: {}, ...extra });
const settingsOf = ({ scenario }) => resolveTopology(scenario).settings.filter_scheduler;
const OLD = ['RetryFilter', 'RamFilter', 'CoreFilter', 'DiskFilter'];

test.each(SAMPLE_RELEASES)("%s's own options and quirks give no warning", (release) => {
  const { defaults, quirks } = releaseOf(release);
  const { scenario, warnings } = on(release, { config: defaults, quirks });
  expect(warnings).toEqual([]);
  expect(resolveTopology(scenario)).toMatchObject({ settings: defaults, quirks });
});

test.each(OLD)('%s is known before Placement and refused with it', (filter) => {
  const config = scheduling({ enabled_filters: [filter] });
  expect(settingsOf(on('grizzly', config)).enabled_filters).toEqual([filter]);
  expect(refusal(() => on('patched', config))).toContain(`patched has no ${filter}: Placement replaced it.`);
});

test.each([
  ['mitaka', scheduling({ shuffle_best_same_weighed_hosts: true }), 'shuffle_best_same_weighed_hosts'],
  ['mitaka', { config: { quota: { recheck_quota: false } } }, 'quota.recheck_quota'],
  ['mitaka', { config: { workarounds: { disable_group_policy_check_upcall: true } } }, 'check_upcall'],
  ['mitaka', { quirks: { policy_failure_keeps_allocation: true } }, 'quirk policy_failure_keeps_allocation'],
  ['mitaka', { latency: { placement: '1s' } }, 'latency.placement'],
  ['mitaka', scheduling({ weight_classes: 'all_weighers,CPUWeigher' }), 'weigher CPUWeigher'],
  ['grizzly', { config: { DEFAULT: { max_concurrent_builds: 1 } } }, 'max_concurrent_builds'],
  ['grizzly', { groups: { web: { policy: 'anti-affinity' } } }, 'group "web"'],
  ['mitaka', { hosts: base.hosts.map((host) => ({ ...host, leaked: { VCPU: 1 } })) }, "a host's leaked"],
  ['zed', scheduling({ num_instances_weight_multiplier: -1 }), 'num_instances_weight_multiplier'],
  ['zed', scheduling({ image_props_weight_setting: 'os_distro=2' }), 'image_props_weight_setting'],
  ['patched', scheduling({ weight_classes: 'all_weighers,HypervisorVersionWeigher' }), 'HypervisorVersionWeigher'],
  ['zed', { quirks: { forced_host_limits: 'none' } }, 'quirk forced_host_limits'],
  ['patched', { quirks: { tracker_keeps_old_timestamp: true } }, 'quirk tracker_keeps_old_timestamp'],
])('on %s, %j warns and changes nothing', (release, extra, what) => {
  const { scenario, warnings } = on(release, extra);
  expect(warnings).toEqual([expect.stringContaining(`${what} has no effect in ${release}`)]);
  expect(resolveTopology(scenario)).toEqual(resolveTopology(on(release).scenario));
});

test('keys of hosts, aggregates and groups that mitaka lacks are warned of', () => {
  const { scenario, warnings } = on('mitaka', {
    hosts: [{ name: 'h', ...size, reserved_host_cpus: 1 }],
    aggregates: { fast: { hosts: ['h'], metadata: { ram_weight_multiplier: 2 } } },
    groups: { web: { policy: 'anti-affinity', max_server_per_host: 2 } },
  });
  expect(warnings.join()).toMatch(/max_server_per_host has no.*reserved_host_cpus has no.*"fast" has no/);
  const { hosts, groups } = resolveTopology(scenario);
  expect([hosts.get('h').reserved_host_cpus, groups.get('web').max_server_per_host]).toEqual([0, 1]);
});

test('grizzly keeps a group only with its anti-affinity filter, and has no late check', () => {
  const steps = [{ ...boot, group: 'web' }];
  const config = scheduling({ enabled_filters: 'GroupAntiAffinityFilter' });
  const filtered = load({ release: 'grizzly', steps, ...config });
  const { servers, settings } = resolveTopology(filtered.scenario);
  expect(filtered.warnings).toEqual([expect.stringContaining('no late check')]);
  expect(settings.filter_scheduler.enabled_filters).toEqual(['ServerGroupAntiAffinityFilter']);
  expect([servers.get('a').group.name, settings.workarounds.disable_group_policy_check_upcall]).toEqual(['web', true]);
  expect(resolveTopology(load({ release: 'grizzly', steps }).scenario).servers.get('a')).not.toHaveProperty('group');
  expect(refusal(() => load(config))).toContain('Write it as ServerGroupAntiAffinityFilter.');
});

test('--release zed drops the old filters, and all_weighers follows it', () => {
  const old = on(
    'grizzly',
    scheduling({ enabled_filters: [...OLD, 'ComputeFilter'], weight_classes: 'all_weighers,RAMWeigher' }),
  );
  expect(settingsOf(old).weight_classes).toEqual(['RAMWeigher', 'RAMWeigher']);
  const moved = applyOverrides(old.scenario, { release: 'zed' });
  expect(moved.warnings).toEqual(
    OLD.map((name) => `--release zed: zed has no ${name}: Placement replaced it. It is dropped.`),
  );
  expect(settingsOf(moved).enabled_filters).toEqual(['ComputeFilter']);
  expect(settingsOf(moved).weight_classes).toHaveLength(9);
});

test('--release mitaka warns once of what it ignores, and loses none of it', () => {
  const zed = on('zed', scheduling({ shuffle_best_same_weighed_hosts: true })).scenario;
  const moved = applyOverrides(zed, { release: 'mitaka', set: ['scheduler.workers=2'] });
  expect(moved.warnings).toEqual([expect.stringMatching(/^--release mitaka: .*shuffle_best/)]);
  expect(settingsOf(moved)).toEqual(releaseOf('mitaka').defaults.filter_scheduler);
  expect(settingsOf(applyOverrides(moved.scenario, { release: 'zed' })).shuffle_best_same_weighed_hosts).toBe(true);
});

test('--release warns when the filters it keeps leave capacity unchecked', () => {
  const zed = on('zed', scheduling({ enabled_filters: 'ComputeFilter' })).scenario;
  expect(applyOverrides(zed, { release: 'mitaka' }).warnings).toEqual([
    expect.stringContaining('nothing checks capacity'),
  ]);
});

test('warns of what acts only on moves, unless the scenario has one', () => {
  const settings = { quirks: { confirm_sets_no_task: false }, faults: { cleanup_failures: 1 } };
  const steps = [{ boot: 'a', flavor: 'small' }];
  const { scenario, warnings } = on('zed', { ...settings, steps });
  expect(warnings).toEqual([
    expect.stringContaining('quirk confirm_sets_no_task has no effect, since the scenario has no move.'),
    expect.stringContaining('faults.cleanup_failures has no effect, since the scenario has no move.'),
  ]);
  expect(applyOverrides(scenario, { quirks: ['flavors_cleared_late=false'] }).warnings).toEqual([
    expect.stringMatching(/^--quirk flavors_cleared_late=false: .*has no move/),
  ]);
  expect(on('zed', { ...settings, steps: [...steps, { shelve: 'a' }] }).warnings).toEqual([]);
});
