import { describe, expect, it } from 'vitest';
import { check, loadScenario, outcomes, rank, run } from '../../src/library/index.ts';
import { FILTER_NAMES } from '../../src/ranking/filters/built-in.ts';
import { boot, host, SMALL } from '../support.ts';

const tagged = (name, metadata) => ({ aggregates: { tag: { hosts: [name], metadata } } });
const specs = (extra_specs) => ({ flavors: { small: { ...SMALL.small, extra_specs } } });
const resident = (on, more = {}) => ({ servers: [{ name: 'old', flavor: 'small', host: on, ...more }] });
const grouped = (policy, on) => ({
  groups: { g: { policy } },
  ...resident(on, { group: 'g' }),
  request: { group: 'g' },
});

/** For each filter, what makes it turn away h1, which the weighers prefer. */
const AGAINST_H1 = {
  AggregateImagePropertiesIsolation: {
    ...tagged('h1', { os_distro: 'rhel' }),
    request: { image_properties: { os_distro: 'debian' } },
  },
  AggregateInstanceExtraSpecsFilter: {
    ...tagged('h2', { ssd: 'true' }),
    ...specs({ 'aggregate_instance_extra_specs:ssd': 'true' }),
  },
  AggregateMultiTenancyIsolation: { ...tagged('h1', { filter_tenant_id: 'red' }), request: { project_id: 'blue' } },
  AggregateNumInstancesFilter: { ...tagged('h1', { max_instances_per_host: '1' }), ...resident('h1') },
  AggregateIoOpsFilter: tagged('h1', { max_io_ops_per_host: '0' }),
  AggregateTypeAffinityFilter: tagged('h1', { instance_type: 'large' }),
  ComputeCapabilitiesFilter: {
    h1: { cpu_info: { vendor: 'AMD' } },
    ...specs({ 'capabilities:cpu_info:vendor': 'Intel' }),
  },
  DifferentHostFilter: { ...resident('h1'), request: { scheduler_hints: { different_host: ['old'] } } },
  SameHostFilter: { ...resident('h2'), request: { scheduler_hints: { same_host: ['old'] } } },
  ImagePropertiesFilter: {
    h1: { supported_instances: [['aarch64', 'kvm', 'hvm']] },
    request: { image_properties: { hw_architecture: 'x86_64' } },
  },
  NumInstancesFilter: { ...resident('h1'), settings: { max_instances_per_host: 1 } },
  ServerGroupAffinityFilter: grouped('affinity', 'h2'),
  ServerGroupAntiAffinityFilter: grouped('anti-affinity', 'h1'),
  AvailabilityZoneFilter: { ...tagged('h2', { availability_zone: 'east' }), request: { availability_zone: 'east' } },
  ComputeFilter: { h1: { up: false } },
  NUMATopologyFilter: {
    h2: { numa: [{ dedicated: 0, shared: 8, memory_mb: 16384 }] },
    ...specs({ 'hw:numa_nodes': '1' }),
  },
  PciPassthroughFilter: {
    h2: { pci_devices: { gpu: 1 } },
    ...specs({ 'pci_passthrough:alias': 'gpu:1' }),
  },
};

async function hostChosen({ h1, h2, request, settings, ...rest }) {
  const hosts = [
    host('h1', { vcpus: 64, memory_mb: 131072, ...h1 }),
    host('h2', { cpu_info: { vendor: 'Intel' }, ...h2 }),
  ];
  const scenario = {
    hosts,
    flavors: SMALL,
    config: { filter_scheduler: settings },
    steps: [boot('a', request)],
    ...rest,
  };
  return (await run(scenario, { onWarning() {} })).outcome.servers.a.host;
}

