import fc from 'fast-check';
import { expect, it } from 'vitest';
import { arbitraryScenario } from '../../../properties/arbitraries/scenario.ts';
import { toScenario } from '../../../src/scenario/load.ts';
import { hasClient, hasMoves, isBatch, isMove, requestsOf, verbOf } from '../../../src/scenario/requests.ts';
import { resolveTopology } from '../../../src/scenario/resolve.ts';
import { SAMPLE_RELEASES } from '../../support.ts';

const sample = (options) => fc.sample(arbitraryScenario(options), { seed: 1, numRuns: 150 });
const keysOf = (objects) => [...new Set(objects.flatMap(Object.keys))].sort();
const requestsIn = (scenarios) => scenarios.flatMap(({ steps }) => steps.flatMap(requestsOf));

it.each(SAMPLE_RELEASES)('generates canonical %s scenarios within the bounds', (release) => {
  for (const scenario of sample({ release, maxHosts: 2, maxServers: 4 })) {
    expect(toScenario(scenario, 'test')).toMatchObject({ scenario, warnings: [] });
    expect(scenario.hosts.length).toBeLessThanOrEqual(2);
    expect(resolveTopology(scenario).servers.size).toBeLessThanOrEqual(4);
  }
});

it('uses every operation but restart by default', () => {
  expect(keysOf(requestsIn(sample({}))).join(' ')).toBe(
    'audit availability_zone boot break count delete disable enable flavor group project_id repair',
  );
});

it('keeps to the operations and faults asked for', () => {
  const scenarios = sample({ operations: ['restart'], faults: ['timeouts'] });
  expect(keysOf(requestsIn(scenarios))).toEqual(['boot', 'flavor', 'group', 'project_id', 'restart']);
  expect(keysOf(scenarios.map(({ faults }) => faults))).toEqual(['timeouts']);
  expect(keysOf(scenarios.flatMap(({ hosts }) => hosts))).toEqual(['disk_gb', 'memory_mb', 'name', 'vcpus']);
});

it('takes hosts down, but none that has a server', () => {
  const serversOnDownHosts = sample({}).flatMap(({ hosts, servers }) =>
    hosts.filter(({ up }) => up === false).map(({ name }) => servers.filter(({ host }) => host === name)),
  );
  expect(serversOnDownHosts.length).toBeGreaterThan(0);
  expect(serversOnDownHosts.flat()).toEqual([]);
});

it('shrinks to one host and one plain boot', () => {
  const neverBoots = fc.property(arbitraryScenario(), (scenario) => !requestsIn([scenario]).some((each) => each.boot));
  const [smallest] = fc.check(neverBoots, { seed: 1 }).counterexample;
  expect(smallest).toMatchObject({ hosts: [{ name: 'h1' }], servers: [] });
  expect(smallest.steps).toEqual([{ boot: 's1', flavor: 'small' }]);
});

it('refuses a bound that leaves nothing to generate', () => {
  expect(() => arbitraryScenario({ maxServers: 0 })).toThrow('maxServers must be a whole number');
});

it('with moves, gives every scenario a move, and uses all ten verbs', () => {
  const scenarios = fc.sample(arbitraryScenario({ moves: true }), { seed: 1, numRuns: 80 });
  expect(scenarios.every(hasMoves)).toBe(true);
  const used = new Set(scenarios.flatMap(({ steps }) => steps.flatMap(requestsOf).filter(isMove).map(verbOf)));
  expect([...used]).toEqual(
    expect.arrayContaining('resize migrate confirm revert live_migrate evacuate shelve unshelve down up'.split(' ')),
  );
  expect(() => arbitraryScenario({ moves: true, release: 'mitaka' })).toThrow('from victoria on');
});

it('generates drains only if asked, in every way, with and without a limit', () => {
  const drawn = (options) => fc.sample(arbitraryScenario(options), { seed: 1, numRuns: 40 });
  const scenarios = drawn({ operations: ['drain', 'outage'] });
  const kinds = requestsIn(scenarios).flatMap(({ how, parallelism }) => (how ? `${how} ${parallelism > 0}` : []));
  expect(new Set(kinds).size).toBe(6);
  expect(scenarios.flatMap(({ steps }) => steps).some(isBatch)).toBe(true);
  expect(drawn({ moves: true }).some(({ steps }) => steps.some(hasClient))).toBe(false);
});
