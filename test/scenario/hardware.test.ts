import { expect, it } from 'vitest';
import { toScenario } from '../../src/scenario/load.ts';

const CELL = { dedicated: 2, shared: 2, memory_mb: 4096 };
const HOST = { name: 'h', vcpus: 2, memory_mb: 4096, disk_gb: 100, numa: [CELL] };
const flavors = { f: { vcpus: 2, memory_mb: 512, root_gb: 1, extra_specs: { 'hw:cpu_policy': 'dedicated' } } };
const load = (host, more) => toScenario({ hosts: [{ ...HOST, ...host }], flavors, ...more }, 'test');

it.each([
  [{ vcpus: 4 }, "hosts[0].vcpus: vcpus is 4, but must be the sum of the cells' shared, 2."],
  [{ numa: [{ ...CELL, pages_1g: 5 }] }, "hosts[0].numa[0]: the cell's huge pages take 5120 MB"],
  [{ numa: [] }, 'numa must list 1 to 64 cells.'],
  [{ resources: { PCPU: 2 } }, "a host's PCPU is given by the dedicated CPUs of numa."],
  [{ resources: { gpu: 2 } }, 'the resource class "gpu" must be one that Placement defines'],
  [{ traits: ['SSD'] }, 'the trait "SSD" must be one that Placement defines'],
  [{ leaked: { VGPU: 1 } }, 'unknown resource class "VGPU"'],
])('refuses a host with %j', (host, message) => {
  expect(() => load(host)).toThrow(message);
});

it('refuses these keys before Train, with the reason', () => {
  const steps = [{ boot: 'a', flavor: 'f', volume: true }];
  expect(() => load({}, { release: 'stein', steps })).toThrow(
    /numa cannot be used with.*\n.*volume cannot be used with/,
  );
});

it('names the resident that finds no cell', () => {
  const servers = ['a', 'b'].map((name) => ({ name, flavor: 'f', host: 'h' }));
  expect(() => load({}, { servers })).toThrow('servers[1].host: "b" does not fit the cells of "h"');
});

it('refuses a min_count above the count', () => {
  expect(() => load({}, { steps: [{ boot: 'a', flavor: 'f', min_count: 2 }] })).toThrow(
    'min_count must not be above count',
  );
});
