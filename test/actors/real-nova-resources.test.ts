import { describe, expect, it } from 'vitest';
import { run } from '../../src/library/index.ts';
import { outcomesOf, reachedOf } from '../vectors/reach.ts';
import { readVectors } from '../vectors/read.ts';

describe('cells, traits, volumes and further classes end as they did on real Nova', () => {
  it.each(readVectors('resources-sequential'))('$scenario.name', async ({ scenario, outcome }) => {
    expect(await outcomesOf(scenario, { runs: 4, seed: 3 }, 1)).toEqual([outcome]);
  });
});

describe('races for cells reach every outcome that real Nova showed', () => {
  it.each(readVectors('resources-parallel'))('$scenario.name', { timeout: 120_000 }, async ({ scenario, outcomes }) => {
    await reachedOf(scenario, outcomes);
  });
});

describe('what a move leaves behind acts as it did on real Nova', () => {
  const flavor = (extra_specs) => ({ vcpus: 1, memory_mb: 1024, root_gb: 10, extra_specs });
  const host = (name, more) => ({ name, vcpus: 4, memory_mb: 8192, disk_gb: 100, ...more });
  const endOf = async (scenario) => (await run(scenario)).outcome.servers.a;
  const withDevices = (release, steps) => ({
    release,
    config: { filter_scheduler: { enabled_filters: ['ComputeFilter', 'PciPassthroughFilter'] } },
    hosts: [
      host('h1', { pci_devices: { a100: 2 } }),
      host('h2', { pci_devices: { a100: 2 } }),
      host('roomy', { pci_devices: { a100: 1 }, memory_mb: 32768 }),
    ],
    flavors: { one: flavor({ 'pci_passthrough:alias': 'a100:1' }), two: flavor({ 'pci_passthrough:alias': 'a100:2' }) },
    servers: [{ name: 'a', flavor: 'one', host: 'h1' }],
    steps,
  });
  const resize = { resize: 'a', flavor: 'two' };

  it("schedules a resize by the boot's devices on victoria, and by the new flavor's on zed", async () => {
    const once = (release) => {
      const scenario = withDevices(release, [resize]);
      return { ...scenario, config: { ...scenario.config, scheduler: { max_attempts: 1 } } };
    };
    expect(await endOf(once('zed'))).toMatchObject({ status: 'VERIFY_RESIZE', host: 'h2' });
    expect((await endOf(once('victoria'))).migrations).toMatchObject([{ dest: 'roomy', status: 'error' }]);
  });

  it('schedules a migration by the devices of a resize that was reverted', async () => {
    expect((await endOf(withDevices('zed', [{ migrate: 'a' }]))).host).toBe('roomy');
    expect((await endOf(withDevices('zed', [resize, { revert: 'a' }, { migrate: 'a' }]))).host).toBe('h2');
  });

  it.each([
    ['zed', 'h2'],
    ['2025.1', null],
  ])('on %s, after a failed evacuation, gives the only CPU of h2 to the next move: %s', async (release, dest) => {
    const numa = (dedicated) => [{ dedicated, shared: 0, memory_mb: 8192 }];
    const { outcome } = await run({
      release,
      config: { filter_scheduler: { enabled_filters: ['ComputeFilter', 'NUMATopologyFilter'] } },
      hosts: [host('h1', { vcpus: 0, numa: numa(2) }), host('h2', { vcpus: 0, numa: numa(1), spawn: 'fail' })],
      flavors: { pinned: flavor({ 'hw:cpu_policy': 'dedicated' }) },
      servers: ['a', 'b'].map((name) => ({ name, flavor: 'pinned', host: 'h1' })),
      steps: [{ down: 'h1' }, { evacuate: 'a' }, { evacuate: 'b' }],
    });
    expect(outcome.servers.b.migrations[0].dest).toBe(dest);
  });
});
