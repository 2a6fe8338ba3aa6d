import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { check, definePlugin, outcomes, replay, run } from '../../src/library/index.ts';
import { EQUIPPED } from '../fixtures/equipped.ts';
import { boot, host, SAMPLE_RELEASES, SMALL, sandbox, withResident } from '../support.ts';

const scenario = {
  hosts: [host('h1', { vcpus: 16 }), host('h2')],
  flavors: SMALL,
  groups: { web: { policy: 'soft-anti-affinity' } },
  steps: [{ parallel: [boot('a', { group: 'web' }), boot('b')] }],
};
const checkWith = (plugin, more = {}) => check(scenario, { plugins: [plugin], runs: 30, out: null, ...more });
const hostsIn = ({ servers }) => Object.values(servers).map((server) => server.host);
const countOf = (cloud, status) => Object.values(cloud.servers).filter((server) => server.status === status).length;
const isFrozenThroughout = (value) =>
  Object.isFrozen(value) &&
  Object.values(value ?? {}).every((inner) => typeof inner !== 'object' || isFrozenThroughout(inner));

describe('a plugin object', () => {
  it.each(SAMPLE_RELEASES)('filters and weighs on %s', async (release) => {
    const plain = { ...scenario, release, groups: {}, steps: [boot('a')] };
    const placed = async (...plugins) => hostsIn((await run(plain, { plugins })).outcome);
    expect(await placed()).toEqual(['h1']);
    expect(await placed(definePlugin({ filters: { NotFirst: ({ name }) => name !== 'h1' } }))).toEqual(['h2']);
    expect(await placed({ weighers: { Small: { weigh: ({ vcpus }) => vcpus, multiplier: -9 } } })).toEqual(['h2']);
  });

  it('sees data that is frozen throughout, and leaves the scenario unfrozen', async () => {
    const seen = new Set();
    const note =
      (answer) =>
      (...args) => {
        for (const arg of args) seen.add(arg);
        return answer;
      };
    await checkWith({
      filters: { F: note(true) },
      weighers: { W: { weigh: note(0) } },
      properties: { p: { when: 'always', check: note(undefined) } },
    });
    expect([...seen].find((arg) => arg.aggregates && arg.servers).servers.a).toMatchObject({
      flavor: 'small',
      group: 'web',
    });
    expect([...seen].filter((arg) => !isFrozenThroughout(arg))).toEqual([]);
    expect([scenario.hosts[0], SMALL.small].some(Object.isFrozen)).toBe(false);
  });

  describe('on hosts with cells and devices', () => {
    const steps = [boot('a', { flavor: 'dev', volume: true }), boot('b', { flavor: 'pin' })];
    const cloud = { ...EQUIPPED, steps };

    it('sees them, frozen', async () => {
      const calls = [];
      await run(cloud, {
        plugins: [
          {
            weighers: { W: { weigh: (...args) => calls.push(args) && 0 } },
            filters: { F: (...args) => calls.push(args) > 0 },
          },
        ],
      });
      const [, request, topology] = calls[0];
      const asked = { numa: [{ dedicated: 2, page_kb: 1024 ** 2 }], pci_devices: { a100: 1 }, volume: true };
      expect(request).toMatchObject(asked);
      expect(topology.servers.a).toMatchObject(asked);
      expect(topology.hosts.h2).toMatchObject({ resources: { VGPU: 1 }, traits: ['CUSTOM_SSD'] });
      const seenFor = (name) => calls.find(([host, { server }]) => server === 'b' && host.name === name)[0];
      expect(seenFor('h1')).toMatchObject({
        numa: EQUIPPED.hosts[0].numa,
        numa_used: [{ pins: [0, 1], pages_1g: 1 }, { pins: [] }],
        pci_devices: { a100: 1 },
        pci_used: { a100: 1 },
      });
      expect(seenFor('h2')).toMatchObject({ resources: { VGPU: 1 }, traits: ['CUSTOM_SSD'] });
      expect(calls.flat().filter((arg) => !isFrozenThroughout(arg))).toEqual([]);
    });

    it('is asked again when only the pins differ', async () => {
      const roomy = { ...EQUIPPED.hosts[0], numa: [{ dedicated: 6, shared: 0, memory_mb: 16384 }] };
      const pinned = (name) => boot(name, { flavor: 'pin' });
      const steps = [{ parallel: [pinned('a'), pinned('b')] }, { delete: 'a' }, pinned('c')];
      const plugins = [
        { filters: { F: ({ numa_used }, { server }) => server !== 'c' || !numa_used[0].pins.includes(0) } },
      ];
      const report = await outcomes({ ...EQUIPPED, hosts: [roomy], steps }, { plugins, runs: 40 });
      const ends = report.outcomes.map(({ outcome: { servers } }) => `${servers.b.pins} ${servers.c.status}`);
      expect(ends.sort()).toEqual(['0,1 ERROR', '2,3 ACTIVE']);
    });

    it('cannot change them', async () => {
      const plugins = [{ filters: { F: ({ numa_used }) => numa_used[0].pins.push(9) > 0 } }];
      await expect(run(cloud, { plugins })).rejects.toThrow(/filter "F" threw TypeError.*"numa_used"/s);
    });
  });

  it('replaces a built-in filter of its name', async () => {
    const onXen = { ...scenario, flavors: { small: { ...SMALL.small, extra_specs: { hypervisor_type: 'Xen' } } } };
    const plugins = [{ filters: { ComputeCapabilitiesFilter: () => true } }];
    expect(countOf((await run(onXen)).outcome, 'ACTIVE')).toBe(0);
    expect(countOf((await run(onXen, { plugins })).outcome, 'ACTIVE')).toBe(2);
  });

  it('tells always from at-rest', async () => {
    const noneBuilding = (cloud) => (countOf(cloud, 'BUILD') > 0 ? 'one is building' : undefined);
    const { violations } = await checkWith({
      properties: {
        ever: { when: 'always', check: noneBuilding },
        resting: { when: 'at-rest', check: noneBuilding },
        empty: { when: 'at-rest', check: (cloud) => (countOf(cloud, 'ACTIVE') > 0 ? 'one runs' : undefined) },
      },
    });
    expect(violations).toMatchObject([
      { property: 'ever', message: 'one is building' },
      { property: 'empty', message: 'one runs' },
    ]);
  });

  it('reports a sometimes that no run meets', async () => {
    const sometimes = (status, count) => ({
      when: 'sometimes',
      check: (cloud) => (countOf(cloud, status) === count ? undefined : 'not yet'),
    });
    const { violations } = await checkWith({
      properties: { met: sometimes('BUILD', 2), unmet: sometimes('ERROR', 1) },
    });
    expect(violations).toMatchObject([{ property: 'unmet', trace: null }]);
  });

  it('counts a sometimes that is met from the start', async () => {
    const idle = { when: 'sometimes', check: (cloud) => (countOf(cloud, 'ACTIVE') === 1 ? undefined : 'none') };
    const still = { ...scenario, servers: [{ name: 'old', flavor: 'small', host: 'h1' }], steps: [] };
    expect((await check(still, { plugins: [{ properties: { idle } }], runs: 3 })).violations).toEqual([]);
  });

  const counting = (answer) => {
    let calls = 0;
    return () => answer(calls++);
  };
  it.each([
    [
      'throws',
      { filters: { Bad: ({ cpu_info }) => cpu_info.no.such } },
      /filter "Bad" threw TypeError.*\n {2}host: \{.*"h1"/,
    ],
    ['writes', { filters: { Bad: ({ instances }) => instances.push('x') > 0 } }, /"Bad" threw TypeError/],
    ['returns nothing', { filters: { Bad: () => {} } }, /"Bad" returned undefined.*true or false/],
    ['returns NaN', { weighers: { Bad: { weigh: () => Number.NaN } } }, /weigher "Bad" returned NaN/],
    ['returns false', { properties: { Bad: { when: 'always', check: () => false } } }, /"Bad" returned false/],
    ['returns a promise', { filters: { Bad: () => Promise.reject(new Error('late')) } }, /"Bad" returned a promise/],
    ['draws', { filters: { Bad: () => Math.random() < 2 } }, /"Bad" is not deterministic: it calls Math.random/],
    ['reads the hour', { weighers: { Bad: { weigh: () => new Date().getHours() } } }, /"Bad" is not determ.*clock/],
    ['reads the uptime', { filters: { Bad: () => performance.now() < 1e10 } }, /"Bad" is not determ.*clock/],
    ['alternates', { filters: { Bad: counting((calls) => calls % 2 === 0) } }, /"Bad" is not deterministic/],
    ['changes its mind late', { filters: { Bad: counting((calls) => calls < 150) } }, /"Bad" is not deterministic/],
  ])('is named when it %s', async (_, plugin, message) => {
    await expect(checkWith(plugin)).rejects.toMatchObject({
      name: 'PluginError',
      message: expect.stringMatching(message),
    });
  });

  it('is tested by run and outcomes too', async () => {
    const plugins = [{ filters: { Dice: () => Math.random() < 2 } }];
    await expect(run(scenario, { plugins })).rejects.toThrow('Math.random');
    await expect(run(scenario, { plugins, live: true })).rejects.toThrow('Math.random');
    await expect(outcomes(scenario, { plugins, runs: 2 })).rejects.toThrow('Math.random');
  });

  it.each([
    [{ filter: {} }, /plugins\[0\].*"filters"/],
    [{ weighers: { W: () => 1 } }, 'weighers.W: expected { weigh, multiplier }'],
    [{ properties: { p: { when: 'never', check() {} } } }, 'properties.p.when'],
    [{ properties: { quota: { when: 'always', check() {} } } }, 'taken already'],
    [null, 'expected a plugin'],
  ])('is refused when malformed: %j', async (plugin, message) => {
    await expect(checkWith(plugin)).rejects.toThrow(message);
  });
});

describe('a plugin file', () => {
  it('is loaded from the scenario and from --plugin, in TypeScript and JavaScript', () => {
    const { json, write, folder } = sandbox();
    mkdirSync(join(folder, 'sub'));
    write(
      'sub/one.ts',
      `import { definePlugin, type HostView } from 'novarace';
       export default definePlugin({ filters: { One: (host: HostView): boolean => host.name !== 'h1' } });`,
    );
    write('two.cjs', `module.exports = { filters: { Two: (host) => host.name !== 'h2' } };`);
    write('three.js', `export default { filters: { Three: (host) => host.name !== 'h3' } };`);
    const hosts = [...['h1', 'h2', 'h3'].map((name) => host(name)), host('h4', { vcpus: 2 })];
    const file = write('sub/s.json', { ...scenario, hosts, plugins: ['./one.ts'] });
    expect(hostsIn(json('run', file, '--plugin', 'two.cjs', '--plugin', 'three.js').outcome)).toEqual(['h4', 'h4']);
  });

  it('exits with 3 when it fails, and with 2 when it cannot be read', () => {
    const { novarace, write } = sandbox();
    const tryPlugin = (text) => novarace('check', write('s.json', scenario), '--plugin', write('p.js', text));
    const failed = tryPlugin('export default { weighers: { W: { weigh: () => NaN } } };');
    expect(failed).toMatchObject({ status: 3, stderr: expect.stringContaining('weigher "W" of p.js returned NaN') });
    expect(failed.stderr).not.toMatch(/\n\s+at /);
    expect(tryPlugin('export default {')).toMatchObject({ status: 2, stderr: expect.stringContaining('p.js') });
  });

  it('is not run by a trace or a corpus that names it', async () => {
    const { folder, write, novarace } = sandbox();
    const [marker, path, trace] = ['ran', 'p.cjs', 'trace.json'].map((name) => join(folder, name));
    await run(scenario, { plugins: [{ filters: { F: () => true } }], trace });
    write('p.cjs', `require('fs').writeFileSync(${JSON.stringify(marker)}, ''); exports.filters = { F: () => true };`);
    const saved = JSON.parse(readFileSync(trace, 'utf8'));
    write('trace.json', {
      ...saved,
      plugins: { ...saved.plugins, files: [path] },
      scenario: { ...saved.scenario, plugins: [path] },
    });

    await expect(replay(trace)).rejects.toThrow('--plugin');
    const warnings = [];
    await replay(trace, { plugins: [], onWarning: (warning) => warnings.push(warning) });
    expect(warnings).toEqual([expect.stringContaining('filters that no plugin given defines: F')]);
    expect(novarace('replay', trace)).toMatchObject({ status: 2, stderr: expect.stringContaining('p.cjs') });
    await check(scenario, { corpus: folder, runs: 1 });
    expect(existsSync(marker)).toBe(false);
    expect(await replay(trace, { plugins: [path] })).toMatchObject({ status: 'reproduced', first_difference: null });
    expect(existsSync(marker)).toBe(true);
  });
});

it('shows a filter which move it places, and a property the further keys', async () => {
  const seen = new Set();
  const plugin = definePlugin({
    filters: {
      Watching(_, { server, move }) {
        if (server === 'a' || server === 'b') seen.add(JSON.stringify(move));
        return true;
      },
    },
    properties: {
      'never-refused': {
        when: 'always',
        check: ({ refused, servers, hosts }) =>
          refused.length > 0 ? `${refused} after ${servers.a.migrations[0].type} to ${hosts.h3.guests}` : undefined,
      },
    },
  });
  const steps = [{ live_migrate: 'a', host: 'h3' }, { revert: 'a' }, { shelve: 'a' }, { unshelve: 'a' }, boot('b')];
  const { violations } = await run(withResident(steps), { plugins: [plugin] });
  expect([...seen].map((text) => text && JSON.parse(text))).toEqual([
    { type: 'live-migration', source: 'h1', requested_host: 'h3' },
    { type: 'unshelve', source: null, requested_host: null },
    undefined,
  ]);
  expect(violations).toEqual([{ property: 'never-refused', message: 'revert a after live-migration to a' }]);
});
