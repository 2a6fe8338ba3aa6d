import { describe, expect, test } from 'vitest';
import { isOpenstackOutput } from '../../src/import/openstack/index.ts';
import {
  type File,
  inventory,
  json,
  provider,
  read,
  sample,
  samplesIn,
  server,
  services,
  start,
  stock,
  uuid,
} from './openstack-sample.ts';

const edit = (file: File, change: (text: string) => string): File => ({ ...file, text: change(file.text) });
const flavors = sample('osc6/flavor-list-long.json');

describe('recognising', () => {
  test('every sample is output, refusable or not', () => {
    const missed = ['osc6', 'osc10', 'api'].flatMap((folder) => samplesIn(folder)).filter((f) => !isOpenstackOutput(f));
    expect(missed.map(({ path }) => path)).toEqual([]);
  });

  test.each([
    '[DEFAULT]\n# id, name, policy\nhost = a\n',
    'cpu_allocation_ratio = 4\n',
    'hosts:\n  - name: a\n    availability_zone: b\n',
    sample('expected.json').text,
    '',
  ])('other text is not (%#)', (text) => expect(isOpenstackOutput({ path: 'file', text })).toBe(false));
});

describe('untidy files', () => {
  const changes: Record<string, (text: string) => string> = {
    prompts: (text) => `(venv) [ops@ctl-1 ~]$ openstack server list --long\n${text}(venv) [ops@ctl-1 ~]$ \n`,
    CRLF: (text) => text.replaceAll('\n', '\r\n'),
    'no-break spaces': (text) => text.replace(/^ +/gm, (indent) => '\u00a0'.repeat(indent.length)),
    'blank rows': (text) => `\n${text.replaceAll('\n', '\n\n')}`,
    'a warning from the client': (text) => `The option is deprecated\n${text}`,
  };
  for (const [name, change] of Object.entries(changes)) {
    test.each(['json', 'yaml', 'csv', 'table.txt'])(`${name} in %s`, (form) => {
      const files = [sample(`osc6/server-list-long.${form}`), sample(`osc6/flavor-list-long.${form}`)];
      expect(read(...files.map((file) => edit(file, change)))).toEqual(read(...files));
    });
  }

  test('semicolons, decimal commas and rows of empty cells', () => {
    const clean = samplesIn('osc6/inventory-list', 'csv').slice(0, 1);
    const saved = (text: string) => `${text.replaceAll(',', ';').replaceAll('.', ',')};;;;;;;\n`;
    expect(read(...clean.map((file) => edit(file, saved)))).toEqual(read(...clean));
  });

  test('Python literals, with and without CSV quoting', () => {
    const quoted = String.raw`"Name","RAM","Disk","VCPUs","Properties"
"f",1,0,1,"{'a': ""it's"", 'b': 'C:\\\\tmp'}"`;
    const bare = String.raw`Name,RAM,Disk,VCPUs,Properties
f,1,0,1,{'a': \"it's\"\, 'b': 'C:\\\\tmp'}`;
    for (const text of [quoted, bare]) {
      expect(read({ path: 'f.csv', text }).cloud.flavors?.f?.extra_specs).toEqual({ a: "it's", b: 'C:\\tmp' });
    }
  });

  test('a pasted session, whose commands name the providers', () => {
    const pasted = samplesIn('osc6/inventory-list', 'table.txt');
    const providers = sample('osc6/resource-provider-list.table.txt');
    const blocks = pasted.map(({ path, text }) => `$ openstack resource provider inventory list ${path}\n${text}`);
    const text = `$ openstack resource provider list\n${providers.text}${blocks.join('')}`;
    expect(read({ path: 'session.txt', text }).cloud).toEqual(read(providers, ...pasted).cloud);
  });

  test.each(['json', 'yaml', 'table.txt'])('show output joined by a loop, as %s', (form) => {
    const files = samplesIn('osc6/hypervisor-show', form);
    expect(read({ path: 'all', text: files.map(({ text }) => text).join('') })).toEqual(read(...files));
  });
});

