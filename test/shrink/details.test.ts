import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { check, loadScenario } from '../../src/library/index.ts';
import { DETAILS } from '../../src/shrink/details.ts';
import { DIMENSIONS, stageBoots } from '../../src/shrink/smaller-scenarios.ts';
import { EQUIPPED } from '../fixtures/equipped.ts';
import { boot, sandbox } from '../support.ts';

async function shrunk(scenario, property) {
  const { violations } = await check(scenario, { runs: 200, out: sandbox().folder, properties: [property] });
  return JSON.parse(readFileSync(violations[0].trace, 'utf8'));
}

const CELL = { dedicated: 2, shared: 2, memory_mb: 4096, pages_2m: 64 };
const LOADED = {
  name: 'h1',
  vcpus: 4,
  memory_mb: 8192,
  disk_gb: 100,
  numa: [CELL, CELL],
  resources: { VGPU: 4 },
  traits: ['CUSTOM_SSD'],
  pci_devices: { a100: 1, nic: 4 },
  leaked: { VGPU: 1 },
};
const extra_specs = { 'hw:cpu_policy': 'dedicated', 'resources:VGPU': '1', 'trait:CUSTOM_SSD': 'required' };
const raceOf = (specs, more = {}) => ({
  ...EQUIPPED,
  hosts: [LOADED],
  flavors: { small: { ...EQUIPPED.flavors.pin, extra_specs: { ...extra_specs, ...specs } } },
  steps: [{ parallel: ['a', 'b'].map((name) => boot(name, { volume: true, min_count: 1, ...more })) }],
});

it('keeps only the device in a race for a device', async () => {
  const { scenario, diagnosis } = await shrunk(raceOf({ 'pci_passthrough:alias': 'a100:1' }), 'host-blame');
  expect(scenario.hosts).toEqual([{ name: 'h1', vcpus: 8, memory_mb: 8192, disk_gb: 100, pci_devices: { a100: 1 } }]);
  expect(scenario.flavors.small.extra_specs).toEqual({ 'pci_passthrough:alias': 'a100:1' });
  expect(scenario.steps).toEqual([{ parallel: [boot('a'), boot('b')] }]);
  expect(diagnosis.cures).toEqual([{ setting: 'failed_claim_counts_as_failed_build', value: false }]);
});

it('keeps the cell without which only the second query would let the loser in', async () => {
  const numa = [CELL, { ...CELL, dedicated: 1 }, { ...CELL, dedicated: 1 }, { ...CELL, dedicated: 0 }];
  const hosts = [{ ...LOADED, vcpus: 8, memory_mb: 16384, numa }];
  const { scenario, diagnosis } = await shrunk({ ...raceOf({}), hosts }, 'host-blame');
  expect(scenario.hosts).toEqual([
    {
      name: 'h1',
      vcpus: 6,
      memory_mb: 12288,
      disk_gb: 100,
      numa: [2, 1, 1].map((dedicated) => ({ dedicated, shared: 2, memory_mb: 4096 })),
    },
  ]);
  expect(diagnosis.cures).toEqual([{ setting: 'failed_claim_counts_as_failed_build', value: false }]);
});

it('offers only scenarios that are valid and smaller, where no resident is in the way', () => {
  const scenario = loadScenario(raceOf({}, { count: 4, min_count: 4 }));
  for (const dimension of [...DETAILS, DIMENSIONS[1]]) {
    expect(dimension.size(scenario)).toBeGreaterThan(0);
    for (let end = 1; end <= dimension.size(scenario); end++) {
      for (const start of [0, end - 1])
        expect(dimension.size(loadScenario(dimension.without(scenario, start, end), { onWarning() {} }))).toBeLessThan(
          dimension.size(scenario),
        );
    }
  }
});

it('keeps the volume of a boot that becomes a resident', () => {
  const scenario = loadScenario({ ...EQUIPPED, steps: [boot('a', { volume: true }), { migrate: 'a' }] });
  const { servers } = stageBoots(new Map([['a', 'h3']])).without(scenario, 0, 1);
  expect(servers).toEqual([{ name: 'a', flavor: 'small', host: 'h3', volume: true }]);
});

it('leaves no resident that Nova could not boot', async () => {
  const { scenario } = await shrunk('resize-in-place-crashes-audit', 'usage-tracked');
  expect(scenario.hosts[0].vcpus).toBe(0);
  expect(scenario.flavors[scenario.servers[0].flavor].extra_specs).toEqual({ 'hw:cpu_policy': 'dedicated' });
});
