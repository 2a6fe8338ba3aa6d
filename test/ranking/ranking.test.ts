import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { releaseOf } from '../../src/nova/releases.ts';
import { FILTER_NAMES } from '../../src/ranking/filters/built-in.ts';
import { rank } from '../../src/ranking/rank.ts';
import { createRanker, pickWindows } from '../../src/ranking/ranker.ts';
import { WEIGHER_NAMES } from '../../src/ranking/weighers/built-in.ts';
import { descendingOrder } from '../../src/ranking/weighers/sorting.ts';
import { readVectors } from '../vectors/read.ts';

const defaults = releaseOf('zed').defaults.filter_scheduler;
const names = (ranking) => ranking.hosts.map(({ name }) => name);

function host(name, fields = {}) {
  const size = { vcpus: 16, memory_mb: 32768, disk_gb: 500, cpu_allocation_ratio: 1 };
  const usage = { vcpus_used: 0, memory_mb_used: 0, disk_gb_used: 0, num_io_ops: 0, failed_builds: 0 };
  return { name, ...size, ...usage, up: true, disabled: false, instances: [], aggregates: [], ...fields };
}

const request = {
  flavor: { name: 'small', extra_specs: {} },
  image_properties: {},
  scheduler_hints: {},
  force_hosts: [],
  ignore_hosts: [],
};

describe('a ranker', () => {
  const group = { policy: 'anti-affinity', max_server_per_host: 1, members: ['a', 'b'], hosts: [] };

  it('runs only the filters that depend on earlier picks after the first round', () => {
    const hosts = [host('off', { disabled: true }), host('taken', { instances: ['a'] }), host('free')];
    const ranker = createRanker(defaults);
    expect(names(ranker.order(hosts, { ...request, group }))).toEqual(['free']);
    expect(names(ranker.order(hosts, { ...request, group }, 1))).toEqual(['off', 'free']);
  });

  it('lets an anti-affinity member back onto a host that lists it', () => {
    const hosts = [host('both', { instances: ['a', 'b'] }), host('other', { instances: ['b'] })];
    expect(names(createRanker(defaults).order(hosts, { ...request, group, server: 'a' }))).toEqual(['both']);
  });

  it('puts a host with no zone in the default zone', () => {
    const ranker = createRanker({ ...defaults, enabled_filters: ['AvailabilityZoneFilter'] }, { defaultZone: 'east' });
    expect(names(ranker.order([host('h')], { ...request, availability_zone: 'east' }))).toEqual(['h']);
    expect(names(ranker.order([host('h')], { ...request, availability_zone: 'nova' }))).toEqual([]);
  });

  it('runs an extra filter last, unless the settings place it', () => {
    const filters = new Map([['Never', () => false]]);
    const reason = (enabled_filters) =>
      createRanker({ ...defaults, enabled_filters }, { filters }).explain([host('h', { up: false })], request);
    expect(reason(['ComputeFilter'])).toEqual([{ host: 'h', rejectedBy: 'ComputeFilter' }]);
    expect(reason(['Never', 'ComputeFilter'])).toEqual([{ host: 'h', rejectedBy: 'Never' }]);
    expect(reason([])).toEqual([{ host: 'h', rejectedBy: 'Never' }]);
  });

  it('scales an extra weigher from smallest to largest, and explains the totals', () => {
    const weighers = new Map([['PreferFull', { weigh: (each) => each.memory_mb_used, multiplier: 4 }]]);
    const ranker = createRanker({ ...defaults, weight_classes: ['RAMWeigher'] }, { weighers });
    const hosts = [
      host('roomy', { memory_mb_used: 16384 }),
      host('dead', { up: false }),
      host('full', { memory_mb_used: 24576 }),
    ];
    expect(ranker.order(hosts, request)).toEqual({ hosts: [hosts[2], hosts[0]], weights: [4.5, 1], bounds: {} });
    expect(ranker.explain(hosts, request)).toEqual([
      { host: 'roomy', weight: 1, contributions: new Map([['RAMWeigher', 1]]) },
      { host: 'dead', rejectedBy: 'ComputeFilter' },
      { host: 'full', weight: 4.5, contributions: new Map(Object.entries({ RAMWeigher: 0.5, PreferFull: 4 })) },
    ]);
  });

  it('names an extra weigher that returns no number', () => {
    const ranker = createRanker(defaults, { weighers: new Map([['Odd', { weigh: () => Number.NaN, multiplier: 1 }]]) });
    expect(() => ranker.order([host('a'), host('b')], request)).toThrow('Weigher "Odd" gave host "a" the value NaN');
  });
});

