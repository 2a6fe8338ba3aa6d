import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { boot, host, SAMPLE_RELEASES, SMALL } from '../support.ts';
import { fine, settledAndReplayed, small, started } from './clouds.ts';

const EVERY_RELEASE = SAMPLE_RELEASES;
const idle = { hosts: [host('h1', { vcpus: 16 }), host('h2')], flavors: SMALL, steps: [] };
const never = () => new Promise(() => {});
const refuse = () => Promise.reject(new Error('no'));

const manyRuns = (length, scenario) =>
  Promise.all(
    Array.from({ length }, (_, seed) =>
      settledAndReplayed(started(scenario, { seed, onWarning() {} }), { onWarning() {} }),
    ),
  );

describe('a live run', () => {
  it('ends in several ways, each of which replays', { timeout: 60_000 }, async () => {
    const ends = [];
    while (ends.length < 50) {
      const seeds = Array.from({ length: 25 }, (_, index) => ends.length + index);
      ends.push(
        ...(await Promise.all(seeds.map((seed) => settledAndReplayed(started('anti-affinity-2-on-2', { seed }))))),
      );
    }
    expect(new Set(ends.map((end) => JSON.stringify(end))).size).toBeGreaterThan(1);
  });

  it.each(EVERY_RELEASE)('replays on %s, with faults, a delete and a restart', { timeout: 30_000 }, async (release) => {
    await manyRuns(6, {
      ...idle,
      release,
      config: { DEFAULT: { max_concurrent_builds: 2 } },
      faults: { spawn_failures: 1, restarts: 1, lost_messages: 1, timeouts: 1, audits: 1 },
      steps: [{ parallel: [boot('a', { burst: 4 }), { delete: 'a-1' }] }, { restart: 'h1' }, boot('b')],
    });
  });
});

describe('a cloud with a driver', () => {
  it.each(EVERY_RELEASE)('boots and deletes on %s', async (release) => {
    const guests = new Map();
    const driver = {
      spawn: async ({ server, host }) => guests.set(server, host),
      destroy: async ({ server }) => guests.delete(server),
    };
    const cloud = started({ ...idle, release }, { driver });
    const [{ a }] = await Promise.all([cloud.boot('a', small), cloud.boot(boot('b', { count: 2 }))]);
    expect(a).toEqual({ status: 'ACTIVE', host: guests.get('a'), fault: null });
    await cloud.delete('a');
    await Promise.all([cloud.boot('c', small), cloud.delete('c')]);
    await settledAndReplayed(cloud);
    expect([...guests.keys()].sort()).toEqual(['b-1', 'b-2']);
  });

  it.each([1, 2])('keeps to %i build slots', async (slots) => {
    let [building, most] = [0, 0];
    const spawn = async () => {
      most = Math.max(most, ++building);
      do await sleep(30);
      while (most < slots);
      building--;
    };
    const config = { DEFAULT: { max_concurrent_builds: slots } };
    const cloud = started({ ...idle, hosts: [host('h1')], config }, { driver: { spawn, destroy: fine } });
    const servers = await cloud.boot('a', { ...small, burst: 5 });
    expect(Object.values(servers).map(({ status }) => status)).toEqual(Array(5).fill('ACTIVE'));
    expect(most).toBe(slots);
    await settledAndReplayed(cloud);
  });

  const throwAtOnce = () => {
    throw new Error('no');
  };
  it.each([
    ['rejects', refuse],
    ['throws', throwAtOnce],
    ['hangs', never],
  ])('reschedules when a spawn %s', async (_, fail) => {
    const cleaned = [];
    const driver = {
      spawn: ({ host }) => (host === 'h1' ? fail() : fine()),
      destroy: async ({ host }) => cleaned.push(host),
    };
    const cloud = started(idle, { driver, driverTimeoutMs: 20 });
    expect(await cloud.boot('a', small)).toMatchObject({ a: { status: 'ACTIVE', host: 'h2' } });
    expect(cleaned).toEqual(['h1']);
    expect((await settledAndReplayed(cloud)).hosts.h1.failed_builds).toBe(1);
  });

  it.each(EVERY_RELEASE)('gives up on %s when a cleanup or a destroy fails', async (release) => {
    const driver = { spawn: ({ server }) => (server === 'a' ? refuse() : fine()), destroy: never };
    const cloud = started({ ...idle, release }, { driver, driverTimeoutMs: 20 });
    await Promise.all([cloud.boot('a', small), cloud.boot('b', small)]);
    await cloud.delete('b');
    expect((await settledAndReplayed(cloud)).servers).toMatchObject({ a: { status: 'ERROR' }, b: { status: 'ERROR' } });
  });

  it('lets the process exit when stopped during a spawn', () => {
    const script = `
      import { replay, startCloud } from ${JSON.stringify(new URL('../../dist/src/library/index.js', import.meta.url))};
      const spawn = ({ signal }) => new Promise(() => {
        signal.onabort = () => console.log('aborted');
        setImmediate(() => cloud.stop());
      });
      const cloud = startCloud(${JSON.stringify(idle)}, { driver: { spawn, destroy: async () => console.log('destroyed') } });
      console.log((await cloud.boot('a', { flavor: 'small' })).a.status, (await replay(cloud.trace())).status);
      console.log(process.getActiveResourcesInfo().includes('Timeout'));`;
    const options = { encoding: 'utf8', timeout: 30_000 };
    expect(spawnSync(process.execPath, ['--input-type=module', '-e', script], options)).toMatchObject({
      status: 0,
      stdout: 'aborted\nBUILD reproduced\nfalse\n',
    });
  });
});

