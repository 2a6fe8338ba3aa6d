import { expect, it } from 'vitest';
import { addResources, capacityOf, fitsHost, NO_RESOURCES } from '../../src/resources/capacity.ts';

const host = {
  vcpus: 4,
  memory_mb: 4096,
  disk_gb: 102,
  cpu_allocation_ratio: 16,
  ram_allocation_ratio: 1.5,
  disk_allocation_ratio: 1.15,
  reserved_host_cpus: 1,
  reserved_host_memory_mb: 512,
  reserved_host_disk_mb: 1025,
};
const small = { VCPU: 1, MEMORY_MB: 512, DISK_GB: 10 };

it('takes the reserve off before the ratio and rounds down', () => {
  expect(capacityOf(host)).toEqual({ VCPU: 48, MEMORY_MB: 5376, DISK_GB: 114 });
});

it.each(['VCPU', 'MEMORY_MB', 'DISK_GB'])('accepts an exact fit and not one more %s', (name) => {
  const used = addResources(capacityOf(host), small, -1);
  expect(fitsHost(host, used, small)).toBe(true);
  expect(fitsHost(host, addResources(used, { ...NO_RESOURCES, [name]: 1 }), small)).toBe(false);
});

it('refuses one server that is larger than the host, whatever the ratio', () => {
  expect(fitsHost(host, NO_RESOURCES, { ...small, VCPU: 4 })).toBe(true);
  expect(fitsHost(host, NO_RESOURCES, { ...small, VCPU: 5 })).toBe(false);
});

it('ignores an overfull class that is not requested', () => {
  expect(fitsHost(host, { ...NO_RESOURCES, DISK_GB: 999 }, { ...small, DISK_GB: 0 })).toBe(true);
});
