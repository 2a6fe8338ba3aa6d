import { join } from 'node:path';
import { expect, it } from 'vitest';
import { importScenario } from '../../src/import/import.ts';
import { readSources } from '../../src/import/sources.ts';
import { importFolder, stock } from './openstack-sample.ts';

const hypervisors = ['a.example', 'b.example'].map((name) => ({
  hypervisor_hostname: name,
  vcpus: 16,
  memory_mb: 65536,
}));
const kolla = (files) => importFolder({ 'hypervisors.json': hypervisors, ...files });
const top = (...lines) => ['[DEFAULT]', ...lines].join('\n');

it('gives a host its own ratios, reserves and CPU sets, wherever its file is named', () => {
  const { scenario, hosts, folder } = kolla({
    'nova.conf': top('cpu_allocation_ratio = 4', 'ram_allocation_ratio = 2'),
    'nova/a/nova.conf': top(
      'cpu_allocation_ratio = 1',
      'initial_ram_allocation_ratio = 3',
      'reserved_host_disk_mb = 10000',
      '[compute]',
      'cpu_shared_set = 0-1',
      'cpu_dedicated_set = 2-15',
    ),
  });
  expect(scenario.config.DEFAULT).toEqual({ cpu_allocation_ratio: 4, ram_allocation_ratio: 2 });
  expect(hosts['a.example']).toMatchObject({
    vcpus: 2,
    cpu_allocation_ratio: 1,
    ram_allocation_ratio: 2,
    reserved_host_disk_mb: 10000,
    numa: [{ dedicated: 14 }],
  });
  expect(hosts['b.example']).toEqual({
    name: 'b.example',
    vcpus: 16,
    memory_mb: 65536,
    disk_gb: 1e6,
    numa: [{ dedicated: 0, shared: 16, memory_mb: 65536 }],
  });
  const named = ['nova/a/nova.conf', 'nova.conf', 'hypervisors.json'].map((name) => join(folder, name));
  expect(importScenario(readSources(named)).scenario).toEqual(scenario);
});

it("applies a service's file over the common one, if that service reads the option", () => {
  const { scenario, said } = kolla({
    'global.conf': top('reserved_host_memory_mb = 1'),
    'nova.conf': top('reserved_host_memory_mb = 2'),
    'nova/nova-compute.conf': top('reserved_host_memory_mb = 3', '[filter_scheduler]', 'host_subset_size = 9'),
    'nova/nova-scheduler.conf': top('reserved_host_memory_mb = 4', '[scheduler]', 'workers = 5'),
    'placement.conf': top('reserved_host_memory_mb = 5', '[placement]', 'randomize_allocation_candidates = true'),
  });
  const { quota: _, ...config } = scenario.config;
  expect(config).toEqual({
    DEFAULT: { reserved_host_memory_mb: 3 },
    scheduler: { workers: 5 },
    placement: { randomize_allocation_candidates: true },
  });
  expect(said).toMatch(/nova-scheduler.conf:2: .* is for nova-compute, which does not read this file/);
});

it('lets no single host change the whole cloud, unless it is a controller', () => {
  const { scenario, said } = kolla({
    'nova/a/nova.conf': top(
      'max_concurrent_builds = 1',
      'reserved_huge_pages = node:0,size:2048,count:64',
      '[filter_scheduler]',
      'host_subset_size = 9',
    ),
    'nova/control/nova.conf': '[scheduler]\nmax_attempts = 7',
    'nova/gone/nova.conf': top('reserved_host_memory_mb = 1'),
  });
  expect(Object.keys(scenario.config)).toEqual(['scheduler', 'quota']);
  expect(scenario.ignored).toEqual(['DEFAULT.reserved_huge_pages', 'on_one_host.DEFAULT.max_concurrent_builds']);
  expect(said).toMatch(/max_concurrent_builds is not modelled and is ignored. The file of a single host/);
  expect(said).toMatch(/host_subset_size is set for "a" alone, but a scenario has one value/);
  expect(said).toMatch(/is set for "gone" alone, which is not among the imported hosts/);
});

it("prefers an inventory to the host's file, and says so", () => {
  const { hosts, said } = kolla({
    'a.json': [stock('VCPU', 16), stock('MEMORY_MB', 65536, 0, { reserved: 512 })],
    'nova/a/nova.conf': top('reserved_host_memory_mb = 4096'),
  });
  expect(hosts['a.example'].reserved_host_memory_mb).toBe(512);
  expect(said).toMatch(/inventory of "a.example" differs from its own nova.conf/);
});

it('takes a file that only happens to lie below a folder called nova for the common one', () => {
  const { folder } = kolla({ 'nova/etc/nova.conf': top('reserved_host_memory_mb = 1') });
  expect(importScenario(readSources([join(folder, 'nova/etc')])).scenario.config.DEFAULT).toEqual({
    reserved_host_memory_mb: 1,
  });
});

it.each(['etc', 'nova/a'])('applies nova-compute.conf over the nova.conf beside it in %s', (folder) => {
  const { scenario, hosts } = kolla({
    [`${folder}/nova.conf`]: top('reserved_host_memory_mb = 1', 'reserved_host_cpus = 3'),
    [`${folder}/nova-compute.conf`]: top('reserved_host_memory_mb = 2'),
  });
  expect(scenario.config.DEFAULT ?? hosts['a.example']).toMatchObject({
    reserved_host_memory_mb: 2,
    reserved_host_cpus: 3,
  });
});
