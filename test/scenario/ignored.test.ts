import { describe, expect, it } from 'vitest';
import { NOVA_FILTERS, NOVA_WEIGHERS, OTHER_OPTIONS, OTHER_SECTIONS } from '../../src/nova/names.ts';
import { namesIn, UNMODELLED } from '../../src/nova/unmodelled.ts';
import { catalogueNames, cataloguePath } from '../../src/scenario/catalogue.ts';
import { assumptionsFor, ignoredAssumptions } from '../../src/scenario/ignored.ts';
import { readScenario, toScenario } from '../../src/scenario/load.ts';
import { applyOverrides, standingWarnings } from '../../src/scenario/overrides.ts';
import { base, boot, load, refusal, size } from './sample.ts';

const withSpecs = (extra_specs) => ({ flavors: { small: { ...base.flavors.small, vcpus: 2, extra_specs } } });
const booting = (specs, request = {}, more = {}) =>
  load({ ...withSpecs(specs), steps: [{ ...boot, ...request }], ...more });
const filters = (...enabled_filters) => ({ config: { filter_scheduler: { enabled_filters } } });
const numa = [{ dedicated: 4, shared: 4, memory_mb: 8192 }];
const CELLS = { hosts: [{ name: 'h1', ...size, numa }], ...filters('NUMATopologyFilter') };
const PINNED = { 'hw:cpu_policy': 'dedicated' };
const containing = (...texts) => texts.map((text) => expect.stringContaining(text));

