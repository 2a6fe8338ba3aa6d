import { describe, expect, test } from 'vitest';
import { inventoriesOf } from '../../src/resources/capacity.ts';
import { json, read, sample, samplesIn, start } from './openstack-sample.ts';

type Sizes = { vcpus: number; ramMb: number; diskGb: number };
interface Expected {
  zones: Record<string, string[]>;
  schedulableHosts: string[];
  hosts: ({ host: string } & Record<'capacity' | 'placementUsed' | 'usedByServers' | 'reserved' | 'total', Sizes>)[];
  flavors: (Sizes & { name: string; ephemeralGb: number; swapMb: number; extraSpecs: object })[];
  aggregates: { name: string; zone: string | null; hosts: string[]; properties: object }[];
  serverGroups: { name: string; policy: string; maxServerPerHost: number | null }[];
  servers: { name: string; flavor: string; host: string | null; group: string | null }[];
}

const expected: Expected = JSON.parse(sample('expected.json').text);
const resources = ({ vcpus, ramMb, diskGb }: Sizes) => ({ VCPU: vcpus, MEMORY_MB: ramMb, DISK_GB: diskGb });
const FORMS = ['json', 'yaml', 'csv', 'table.txt'];

function fullSet(form: string, servers = 'osc6/server-list-long') {
  const lists = ['resource-provider-list', 'compute-service-list', 'flavor-list-long', 'server-group-list-long'];
  return [
    ...lists.map((name) => sample(`osc6/${name}.${form}`)),
    ...samplesIn('osc6/inventory-list', form),
    sample(`${servers.startsWith('osc10') ? 'osc10' : 'osc6'}/aggregate-list-long.${form}`),
    sample(`${servers}.${form}`),
    sample(`osc6/server-group-show/db.${form === 'csv' ? 'json' : form}`),
  ];
}

function expectSampleCloud({ topology, outcome, cloud, violations }: ReturnType<typeof start>) {
  const hosts = [...topology.hosts.values()];
  expect(hosts.map(({ name }) => name).sort()).toEqual(expected.hosts.map(({ host }) => host));
  for (const host of hosts) {
    const truth = expected.hosts.find((each) => each.host === host.name);
    const capacity = Object.entries(inventoriesOf(host)).map(([resource, { total, reserved, allocation_ratio }]) => [
      resource,
      (total - reserved) * allocation_ratio,
    ]);
    expect(Object.fromEntries(capacity)).toEqual(truth && resources(truth.capacity));
    expect(outcome.hosts[host.name]?.allocated).toEqual(truth && resources(truth.placementUsed));
    expect(expected.zones[host.availability_zone]).toContain(host.name);
    expect(host.up && !host.disabled).toBe(expected.schedulableHosts.includes(host.name));
  }
  expect(cloud.hosts.filter(({ leaked }) => leaked)).toMatchObject([
    { name: 'cmp-a2', leaked: { VCPU: 4, MEMORY_MB: 8192, DISK_GB: 80 } },
  ]);
  for (const { name, vcpus, ramMb, diskGb, ephemeralGb, swapMb, extraSpecs } of expected.flavors) {
    const sizes = { vcpus, memory_mb: ramMb, root_gb: diskGb, ephemeral_gb: ephemeralGb, swap: swapMb };
    expect(topology.flavors.get(name)).toEqual({ name, ...sizes, extra_specs: extraSpecs });
  }
  for (const { name, zone, hosts, properties } of expected.aggregates) {
    const metadata = { ...properties, ...(zone && { availability_zone: zone }) };
    expect(topology.aggregates.get(name)).toEqual({ name, hosts: hosts.toSorted(), metadata });
  }
  for (const { name, policy, maxServerPerHost } of expected.serverGroups) {
    expect(topology.groups.get(name)).toEqual({ name, policy, max_server_per_host: maxServerPerHost ?? 1 });
  }
  const lines = (servers: readonly { name: string; flavor: string; host: string | null; group?: string | null }[]) =>
    servers.flatMap(({ name, flavor, host, group }) => (host ? `${name} ${flavor} ${host} ${group ?? ''}` : [])).sort();
  expect(lines(cloud.servers ?? [])).toEqual(lines(expected.servers));
  expect(violations).toEqual([]);
}

