import { describe, expect, it } from 'vitest';
import { boot, host } from '../support.ts';
import { fine, heard, instant, settledAndReplayed, small, started } from './clouds.ts';

describe('the events of servers', () => {
  it('tell each change, in order, before the request resolves', async () => {
    const cloud = started({
      ...instant,
      servers: [{ name: 'old', flavor: 'small', host: 'h2' }],
      steps: [boot('first')],
    });
    const events = heard(cloud, 'server');
    await cloud.settled();
    await cloud.delete('old');
    expect(events.map(({ server, status, host }) => `${server} ${status} ${host}`)).toEqual([
      'first BUILD null',
      'first BUILD h1',
      'first ACTIVE h1',
      'old DELETED null',
    ]);
    expect(events.map(({ previous }) => previous?.status)).toEqual([undefined, 'BUILD', 'BUILD', 'ACTIVE']);
  });

  it('end in the outcome, for moves and refused boots too', async () => {
    const cloud = started({ ...instant, moves: true, config: { quota: { instances: 2 } } });
    const events = heard(cloud, 'server');
    await cloud.boot('a', { ...small, count: 3, min_count: 1 });
    await Promise.all([cloud.boot('b', small), cloud.migrate('a-1'), cloud.live_migrate('a-2')]);
    const { servers } = await cloud.settled();
    expect(Object.fromEntries(events.map(({ server, previous, ...now }) => [server, now]))).toEqual(servers);
    expect(Object.values(servers).map(({ status }) => status)).toEqual([
      'VERIFY_RESIZE',
      'ACTIVE',
      'NOT_CREATED',
      'REJECTED',
    ]);
  });
});

describe('a listener', () => {
  it('that throws, rejects or changes its event harms neither the cloud nor the others', async () => {
    const warnings = [];
    const cloud = started(instant, { onWarning: (warning) => warnings.push(warning) });
    cloud.on('server', (event) => {
      Object.assign(event.previous ?? event, { status: 'ERROR' });
      throw new Error('mine');
    });
    cloud.on('server', () => Promise.reject(null));
    const events = heard(cloud, 'server');
    await cloud.boot('a', small);
    expect((await settledAndReplayed(cloud)).servers.a.status).toBe('ACTIVE');
    expect(JSON.stringify(events)).not.toContain('ERROR');
    expect(warnings).toHaveLength(2 * events.length);
    expect(warnings[0]).toBe('A listener for "server" threw, and the cloud carries on: mine');
  });

  it('may make requests, and be removed', async () => {
    const cloud = started(instant);
    const remove = cloud.on('server', ({ server, status }) => status === 'ACTIVE' && cloud.delete(server));
    await cloud.boot('a', small);
    await cloud.settled();
    remove();
    await cloud.boot('b', small);
    expect((await settledAndReplayed(cloud)).servers).toMatchObject({
      a: { status: 'DELETED' },
      b: { status: 'ACTIVE' },
    });
  });

  it('is refused for a misspelt event', () => {
    expect(() => started(instant).on('violations', fine)).toThrow('"violation"');
    expect(() => started(instant).on('server')).toThrow('must be a function');
  });
});

describe('the events of violations', () => {
  it('tell of each server, where a trace has only the first', async () => {
    const hosts = [host('h1', { spawn: 'fail_dirty' })];
    const cloud = started({ ...instant, hosts });
    const events = heard(cloud, 'violation');
    await cloud.boot('a', { ...small, burst: 2 });
    await cloud.settled();
    await cloud.boot('b', small);
    await cloud.settled();
    const [first] = cloud.trace().violations;
    const own = events.filter(({ property }) => property === first.property);
    expect(own[0]).toEqual(first);
    expect(own).toHaveLength(3);
  });

  it("tell of a plugin's once while it lasts, from the start on, and again when it is back", async () => {
    const isActive = ({ status }) => status === 'ACTIVE';
    const check = ({ servers }) => (Object.values(servers).some(isActive) ? 'one is active' : undefined);
    const plugins = [{ properties: { idle: { when: 'always', check } } }];
    const cloud = started({ ...instant, servers: [{ name: 'old', flavor: 'small', host: 'h2' }] }, { plugins });
    const events = heard(cloud, 'violation');
    await cloud.boot('a', small);
    expect(events).toEqual([{ property: 'idle', message: 'one is active', step: 1 }]);
    await Promise.all([cloud.delete('a'), cloud.delete('old')]);
    await cloud.boot('a', small);
    expect(events).toHaveLength(2);
  });
});

describe("the driver's error", () => {
  it.each([
    [new Error('disk full'), 'disk full'],
    ['plain text', 'plain text'],
    [{ code: 28 }, '{ code: 28 }'],
    [undefined, 'undefined'],
  ])('%j is in the outcome, the events and the replay', async (error, message) => {
    const driver = { spawn: () => Promise.reject(error), destroy: () => Promise.reject(new Error('no cleanup')) };
    const cloud = started({ ...instant, hosts: [host('h1')] }, { driver });
    const [failures, changes] = [heard(cloud, 'driverError'), heard(cloud, 'server')];
    const { a } = await cloud.boot('a', small);
    expect(a).toMatchObject({ status: 'ERROR', driver_error: { call: 'spawn', host: 'h1', message } });
    expect(changes.at(-1).driver_error).toEqual(a.driver_error);
    expect(failures.map(({ call }) => call)).toEqual(['spawn', 'destroy']);
    expect(failures[0].error).toBe(error);
    expect((await settledAndReplayed(cloud)).servers.a.driver_error).toEqual(a.driver_error);
  });

  it('is gone once another host has succeeded, and tells of a timeout', async () => {
    const driver = {
      spawn: async ({ host }) => host === 'h1' && Promise.reject(new Error('no')),
      destroy: ({ host }) => (host === 'h1' ? fine() : new Promise(() => {})),
    };
    const cloud = started(instant, { driver, driverTimeoutMs: 20 });
    expect(await cloud.boot('a', small)).toEqual({ a: { status: 'ACTIVE', host: 'h2', fault: null } });
    await cloud.delete('a');
    const message = 'The call did not end within 20 ms.';
    expect((await settledAndReplayed(cloud)).servers.a.driver_error).toEqual({ call: 'destroy', host: 'h2', message });
  });

  it('ends a delete although the cloud never rests', async () => {
    const driver = {
      spawn: ({ server }) => (server === 'slow' ? new Promise(() => {}) : fine()),
      destroy: () => Promise.reject(new Error('busy')),
    };
    const cloud = started(instant, { driver });
    void cloud.boot('slow', small);
    await cloud.boot('a', small);
    await cloud.delete('a');
    expect(cloud.trace().outcome.servers.a).toMatchObject({ status: 'ERROR', driver_error: { message: 'busy' } });
  });
});
