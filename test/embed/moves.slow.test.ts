import { describe, expect, it, onTestFinished } from 'vitest';
import { replay, startCloud } from '../../src/library/index.ts';
import { host, SMALL } from '../support.ts';

const FLEET = {
  hosts: ['h1', 'h2'].map((name) => host(name)),
  flavors: { ...SMALL, big: { vcpus: 4, memory_mb: 4096, root_gb: 20 } },
  latency: { spawn: '10ms', transfer: '10ms', placement: '1ms', rpc: '1ms', database: '0ms' },
  moves: true,
};
const onH1 = { flavor: 'small', availability_zone: 'nova:h1' };

function started(scenario, options) {
  const cloud = startCloud(scenario, options);
  onTestFinished(() => cloud.stop());
  return cloud;
}

async function settledAndReplayed(cloud) {
  const outcome = await cloud.settled();
  const replayed = await replay(JSON.parse(JSON.stringify(cloud.trace())));
  expect(replayed).toMatchObject({ status: 'reproduced', first_difference: null, outcome });
  return outcome;
}

/** A hypervisor that refuses what a real one would, and the calls in `fails`. */
function hypervisors(isFull) {
  const [guests, calls, fails] = [new Map(), [], new Set()];
  const call = (name, act) => async (task) => {
    calls.push(`${name} ${task.host}`);
    if (fails.has(name)) throw new Error('no');
    act(`${task.server} on ${task.host}`, task);
  };
  const driver = {
    spawn: call('spawn', (key, { flavor }) => {
      expect(guests.has(key)).toBe(false);
      guests.set(key, flavor.name);
    }),
    destroy: call('destroy', (key) => guests.delete(key)),
    ...(isFull && {
      powerOff: call('powerOff', (key) => expect(guests.has(key)).toBe(true)),
      powerOn: call('powerOn', (key) => expect(guests.has(key)).toBe(true)),
      liveMigrate: call('liveMigrate', (key, { server, destination }) => {
        guests.set(`${server} on ${destination}`, guests.get(key));
        guests.delete(key);
      }),
    }),
  };
  return { driver, guests, calls, fails };
}

describe.each([
  ['only spawn and destroy', false],
  ['every call', true],
])('a driver with %s', (_, isFull) => {
  it('follows a server through all ten verbs, and the trace replays', async () => {
    const { driver, guests, calls } = hypervisors(isFull);
    const cloud = started(FLEET, { driver });
    await cloud.boot('a', onH1);
    const expectAt = async (moved, status, place, flavor) => {
      expect(await moved).toMatchObject({ status, host: place, flavor, refusal: null });
      await cloud.settled();
      if (status === 'ACTIVE') expect([...guests]).toEqual([[`a on ${place}`, flavor]]);
    };
    await expectAt(cloud.live_migrate('a'), 'ACTIVE', 'h2', 'small');
    await expectAt(cloud.resize('a', { flavor: 'big' }), 'VERIFY_RESIZE', 'h1', 'big');
    await expectAt(cloud.revert('a'), 'ACTIVE', 'h2', 'small');
    await expectAt(cloud.migrate('a', { host: 'h1' }), 'VERIFY_RESIZE', 'h1', 'small');
    await expectAt(cloud.confirm('a'), 'ACTIVE', 'h1', 'small');
    await cloud.down('h1');
    expect(await cloud.evacuate('a')).toMatchObject({ status: 'ACTIVE', host: 'h2' });
    await cloud.up('h1');
    expect([...guests.keys()]).toEqual(['a on h2']);
    expect(await cloud.shelve('a')).toMatchObject({ status: 'SHELVED_OFFLOADED', host: null });
    expect(guests.size).toBe(0);
    expect((await cloud.unshelve('a')).status).toBe('ACTIVE');
    expect(guests.size).toBe(1);
    expect(new Set(calls.map((each) => each.split(' ')[0]))).toEqual(new Set(Object.keys(driver)));
    await settledAndReplayed(cloud);
  });

  it('resizes on the same host, and reverts that', async () => {
    const { driver, guests } = hypervisors(isFull);
    const config = { DEFAULT: { allow_resize_to_same_host: true } };
    const cloud = started({ ...FLEET, hosts: [host('h1')], config }, { driver });
    await cloud.boot('a', onH1);
    await cloud.resize('a', { flavor: 'big' });
    expect([...guests]).toEqual([['a on h1', 'big']]);
    await cloud.revert('a');
    await settledAndReplayed(cloud);
    expect([...guests]).toEqual([['a on h1', 'small']]);
  });
});