describe('rank', () => {
  it.each(['__proto__', 'constructor', 'RamFilter'])('refuses the unknown class %s', (name) => {
    expect(() => rank({ config: { enabled_filters: [name] }, hosts: [] })).toThrow(`Unknown filter "${name}"`);
    expect(() => rank({ config: { weight_classes: [name] }, hosts: [] })).toThrow(`Unknown weigher "${name}"`);
  });

  it('keeps rank order whatever the hosts are called', () => {
    const hosts = ['10', '__proto__', '2'].map((name, index) => ({ name, vcpus_used: 4 * index }));
    const { weights, rejectedBy } = rank({ hosts: [...hosts, { name: 'constructor', up: false }] });
    expect(JSON.stringify(weights)).toBe('{"10":3,"__proto__":2.75,"2":2.5}');
    expect(Object.entries(rejectedBy)).toEqual([['constructor', 'ComputeFilter']]);
  });

  it('sees metadata that was edited between calls', () => {
    const metadata = { instance_type: 'large' };
    const config = { enabled_filters: ['AggregateTypeAffinityFilter'] };
    const input = { config, hosts: [{ name: 'h', aggregates: [{ name: 'a', metadata }] }] };
    expect(rank(input).passed).toEqual([]);
    metadata.instance_type = 'small';
    expect(rank(input).passed).toEqual(['h']);
  });

  it.each([
    ['capabilities:hypervisor_type', '!= 3'],
    ['capabilities:hypervisor_type', '<or>'],
    ['capabilities:cpu_info:constructor', 's!= x'],
  ])('rejects the host for the extra spec %s=%s', (key, value) => {
    const input = { hosts: [{ name: 'h' }], request: { flavor: { extra_specs: { [key]: value } } } };
    expect(rank(input).rejectedBy).toEqual({ h: 'ComputeCapabilitiesFilter' });
  });

  it('has no filter or weigher of zed that the vectors leave out', () => {
    const used = (option) => new Set(readVectors('rank').flatMap(({ input }) => input.config[option] ?? []));
    // These read what no ranking was recorded with, and are tested in hardware.test.ts.
    const filters = [...used('enabled_filters'), 'NUMATopologyFilter', 'PciPassthroughFilter'];
    expect(new Set(FILTER_NAMES)).toEqual(new Set(filters));
    expect(new Set(defaults.weight_classes)).toEqual(new Set([...used('weight_classes'), 'PCIWeigher']));
    expect(new Set(WEIGHER_NAMES)).toEqual(new Set(releaseOf('2026.1').defaults.filter_scheduler.weight_classes));
  });
});

it('descendingOrder agrees with the built-in stable sort', () => {
  const keyLists = fc.array(fc.integer({ min: -9, max: 9 }), { maxLength: 300, size: 'max' });
  const agrees = fc.property(keyLists, (keys) => {
    expect(descendingOrder(Float64Array.from(keys))).toEqual([...keys.keys()].sort((a, b) => keys[b] - keys[a]));
  });
  fc.assert(agrees, { seed: 1 });
});

it.each([
  [[3, 3, 2], 1, false, { first: 1, tied: 0 }],
  [[3, 3, 2], 1, true, { first: 2, tied: 2 }],
  [[3, 2, 2], 2, true, { first: 2, tied: 1 }],
  [[3, 3, 2], 9, false, { first: 3, tied: 0 }],
  [[], 1, true, { first: 0, tied: 0 }],
])('pickWindows of %j with subset %i and shuffle %s', (weights, host_subset_size, shuffle, expected) => {
  expect(pickWindows(weights, { host_subset_size, shuffle_best_same_weighed_hosts: shuffle })).toEqual(expected);
});