describe('refusals', () => {
  const table = sample('osc6/flavor-list-long.table.txt');
  const csv = sample('osc6/flavor-list-long.csv');
  const providers = json('providers.json', [provider(1, 'a.one'), provider(2, 'a.two')]);
  test.each<[File[], RegExp]>([
    [[sample('osc6/flavor-list-long.wrapped.table.txt')], /wrapped.table.txt:7: the table is wrapped/],
    [[sample('osc6/server-list-long.wrapped.table.txt')], /:41: the table is wrapped/],
    [[sample('osc6/server-group-list-long.wrapped.table.txt'), sample('osc6/server-group-show/db.json')], /wrapped/],
    [[sample('osc6/hypervisor-list-long.value.txt')], /:1: output of -f value/],
    [[edit(table, (text) => text.split('\n').slice(0, 5).join('\n'))], /:1: .*no closing border/],
    [[edit(flavors, (text) => text.slice(0, 400))], /:1: the JSON .* is cut short/],
    [[edit(flavors, (text) => text.replace('8192', 'NaN'))], /json:17: this is not valid JSON/],
    [[edit(csv, (text) => text.replace('8192', '8G'))], /csv:3: "RAM" must be a whole number.*"8G"/],
    [[edit(csv, (text) => text.replace('8192,', ''))], /csv:3: this row has 9 cells/],
    [
      [flavors, edit(csv, (text) => text.replace('8192', '4096'))],
      /csv:3: flavor "3" has ram 4096 .*8192 at .*json:14/,
    ],
    [[json('s.json', [{ ID: 'a', Name: 'a', Status: 'ACTIVE', Networks: {} }])], /s.json:2: .*no "Host".*--long/],
    [[providers, inventory('stock')], /stock.json:2: an inventory does not say whose/],
    [[inventory('h', stock('**DISK_GB**', 1))], /is not a resource class/],
    [[providers, inventory(uuid(3))], /no provider or hypervisor .* has the UUID/],
    [[providers, inventory(uuid(1), stock('VCPU', 8))], /"VCPU" comes a second time/],
    [[providers, inventory(uuid(1)), edit(inventory(uuid(2)), (text) => text.slice(0, 200))], /cut short/],
    [[providers, services('a')], /cannot tell whether hypervisor "a.one" is host "a"/],
    [[sample('osc6/aggregate-show/zone-1.json'), services('cmp-a1')], /in zone "az1" here, but in "nova"/],
  ])('%#', (files, message) => expect(() => read(...files)).toThrow(message));
});

describe('providers and servers', () => {
  test('child and shared providers are not hosts', () => {
    const { cloud, said } = start(
      json('providers.json', [provider(1, 'h.example'), provider(2, 'h.example_gpu', 1), provider(3, 'ceph')]),
      inventory('inventory-h'),
      json(`${uuid(2)}.json`, [stock('VGPU', 4)]),
      json(`${uuid(3)}.json`, [stock('DISK_GB', 9000)]),
      services('h'),
    );
    expect(cloud.hosts).toMatchObject([{ name: 'h', vcpus: 8, resources: { VGPU: 4 } }]);
    expect(said).toMatch(/shared storage.*"ceph"/);
  });

  test('usage show completes an old inventory, and usage may exceed the physical total', () => {
    const rows = [stock('VCPU', 8, 0, { allocation_ratio: 16 }), stock('MEMORY_MB', 8192)];
    const usage = [
      { resource_class: 'VCPU', usage: 50 },
      { resource_class: 'MEMORY_MB', usage: 4096 },
    ];
    const old = rows.map((row) => ({ ...row, used: undefined }));
    const { outcome, violations } = start(services('h'), json('inventory-h.json', old), json('usage-h.json', usage));
    expect(outcome.hosts.h?.allocated).toMatchObject({ VCPU: 50, MEMORY_MB: 4096 });
    expect(violations).toEqual([]);
  });

  test('a volume-backed server uses no root disk', () => {
    const servers = [server(1, 'a', { 'Image ID': 'N/A (booted from volume)' }), server(2, 'b', { 'Image ID': 'x' })];
    expect(start(flavors, json('servers.json', servers)).outcome.hosts.h?.allocated.DISK_GB).toBe(20);
  });

  test('repeated and odd names become distinct, valid ones', () => {
    const names = ['web', 'web', 'None', '__proto__', 'a\u001b[2Jb', 'x'.repeat(300)];
    const servers = names.map((name, index) => server(index, name));
    expect(start(flavors, json('servers.json', servers)).cloud.servers?.map(({ name }) => name)).toEqual([
      'web',
      'web-1-id',
      'None',
      '__proto__',
      'a\\u001b[2Jb',
      `${'x'.repeat(235)}-5-id`,
    ]);
  });

  test('a name with no Latin letters is not a heading', () => {
    expect(read(json('servers.json', [server(1, '網')])).cloud.servers).toHaveLength(1);
  });

  test('a list of exactly one page is doubted', () => {
    const servers = Array.from({ length: 1000 }, (_, index) => server(index, `s${index}`));
    expect(read(flavors, json('servers.json', servers)).warnings.join()).toContain('may be only the first page');
  });
});
