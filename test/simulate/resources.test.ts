import { expect, it } from 'vitest';
import { simulate } from '../../src/library/index.ts';
import { simulationPage } from '../../src/simulate/page.ts';
import { simulationCsv, simulationLines } from '../../src/simulate/tables.ts';
import { EQUIPPED, equippedWith } from '../fixtures/equipped.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';

const valuesOf = ({ utilisation }) =>
  Object.fromEntries(Object.entries(utilisation).map(([name, { value }]) => [name, value]));

it('varies a burst, and reports the failures and what is in use', async () => {
  const steps = [boot('d', { flavor: 'dev', volume: true }), boot('g', { flavor: 'gpu', burst: 2, volume: true })];
  const report = await simulate(equippedWith({}, steps), { runs: 2, vary: { burst: [2, 4] } });
  expect(report.cells.map(({ failures }) => failures)).toEqual([{ NoValidHost: 2 }, { NoValidHost: 6 }]);
  expect(valuesOf(report.cells[0])).toMatchObject({
    DISK_GB: 0,
    PCPU: 0.25,
    'dedicated CPUs': 0.25,
    pages_1g: 0.5,
    'a100 devices': 1,
    VGPU: 1,
  });
  expect(simulationLines(report).join('\n')).toMatch(/^in use at the end: PCPU +25.0%/m);
  expect(simulationCsv(report)).toContain('utilisation: VGPU,utilisation: VGPU_low');
});

it('counts the servers that quota cuts from a request', async () => {
  const scenario = equippedWith({ quota: { instances: 3 } }, [boot('w', { count: 5, min_count: 2 })]);
  const [cell] = (await simulate(scenario, { runs: 1 })).cells;
  expect(cell).toMatchObject({ servers: 5, active: 3, error: 0, failures: { 'not created, for lack of quota': 2 } });
});

it('counts a claim that the cells refuse as a conflict, on hosts with no VCPU', async () => {
  const numa = [3, 1].map((dedicated) => ({ dedicated, shared: 0, memory_mb: 8192 }));
  const scenario = {
    ...EQUIPPED,
    hosts: [{ ...EQUIPPED.hosts[0], numa }],
    steps: [boot('p', { flavor: 'pin', burst: 2 })],
  };
  const [cell] = (await simulate(scenario, { runs: 10 })).cells;
  expect(cell.conflicts).toBeGreaterThan(0);
  expect(cell.conflicts).toBe(cell.failures.MaxRetriesExceeded);
  expect(Object.keys(cell.utilisation)).not.toContain('VCPU');
});

it('merges shards to the same shares, and keeps an alias text on the page', async () => {
  const { json, write } = sandbox();
  const hosts = [{ ...EQUIPPED.hosts[2], pci_devices: { '<b>': 2 } }];
  const flavors = { small: { ...SMALL.small, extra_specs: { 'pci_passthrough:alias': '<b>:1' } } };
  const command = [
    'simulate',
    write('cloud.json', { hosts, flavors, steps: [boot('a')] }),
    '--runs',
    '2',
    '--jobs',
    '1',
  ];
  const shards = [1, 2].map((index) => write(`${index}.json`, json(...command, '--shard', `${index}/2`)));
  const merged = json('merge', ...shards);
  expect(valuesOf(merged.cells[0])['<b> devices']).toBe(0.5);
  expect(simulationPage(merged)).not.toContain('<b> devices');
});

it('has no such key for plain hosts', async () => {
  const [cell] = (await simulate({ hosts: [host('h')], flavors: SMALL, steps: [boot('a')] }, { runs: 1 })).cells;
  expect(cell).not.toHaveProperty('utilisation');
});