describe('a running cloud', () => {
  it('shows its actors to an inspector', async () => {
    const types = new Set();
    await started(idle, { inspect: ({ type }) => types.add(type) }).boot('a', small);
    expect([...types]).toEqual(expect.arrayContaining(['@xstate.actor', '@xstate.event', '@xstate.snapshot']));
  });

  it("takes requests while the scenario's steps run, with groups and plugins", async () => {
    const plugins = [{ filters: { Known: (_, { server }, { servers }) => server in servers } }];
    const member = { ...small, group: 'g' };
    const steps = [boot('a', member), boot('b')];
    const cloud = started({ ...idle, groups: { g: { policy: 'anti-affinity' } }, steps }, { plugins });
    await cloud.boot('c', small);
    await cloud.settled();
    await cloud.boot('d', member);
    await cloud.boot('e', member);
    const { servers } = await settledAndReplayed(cloud, { plugins });
    expect([servers.a.host, servers.d.host].sort()).toEqual(['h1', 'h2']);
    expect(servers.e).toMatchObject({ status: 'ERROR', fault: 'NoValidHost' });
  });

  it('refuses a bad request and carries on', async () => {
    const cloud = started({ ...idle, steps: [boot('first'), boot('later')] });
    await expect(cloud.delete('later')).rejects.toThrow('later');
    await expect(cloud.boot('a', { flavor: 'smal' })).rejects.toThrow('"small"');
    await expect(cloud.boot('first', small)).rejects.toThrow('first');
    await expect(cloud.boot({ disable: 'h1' })).rejects.toThrow('boot');
    await expect(cloud.delete('nobody')).rejects.toThrow('nobody');
    expect(await cloud.boot('a', small)).toMatchObject({ a: { status: 'ACTIVE' } });
    await settledAndReplayed(cloud);
    await cloud.stop();
    await expect(cloud.boot('b', small)).rejects.toThrow('stopped');
  });

  it('rejects what is awaited when a plugin throws', async () => {
    const cloud = started(idle, { plugins: [{ filters: { Bad: () => JSON.parse('') } }] });
    await expect(cloud.boot('a', small)).rejects.toThrow('filter "Bad" threw');
    await expect(cloud.settled()).rejects.toThrow('filter "Bad" threw');
    expect(cloud.trace().outcome.servers.a.status).toBe('BUILD');
  });
});

describe("a compute's 64 RPC workers", () => {
  const crowded = (servers) => ({
    config: { quota: { instances: -1, cores: -1, ram: -1 }, DEFAULT: { max_concurrent_builds: 0 } },
    hosts: [host('h', { vcpus: 256, memory_mb: 1e6, disk_gb: 1e4 })],
    flavors: SMALL,
    servers: servers.map((name) => ({ name, flavor: 'small', host: 'h' })),
  });

  it('are not held by builds', async () => {
    const spawn = vi.fn(never);
    const cloud = started(crowded(['old']), { driver: { spawn, destroy: fine } });
    void cloud.boot('a', { ...small, count: 70 });
    await vi.waitFor(() => expect(spawn).toHaveBeenCalledTimes(70), 20_000);
    await cloud.delete('old');
    expect(cloud.trace().outcome.servers.old.status).toBe('DELETED');
  });

  it('are held by deletes', async () => {
    const names = Array.from({ length: 70 }, (_, index) => `old-${index}`);
    const ends = [];
    const destroy = () => new Promise((end) => ends.push(end));
    const cloud = started(crowded(names), { driver: { spawn: fine, destroy } });
    for (const name of names) void cloud.delete(name);
    await vi.waitFor(() => expect(ends.length).toBeGreaterThanOrEqual(64), 20_000);
    await sleep(100);
    expect(ends).toHaveLength(64);
    for (const end of ends) end();
    await vi.waitFor(() => expect(ends).toHaveLength(70), 20_000);
  });
});
