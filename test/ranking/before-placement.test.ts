import { describe, expect, it } from 'vitest';
import { releaseOf } from '../../src/nova/releases.ts';
import { createRanker, NO_BOUNDS } from '../../src/ranking/ranker.ts';
import { capacityWithoutPlacement, exceededLimits, limitsOf } from '../../src/resources/limits.ts';

// The limits are 8 vCPUs, 6,144 MB and 100 GB.
const host = (name, fields = {}) => ({
  name,
  ...{ vcpus: 4, memory_mb: 4096, disk_gb: 50 },
  ...{ cpu_allocation_ratio: 2, ram_allocation_ratio: 1.5, disk_allocation_ratio: 2 },
  ...{ vcpus_used: 0, memory_mb_used: 0, disk_gb_used: 0, num_io_ops: 0 },
  ...{ up: true, disabled: false, instances: [], aggregates: [] },
  ...fields,
});
const small = { vcpus: 1, memory_mb: 1024, root_gb: 10, ephemeral_gb: 5, swap: 0, extra_specs: {} };
const plain = { flavor: small, image_properties: {}, scheduler_hints: {}, force_hosts: [], ignore_hosts: [] };
const settings = (release, changes = {}) => ({ ...releaseOf(release).defaults.filter_scheduler, ...changes });
const ranker = (release, changes = {}) => createRanker(settings(release, changes), { release });
const names = ({ hosts }) => hosts.map(({ name }) => name);

describe('filters', () => {
  it.each([
    ['RamFilter', { memory_mb_used: 5120 }, {}, true, true],
    ['RamFilter', { memory_mb_used: 5121 }, {}, false, false],
    ['RamFilter', {}, { memory_mb: 4096 }, true, true],
    ['RamFilter', {}, { memory_mb: 4097 }, true, false],
    ['CoreFilter', { vcpus_used: 7 }, {}, true, true],
    ['CoreFilter', { vcpus_used: 8 }, {}, false, false],
    ['CoreFilter', {}, { vcpus: 5 }, true, false],
    ['DiskFilter', { disk_gb_used: 85 }, {}, true, true],
    ['DiskFilter', { disk_gb_used: 86 }, {}, false, false],
    ['DiskFilter', { disk_gb_used: 85 }, { swap: 1 }, true, false],
    ['DiskFilter', {}, { root_gb: 95 }, true, true],
  ])('%s with %j and %j passes: grizzly %s, mitaka %s', (filter, usage, flavor, ...expected) => {
    const request = { ...plain, flavor: { ...small, ...flavor } };
    const passes = (release) => !ranker(release, { enabled_filters: [filter] }).screen(request, 1)(host('h', usage));
    expect([passes('grizzly'), passes('mitaka')]).toEqual(expected);
  });

  it('leave out the hosts already tried, unless the host is forced', () => {
    const request = { ...plain, retry_hosts: ['a'] };
    expect(names(ranker('mitaka').order([host('a'), host('b')], request))).toEqual(['b']);
    expect(names(ranker('grizzly').order([host('a'), host('b')], { ...request, force_hosts: ['a'] }))).toEqual(['a']);
  });

  it("go by the group's hosts for anti-affinity", () => {
    const hosts = [host('listed'), host('holding', { instances: ['m'] })];
    const group = { policy: 'anti-affinity', max_server_per_host: 1, members: ['m'], hosts: ['listed'] };
    expect(names(ranker('mitaka').order(hosts, { ...plain, group }))).toEqual(['holding']);
    expect(names(ranker('zed').order(hosts, { ...plain, group }))).toEqual(['listed']);
  });

  it('all run in every round in grizzly only', () => {
    const hosts = [host('off', { disabled: true })];
    expect(names(ranker('grizzly').order(hosts, plain, 1))).toEqual([]);
    expect(names(ranker('mitaka').order(hosts, plain, 1))).toEqual(['off']);
  });

  it('for capacity are unknown in zed', () => {
    expect(() => ranker('zed', { enabled_filters: ['RamFilter'] })).toThrow('Unknown filter "RamFilter"');
  });
});