describe('what Nova acts on and the model does not', () => {
  it.each([
    ['zed', 'hw:cpu_policy', 'mixed', {}],
    ['zed', 'hw:cpu_thread_policy', 'isolate', PINNED],
    ['zed', 'hw:cpu_thread_policy', 'prefer', {}],
    ['zed', 'hw:emulator_threads_policy', 'isolate', PINNED],
    ['zed', 'hw:cpu_realtime', 'yes', PINNED],
    ['zed', 'trait:HW_CPU_HYPERTHREADING', 'forbidden', {}],
    ['zed', 'group_policy', 'isolate', {}],
    ['zed', 'trait1:CUSTOM_A', 'forbidden', {}],
    ['zed', 'resources:CUSTOM_lower', '1', {}],
    ['zed', 'accel:device_profile', 'fpga', {}],
    ['zed', 'hw:pmem', '4GB', {}],
    ['zed', 'hw:mem_encryption', 'True', {}],
    ['zed', 'hw:tpm_version', '2.0', {}],
    ['zed', 'os:secure_boot', 'required', {}],
    ['zed', 'hw:pci_numa_affinity_policy', 'socket', {}],
    ['zed', 'hw:locked_memory', 'true', {}],
    ['zed', 'capabilities:host_ip', 'x', {}],
    ['2025.1', 'hw:maxphysaddr_mode', 'emulate', {}],
    ['train', 'resources_a:VCPU', '2', {}],
    ['stein', 'resources1:VGPU', '1', {}],
    ['rocky', 'trait:CUSTOM_A', 'forbidden', {}],
    ['mitaka', 'hw:cpu_policy', 'dedicated', {}],
    ['mitaka', 'pci_passthrough:alias', 'gpu:1', {}],
  ])('on %s, %s=%s is warned of and assumed away', (release, name, value, beside) => {
    const { scenario, warnings } = booting(
      { ...beside, [name]: value },
      {},
      { release, ...(beside === PINNED && CELLS) },
    );
    const subject = `extra spec "${name}=${value}" of flavor "small" is not modelled`;
    expect(warnings).toContainEqual(expect.stringContaining(`input: flavors.small.extra_specs.${name}: ${subject}`));
    expect(ignoredAssumptions(scenario)).toEqual(containing(subject));
  });

  it.each([
    ['zed', { 'hw_rng:allowed': 'true', 'quota:cpu_shares': '1', 'hw:watchdog_action': 'reset', 'hw:cpu_cores': '2' }],
    ['zed', { 'hw:mem_encryption': 'false', 'os:secure_boot': 'optional', group_policy: 'none', 'hw:pmem': '' }],
    ['zed', { 'hw:tpm_model': 'tpm-tis', 'hw:cpu_policy': 'shared', 'hw:maxphysaddr_mode': 'emulate' }],
    ['zed', { ...PINNED, 'hw:cpu_thread_policy': 'prefer', 'hw:emulator_threads_policy': 'share' }],
    ['zed', { ...PINNED, 'hw:cpu_realtime': 'yes', 'hw:cpu_realtime_mask': '^0' }],
    ['stein', { 'hw:cpu_policy': 'shared', 'resources:CUSTOM_A': '0', 'hw:pmem': '4GB' }],
    ['mitaka', { 'resources:VGPU': '1', 'trait:CUSTOM_A': 'required' }],
    ['grizzly', PINNED],
  ])('on %s, %j is not', (release, specs) => {
    expect(booting(specs, {}, { release, groups: {}, ...(release === 'zed' && CELLS) }).warnings).toEqual([]);
  });

  it('includes numbered groups that lack a policy', () => {
    const groups = { 'resources1:VCPU': '1', 'resources2:MEMORY_MB': '512' };
    expect(booting(groups).warnings).toEqual(containing('Placement refuses', 'Placement refuses'));
    expect(booting({ ...groups, group_policy: 'none' }).warnings).toEqual([]);
  });

  it('includes the cell of a device, for a guest that has cells', () => {
    const config = { ...filters('PciPassthroughFilter', 'NUMATopologyFilter').config, pci: { alias: ['gpu'] } };
    const told = (specs) => {
      const { warnings } = load({
        ...withSpecs({ 'pci_passthrough:alias': 'gpu:1', ...specs }),
        config,
        steps: [boot],
      });
      return warnings.filter((text) => text.includes('locality'));
    };
    expect(told({})).toEqual([]);
    expect(told({ 'hw:cpu_policy': 'dedicated' })).toHaveLength(1);
  });

  it.each([
    ['zed', { live_migrate: 'a' }, 1],
    ['zed', { drain: 'h1' }, 1],
    ['zed', { migrate: 'a' }, 0],
    ['2025.1', { live_migrate: 'a' }, 0],
  ])('includes a vGPU on %s with %o: %i', (release, move, count) => {
    const { warnings } = load({ release, ...withSpecs({ 'resources:VGPU': '1' }), steps: [boot, move] });
    expect(warnings.filter((text) => text.includes('live migration with'))).toHaveLength(count);
  });

  it('counts only the flavors in use, and tells of a shared spec once', () => {
    const flavor = withSpecs({ 'hw:pmem': '4GB' }).flavors.small;
    const names = Array.from({ length: 200 }, (_, index) => `f${index}`);
    const flavors = { ...base.flavors, ...Object.fromEntries(names.map((name) => [name, flavor])) };
    expect(load({ flavors, steps: [boot] }).warnings).toEqual([]);
    const servers = names.slice(0, 9).map((name) => ({ name, flavor: name, host: 'h1' }));
    expect(load({ flavors, servers }).warnings).toEqual(containing('of flavors "f0", "f1", "f2", "f3" and 5 more is'));
    expect(load({ flavors, steps: [boot, { resize: 'a', flavor: 'f7' }] }).warnings).toEqual(containing('flavor "f7"'));
  });

  it.each([
    [{ image_properties: { 'hw_numa_cpus.0': '0' } }, {}, 'image property "hw_numa_cpus.0=0" of server "a"'],
    [{ image_properties: { min_ram: '4096' } }, {}, '"min_ram=4096"'],
    [
      { image_properties: { hw_disk_bus: 'scsi' } },
      { config: { scheduler: { image_metadata_prefilter: true } } },
      'hw_disk_bus',
    ],
    [{ scheduler_hints: { query: '[]' } }, filters('JsonFilter'), 'hint "query=[]"'],
  ])('includes %j', (request, more, text) => {
    expect(ignoredAssumptions(booting({}, request, more).scenario)).toContainEqual(expect.stringContaining(text));
    if (more.config) expect(booting({}, request).warnings).toEqual([]);
  });

  it("includes an aggregate's key that an ignored filter reads", () => {
    const cloud = { release: 'mitaka', aggregates: { all: { hosts: 'h1', metadata: { cpu_allocation_ratio: '2' } } } };
    expect(load(cloud).warnings).toEqual([]);
    expect(load({ ...cloud, ...filters('RamFilter', 'AggregateCoreFilter') }).warnings).toEqual(
      containing('filter AggregateCoreFilter', 'aggregate key "cpu_allocation_ratio=2" of aggregate "all"'),
    );
  });

  it("keeps a user's text from acting on the terminal", () => {
    const { scenario, warnings } = booting({ 'hw:pmem': 'a\u001b[2J\nb' });
    expect([...warnings, ...assumptionsFor(scenario)].join('')).not.toMatch(/\p{Cc}/u);
  });
});

