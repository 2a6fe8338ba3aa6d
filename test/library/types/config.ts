// Compiled against the built package, and never run. A line that must not compile follows a directive that expects so.
import { check, compare, explore, loadScenario, rank, type ScenarioInput, startCloud } from 'novarace';
import 'novarace/vitest';
import { expect } from 'vitest';

const hosts = [{ name: 'h1', vcpus: 8, memory_mb: 16384, disk_gb: 200 }];

const scenario: ScenarioInput = {
  hosts,
  config: {
    DEFAULT: { cpu_allocation_ratio: '4.0', initial_ram_allocation_ratio: 1, debug: true, web: '/usr/share' },
    scheduler: { max_attempts: 5, workers: null, image_metadata_prefilter: true },
    filter_scheduler: { enabled_filters: 'ComputeFilter,JsonFilter', isolated_hosts: ['h1'] },
    pci: { alias: [{ name: 'gpu' }], device_spec: '{}' },
    placement: { auth_url: 'http://keystone' },
    quota: { server_groups: 3 },
    libvirt: { virt_type: 'kvm' },
    oslo_messaging_rabbit: { ssl: true },
  },
};

// What is built in a variable may hold more, such as a plugin's options.
const config = {
  scheduler: { max_attempts: 2 },
  filter_scheduler: { host_subset_size: 2, mine: 1 },
  racks: { most: 2 },
};
const loose: Record<string, Record<string, number>> = {};
await check({ hosts, config });
await check({ hosts, config: { ...config, quota: { cores: 4 } } });
await check({ hosts, config: { scheduler: loose.scheduler } });
await check({ hosts, config: { filter_scheduler: { host_subset_size: 2 } } as const });
await check({ hosts, plugin_config: { racks: { most: 2 }, filter_scheduler: { mine_weight_multiplier: 2 } } });
const loaded = loadScenario(scenario);
await check({ ...loaded, config: { ...loaded.config, scheduler: { ...loaded.config.scheduler, workers: 1 } } });
loaded satisfies ScenarioInput;

// @ts-expect-error
await check({ hosts, config: { scheduler: { max_attempts: 2, wokers: 1 } } });
// @ts-expect-error
await compare(scenario, { hosts, config: { schedular: { max_attempts: 2 } } });
// @ts-expect-error
startCloud({ hosts, config: { scheduler: { host_subset_size: 2 } } });
// @ts-expect-error
explore({ hosts, config: { DEFAULT: { debug: true, reserved_huge_page: '' } } });
// @ts-expect-error
loadScenario({ ...loaded, config: { ...loaded.config, quota: { core: 1 } } });
// @ts-expect-error
loadScenario({ hosts, config: { scheduler: { max_attempts: true } } });
// @ts-expect-error
rank({ hosts, config: { ram_weight_multipler: 1 } });

await expect(scenario).toHoldInvariants({ ignoreExpect: true });
await expect('late-check-blame').not.toViolate('host-blame', { runs: 1 });
// @ts-expect-error
await expect(scenario).toHoldInvariants({ run: 1 });
// @ts-expect-error
await expect(scenario).toViolate();

const cloud = startCloud(scenario, { keepSteps: 100 });
cloud.on('server', ({ server, previous, driver_error }) => [server.length, previous?.status, driver_error?.message]);
cloud.on('violation', ({ property, step }) => property.repeat(step));
// @ts-expect-error
cloud.on('violation', ({ server }) => server);
// @ts-expect-error
cloud.on('servers', () => {});
