import { expect, it } from 'vitest';
import { rank } from '../../src/library/index.ts';

const CELL = { dedicated: 2, shared: 2, memory_mb: 4096 };
const ranked = (filter, extra_specs, hosts) =>
  rank({ config: { enabled_filters: [filter] }, hosts, request: { flavor: { vcpus: 2, extra_specs } } });

it('passes a pinned server only where one cell has its CPUs free', () => {
  const { passed, rejectedBy } = ranked('NUMATopologyFilter', { 'hw:cpu_policy': 'dedicated' }, [
    { name: 'free', numa: [CELL, CELL], numa_used: [{ pins: [0] }] },
    { name: 'split', numa: [CELL, CELL], numa_used: [{ pins: [0] }, { pins: [4] }] },
    { name: 'no-cells' },
  ]);
  expect(passed).toEqual(['free']);
  expect(rejectedBy).toEqual({ split: 'NUMATopologyFilter', 'no-cells': 'NUMATopologyFilter' });
});

it("holds an unpinned guest to the host's ratio in each cell", () => {
  const host = { numa: [CELL], numa_used: [{ shared: 2 }] };
  const hosts = [1, 2].map((cpu_allocation_ratio) => ({
    name: `x${cpu_allocation_ratio}`,
    cpu_allocation_ratio,
    ...host,
  }));
  expect(ranked('NUMATopologyFilter', { 'hw:numa_nodes': '1' }, hosts).passed).toEqual(['x2']);
});

const POOLS = [
  { name: 'full', pci_devices: { gpu: 2 }, pci_used: { gpu: 1 } },
  { name: 'free', pci_devices: { gpu: 2 } },
  { name: 'none' },
];

it('passes a server only where all its devices are free', () => {
  expect(ranked('PciPassthroughFilter', { 'pci_passthrough:alias': 'gpu:2' }, POOLS).passed).toEqual(['free']);
});

it('keeps a server that needs no device away from free ones', () => {
  const { weights } = rank({ config: { weight_classes: ['PCIWeigher'] }, hosts: POOLS });
  expect(Object.entries(weights)).toEqual([
    ['none', 1],
    ['full', 0.5],
    ['free', 0],
  ]);
});
