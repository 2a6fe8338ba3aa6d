import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { parseRequest, toScenario } from '../../src/scenario/load.ts';
import { resolveFaults, resolveLatencies, resolveTopology } from '../../src/scenario/resolve.ts';
import { base, boot, load, refusal, size } from './sample.ts';

const zoned = (zone: string, hosts: string[]) => ({ hosts, metadata: { availability_zone: zone } });

test('counted hosts and bursts are written out, and a multi-create stays one request', () => {
  const { scenario } = load({
    hosts: [{ name: 'rack', count: 2, ...size }],
    aggregates: { all: { hosts: ['rack', 'rack-1'] } },
    steps: [{ ...boot, burst: 2 }, { parallel: [{ delete: 'b-2' }, { ...boot, boot: 'b', count: 2 }] }],
  });
  expect(scenario.aggregates.all?.hosts).toEqual(['rack-1', 'rack-2']);
  expect(scenario.steps[0]).toStrictEqual({
    parallel: [
      { ...boot, boot: 'a-1' },
      { ...boot, boot: 'a-2' },
    ],
  });
  expect([...resolveTopology(scenario).servers.keys()]).toEqual(['a-1', 'a-2', 'b-1', 'b-2']);
  expect(toScenario(scenario, 'again').scenario).toStrictEqual(scenario);
});

test.each([
  [{ hosts: [] }, 'hosts: hosts must list at least one host.'],
  [{ hosts: undefined }, 'hosts is missing.'],
  [{ hosts: [{ name: 'h', ...size, vcpus: 0 }] }, 'input: hosts[0].vcpus: vcpus must be at least 1, unless'],
  [{ hosts: [{ name: 'h', ...size, reserved_host_cpus: 5 }] }, "more than the host's total of 4"],
  [{ hosts: [{ name: 'h', ...size, count: 1e9 }] }, 'from 1 to 100000'],
  [{ hosts: ['a', 'b'].map((name) => ({ name, ...size, count: 60_000 })) }, '120000 hosts are more than the limit'],
  [
    {
      hosts: [
        { name: 'h', ...size, count: 2 },
        { name: 'h-2', ...size },
      ],
    },
    'already a host named "h-2"',
  ],
  [{ hosts: [{ name: 'a\nb', ...size }] }, 'printable characters, not "a\\u000ab"'],
  [{ aggregates: { x: zoned('a', ['h1']), y: zoned('b', ['h1']) } }, 'host "h1" cannot be in zone "b": it is in "a".'],
  [{ aggregates: { x: { hosts: ['h3'] } } }, 'unknown host "h3". Did you mean "h1"?'],
  [{ groups: { g: { policy: 'affinity', max_server_per_host: 2 } } }, 'applies only to the anti-affinity policy'],
  [{ servers: [{ name: 'a', flavor: 'small', host: 'h1' }], steps: [boot] }, 'already a server named "a"'],
  [{ steps: [{ delete: 'a' }, boot] }, 'deleted before the step that boots it'],
  [{ steps: [{ ...boot, count: 1e9 }] }, 'from 1 to 500000'],
  [{ steps: [boot, { ...boot, burst: 500_000 }] }, 'more servers than the limit'],
  [{ steps: [{ ...boot, count: 2, burst: 2 }] }, 'not both'],
  [{ steps: [{ ...boot, availability_zone: 'nva' }] }, 'unknown zone "nva". Did you mean "nova"?'],
  [{ steps: [{ ...boot, availability_zone: 'nova:h9' }] }, 'unknown host "h9"'],
  [{ steps: [{ ...boot, availability_zone: 'nova:' }] }, 'must be zone, zone:host'],
  [{ steps: [{ ...boot, scheduler_hints: { same_host: 'zz' } }] }, 'unknown server "zz"'],
  [{ steps: [{ ...boot, scheduler_hints: { group: 'web' } }] }, 'write "group" beside "boot"'],
  [{ steps: [{ flavor: 'small', bot: 'a' }] }, 'unknown step "bot". Did you mean "boot"?'],
  [{ steps: [{ audit: 'h1', disable: 'h1' }] }, 'has audit and disable'],
  [{ steps: [{ parallel: [{ parallel: [] }] }] }, 'cannot be nested'],
  [{ steps: [{ restart: 'schedular' }] }, 'Did you mean "scheduler"?'],
  [{ latency: { rpc: 5 } }, 'a duration with its unit'],
  [{ latency: { rpc: { min: '1s', mean: '5ms' } } }, 'min must not be above the mean.'],
  [{ release: 'zedd' }, 'Did you mean "zed"?'],
  [{ quirks: { delete_counts_as_failed: true } }, 'Did you mean "delete_counts_as_failed_build"?'],
])('%j is refused', (extra, message) => {
  expect(refusal(() => load(extra))).toContain(message);
});