it.each([
  ['liveMigrate', ['live_migrate'], 'ACTIVE'],
  ['powerOff', ['migrate'], 'ERROR'],
  ['spawn', ['migrate'], 'ERROR'],
  ['destroy', ['migrate', 'confirm'], 'ERROR'],
  ['powerOn', ['migrate', 'revert'], 'ERROR'],
])('fails the move when %s fails, and replays that', async (call, verbs, status) => {
  const { driver, fails } = hypervisors(true);
  const cloud = started(FLEET, { driver });
  await cloud.boot('a', onH1);
  fails.add(call);
  for (const verb of verbs) await cloud[verb]('a');
  const { a } = (await settledAndReplayed(cloud)).servers;
  expect(a.status).toBe(status);
  expect(a.migrations[0].status).toMatch(/error|failed/);
});

it('gives the refusal of a request, and counts a resize against the quota', async () => {
  const cloud = started({ ...FLEET, config: { quota: { cores: 3 } } });
  await cloud.boot('a', onH1);
  expect(await cloud.resize('a', { flavor: 'big' })).toMatchObject({ status: 'ACTIVE', refusal: 'TooManyInstances' });
  const twice = await Promise.all([cloud.migrate('a'), cloud.migrate('a')]);
  expect(twice.filter(({ refusal }) => refusal === null)).toMatchObject([{ status: 'VERIFY_RESIZE' }]);
  await expect(cloud.migrate('a', { host: 'h9' })).rejects.toThrow(/unknown host "h9"/);
  expect((await settledAndReplayed(cloud)).refused).toEqual(['migrate a', 'resize a']);
});

it('replays moves that race with each other, with deletes and with an outage', async () => {
  const race = async (seed) => {
    const cloud = started({ ...FLEET, config: { quota: { cores: 8 } } }, { seed });
    await cloud.boot('w', { flavor: 'small', burst: 3, parallelism: 2 });
    const resizes = ['w-1', 'w-2'].map((name) => cloud.resize(name, { flavor: 'big' }));
    await Promise.all([...resizes, cloud.live_migrate('w-3'), cloud.boot('x', onH1), cloud.delete('w-3')]);
    await Promise.all([cloud.confirm('w-1'), cloud.revert('w-1'), cloud.down('h2'), cloud.up('h2')]);
    await settledAndReplayed(cloud);
  };
  await Promise.all([1, 2, 3, 4].map(race));
});

it.each([
  ['live_migrate', 1, 'completed'],
  ['migrate', undefined, 'confirmed'],
])('drains a host by %s with the parallelism %s, while the cloud stays busy', async (how, parallelism, ending) => {
  const spawn = ({ server }) => (server === 'slow' ? new Promise(() => {}) : undefined);
  const cloud = started(FLEET, { driver: { spawn, destroy() {} } });
  await cloud.boot('w', { ...onH1, burst: 2 });
  cloud.boot('slow', { flavor: 'small', availability_zone: 'nova:h2' });
  const moved = { status: 'ACTIVE', host: 'h2', migrations: [{ status: ending }] };
  expect(await cloud.drain('h1', { how, parallelism })).toMatchObject({ 'w-1': moved, 'w-2': moved });
  expect(await cloud.drain('h1')).toEqual({});
  expect(await cloud.shelve('w-1')).toMatchObject({ status: 'SHELVED_OFFLOADED', host: null });
});

it('replays a drain', async () => {
  const cloud = started(FLEET);
  await cloud.boot('w', { ...onH1, burst: 3 });
  await Promise.all([cloud.drain('h1', { how: 'migrate', parallelism: 2 }), cloud.delete('w-2')]);
  expect((await settledAndReplayed(cloud)).servers['w-3'].host).toBe('h2');
});

it.each([
  ['boot', 'flavor'],
  ['resize', 'flavor'],
  ['migrate', 'host'],
  ['drain', 'how'],
])('says that %s takes its keys in an object', async (verb, key) => {
  const wanted = `${verb}(): the second argument must be an object, such as { ${key}: ... }.`;
  await expect(started(FLEET)[verb]('a', 'big')).rejects.toThrow(wanted);
});

it('has moves only if its scenario asks for them', async () => {
  const plain = started({ ...FLEET, moves: false });
  await plain.boot('a', onH1);
  await expect(plain.shelve('a')).rejects.toThrow(/Add "moves: true"/);
  expect(Object.keys(await settledAndReplayed(plain))).toEqual(['servers', 'hosts']);
  const unmoved = started(FLEET);
  await unmoved.boot('a', onH1);
  expect((await settledAndReplayed(unmoved)).refused).toEqual([]);
  expect(() => startCloud({ ...FLEET, release: 'pike' })).toThrow(/moves cannot be used with the release pike/);
  const driver = { ...hypervisors(true).driver, powerOn: undefined };
  expect(() => startCloud(FLEET, { driver })).toThrow(/both powerOff and powerOn/);
  const misspelt = { spawn: driver.spawn, destroy: driver.destroy, live_migrate: driver.spawn };
  expect(() => startCloud(FLEET, { driver: misspelt })).toThrow(/live_migrate, which must be named liveMigrate/);
});
