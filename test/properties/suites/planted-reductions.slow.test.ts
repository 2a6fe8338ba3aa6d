import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { beforeAll, expect, it } from 'vitest';
import { bounded, INTACT, planted, REDUCTIONS, unreduced, withinPreemptions } from '../../search/reductions.ts';
import { sandbox } from '../../support.ts';
import { subjects } from '../../toys/generated.ts';
import { smallScenario, subjectOf, twinScenario } from './reduction.ts';

const cases = [];

function withRoomForOne(scenario) {
  const { vcpus } = scenario.flavors[scenario.steps[0].parallel[0].flavor];
  const hosts = scenario.hosts.map((host) => ({ ...host, vcpus, cpu_allocation_ratio: 1 }));
  return { ...scenario, hosts, servers: [] };
}

beforeAll(() => {
  const drawn = [
    twinScenario('zed'),
    twinScenario('mitaka'),
    twinScenario('zed').map(withRoomForOne),
    smallScenario('zed', 2, 0),
  ];
  const scenarios = drawn.flatMap((each) => fc.sample(fc.noBias(each), { seed: 1, numRuns: 6 }));
  for (const subject of [
    ...scenarios.map((each) => subjectOf(each)),
    ...fc.sample(subjects, { seed: 1, numRuns: 60 }),
  ]) {
    const full = unreduced(subject, 40_000);
    if (full) cases.push({ subject, full: full.found });
  }
});

/** A search that notices that it cannot be trusted has given no wrong answer, so that does not count. */
function expectCaught(search, code) {
  const caught = cases.find(({ subject, full }) => !isDeepStrictEqual(search(code, subject).found, full));
  expect(caught).toBeDefined();
  expect(search(INTACT, caught.subject).found).toEqual(caught.full);
}

it.each([
  [
    'joins',
    'joins every step',
    'trial.ts',
    'handlerAwaiting(pending, this.#joining.kernel) && this.#previewOf(pending);\n      if (next && this.#isPrivate(next))',
    'pending.options.length === 1 && !pending.background && this.#previewOf(pending);\n      if (next)',
  ],
  ['joins', 'takes a write for a read', 'trial.ts', '? READ : READ | WRITE', '? READ : READ'],
  [
    'locks',
    'lets no request for a lock conflict',
    'trial.ts',
    'if (this.#onlyReleases(step, key)) return 0',
    'if (isLock(key)) return 0',
  ],
  ['locks', 'lets nobody conflict with what is behind a lock', 'guards.ts', '[[twin, how]]', '[]'],
  ['details', 'takes every forgettable cell for dead', 'relevance.ts', 'isRecalled(key))', 'false)'],
  [
    'details',
    'takes every claim in Placement to commute',
    'trial.ts',
    'this.#joining.commutes?.(pending, key)',
    "key.family.name === 'provider'",
  ],
  ['symmetry', 'tells of an end under one name only', 'walk.ts', 'this.prints.distinctAt(this.depth)', '[0]'],
  ['jobs', "reads another thread's futures as empty", 'stored-sets.ts', 'length: words.length / 2', 'length: 0'],
  ['shards', "leaves out the last shard's part", 'split.ts', '/ shard.count)', '/ (shard.count * 2))'],
])('catches a bug in %s that %s', async (name, _, file, from, to) => {
  expectCaught(REDUCTIONS[name], await planted(sandbox().folder, file, from, to));
});

const missesAny = (code, preemptions) =>
  cases.some(({ subject }) => {
    const [{ found }, wanted] = [bounded(preemptions)(code, subject), withinPreemptions(subject, preemptions)];
    return ['ends', 'violated'].some((part) => wanted[part].some((each) => !found[part].includes(each)));
  });

it.each([0, 1, 2])('covers every order with at most %i preemptions', (preemptions) => {
  expect(missesAny(INTACT, preemptions)).toBe(false);
});

it('catches a bug in the bound that charges for a switch from a thread that has ended', async () => {
  const code = await planted(sandbox().folder, 'bounded.ts', 'canGoOn ? last : undefined', 'last');
  expect([1, 2].some((preemptions) => missesAny(code, preemptions))).toBe(true);
});
