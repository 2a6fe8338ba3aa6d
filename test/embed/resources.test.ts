import { expect, it, onTestFinished } from 'vitest';
import { replay, startCloud } from '../../src/library/index.ts';
import { equippedWith } from '../fixtures/equipped.ts';

function started(scenario, driver) {
  const cloud = startCloud(scenario, { driver });
  onTestFinished(() => cloud.stop());
  return cloud;
}

function recorder(...names) {
  const calls = [];
  const record =
    (call) =>
    async ({ signal: _signal, flavor: _flavor, ...task }) =>
      calls.push({ call, ...task });
  return { calls, driver: Object.fromEntries(['spawn', 'destroy', ...names].map((call) => [call, record(call)])) };
}

it("gives the driver a guest's cells, pins, devices and volume", async () => {
  const { calls, driver } = recorder();
  const cloud = started(equippedWith({}), driver);
  await cloud.boot('d', { flavor: 'dev', volume: true });
  await cloud.delete('d');
  await cloud.boot('s', { flavor: 'small', availability_zone: 'nova:h3' });
  const numa = [{ dedicated: 2, shared: 0, memory_mb: 1024, page_kb: 1024 ** 2, cell: 0, pins: [0, 1] }];
  const task = { server: 'd', host: 'h1', cells: [0], pins: [0, 1], numa, pci_devices: { a100: 1 }, volume: true };
  expect(calls).toEqual([
    { call: 'spawn', ...task },
    { call: 'destroy', ...task },
    { call: 'spawn', server: 's', host: 'h3' },
  ]);
});

it.each([
  [
    [],
    [
      { call: 'spawn', host: 'h1', pins: [2, 3] },
      { call: 'destroy', host: 'h2', pins: [0, 1] },
    ],
  ],
  [
    ['liveMigrate'],
    [{ call: 'liveMigrate', pins: [0, 1], destination: 'h1', onDestination: { cells: [0], pins: [2, 3] } }],
  ],
])('gives it the pins of both ends of a live migration, with %j', async (more, expected) => {
  const { calls, driver } = recorder(...more);
  const servers = [
    { name: 'a', flavor: 'pin', host: 'h2' },
    { name: 'b', flavor: 'dev', host: 'h1' },
  ];
  const cloud = started(
    { ...equippedWith({ compute: { packing_host_numa_cells_allocation_strategy: true } }), servers, moves: true },
    driver,
  );
  expect(await cloud.live_migrate('a')).toMatchObject({ host: 'h1', pins: [2, 3] });
  expect(calls.slice(0, expected.length)).toMatchObject(expected);
});

it('resolves for servers that are not created, while the cloud is still busy', async () => {
  const spawn = ({ server }) => (server === 'slow' ? new Promise(() => {}) : Promise.resolve());
  const cloud = started(
    { ...equippedWith({ quota: { instances: 2 } }), moves: true },
    { spawn, destroy: async () => {} },
  );
  cloud.boot('slow', { flavor: 'small' });
  await expect.poll(() => cloud.trace().outcome.servers.slow?.host).toBeTruthy();
  const servers = await cloud.boot('w', { flavor: 'small', count: 3, min_count: 1 });
  expect(Object.values(servers).map(({ status }) => status)).toEqual(['ACTIVE', 'NOT_CREATED', 'NOT_CREATED']);
  expect(await cloud.migrate('w-2')).toMatchObject({ status: 'NOT_CREATED', refusal: 'InstanceNotFound' });
  await cloud.delete('w-3');
  expect(await replay(cloud.trace())).toMatchObject({ status: 'reproduced' });
});
