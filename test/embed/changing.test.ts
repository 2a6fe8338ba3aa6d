import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { explore, replay } from '../../src/library/index.ts';
import { toTrace } from '../../src/trace/file.ts';
import { renderView } from '../../src/viewer/formats.ts';
import { inconsistencyIn } from '../../src/viewer/validate.ts';
import { host, SAMPLE_RELEASES } from '../support.ts';
import {
  fine,
  grouped,
  heard,
  instant,
  member,
  onWarning,
  settledAndReplayed,
  slots,
  small,
  started,
} from './clouds.ts';

describe('a host', () => {
  it.each(SAMPLE_RELEASES)('is added, disabled, enabled and audited on %s', async (release) => {
    const cloud = started({ ...instant, hosts: [host('h1')], release }, { onWarning });
    const hostOf = async (name) => (await cloud.boot(name, small))[name].host;
    expect(await hostOf('a')).toBe('h1');
    await cloud.disable('h1');
    expect(await hostOf('b')).toBeNull();
    await cloud.addHost(host('new', { count: 2, disabled: true }));
    expect(await hostOf('c')).toBeNull();
    await cloud.addHost(host('h2'));
    expect(await hostOf('d')).toBe('h2');
    await Promise.all([cloud.disable('h2'), cloud.enable('new-2'), cloud.audit('h2')]);
    expect(cloud.trace().events.flatMap(({ says = [] }) => says.map(({ text }) => text))).toContain(
      "h2's audit counts d",
    );
    expect(await hostOf('e')).toBe('new-2');
    expect(Object.keys((await settledAndReplayed(cloud, { onWarning })).hosts)).toEqual(['h1', 'new-1', 'new-2', 'h2']);
  });

  it('joins a zone and an aggregate, where plugins see it', async () => {
    const plugins = [{ filters: { InRack: ({ name }, _, { aggregates }) => aggregates.rack.hosts.includes(name) } }];
    const cloud = started({ ...instant, aggregates: { rack: { hosts: [] } } }, { plugins });
    expect((await cloud.boot('a', small)).a.fault).toBe('NoValidHost');
    await expect(cloud.boot('b', { ...small, availability_zone: 'east' })).rejects.toThrow('east');
    await cloud.addHost(host('h3', { availability_zone: 'east', aggregates: ['rack'] }));
    expect((await cloud.boot('b', { ...small, availability_zone: 'east' })).b.host).toBe('h3');
    await settledAndReplayed(cloud, { plugins });
  });

  it.each([
    [host('h1'), 'addHost(): name: there is already a host named "h1".'],
    [host('h3', { vcpu: 1 }), '"vcpus"'],
    [host('h3', { reserved_host_cpus: 99 }), 'addHost(): reserved_host_cpus:'],
    [host('h3', { aggregates: ['rak'] }), '"rack"'],
    [host('h3', { aggregates: ['rack'], availability_zone: 'west' }), 'cannot be in zone'],
    [host('h3', { up: false }), 'cannot be down'],
    [host('h3', { pci_devices: { gpu: 1 } }), 'pci.alias'],
    [host('h3', { numa: [{ dedicated: 0, shared: 8, memory_mb: 1024 }] }), 'without cells'],
    ['h3', 'mapping'],
  ])('%j is refused, and changes nothing', async (entry, message) => {
    const cloud = started({
      ...instant,
      aggregates: { rack: { hosts: ['h1'], metadata: { availability_zone: 'east' } } },
    });
    await expect(cloud.addHost(entry)).rejects.toThrow(message);
    await expect(cloud.disable('h3')).rejects.toThrow('unknown host');
    expect(Object.keys((await cloud.settled()).hosts)).toEqual(['h1', 'h2']);
  });
});

describe('a name', () => {
  it('is used again after a delete, and not before', async () => {
    const tasks = [];
    const driver = { spawn: async ({ server, id }) => tasks.push([server, id]), destroy: fine };
    const cloud = started(
      { ...instant, moves: true, servers: [{ name: 'a', flavor: 'small', host: 'h1' }] },
      { driver },
    );
    const events = heard(cloud, 'server');
    await expect(cloud.boot('a', small)).rejects.toThrow('already a server named "a"');
    await cloud.delete('a');
    expect(await cloud.boot('a', small)).toMatchObject({ a: { status: 'ACTIVE', host: 'h1' } });
    expect(events.at(-1)).toMatchObject({ server: 'a', id: 'a@2' });
    const { b } = await cloud.boot('b', { ...small, scheduler_hints: { different_host: ['a'] } });
    await cloud.boot('a@2', small);
    expect(await cloud.live_migrate('a')).toMatchObject({ host: 'h2', refusal: null });
    expect((await cloud.confirm('a')).refusal).not.toBeNull();
    const { servers, hosts, refused } = await settledAndReplayed(cloud, { onWarning });
    expect([Object.keys(servers), refused]).toEqual([['a', 'b', 'a@2'], ['confirm a']]);
    expect(hosts.h2.guests).toContain('a');
    expect(hosts[b.host].guests).toContain('b');
    expect(tasks.slice(0, 3)).toEqual([
      ['a', 'a@2'],
      ['b', undefined],
      ['a@2', 'a@2@2'],
    ]);
  });

  it.each([{ count: 2 }, { burst: 2 }, { burst: 2, parallelism: 1 }])('is used again by %j', async (several) => {
    const cloud = started(instant);
    await cloud.boot('web-2', small);
    await cloud.delete('web-2');
    expect(Object.keys(await cloud.boot('web', { ...small, ...several }))).toEqual(['web-1', 'web-2']);
    await cloud.delete('web-1');
    const { servers } = await settledAndReplayed(cloud);
    expect(servers).toMatchObject({ 'web-1': { status: 'DELETED' }, 'web-2': { status: 'ACTIVE' } });
  });

  it('waits for the build that a delete has overtaken', async () => {
    const calls = [];
    let end: () => void;
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    const spawn = vi.fn(async ({ id = 'a' }) => {
      calls.push(`begin ${id}`);
      if (id === 'a') await ended;
      calls.push(`end ${id}`);
    });
    const driver = { spawn, destroy: fine };
    const cloud = started({ ...instant, moves: true, hosts: [host('h1'), host('h2')] }, { driver });
    void cloud.boot('a', small);
    await vi.waitFor(() => expect(spawn).toHaveBeenCalled(), { interval: 1 });
    await cloud.down('h1');
    await cloud.delete('a');
    await Promise.all([cloud.boot('a', small), sleep(200).then(end)]);
    expect(calls).toEqual(['begin a', 'end a', 'begin a@2', 'end a@2']);
  });
});

