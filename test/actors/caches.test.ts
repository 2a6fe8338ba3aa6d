import { expect, it } from 'vitest';
import { check, explore, loadScenario, run, simulate } from '../../src/library/index.ts';
import { boot, host, SMALL } from '../support.ts';

const stale = loadScenario('stale-cache-entry');
const lastBoot = async (change) => (await run({ ...stale, ...change })).outcome.servers.b.status;

it('trusts a stale entry only while the cache is warm', async () => {
  expect(await lastBoot({})).toBe('ERROR');
  expect(await lastBoot({ scheduler_cache: 'cold' })).toBe('ACTIVE');
  expect(await lastBoot({ config: { ...stale.config, filter_scheduler: { track_instance_changes: false } } })).toBe(
    'ACTIVE',
  );
  expect(await lastBoot({ steps: [{ restart: 'scheduler' }, ...stale.steps] })).toBe('ACTIVE');
});

it.each(['warm', 'cold'])('names a %s cache in the bounds of a proof', async (scheduler_cache) => {
  const { exhaustive } = await check(
    { ...stale, scheduler_cache },
    { exhaustive: true, out: null, properties: ['capacity'] },
  );
  expect(exhaustive.bounds).toContain(`${scheduler_cache} scheduler caches`);
});

it('loads the hosts that have servers when a worker restarts, and trusts each from its next word', () => {
  const servers = [{ name: 'old', flavor: 'small', host: 'h1' }];
  const cloud = explore({
    config: { scheduler: { workers: 1 } },
    hosts: [host('h1')],
    flavors: SMALL,
    servers,
    steps: [{ restart: 'scheduler' }, boot('a')],
  });
  cloud.until('rest');
  expect(cloud.show('scheduler-1').text).toMatch(/worker\S* is cold[\s\S]*cache\(h1\) is untrusted/);
  cloud.run();
  expect(cloud.hosts().text).toContain('scheduler-1 lists a, old');
});

const softBreaks = async (scenario, options) =>
  (await simulate(scenario, { runs: 150, ...options })).cells.map(({ soft_policy_violation_rate: rate }) => rate.value);

it('breaks a soft policy far more often when warm', async () => {
  const scenario = {
    config: { scheduler: { workers: 8 }, filter_scheduler: { soft_anti_affinity_weight_multiplier: 100 } },
    hosts: [4, 2, 1].map((size) =>
      host(`h${size}`, { vcpus: 16 * size, memory_mb: 32768 * size, disk_gb: 500 * size }),
    ),
    flavors: SMALL,
    groups: { web: { policy: 'soft-anti-affinity' } },
    steps: [boot('control', { group: 'web', burst: 3 })],
  };
  const [warm, cold] = await softBreaks(scenario, { rate: 1, vary: { scheduler_cache: ['warm', 'cold'] } });
  expect(warm).toBeGreaterThan(0.93);
  expect(cold).toBeLessThan(0.2);
});

it("clears a stale entry at the host's next sync, in a timed run", async () => {
  // Spawns of about three minutes let a sync come between the failed build and the second boot.
  const slow = { ...stale, latency: { spawn: { min: '3m', mean: '3m' } } };
  const { cells } = await simulate(slow, { runs: 20, vary: { 'DEFAULT.scheduler_instance_sync_interval': [120, -1] } });
  expect(cells.map(({ failure_rate }) => failure_rate.value)).toEqual([0, 0.5]);
});