describe('an ignored option', () => {
  const config = {
    default: { reserved_huge_pages: 'node:0,size:2048,count:64', debug: true },
    filter_scheduler: { enabled_filters: ['JsonFilter', 'ComputeFilter'], pci_in_placement: 'true' },
    cinder: { cross_az_attach: false },
    pci: { alias: '{"name": "gpu", "numa_policy": "required"}' },
  };
  const read = load({ config });

  it('is carried by name, in a scenario that is valid input', () => {
    const kept = ['DEFAULT.reserved_huge_pages', 'JsonFilter', 'cinder.cross_az_attach'];
    expect(read.scenario.ignored).toEqual([...kept, 'filter_scheduler.pci_in_placement', 'pci.alias.numa_policy']);
    expect(read.warnings).toContainEqual(expect.stringMatching(/^input: config.default.reserved_huge_pages: option/));
    const again = toScenario(read.scenario, 'again');
    expect(again.scenario).toStrictEqual(read.scenario);
    expect(again.warnings).toHaveLength(5);
  });

  it('bounds a proof only on a release that has it', () => {
    const later = applyOverrides(read.scenario, { release: '2025.1' });
    expect(ignoredAssumptions(read.scenario).join()).not.toContain('pci_in_placement');
    expect(ignoredAssumptions(later.scenario).join()).toContain('pci_in_placement');
    expect(later.warnings).toEqual(containing('--release 2025.1: option filter_scheduler.pci_in_placement'));
  });

  it('is forgotten when a flag replaces it', () => {
    const set = ['filter_scheduler.enabled_filters=ComputeFilter', 'cinder.cross_az_attach=true', 'pci.alias=gpu'];
    const { scenario, warnings } = applyOverrides(read.scenario, { set });
    expect(scenario.ignored).toEqual(['DEFAULT.reserved_huge_pages', 'filter_scheduler.pci_in_placement']);
    expect([...warnings, ...standingWarnings(read, scenario, { set })].join()).not.toMatch(/Json|cinder|alias/);
    const undone = applyOverrides(load().scenario, {
      set: ['quota.driver=x', 'quota.driver=nova.quota.DbQuotaDriver'],
    });
    expect(undone).toStrictEqual({ scenario: load().scenario, warnings: [] });
  });

  it('is no news at its default', () => {
    const defaults = {
      filter_scheduler: { pci_in_placement: 'False' },
      DEFAULT: { reclaim_instance_interval: 0, vcpu_pin_set: '' },
    };
    expect(load({ config: defaults })).toStrictEqual(load());
  });

  it('is not ignored if a plugin stands in for it', () => {
    const first = load({ ...filters('JsonFilter'), plugins: ['p.ts'] }).scenario;
    const settled = (options) => toScenario({ ...first, plugins: [] }, 'input', options).scenario;
    expect(settled({ extraFilters: ['JsonFilter'] })).toStrictEqual({ ...load().scenario, ...filters('JsonFilter') });
    expect(settled({})).toStrictEqual(load(filters('JsonFilter')).scenario);
  });

  it('must be one of the table', () => {
    expect(refusal(() => load({ ignored: ['JsonFiltr'] }))).toContain('Did you mean "JsonFilter"?');
  });

  it('has a row if it is a filter or a weigher, and a name that the reader accepts', () => {
    const names = (kind) => UNMODELLED.flatMap((row) => namesIn(row, kind));
    expect(names('filter').sort()).toEqual([...NOVA_FILTERS].sort());
    expect(names('weigher').sort()).toEqual([...NOVA_WEIGHERS].sort());
    const isAccepted = ([section, option]) =>
      option === 'alias' ||
      section === 'on_one_host' ||
      OTHER_SECTIONS.includes(section) ||
      OTHER_OPTIONS[section].includes(option);
    expect(names('option').filter((name) => !isAccepted(name.split('.')))).toEqual([]);
  });
});

