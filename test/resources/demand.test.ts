import { expect, it } from 'vitest';
import { demandOf } from '../../src/resources/demand.ts';

const FLAVOR = { name: 'f', vcpus: 2, memory_mb: 512, root_gb: 5, ephemeral_gb: 2, swap: 1025 };
const demand = (extra_specs, more = {}, release = 'zed') =>
  demandOf(release, { flavor: { ...FLAVOR, extra_specs }, image_properties: {}, ...more });

it('rounds swap up to whole gigabytes of disk, and leaves out a root disk that is a volume', () => {
  expect(demand({}).resources).toEqual({ VCPU: 2, MEMORY_MB: 512, DISK_GB: 9 });
  expect(demand({}, { volume: true }).resources.DISK_GB).toBe(4);
});

it('adds numbered groups up, and skips what Nova skips', () => {
  const specs = { 'resources1:VGPU': '1', 'resources_GPU:VGPU': '2', 'resources:GPU': '1', 'resources:FPGA': 'one' };
  expect(demand({ ...specs, 'resources:DISK_GB': '0' }).resources).toEqual({
    VCPU: 2,
    MEMORY_MB: 512,
    DISK_GB: 0,
    VGPU: 3,
  });
});

it('falls back to VCPU only for a CPU policy', () => {
  expect(demand({ 'hw:cpu_policy': 'dedicated' })).toMatchObject({
    resources: { VCPU: 0, PCPU: 2 },
    hasFallback: true,
  });
  expect(demand({ 'resources:PCPU': '2' })).toMatchObject({ resources: { VCPU: 0, PCPU: 2 }, hasFallback: false });
});

it("reads an image's policy, cells, pages and traits", () => {
  const image_properties = {
    hw_cpu_policy: 'dedicated',
    hw_numa_nodes: '2',
    hw_mem_page_size: '2MB',
    'trait:CUSTOM_A': 'required',
  };
  const { cells, required } = demand({ 'hw:mem_page_size': 'large' }, { image_properties });
  expect(cells.map(({ dedicated, memory_mb, page_kb }) => [dedicated, memory_mb, page_kb])).toEqual([
    [1, 256, 2048],
    [1, 256, 2048],
  ]);
  expect(required).toEqual(['CUSTOM_A']);
});

it.each([
  [{ 'hw:cpu_policy': 'shared' }, { hw_cpu_policy: 'dedicated' }, 'ImageCPUPinningForbidden'],
  [{ 'hw:cpu_policy': 'pinned' }, {}, 'InvalidCPUAllocationPolicy'],
  [{ 'hw:numa_nodes': '1' }, { hw_numa_nodes: '2' }, 'ImageNUMATopologyForbidden'],
  [{}, { hw_mem_page_size: 'large' }, 'MemoryPageSizeForbidden'],
  [{ 'hw:numa_nodes': '2', 'hw:numa_cpus.0': '0-1' }, {}, 'ImageNUMATopologyIncomplete'],
])('refuses %o with the image %o', (specs, image_properties, error) => {
  expect(demand(specs, { image_properties }).error).toBe(error);
});

it('reads no spec before Train', () => {
  expect(demand({ 'hw:cpu_policy': 'dedicated' }, {}, 'stein')).toEqual(demand({}));
});