describe('the sample cloud', () => {
  const serverLists = ['osc6/server-list-long', 'osc6/server-list-long-2.87', 'osc10/server-list-long'];
  test.each(FORMS.flatMap((form) => serverLists.map((servers) => [form, servers])))('as %s, with %s', (form, servers) =>
    expectSampleCloud(start(...fullSet(form, servers))),
  );

  test('from every sample at once, skipping the unreadable copies', () => {
    const result = start(...['osc6', 'osc10', 'api'].flatMap((folder) => samplesIn(folder)));
    expectSampleCloud(result);
    expect(result.said.match(/was skipped/g)).toHaveLength(4);
  });

  const hypervisorLists = [
    ...FORMS.flatMap((form) => ['', '-2.87'].map((version) => `osc6/hypervisor-list-long${version}.${form}`)),
    'api/os-hypervisors-detail-2.1.json',
    'api/os-hypervisors-detail-2.53.json',
  ];
  test.each(hypervisorLists)('%s and the servers give usage without the reserved amounts', (path) => {
    const others = ['compute-service-list', 'flavor-list-long', 'server-list-long'];
    const { outcome, topology, said } = start(sample(path), ...others.map((name) => sample(`osc6/${name}.json`)));
    for (const { host, usedByServers, reserved, total } of expected.hosts) {
      expect(outcome.hosts[host]?.allocated).toEqual(resources(usedByServers));
      expect(topology.hosts.get(host)).toMatchObject({
        vcpus: total.vcpus,
        memory_mb: total.ramMb,
        reserved_host_cpus: reserved.vcpus,
        reserved_host_memory_mb: reserved.ramMb,
        ...(path.startsWith('api') && { disk_gb: total.diskGb, reserved_host_disk_mb: reserved.diskGb * 1024 }),
      });
    }
    expect(said).toMatch(/allocation ratios come from nova.conf.*inventory list/);
  });

  test.each(['json', 'yaml', 'table.txt'])('show output as %s names hosts and fills aggregates', (form) => {
    const { cloud } = read(...samplesIn('osc6/hypervisor-show', form), ...samplesIn('osc6/aggregate-show', form));
    expect(cloud.hosts.map(({ name, disk_gb, disabled }) => [name, disk_gb, disabled ?? false])).toEqual(
      expected.hosts.slice(0, 5).map(({ host, total }) => [host, total.diskGb, host === 'cmp-b2']),
    );
    expect(cloud.aggregates?.fast).toEqual({
      hosts: ['cmp-a3', 'cmp-b1'],
      metadata: { ssd: 'true', ram_weight_multiplier: '-1.0' },
    });
  });
});

describe('a partial set', () => {
  const without = (pattern: RegExp) => fullSet('json').filter(({ path }) => !pattern.test(path));
  const expectTrueUsage = ({ outcome }: ReturnType<typeof start>) => {
    for (const { host, placementUsed } of expected.hosts) {
      expect(outcome.hosts[host]?.allocated).toEqual(resources(placementUsed));
    }
  };

  test('without servers, stand-ins hold the usage', () => {
    const result = start(...without(/server-list/));
    expectTrueUsage(result);
    expect(result.cloud.servers).toHaveLength(6);
    expect(result.said).toMatch(/stand-ins.*server list --long/);
  });

  test('without servers, the hypervisors tell leaks from servers and count the servers', () => {
    const result = start(...without(/server-list/), sample('api/os-hypervisors-detail-2.53.json'));
    expectTrueUsage(result);
    expect(result.cloud.servers).toHaveLength(10);
    expect(result.cloud.hosts.filter(({ leaked }) => leaked).map(({ name }) => name)).toEqual(['cmp-a2']);
  });

  test('servers of a deleted flavor keep their group and take the unexplained usage', () => {
    const flavors = JSON.parse(sample('osc6/flavor-list-long.json').text);
    flavors[2] = { ...flavors[2], ID: 'recreated', VCPUs: 1 };
    const result = start(...without(/flavor/), json('flavors.json', flavors));
    expectTrueUsage(result);
    const db = { group: 'db', flavor: 'unknown-8c-32768m-142g' };
    expect(result.cloud.servers?.filter(({ host }) => host === 'cmp-a3')).toMatchObject([db, db]);
  });

  test('a group that looks broken says where its limit is', () => {
    const { said, violations } = start(...without(/group-show/));
    expect(said).toMatch(/group "db". Members share a host.*server group show/);
    expect(violations[0]?.message).toContain('already');
  });

  test('the short route takes zones from the services and says what it lacks', () => {
    const lists = ['hypervisor-list-long-2.87', 'compute-service-list', 'flavor-list-long'];
    const { topology, outcome, said } = start(...lists.map((name) => sample(`osc6/${name}.csv`)));
    expect(topology.hosts.get('cmp-b2')).toMatchObject({ availability_zone: 'az2', disabled: true });
    expect(outcome.hosts['cmp-a1']?.allocated.MEMORY_MB).toBe(45056 - 512);
    expect(said).toMatch(/disk of "cmp-a1".* is unknown/);
    expect(said).toMatch(/reserved amounts of "cmp-a1".* come from nova.conf/);
  });

  test('hypervisors from microversion 2.88 get a made-up size, with a warning', () => {
    expect(start(sample('osc6/hypervisor-list-long-2.88.csv')).said).toMatch(/made-up.*2\.88/);
  });

  test('a host without an inventory is left out, with its servers', () => {
    const { cloud, said } = start(...without(/91b10f41/));
    expect(cloud.hosts).toHaveLength(5);
    expect(said).toMatch(/size of "cmp-a1", so it was left out/);
  });

  const readable = ['osc6', 'osc10', 'api'].flatMap((folder) => samplesIn(folder));
  test('each readable sample gives a result on its own', () => {
    for (const file of readable.filter(({ path }) => !/wrapped|value/.test(path))) {
      const { hosts, flavors, groups } = read(file).cloud;
      expect(hosts.length + Object.keys({ ...flavors, ...groups }).length, file.path).toBeGreaterThan(0);
    }
  });
});