describe('what is probably not meant', () => {
  const GPU = { hosts: [{ name: 'h1', ...size, pci_devices: { gpu: 1 } }] };

  it.each([
    [PINNED, {}, 'no host has numa for the cells of flavor "small", so the topology is dropped.'],
    [PINNED, filters('NUMATopologyFilter'), 'so NUMATopologyFilter refuses every host.'],
    [PINNED, { hosts: CELLS.hosts }, 'NUMATopologyFilter is not enabled'],
    [{ 'hw:mem_page_size': '1GB' }, CELLS, 'no host has pages of 1048576 KiB'],
    [{ 'pci_passthrough:alias': 'gpu:1' }, GPU, 'PciPassthroughFilter is not enabled'],
    [{ 'pci_passthrough:alias': 'nic:1' }, GPU, 'the API refuses a request for flavor "small", since neither'],
    [{ 'trait:CUSTOM_SSD': 'required' }, {}, 'no host has the trait "CUSTOM_SSD" for flavor "small".'],
    [{ 'resources:VGPU': '1' }, {}, 'no host has the class VGPU'],
    [{ 'resources:GPU': '1' }, {}, 'Nova skips the extra spec "resources:GPU=1"'],
    [{ 'resources:VGPU': 'one' }, {}, 'an amount is a whole number'],
    [{ 'trait:CUSTOM_SSD': 'true' }, {}, 'a trait is "required" or "forbidden"'],
    [{ 'hw:numa_nodes': '3' }, CELLS, 'the API refuses a request for flavor "small" with ImageNUMATopologyAsymmetric.'],
    [{}, { quirks: { saves_rewrite_cells: false } }, 'quirk saves_rewrite_cells has no effect, since'],
  ])('%j with %j gets one warning, and bounds no proof', (specs, more, text) => {
    const { scenario, warnings } = booting(specs, { burst: 3 }, more);
    expect(warnings).toEqual(containing(text));
    expect(assumptionsFor(scenario)).toEqual([]);
  });

  it('blames the server for what its image asks', () => {
    const { warnings } = booting({}, { image_properties: { 'trait:CUSTOM_SSD': 'required' } });
    expect(warnings).toEqual(['input: steps[0]: no host has the trait "CUSTOM_SSD" for server "a".']);
  });

  it('includes a resident whose host lacks its class', () => {
    const hosts = [{ name: 'h1', ...size, resources: { VGPU: 1 } }, base.hosts[1]];
    const on = (host) =>
      load({ ...withSpecs({ 'resources:VGPU': '1' }), hosts, servers: [{ name: 'a', flavor: 'small', host }] });
    expect(on('h1').warnings).toEqual([]);
    expect(on('h2').warnings).toEqual(containing('servers[0].host: the class VGPU is not on the host of server "a"'));
  });

  it('excludes a sound scenario, and a quirk that a flavor could use', () => {
    expect(booting(PINNED, {}, CELLS).warnings).toEqual([]);
    expect(load({ ...withSpecs(PINNED), ...CELLS, quirks: { saves_rewrite_cells: false } }).warnings).toEqual([]);
  });

  it('excludes what a later flag mends', () => {
    const read = booting(PINNED, {}, { hosts: CELLS.hosts });
    const set = ['filter_scheduler.enabled_filters=NUMATopologyFilter'];
    expect(standingWarnings(read, applyOverrides(read.scenario, { set }).scenario, { set })).toEqual([]);
  });
});

it('has nothing to warn of in the catalogue', () => {
  expect(catalogueNames().flatMap((name) => readScenario(cataloguePath(name)).warnings)).toEqual([]);
});
