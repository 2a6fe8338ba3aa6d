import { describe, expect, it } from 'vitest';
import { flavor, importFolder, json, provider, read, sample, server, stock, table, uuid } from './openstack-sample.ts';

const pasted = (...parts: string[]) => {
  const { cloud, warnings } = read({ path: 'session.txt', text: parts.join('') });
  return { ...cloud, said: warnings.join('\n') };
};
const FLAVORS = table(['ID', 'Name', 'RAM', 'Disk', 'VCPUs'], ['1', 'tiny', 512, 1, 1]);
const SERVICE = ['Id', 'Binary', 'Host', 'Zone', 'Status', 'State', 'Updated_at', 'Disabled Reason'];
const SERVICES = table(SERVICE, [1, 'nova-compute', 'h', 'nova', 'enabled', 'up', '-', '-']);

describe('what is of no use', () => {
  const NETWORKS = table(['ID', 'Name', 'Subnets'], [uuid(1), 'net', 'a,'], ['', '', 'b']);
  it.each([
    ['openstack network list', NETWORKS],
    ['openstack network list', NETWORKS.replace(/.*\n$/, '')],
    ['openstack network list', NETWORKS.replace('| net ', '| net\n')],
    ['openstack network list -f json', '[{"ID": "a", "Name": "b"}]\n'],
    ['openstack network list -f yaml', '- ID: a\n  Name: b\n'],
    ['openstack network list -f csv', '"ID","Name"\n"a","b"\n'],
    ['openstack flavor list -c Name', table(['Name'], ['tiny'])],
    ['openstack server list', table(['ID', 'Name', 'Status', 'Networks'], [uuid(1), 'a', 'ACTIVE', ''])],
    ['openstack server list --limit -1', 'openstack server list: error: argument --limit: must be non-negative\n'],
    [
      'openstack server show a',
      table(
        ['Field', 'Value'],
        ['OS-EXT-SRV-ATTR:host', 'x'],
        ['hypervisor_hostname', 'x'],
        ['flavor', 'tiny'],
        ['id', uuid(1)],
        ['name', 'a'],
        ['status', 'ACTIVE'],
      ),
    ],
    ['openstack resource provider list -f value', `${uuid(1)} x 3\n`],
    ['openstack resource usage show p', table(['resource_class', 'usage'], ['VCPU', 3])],
    ['openstack compute service list | grep compute', '| 1 | nova-compute | x | nova | enabled | up |\n'],
    ['openstack share list', table(['ID', 'Name', 'Size', 'Status', 'Host'], [uuid(1), 'a', 1, 'available', 'x'])],
    ['cinder service-list', table(SERVICE, [1, 'cinder-volume', 'x@lvm', 'nova', 'enabled', 'up'])],
    ['nova hypervisor-stats', table(['Property', 'Value'], ['count', 1], ['vcpus', 4], ['memory_mb', 8192])],
    [
      'nova hypervisor-servers x',
      table(['ID', 'Name', 'Hypervisor ID', 'Hypervisor Hostname'], [uuid(1), 'instance-1', 1, 'x']),
    ],
  ])('%s is skipped with a warning, wherever it stands (%#)', (command, output) => {
    const useful = [`$ openstack flavor list\n${FLAVORS}`, `$ nova service-list\n${SERVICES}`];
    const { said: _, ...expected } = pasted(...useful);
    for (const index of [0, 1, 2]) {
      const { said, ...cloud } = pasted(...useful.toSpliced(index, 0, `$ ${command}\n${output}`));
      expect(cloud).toEqual(expected);
      expect(said).toMatch(/session.txt:\d+: .*skipped/);
    }
  });

  it('is skipped between tables that have no prompts, and in a file of its own', () => {
    expect(pasted(NETWORKS, FLAVORS, NETWORKS, SERVICES)).toMatchObject({
      hosts: [{ name: 'h' }],
      flavors: { tiny: {} },
    });
    expect(importFolder({ 'networks.txt': NETWORKS, 'nova.conf': '[DEFAULT]' }).said).toMatch(
      /networks.txt:2: .*skipped/,
    );
  });

  it.each([
    [NETWORKS, /the columns \(ID, Name, Subnets\) are not those of [^.]*\.$/],
    [`$ nova flavor-list\n${table(['ID', 'Name'], [1, 'a'])}`, /lack some that are needed. "openstack flavor list/],
    [
      `$ nova list\n${table(['ID', 'Name', 'Status', 'Networks'], [1, 'a', 'ACTIVE'])}`,
      /no "Host" column. Print it with "nova list/,
    ],
  ])('is an error if there is nothing else (%#)', (text, cause) => expect(() => pasted(text)).toThrow(cause));

  it('may be other programs, whose commands are never quoted', () => {
    const { scenario, said } = importFolder({
      'session.txt': `Last login: today\nops@ctl:~$ export OS_PASSWORD=hunter2\nops@ctl:~$ cat /etc/nova/nova.conf\n[scheduler]\nmax_attempts = 7\nworkers = x\nops@ctl:~$ openstack flavor list -f csv\nName,RAM,Disk,VCPUs\ntiny,512,1,1\nops@ctl:~$ ls\na b\n`,
    });
    expect(scenario).toMatchObject({ config: { scheduler: { max_attempts: 7 } }, flavors: { tiny: { vcpus: 1 } } });
    expect(said).toMatch(/session.txt:6: .*workers/);
    expect(said).not.toContain('hunter2');
  });
});

describe('a cell that is not needed', () => {
  it('may be wrapped', () => {
    const { hosts, servers } = pasted(
      FLAVORS,
      table(
        SERVICE,
        [1, 'nova-compute', 'h', 'nova', 'disabled', 'up', '2025-01-01T', 'bad'],
        ['', '', '', '', '', '', '00:00', 'disk'],
      ),
      table(
        ['ID', 'Name', 'Status', 'Networks', 'Flavor', 'Host'],
        [uuid(1), 'a', 'ACTIVE', 'n=10.0.0.1,', 'tiny', 'h'],
        ['', '', '', '10.0.0.2'],
        [uuid(2), 'b', 'ACTIVE', '', 'tiny', 'h'],
      ),
    );
    expect([hosts, servers]).toMatchObject([[{ disabled: true }], [{ name: 'a' }, { name: 'b' }]]);
  });

  it.each([
    ['cpu_info', 'baremetal cpu'],
    ['cpu_info', '{"arch": "x86'],
    ['hypervisor_version', '4.2.1'],
  ])('may be unreadable, as %s %j', (field, value) => {
    const { hosts, said } = pasted(
      table(['Field', 'Value'], ['hypervisor_hostname', 'h'], ['vcpus', 4], ['memory_mb', 8192], [field, value]),
    );
    expect(hosts).toMatchObject([{ name: 'h', vcpus: 4 }]);
    expect(said).toContain(`"${field}" cannot be read`);
  });

  it('is told from one that is', () => {
    const text = table(
      ['Field', 'Value'],
      ['name', 'f'],
      ['vcpus', 1],
      ['ram', 1],
      ['disk', 1],
      ['properties', "a='b"],
      ['', "c'"],
    );
    expect(() => pasted(text, SERVICES)).toThrow(/:9: the table is wrapped/);
  });
});

describe('the nova client', () => {
  const HYPERVISOR = table(
    ['Property', 'Value'],
    ['cpu_info_features', '["sse", "avx",'],
    ['', '"vmx"]'],
    ['cpu_info_topology_cells', 2],
    ['hypervisor_hostname', 'h.a-long-'],
    ['', 'domain.example'],
    ['local_gb', 100],
    ['memory_mb', 8192],
    ['service_disabled_reason', '-'],
    ['service_host', 'h'],
    ['vcpus', 4],
  );
  const session = [
    `$ nova hypervisor-show 1\n${HYPERVISOR}$ nova service-list\n${SERVICES}$ nova flavor-list --extra-specs\n`,
    table(
      ['ID', 'Name', 'Memory_MiB', 'Disk', 'Ephemeral', 'Swap', 'VCPUs', 'extra_specs', 'Description'],
      [
        7,
        'wide',
        512,
        1,
        'N/A',
        '',
        2,
        "{u'hw:numa_nodes': u'1', u'capabilities:cpu_info:features': u'<in> vmx'}",
        '-',
      ],
      [8, '-', 512, 1, 0, '-', 1, 'N/A', '-'],
    ),
    table(['Id', 'Name', 'Availability Zone'], [1, 'fast', '-'], [2, 'idle', 'None']),
    table(['Id', 'Name', 'Availability Zone', 'Hosts', 'Metadata'], [1, 'fast', '-', "'h'", "'ssd=true', 'tier=a, b'"]),
    table(
      ['Id', 'Name', 'Policies', 'Members', 'Metadata'],
      [uuid(9), 'g', "[u'affinity']", `[u'${uuid(1)}']`, '{}'],
      [uuid(8), 'none', '[]', '[]', '{}'],
    ),
  ];

  it.each([
    [['ID', 'Name', 'Status', 'Host', 'Flavor', 'Image', 'Tenant Id'], 7],
    [['ID', 'Name', 'Status', 'OS-EXT-SRV-ATTR: Host', 'flavor: Original Name', 'Image', 'Tenant ID'], 'wide'],
  ])('is read, with servers under %j', (headings, flavorCell) => {
    const servers = table(
      headings,
      [uuid(1), 'a', 'ACTIVE', 'h', flavorCell, '', 'p'],
      [uuid(2), 'b', 'ERROR', '-', flavorCell, '', 'p'],
    );
    const { said, ...cloud } = pasted(...session, servers);
    expect(cloud).toMatchObject({
      hosts: [
        { name: 'h', vcpus: 4, cpu_info: { features: ['avx', 'sse', 'vmx'] }, numa: [{ shared: 2 }, { shared: 2 }] },
      ],
      flavors: { wide: { memory_mb: 512, extra_specs: { 'hw:numa_nodes': '1' } }, '-': { vcpus: 1 } },
      servers: [{ name: 'a', flavor: 'wide', host: 'h', group: 'g', project_id: 'p', volume: true }],
    });
    expect(cloud.aggregates).toEqual({
      fast: { hosts: ['h'], metadata: { ssd: 'true', tier: 'a, b' } },
      idle: { hosts: [] },
    });
    expect(cloud.groups).toEqual({ g: { policy: 'affinity' } });
    expect(said).toMatch(/groups without a policy.*"none"/);
  });
});

describe('rows from a cell that is down', () => {
  const SERVER = ['ID', 'Name', 'Status', 'Flavor', 'Host'];
  const asJson = (headings, ...rows) =>
    JSON.stringify(
      rows.map((row) =>
        Object.fromEntries(row.flatMap((cell, index) => (cell === '' ? [] : [[headings[index], cell]]))),
      ),
      null,
      1,
    );
  const asCsv = (...rows) => `${rows.map((row) => row.join()).join('\n')}\n`;

  it.each([table, asJson, asCsv])('cost no other row (%#)', (print) => {
    const down = ['', 'nova-compute', 'far', '', 'UNKNOWN', ''];
    const { hosts, servers, said } = pasted(
      `$ openstack compute service list\n${print(SERVICE.slice(0, 6), down, [1, 'nova-compute', 'h', 'nova', 'enabled', 'up'], down)}\n`,
      `$ openstack server list --long\n${print(SERVER, [uuid(2), '', 'UNKNOWN', '', ''], [uuid(1), 'a', 'ACTIVE', 'tiny', 'h'], [uuid(3), '', 'UNKNOWN', '', ''])}\n`,
      `$ openstack flavor list\n${FLAVORS}`,
    );
    expect(hosts.map(({ name, up }) => [name, up])).toEqual([
      ['far', false],
      ['h', undefined],
    ]);
    expect(servers).toMatchObject([{ name: 'a' }]);
    expect(said).toMatch(/could not reach the cell of these servers/);
  });

  it("are told from those of a list that is not an admin's", () => {
    const { warnings } = read(json('f.json', [flavor('f', 1, 1)]), json('s.json', [server(1, 'a', { Host: null })]));
    expect(warnings.join()).toContain("Only an admin's list shows hosts");
  });
});

describe('a paste', () => {
  it.each(['json', 'yaml', 'csv', 'table.txt'].flatMap((form) => ['    ', '\t', '> '].map((margin) => [form, margin])))(
    'of %s may have the margin %j',
    (form, margin) => {
      const text = ['flavor-list-long', 'server-list-long']
        .map((name) => `$ openstack ${name.replaceAll('-', ' ')}\n${sample(`osc6/${name}.${form}`).text}`)
        .join('');
      expect(pasted(margin === '> ' ? '' : 'Here they are:\n\n', text.replace(/^/gm, margin)).servers).toEqual(
        pasted(text).servers,
      );
    },
  );

  it('may miss the top border', () => expect(pasted(FLAVORS.replace(/.*\n/, ''))).toEqual(pasted(FLAVORS)));

  it('may be that of a loop that echoes each provider', () => {
    const stocks = (cpus) => `${JSON.stringify([stock('VCPU', cpus), stock('MEMORY_MB', 1024)], null, 1)}\n`;
    const text = `$ for u in $all; do echo $u; openstack resource provider inventory list $u -f json; done\n${uuid(1)}\n${stocks(4)}${uuid(2)}\n${stocks(8)}`;
    const { cloud } = read(json('p.json', [provider(1, 'a'), provider(2, 'b')]), { path: 'all.txt', text });
    expect(cloud.hosts).toMatchObject([
      { name: 'a', vcpus: 4 },
      { name: 'b', vcpus: 8 },
    ]);
  });
});

it.each([
  ['groups.txt', '\n'],
  ['server_groups.yaml', '[]\n'],
  ['out.json', '[]\n'],
  ['session.txt', `$ openstack server group list --long\n\n$ openstack flavor list\n${FLAVORS}`],
  ['session.txt', `$ nova server-group-list\n${table(['Id', 'Name', 'Policies', 'Members'])}`],
])('an empty list in %s brings no advice to print it (%#)', (name, text) => {
  const { said } = importFolder({ [name]: text, 'services.txt': SERVICES });
  expect(said).not.toMatch(/server group list|skipped/);
});