describe('limits', () => {
  const enabled_filters = ['RetryFilter', 'RamFilter', 'CoreFilter', 'ComputeFilter', 'DiskFilter'];

  it.each([
    [{}, {}, ['VCPU', 'MEMORY_MB', 'DISK_GB']],
    [{ disk_gb_used: 100 }, {}, ['VCPU', 'MEMORY_MB']],
    [{ up: false }, {}, ['VCPU', 'MEMORY_MB']],
    [{ vcpus_used: 8 }, {}, ['VCPU', 'MEMORY_MB']],
    [{ memory_mb_used: 6144 }, {}, []],
    [{}, { retry_hosts: ['h'] }, []],
    [{}, { ignore_hosts: ['h'] }, []],
    [{}, { force_hosts: ['h'] }, []],
  ])('left on a host with %j by a request with %j are %j', (state, request, limits) => {
    const left = ranker('mitaka', { enabled_filters }).limitsSetOn(host('h', state), { ...plain, ...request }, 0);
    expect(left).toEqual(limits);
  });

  it('follow the enabled filters', () => {
    const byRelease = ['grizzly', 'mitaka', 'zed'].map((release) => limitsOf(settings(release)));
    expect(byRelease).toEqual([['MEMORY_MB'], ['MEMORY_MB', 'DISK_GB'], []]);
  });

  it('refuse a claim only if they are given and passed', () => {
    const all = ['VCPU', 'MEMORY_MB', 'DISK_GB'];
    const brim = { vcpus_used: 7, memory_mb_used: 5120, disk_gb_used: 85 };
    const over = { vcpus_used: 8, memory_mb_used: 5121, disk_gb_used: 86 };
    expect(exceededLimits(host('h'), brim, { ...small, swap: 2048 }, all)).toEqual([]);
    expect(exceededLimits(host('h'), over, small, all)).toEqual(all);
    expect(exceededLimits(host('h'), over, small, ['DISK_GB'])).toEqual(['DISK_GB']);
  });

  it('take the reserve off after the ratio', () => {
    const reserved = { reserved_host_cpus: 0, reserved_host_memory_mb: 512, reserved_host_disk_mb: 3000 };
    expect(capacityWithoutPlacement(host('h', reserved))).toEqual({ VCPU: 8, MEMORY_MB: 5632, DISK_GB: 98 });
  });
});

describe('weighing', () => {
  const free = (...amounts) => amounts.map((mb) => host(`${mb}`, { memory_mb_used: 4096 - mb }));
  const mitaka = ranker('mitaka', { weight_classes: ['RAMWeigher'] });

  it('in grizzly multiplies free MB, of a lone host too', () => {
    const stacking = ranker('grizzly', { ram_weight_multiplier: -2 });
    expect(stacking.order(free(3000, -500), plain).weights).toEqual([1000, -6000]);
    expect(stacking.order(free(100), plain).weights).toEqual([-200]);
  });

  it('in mitaka scales between bounds that only widen', () => {
    const first = mitaka.order(free(4000, 1000), plain);
    expect([first.weights, first.bounds]).toEqual([[1, 0.25], { RAMWeigher: { min: 0, max: 4000 } }]);
    const second = mitaka.order(free(2000, 1000), plain, 0, first.bounds);
    expect(second.weights).toEqual([0.5, 0.25]);
    expect(second.bounds).toBe(first.bounds);
    const third = mitaka.order(free(-1000, -500), plain, 0, first.bounds);
    expect([third.weights, third.bounds]).toEqual([[0.1, 0], { RAMWeigher: { min: -1000, max: 4000 } }]);
    expect(mitaka.explain(free(2000, 1000), plain, 0, third.bounds)).toEqual([
      { host: '2000', weight: 0.6, contributions: new Map([['RAMWeigher', 0.6]]) },
      { host: '1000', weight: 0.4, contributions: new Map([['RAMWeigher', 0.4]]) },
    ]);
  });

  it('in mitaka lets an earlier request change the winner', () => {
    const hosts = [host('ram', { disk_gb_used: 20 }), host('disk', { memory_mb_used: 2048 })];
    const { order } = ranker('mitaka');
    const { bounds } = order([host('huge', { memory_mb: 16384 }), host('h')], plain);
    // Fresh: 1 + 0.6 against 0.5 + 1. Afterwards: 0.25 + 0.6 against 0.125 + 1.
    expect(names(order(hosts, plain))).toEqual(['ram', 'disk']);
    expect(order(hosts, plain, 0, bounds).weights).toEqual([1.125, 0.85]);
    expect(names(order(hosts, plain, 0, bounds))).toEqual(['disk', 'ram']);
  });

  it('in mitaka skips a lone host and ignores multipliers in aggregates', () => {
    const lone = mitaka.order(free(1000), plain);
    expect([lone.weights, lone.bounds]).toEqual([[0], {}]);
    const aggregates = [{ name: 'g', metadata: { ram_weight_multiplier: '9' } }];
    expect(mitaka.order([host('a', { aggregates }), host('b')], plain).weights).toEqual([1, 1]);
  });

  it('in mitaka gives bounds that survive JSON', () => {
    const group = { policy: 'soft-anti-affinity', members: ['m'], hosts: [] };
    const { bounds } = ranker('mitaka').order([host('a'), host('b', { instances: ['m'] })], { ...plain, group });
    expect(bounds.ServerGroupSoftAntiAffinityWeigher).toEqual({ min: -1, max: 0 });
    expect(JSON.parse(JSON.stringify(bounds))).toEqual(bounds);
  });

  it.each(['grizzly', 'zed'])('in %s hands the bounds back', (release) => {
    expect(ranker(release).order(free(1, 2), plain, 0, NO_BOUNDS).bounds).toBe(NO_BOUNDS);
  });
});