test('problems are listed together, up to ten', () => {
  const lines = refusal(() => load({ steps: Array(13).fill({ audit: 'x' }) })).split('\n');
  expect(lines.slice(9)).toEqual([expect.stringContaining('steps[9].audit'), '... and at least 3 more.']);
});

test('a huge list of mistakes is still an input error', () => {
  expect(refusal(() => load({ servers: Array(150_000).fill(1) }))).toContain('servers[0] must be a mapping');
});

test('expect is checked only when all properties are known', () => {
  const options = { properties: ['host-blame'] };
  expect(refusal(() => load({ expect: ['host_blame'] }, options))).toContain('Did you mean "host-blame"?');
  expect(load({ expect: 'mine', plugins: ['p.ts'] }, options).scenario.expect).toEqual(['mine']);
  expect(load({ expect: ['mine'] }).scenario.expect).toEqual(['mine']);
});

test('any value in any section is either refused cleanly or loads to a fixed point', () => {
  const keys = ['name', 'config', 'quirks', 'hosts', 'aggregates', 'groups', 'servers', 'steps', 'latency', 'expect'];
  const property = fc.property(fc.constantFrom(...keys), fc.anything({ withBigInt: true }), (key, value) => {
    try {
      const { scenario } = toScenario({ ...base, [key]: value }, 'input');
      return JSON.stringify(toScenario(scenario, 'input').scenario) === JSON.stringify(scenario);
    } catch (error) {
      return error instanceof InputError;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('one more step is checked against the scenario', () => {
  const { scenario } = load({ steps: [boot] });
  expect(parseRequest({ delete: 'a' }, scenario)).toEqual([{ delete: 'a' }]);
  expect(parseRequest({ ...boot, burst: '2' }, scenario)).toMatchObject([{ boot: 'a-1' }, { boot: 'a-2' }]);
  expect(refusal(() => parseRequest(boot, scenario))).toBe('boot: there is already a server named "a".');
});

test('zones and aggregates imply each other', () => {
  const { hosts, aggregates } = resolveTopology(
    load({
      hosts: [...base.hosts, { name: 'h3', ...size, availability_zone: 'east' }],
      aggregates: { east: zoned('west', ['h2']) },
    }).scenario,
  );
  expect([...hosts.values()].map((host) => host.availability_zone)).toEqual(['nova', 'west', 'east']);
  expect(aggregates.get('east-zone')).toMatchObject(zoned('east', ['h3']));
  expect(hosts.get('h1')?.aggregates).toEqual([]);
});

test.each([
  ['any:h1', 'any'],
  [':h1', undefined],
  ['nova:h1:node', 'nova'],
])('%s forces a host', (written, zone) => {
  const server = resolveTopology(load({ steps: [{ ...boot, availability_zone: written }] }).scenario).servers.get('a');
  expect([server?.forced_host, server?.availability_zone]).toEqual(['h1', zone]);
});

test('a host overrides the config, which overrides the release', () => {
  const { scenario } = load({
    config: { DEFAULT: { cpu_allocation_ratio: 4, ram_allocation_ratio: 3 } },
    hosts: [{ name: 'h', ...size, cpu_allocation_ratio: 2, ram_allocation_ratio: 0 }],
    latency: { rpc: { min: '1s', mean: '1m' } },
    faults: { audits: 2 },
  });
  expect(resolveTopology(scenario).hosts.get('h')).toMatchObject({
    cpu_allocation_ratio: 2,
    ram_allocation_ratio: 3,
    reserved_host_memory_mb: 512,
  });
  expect(resolveLatencies(scenario)).toMatchObject({
    rpc: { minMs: 1000, meanMs: 60_000 },
    placement: { minMs: 4, meanMs: 20 },
    spawn: { minMs: 5000, meanMs: 10_000 },
  });
  expect(resolveFaults(scenario)).toMatchObject({ audits: 2, restarts: 0 });
});
