import { expect, it } from 'vitest';
import { arbitraryScenario } from '../../../properties/arbitraries/scenario.ts';
import { pluginSet } from '../../../src/cloud/open.ts';
import { requestsOf } from '../../../src/scenario/requests.ts';

import { comparison, smallScenario, twinScenario } from './reduction.ts';

const WITH_HOOKS = {
  'one slot a host': {
    admit(host, { server }, { get, set }) {
      if (get(host.name) !== undefined) return false;
      set(host.name, server);
      return true;
    },
    withdraw: (host, _, { set }) => set(host.name, undefined),
  },
  'choices among what is left': {
    admit(host, _, { get, set, choose }) {
      const ticket = choose([0, 1, 2].filter((each) => each !== get('last')));
      set('last', ticket);
      return ticket > 0 || host.name === 'h2';
    },
    alternates: (hosts, _, { get }) => (get('last') === 1 ? [] : hosts),
  },
  'a late check of the whole cloud': {
    lateChecks: {
      Quiet: (_, { server }, { servers }) =>
        Object.entries(servers).every(([name, { status, host }]) => name === server || status !== 'BUILD' || !host),
    },
  },
};

it.each(Object.keys(WITH_HOOKS))('the reduction loses nothing with the hooks of %s', (name) => {
  const { met, compare } = comparison(pluginSet([WITH_HOOKS[name]]));
  const isRace = ({ steps }) => steps.some((step) => requestsOf(step).length === 2);
  compare(smallScenario('zed', 2, 0).filter(isRace), 6);
  const moving = arbitraryScenario({ moves: true, operations: ['delete'], maxHosts: 2, maxServers: 2, faults: [] });
  compare(
    moving.filter((each) => isRace(each) && each.steps.length === 1 && requestsOf(each.steps[0]).length === 2),
    2,
  );
  expect(met.racing).toBeGreaterThanOrEqual(2);
});

it.each([false, true])('the reduction loses nothing on generated cells and devices, with moves: %s', (moves) => {
  const { met, compare } = comparison();
  const small = arbitraryScenario({
    resources: true,
    moves,
    operations: ['delete', 'audit'],
    maxHosts: 2,
    maxServers: 2,
    faults: [],
  });
  const widest = ({ steps }) => Math.max(...steps.map((step) => requestsOf(step).length));
  compare(
    small.filter((each) => each.steps.length <= 2 && widest(each) === 2),
    8,
  );
  expect(met.racing).toBeGreaterThanOrEqual(2);
});

it.each([
  ['zed', {}],
  ['2025.1', { resources: true }],
  ['mitaka', {}],
])('each reduction acts on like boots of %s with %j, and loses nothing', (release, more) => {
  const { met, compare } = comparison(undefined, { mostStates: 40_000 });
  compare(twinScenario(release, more), 6);
  expect([...met.fewerStates]).toEqual(expect.arrayContaining(['locks', 'details', 'symmetry']));
});

it('keeps the outcomes and violations of a plugin that tells names apart', () => {
  const favouring = {
    filters: { NotTwinOnFirst: (host, { server }) => server !== 'twin' || host.name !== 'h1' },
    properties: {
      'twin-is-placed': {
        when: 'at-rest',
        check: ({ servers }) => (servers.twin?.status === 'ERROR' ? 'it is not' : undefined),
      },
    },
  };
  const { met, compare } = comparison(pluginSet([favouring]), { reductions: ['symmetry', 'all', 'shards'] });
  compare(twinScenario('zed'), 8);
  expect(met.violated).toBeGreaterThanOrEqual(1);
});

it.each(['zed', 'pike', 'mitaka'])('each reduction and split loses nothing with the faults of %s', (release) => {
  const { met, compare } = comparison();
  compare(smallScenario(release, 1, 1), 8);
  expect(met.faulty).toBeGreaterThanOrEqual(5);
});
