import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { exampleBurst } from '../../src/import/example.ts';
import { toScenario } from '../../src/scenario/load.ts';
import { flavor, importFolder, provider, server, stock, table, uuid } from './openstack-sample.ts';

const PINNED = { 'hw:cpu_policy': 'dedicated' };
const FILTERS = '[filter_scheduler]\nenabled_filters = ComputeFilter,NUMATopologyFilter,PciPassthroughFilter\n';
const memory = (used = 0) => stock('MEMORY_MB', 65536, used);
const shared = (used = 0, memoryUsed = 0) => [stock('VCPU', 16, used), memory(memoryUsed), stock('DISK_GB', 100)];
const hypervisor = (name, vcpus, more = {}) => ({
  hypervisor_hostname: name,
  service_host: name,
  vcpus,
  memory_mb: 65536,
  ...more,
});
const withCells = (cells) => ({ cpu_info: { topology: { cells, sockets: 1 } } });
const residents = (...flavors) => flavors.map((Flavor, index) => server(index, `s${index}`, { Flavor }));
const names = (...traits) => traits.map((name) => ({ name }));
const ONE = { 'providers.json': [provider(1, 'h')] };

describe('dedicated CPUs', () => {
  it('are kept apart from shared ones, and split over the cells of cpu_info', () => {
    const { hosts, run, said } = importFolder({
      'hypervisors.json': [hypervisor('h', 16, withCells(2))],
      'inventory-h.json': [...shared(2, 2048), stock('PCPU', 10, 4, { reserved: 1 })],
      'flavors.json': [flavor('pin', 4, 1024, PINNED), flavor('plain', 2, 1024)],
      'servers.json': residents('plain', 'pin'),
    });
    expect(hosts.h.numa).toEqual([5, 4].map((dedicated) => ({ dedicated, shared: 8, memory_mb: 32768 })));
    expect(hosts.h.leaked).toBeUndefined();
    expect(run().outcome).toMatchObject({
      hosts: { h: { allocated: { VCPU: 2, PCPU: 4 } } },
      servers: { s1: { pins: [0, 1, 2, 3] } },
    });
    expect(said).toMatch(/"h" got as many NUMA cells as cpu_info says.*edit the host's "numa"/);
  });

  it.each([
    ['stand-ins', {}, undefined],
    ['a leak', { 'servers.json': [] }, { VCPU: 3, PCPU: 6, MEMORY_MB: 9216 }],
  ])('that no server explains are held by %s', (_, more, leaked) => {
    const { hosts, run } = importFolder({ ...ONE, 'h.json': [...shared(3, 9216), stock('PCPU', 8, 6)], ...more });
    expect(hosts.h.leaked).toEqual(leaked);
    expect(run().outcome.hosts.h.allocated).toMatchObject({ VCPU: 3, PCPU: 6, MEMORY_MB: 9216 });
  });

  it('are the shared ones on a host that pins without PCPU', () => {
    const files = {
      ...ONE,
      'nova.conf': FILTERS,
      'flavors.json': [flavor('pin', 8, 1024, PINNED), flavor('plain', 1, 512)],
    };
    const { ends, said } = importFolder({ ...files, 'h.json': shared(8, 1024), 'servers.json': residents('pin') });
    expect(ends('plain', 'pin', 'pin')).toEqual(['h', 'h', 'NoValidHost']);
    expect(said).toMatch(/without PCPU, "h" pins/);
    expect(importFolder({ ...files, 'h.json': shared() }).said).toMatch(/pinned flavors cannot run there/);
  });
});

describe('assumed cells', () => {
  const cloud = (cells, dedicated, flavors, ...servers) =>
    importFolder({
      'hypervisors.json': [hypervisor('h', 16, withCells(cells))],
      'inventory-h.json': [...shared(), stock('PCPU', dedicated)],
      'flavors.json': flavors,
      'servers.json': residents(...servers),
    });

  it('are unequal where equal ones would not hold the servers', () => {
    const { hosts, said } = cloud(2, 8, [flavor('six', 6, 1024, PINNED), flavor('two', 2, 1024, PINNED)], 'two', 'six');
    expect(hosts.h.numa.map(({ dedicated }) => dedicated)).toEqual([6, 2]);
    expect(said).toMatch(/assumed such that its servers fit/);
  });

  it('are as many as a server needs', () => {
    const flavors = [
      flavor('wide', 4, 1024, { 'hw:numa_nodes': '2' }),
      flavor('wider', 4, 1024, { 'hw:numa_nodes': '4' }),
    ];
    const { hosts, said } = cloud(undefined, 8, flavors, 'wide');
    expect(hosts.h.numa).toHaveLength(2);
    expect(said).toMatch(/as many NUMA cells as "wider" needs/);
  });

  it('have the huge pages that are in use, and say that none are free', () => {
    const flavors = [
      flavor('g', 2, 4096, { 'hw:mem_page_size': '1GB' }),
      flavor('m', 2, 512, { 'hw:mem_page_size': 'large' }),
    ];
    const { hosts, said, ends } = cloud(1, 8, flavors, 'g', 'm', 'g');
    expect(hosts.h.numa).toMatchObject([{ pages_1g: 8, pages_2m: 256 }]);
    expect(ends('g')).not.toEqual(['h']);
    expect(said).toMatch(/boots of "g", "m" fail. Set "pages_2m" or "pages_1g"/);
  });

  it('leave a server that can fit none without a topology, and say so', () => {
    const { scenario, said, run } = cloud(1, 4, [flavor('pin', 4, 1024, { ...PINNED, fast: 'true' })], 'pin', 'pin');
    expect(scenario.flavors['pin-no-cells'].extra_specs).toEqual({ fast: 'true' });
    expect(said).toMatch(/no cells were found.*"s1"/);
    expect(run().violations).toEqual([]);
  });

  it('always give a scenario that loads, and hold every server of a host that has room', () => {
    const specs = fc.record(
      {
        'hw:cpu_policy': fc.constant('dedicated'),
        'hw:numa_nodes': fc.constantFrom('1', '2'),
        'hw:mem_page_size': fc.constantFrom('small', 'large', 'any', '1GB', '2MB'),
      },
      { requiredKeys: [] },
    );
    const guests = fc.array(fc.tuple(fc.constantFrom(2, 4, 6), fc.constantFrom(2048, 8192, 24576), specs), {
      maxLength: 6,
    });
    fc.assert(
      fc.property(fc.constantFrom(1, 2, 4), fc.integer({ min: 1, max: 40 }), guests, (cells, dedicated, drawn) => {
        const flavors = drawn.map(([cpus, ram, properties], index) => flavor(`f${index}`, cpus, ram, properties));
        const { said } = cloud(cells, dedicated, flavors, ...flavors.map(({ Name }) => Name));
        const total = (column) => drawn.reduce((sum, guest) => sum + guest[column], 0);
        // Half of the memory, since a guest of one cell must find all of its own in one of two.
        if (total(0) <= dedicated && total(1) <= 32768) expect(said).not.toContain('no cells were found');
      }),
      { seed: 1, numRuns: 40 },
    );
  });
});

describe('the CPU sets of nova.conf', () => {
  const SETS = '[compute]\ncpu_shared_set = 0-3\ncpu_dedicated_set = 4-15,^5\n';
  const cpusOf = ({ vcpus, numa }) => [vcpus, numa?.[0].dedicated ?? 0];

  it.each([
    [SETS, [4], [[4, 11]]],
    [
      SETS,
      [4, 32],
      [
        [4, 11],
        [32, 0],
      ],
    ],
    [SETS, [16], [[4, 11]]],
    [SETS, [], [[4, 11]]],
    ['[compute]\ncpu_dedicated_set = 2-7', [0], [[0, 6]]],
    ['[compute]\ncpu_dedicated_set = 2-7', [], [[0, 6]]],
    ['[DEFAULT]\nvcpu_pin_set = "4-15"\n[compute]\ncpu_shared_set = 0-1', [12], [[12, 0]]],
    ['[compute]\ncpu_dedicated_set =', [16], [[16, 0]]],
  ])('%j with hypervisors of %j vCPUs', (text, sizes, expected) => {
    const listed = sizes.map((vcpus, index) => hypervisor(`h${index}`, vcpus));
    const { scenario, run } = importFolder({ 'nova.conf': text, 'hypervisors.json': listed });
    expect(scenario.hosts.map(cpusOf)).toEqual(expected);
    expect(scenario.ignored).toBeUndefined();
    expect(Object.values(run(exampleBurst(scenario)).outcome.servers).map(({ status }) => status)).toEqual(
      Array(3).fill('ACTIVE'),
    );
  });

  it('yield to an inventory', () => {
    const { hosts, said } = importFolder({ ...ONE, 'nova.conf': SETS, 'h.json': shared() });
    expect(cpusOf(hosts.h)).toEqual([16, 0]);
    expect(said).toMatch(/CPU sets of nova.conf differ from the inventory of "h"/);
  });

  it.each([
    ['[compute]\ncpu_dedicated_set = 7-2', /nova.conf:2: .*not a set of CPUs/],
    ['[compute]\ncpu_dedicated_set = 0-3\ncpu_shared_set = 3-7', /nova.conf:2: nova-compute would not start.*overlaps/],
    [
      '[compute]\ncpu_dedicated_set = 0-3\n[DEFAULT]\nvcpu_pin_set = 4',
      /nova.conf:2: nova-compute would not start.*beside/,
    ],
    ['[DEFAULT]\ncpu_dedicated_set = 0-3', /nova.conf:2: .*wrong section/],
  ])('%j gets a warning', (text, warning) => expect(importFolder({ 'nova.conf': text }).said).toMatch(warning));
});

describe('devices', () => {
  const GPUS = ['h.example_pci_0000_84_00_0', 'h.example_pci_0000_85_00_0'];
  const tree = [provider(1, 'h.example'), provider(2, GPUS[0], 1), provider(3, GPUS[1], 2)];
  const flavors = {
    'flavors.json': [flavor('gpu', 1, 512, { 'resources:VGPU': '1' })],
    'servers.json': residents('gpu'),
  };
  const stocks = (root, one, other) => ({
    [`inventory/${root}.json`]: shared(1, 512),
    [`inventory/${one}.json`]: [stock('VGPU', 2, 1)],
    [`inventory/${other}.json`]: [stock('VGPU', 3, 1, { reserved: 1 })],
    'services.json': [{ Binary: 'nova-compute', Host: 'h', Status: 'enabled', State: 'up' }],
  });

  it.each([
    ['their parents', { 'providers.json': tree, ...stocks(uuid(1), uuid(2), uuid(3)) }],
    [
      'their names',
      {
        'providers.json': tree.map(({ parent_provider_uuid: _, ...rest }) => rest),
        ...stocks(uuid(1), uuid(2), uuid(3)),
      },
    ],
    ["their files' names", stocks('h.example', ...GPUS)],
  ])('of children are summed into the host that %s give', (_, files) => {
    const { scenario, ends } = importFolder({ ...files, ...flavors });
    expect(scenario.hosts).toMatchObject([{ name: 'h', resources: { VGPU: 4 }, leaked: { VGPU: 1 } }]);
    expect(ends('gpu', 'gpu', 'gpu')).toEqual(['h', 'h', 'NoValidHost']);
  });

  it('of two kinds on one host each serve only the flavors that ask for them', () => {
    const ofKind = (name) => flavor(name, 1, 512, { 'resources:VGPU': '1', [`trait:CUSTOM_${name}`]: 'required' });
    const { ends } = importFolder({
      'providers.json': [provider(1, 'h'), provider(2, 'h_pci_a', 1), provider(3, 'h_pci_b', 1)],
      [`${uuid(1)}.json`]: shared(),
      [`${uuid(2)}.json`]: [stock('VGPU', 1)],
      [`${uuid(3)}.json`]: [stock('VGPU', 2)],
      [`traits-${uuid(2)}.json`]: names('CUSTOM_A'),
      [`traits-${uuid(3)}.json`]: names('CUSTOM_B'),
      'flavors.json': [ofKind('A'), ofKind('B')],
    });
    expect(ends('A', 'A', 'B', 'B', 'B')).toEqual(['h', 'NoValidHost', 'h', 'h', 'NoValidHost']);
  });

  it('that servers hold are there, although no inventory shows them', () => {
    const { hosts, said } = importFolder({ ...ONE, 'h.json': shared(1, 512), ...flavors });
    expect(hosts.h.resources).toEqual({ VGPU: 1 });
    expect(said).toMatch(/hold devices that no inventory shows/);
  });

  it('in Placement fill the pools of their aliases', () => {
    const aliases = [
      '{"name": "a100", "vendor_id": "10de", "product_id": "20b0"}',
      '{"name": "nic",\n  "resource_class": "fast-nic", "traits": "red"}',
      'a100',
    ];
    const { scenario, hosts, ends, said } = importFolder({
      'nova.conf': `${FILTERS}[pci]\n${aliases.map((alias) => `alias = ${alias}\n`).join('')}`,
      'providers.json': [provider(1, 'h'), ...[2, 3, 4].map((index) => provider(index, `h_0000:8${index}:00.0`, 1))],
      [`${uuid(1)}.json`]: shared(1, 512),
      [`${uuid(2)}.json`]: [stock('CUSTOM_PCI_10DE_20B0', 3, 2)],
      [`${uuid(3)}.json`]: [stock('CUSTOM_FAST_NIC', 4)],
      [`${uuid(4)}.json`]: [stock('CUSTOM_FAST_NIC', 8)],
      [`traits/${uuid(3)}.json`]: names('CUSTOM_RED'),
      [`traits/${uuid(4)}.json`]: [],
      'flavors.json': [flavor('gpu', 1, 512, { 'pci_passthrough:alias': 'a100:1' })],
      'servers.json': residents('gpu'),
    });
    expect(scenario.config.pci).toEqual({ alias: ['a100', 'nic'] });
    expect(hosts.h).toMatchObject({
      pci_devices: { a100: 2, nic: 4 },
      resources: { CUSTOM_PCI_10DE_20B0: 3, CUSTOM_FAST_NIC: 12 },
    });
    expect(ends('gpu', 'gpu')).toEqual(['h', 'NoValidHost']);
    expect(said).toMatch(/nova.conf:7: \[pci\] alias must be one JSON object/);
  });
});

describe('traits', () => {
  const cloud = {
    'providers.json': [provider(1, 'a'), provider(2, 'b')],
    'inventory/a.json': shared(),
    'inventory/b.json': shared(),
    'flavors.json': [flavor('ssd', 1, 512, { 'trait:CUSTOM_SSD': 'required' })],
  };
  const TABLE = table(['name'], ['HW_CPU_X86_AVX2'], ['CUSTOM_SSD']);

  it.each([
    [`traits/${uuid(2)}.json`, names('HW_CPU_X86_AVX2', 'CUSTOM_SSD')],
    ['traits-b.txt', TABLE],
    ['b/traits.csv', '"name"\n"HW_CPU_X86_AVX2"\n"CUSTOM_SSD"\n'],
    ['b.csv', '" name ";note\nHW_CPU_X86_AVX2;\nCUSTOM_SSD;new\n'],
    ['b.yaml', '- name: HW_CPU_X86_AVX2\n- name: CUSTOM_SSD\n'],
    ['b-traits.txt', 'HW_CPU_X86_AVX2\nCUSTOM_SSD\n'],
    ['session.txt', `root@a:~# openstack resource provider trait list \\\n> ${uuid(2)}\n${TABLE}`],
    ['loop.txt', `== a ==\n${table(['name'], ['COMPUTE_NODE'])}== b ==\n${TABLE}`],
  ])('in %s belong to their provider', (name, content) => {
    const { hosts, ends } = importFolder({ ...cloud, [name]: content });
    expect(hosts.b.traits).toEqual(['CUSTOM_SSD', 'HW_CPU_X86_AVX2']);
    expect(ends('ssd', 'ssd')).toEqual(['b', 'b']);
  });

  it.each([
    ['traits.txt', TABLE, /does not say whose it is/],
    ['b.txt', `$ openstack trait list\n${TABLE}`, /not one of the listings/],
    ['b.txt', table(['name'], ['VCPU'], ['CUSTOM_SSD']), /the columns \(name\)/],
  ])('in %s of no provider are skipped (%#)', (name, content, warning) => {
    const { hosts, said } = importFolder({ ...cloud, [name]: content });
    expect(hosts.b.traits).toBeUndefined();
    expect(said).toMatch(warning);
    expect(said).toMatch(/none are listed for "a", "b"/);
  });

  it.each(['\n', '[]', '"name"\n'])('disable a host, and may be none, as in %j', (none) => {
    const { hosts, said } = importFolder({
      ...cloud,
      'traits/a.json': names('COMPUTE_STATUS_DISABLED'),
      'traits/b.txt': none,
    });
    expect([hosts.a.disabled, hosts.a.traits]).toEqual([true, undefined]);
    expect(said).not.toContain('none are listed');
  });
});

describe('volumes', () => {
  const cloud = { ...ONE, 'h.json': shared(2, 1024), 'flavors.json': [flavor('big', 2, 1024, {}, 80)] };

  it.each([
    [{ 'Image ID': '' }],
    [{ Image: 'N/A (booted from volume)' }],
    [{ 'Image Name': 'N/A (booted from volume)' }],
    [{}],
  ])('show in %j and the disk that is used', (image) => {
    const { scenario } = importFolder({ ...cloud, 'servers.json': [server(1, 'a', { Flavor: 'big', ...image })] });
    expect(scenario.servers).toEqual([{ name: 'a', flavor: 'big', host: 'h', volume: true }]);
  });

  it('are suggested where no root disk would fit', () => {
    expect(exampleBurst(importFolder(cloud).scenario)).toMatchObject({ flavor: 'big', volume: true });
  });
});

it('gives a release before Train a scenario without the keys that it refuses', () => {
  const { scenario, said, run } = importFolder(
    {
      'nova.conf': '[compute]\ncpu_dedicated_set = 0-7\n[pci]\nalias = {"name": "a"}',
      'providers.json': [provider(1, 'h'), provider(2, 'gpu', 1)],
      'h.json': [
        stock('VCPU', 8, 0, { allocation_ratio: '4.0E+00' }),
        stock('PCPU', 8, 2),
        memory(1024),
        stock('DISK_GB', 50),
      ],
      'gpu.json': [stock('VGPU', 2)],
      'traits/h.json': names('CUSTOM_SSD'),
      'flavors.json': [flavor('pin', 2, 1024, PINNED, 80)],
      'servers.json': [server(1, 'a', { Flavor: 'pin', 'Image ID': '' })],
    },
    'stein',
  );
  expect(scenario.hosts).toMatchObject([{ vcpus: 16, cpu_allocation_ratio: 2.5 }]);
  expect(scenario.flavors.pin.extra_specs).toEqual(PINNED);
  for (const subject of ['cpu_dedicated_set', 'PCPU', 'devices and traits', 'volumes', 'hw:cpu_policy']) {
    expect(said).toMatch(new RegExp(`${subject}.*only from Train on`));
  }
  expect(Object.values(run(exampleBurst(scenario)).outcome.servers).map(({ status }) => status)).toEqual(
    Array(4).fill('ACTIVE'),
  );
});

it('warns once of all that its scenario will warn of, and of the flavors that nothing uses yet', () => {
  const { scenario, warnings } = importFolder({
    ...ONE,
    'nova.conf':
      '[DEFAULT]\nreclaim_instance_interval = 60\n[filter_scheduler]\nenabled_filters = JsonFilter\n[quota]\ndriver = hunter2',
    'h.json': shared(1, 512),
    'flavors.json': [flavor('used', 1, 512, { 'hw:tpm_version': '2.0' }), flavor('idle', 1, 512, { 'hw:pmem': '4GB' })],
    'servers.json': residents('used'),
  });
  expect(scenario.ignored).toEqual(['DEFAULT.reclaim_instance_interval', 'JsonFilter', 'quota.driver']);
  const loaded = toScenario(scenario, 'it').warnings.map((line) => line.replace(/^it: \S+: /, ''));
  expect(loaded).toHaveLength(4);
  for (const text of [...loaded, 'reclaim_instance_interval', 'JsonFilter', 'hw:pmem']) {
    expect(warnings.filter((line) => line.includes(text))).toHaveLength(1);
  }
  expect(warnings[0]).toMatch(/nova.conf:2: option DEFAULT.reclaim_instance_interval is not modelled/);
  expect(JSON.stringify([scenario, warnings])).not.toContain('hunter2');
});

describe('a server in a cloud with zones', () => {
  const imported = (more) =>
    importFolder({
      'hypervisors.json': [hypervisor('h', 16), hypervisor('far', 16)],
      'aggregates.json': [
        { name: 'east', availability_zone: 'east', hosts: ['h'], properties: { filter_tenant_id: 'p' } },
      ],
      'flavors.json': [flavor('m1.small', 1, 512)],
      'servers.json': [server(1, 'db', more)],
    });
  const endOf = (more) => imported(more).run({ live_migrate: 'db' }).outcome.servers.db.host;

  it('leaves its zone only if it was not booted into it', () => {
    expect(endOf({ 'Pinned Availability Zone': 'east' })).toBe('h');
    expect(endOf({ 'Pinned Availability Zone': null })).toBe('far');
    expect(imported({ 'Pinned Availability Zone': 'gone' }).said).toMatch(/no imported host is in the zone "gone"/);
  });

  it('is warned of if the list does not show its zone or its project', () => {
    expect(imported({}).said).toMatch(/booted into a zone.*no "Project ID" column/s);
    expect(imported({ 'Pinned Availability Zone': null, 'Project ID': 'p' }).said).not.toMatch(
      /into a zone|Project ID/,
    );
  });

  it('has the flavor that the nova client prints as a record', () => {
    const { scenario } = imported({ Flavor: "{'vcpus': 1, 'original_name': 'm1.small'}" });
    expect(scenario.servers).toMatchObject([{ name: 'db', flavor: 'm1.small' }]);
  });
});