describe('a scenario', () => {
  it.each(Object.entries(AGAINST_H1))('reaches %s', async (filter, setup) => {
    const enabling = (...enabled_filters) => hostChosen({ ...setup, settings: { ...setup.settings, enabled_filters } });
    expect(await enabling(filter)).toBe('h2');
    // Without their filter, groups are refused, a dead host never answers and Placement still keeps to the zone.
    // A host's claim refuses devices that it lacks.
    if (!/^(ServerGroup|AvailabilityZone|ComputeFilter|Pci)/.test(filter))
      expect(await enabling('ComputeFilter')).toBe('h1');
  });

  it('reaches IoOpsFilter, the one left that can refuse', async () => {
    expect(FILTER_NAMES.filter((name) => !(name in AGAINST_H1))).toEqual(['AllHostsFilter', 'IoOpsFilter']);
    expect(await hostChosen({ settings: { enabled_filters: ['IoOpsFilter'], max_io_ops_per_host: 0 } })).toBe(null);
  });

  it("reaches the weighers with an aggregate's multiplier", async () => {
    expect(await hostChosen({ ...tagged('h1', { ram_weight_multiplier: '-5' }), settings: {} })).toBe('h2');
  });
});

describe('the library', () => {
  it('takes back what loadScenario gives', async () => {
    const loaded = loadScenario('anti-affinity-2-on-2');
    expect(await outcomes(loaded, { runs: 20 })).toEqual(await outcomes('anti-affinity-2-on-2', { runs: 20 }));
  });

  it.each([
    [{ run: 5 }, /check\(\).*"runs"/],
    [{ runs: 0 }, 'check(): runs:'],
    [{ time: 'soon' }, 'check(): time:'],
    [{ properties: [] }, 'name at least one'],
    [{ release: 'zedd' }, 'zedd'],
    [{ quirks: { nope: true } }, 'nope'],
    [{ properties: ['capacty'] }, '"capacity"'],
    [null, 'check(): the options must be an object'],
  ])('refuses the options %j', async (options, message) => {
    await expect(check('anti-affinity-2-on-2', options)).rejects.toThrow(message);
  });

  it('ignores a quirk that is undefined', () => {
    const quirks = { late_check_counts_as_failed_build: undefined };
    expect(loadScenario('late-check-blame', { quirks })).toEqual(loadScenario('late-check-blame'));
  });
});

describe('rank', () => {
  const hosts = [{ name: 'a' }, { name: 'b' }];
  it.each([
    [undefined, 'input must be an object'],
    [{}, 'hosts must be a list'],
    [{ hosts: [null] }, 'hosts[0] must be an object'],
    [{ hosts: [{ vcpus: 1 }] }, 'hosts[0].name must be a string'],
    [{ hosts: [...hosts, { name: 'a' }] }, 'two hosts are named "a"'],
    [{ hosts: [...hosts, { name: 'a', up: false }] }, 'two hosts are named "a"'],
    [{ hosts: [...hosts, { name: 'c', vcpus: '8' }] }, 'hosts[2].vcpus must be a finite number'],
    [{ hosts: [{ name: 'c', failed_builds: Number.NaN }] }, 'hosts[0].failed_builds must be a finite number'],
    [{ hosts: [{ name: 'c', vcpu: 8 }] }, 'hosts[0] has the unknown key "vcpu"'],
    [{ hosts: [{ name: 'c', aggregates: [{ name: 'x', metadata: { ssd: true } }] }] }, 'hosts[0].aggregates must be'],
    [{ hosts, config: { enabled_filter: [] } }, 'config has the unknown key "enabled_filter"'],
    [{ hosts, config: { enabled_filters: 'ComputeFilter' } }, 'config.enabled_filters must be a list of strings'],
    [{ hosts, config: { enabled_filters: ['Nope'] } }, 'Unknown filter "Nope"'],
    [
      { hosts, request: { flavor: { extra_specs: { a: 1 } } } },
      'request.flavor.extra_specs must be an object of strings',
    ],
    [{ hosts, request: { group: { policy: 'apart' } } }, 'request.group.policy must be one of'],
  ])('refuses %j', (input, message) => {
    expect(() => rank(input)).toThrow(message);
  });
});