it('does not lose a host to a deleted member that was built elsewhere', async () => {
  const driver = {
    spawn: async ({ server, host }) => server === 'a' && host === 'h1' && Promise.reject(),
    destroy: fine,
  };
  const config = { scheduler: { workers: 1 }, filter_scheduler: { build_failure_weight_multiplier: 0 } };
  const cloud = started({ ...grouped, config }, { driver });
  expect((await cloud.boot('a', member)).a.host).toBe('h2');
  await cloud.delete('a');
  await cloud.settled();
  await cloud.boot('b', member);
  await cloud.boot('c', member);
  const { servers } = await settledAndReplayed(cloud);
  expect([servers.b.host, servers.c.host].sort()).toEqual(['h1', 'h2']);
  expect(cloud.trace().options.syncs).toEqual([{ phase: 1, host: 'h1' }]);
});

describe('a bounded record', () => {
  async function cycled(cycles, options, scenario = grouped) {
    const cloud = started(scenario, options);
    await cloud.boot('stays', member);
    for (let cycle = 0; cycle < cycles; cycle++) {
      expect(await cloud.boot(`vm${cycle}`, member)).toMatchObject({
        [`vm${cycle}`]: { status: 'ACTIVE', host: 'h2' },
      });
      await cloud.delete(`vm${cycle}`);
    }
    return cloud;
  }

  it('replays until it drops a step', async () => {
    const cloud = await cycled(2, { keepSteps: 1000 });
    await settledAndReplayed(cloud);
    expect(cloud.trace()).not.toHaveProperty('dropped');
  });

  it('forgets deleted servers, and keeps the others and the state of hooks', async () => {
    const cloud = await cycled(40, { keepSteps: 100, plugins: [slots] });
    const { servers, hosts } = await cloud.settled();
    expect(Object.keys(servers).length).toBeLessThan(12);
    expect(servers).toMatchObject({ stays: { status: 'ACTIVE' }, vm39: { status: 'DELETED' } });
    expect([hosts.h1.allocated.VCPU, hosts.h2.allocated.VCPU]).toEqual([1, 0]);
    await expect(cloud.delete('vm0')).rejects.toThrow('unknown server');
    expect((await cloud.boot('vm0', small)).vm0.host).toBe('h2');
    expect((await cloud.boot('vm1', small)).vm1.fault).toBe('NoValidHost');
  });

  it('keeps a deleted server whose guest was left behind', async () => {
    const hosts = [...instant.hosts, host('h3', { spawn: 'fail_dirty', disabled: true })];
    const cloud = await cycled(0, { keepSteps: 0 }, { ...grouped, moves: true, hosts });
    await cloud.boot('left', { ...small, availability_zone: ':h2' });
    await cloud.down('h2');
    await cloud.delete('left');
    for (let cycle = 0; cycle < 20; cycle++) {
      await cloud.boot('vm', small);
      await cloud.delete('vm');
    }
    expect((await cloud.settled()).servers.left.status).toBe('DELETED');
    await cloud.up('h2');
  });

  it('gives a trace that can be drawn, and refuses to run it again', async () => {
    const check = ({ servers }) => (servers.vm5?.status === 'ACTIVE' ? 'vm5 is active' : undefined);
    const plugins = [{ properties: { mine: { when: 'always', check } } }];
    const cloud = await cycled(6, { keepSteps: 100, plugins });
    await cloud.addHost(host('h3'));
    await cloud.settled();
    const trace = toTrace(JSON.parse(JSON.stringify(cloud.trace())), 'trace');
    expect([trace.events.length, inconsistencyIn(trace)]).toEqual([101, undefined]);
    expect(trace.events[0].servers).toContainEqual({ name: 'stays', status: 'ACTIVE', host: 'h1', fault: null });
    expect(trace.events[trace.violations[0].step - 1].servers).toMatchObject([{ name: 'vm5', status: 'ACTIVE' }]);
    for (const format of ['text', 'mermaid', 'perfetto', 'html'])
      expect(renderView(trace, format)).toContain(`the record has dropped ${trace.dropped} earlier steps`);
    const refusal = `dropped its first ${trace.dropped} steps`;
    await expect(replay(trace, { plugins })).rejects.toThrow(refusal);
    expect(() => explore(trace, { plugins })).toThrow(refusal);
    expect(() => renderView(trace, 'nova-test')).toThrow(refusal);
  });

  it.each([-1, 1.5, '10'])('refuses keepSteps: %j', (keepSteps) => {
    expect(() => started(instant, { keepSteps })).toThrow('keepSteps');
  });
});
