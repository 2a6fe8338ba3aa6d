import { expect, it } from 'vitest';
import { toScenario } from '../../src/scenario/load.ts';
import { applyOverrides } from '../../src/scenario/overrides.ts';
import { boot, host, SMALL } from '../support.ts';

const read = (steps, more = {}) => toScenario({ hosts: [host('h1')], flavors: SMALL, steps, ...more }, 'test').scenario;
const set = (steps, ...set) => applyOverrides(read(steps), { set }).scenario.steps;
const MIXED = [
  boot('a', { burst: 2, parallelism: 1 }),
  { parallel: [boot('b', { burst: 3, parallelism: 2 }), boot('c'), boot('d', { burst: 2 })] },
  { parallel: [{ drain: 'h1' }, boot('e', { count: 2 })], parallelism: 1 },
  { drain: 'h1', how: 'migrate', parallelism: 2 },
];

it('writes a limited burst out as a limited parallel, which reads as itself', () => {
  const { steps } = read(MIXED);
  expect(steps[0]).toEqual({ parallel: [boot('a-1'), boot('a-2')], parallelism: 1 });
  expect(steps[1].parallel[0]).toEqual({ parallel: ['b-1', 'b-2', 'b-3'].map((name) => boot(name)), parallelism: 2 });
  expect(read(steps).steps).toEqual(steps);
});

it.each([
  [boot('a', { parallelism: 2 }), /steps\[0\]\.parallelism: parallelism stands beside burst, parallel or drain/],
  [{ audit: 'h1', parallelism: 2 }, /steps\[0\]\.parallelism: parallelism stands beside/],
  [boot('a', { burst: 2, parallelism: 0 }), /parallelism.* 1/],
  [{ parallel: [{ drain: 'h1', parallelism: 1 }], parallelism: 2 }, /parallel\[0\]\.parallelism: .*Keep one/],
  [{ parallel: [{ parallel: [boot('a')] }] }, /cannot be nested/],
  [{ drain: 'h2' }, /unknown host "h2"/],
  [{ drain: 'h1', how: 'shelve' }, /unknown way to drain "shelve"/],
])('refuses %j', (step, message) => {
  expect(() => read([step])).toThrow(message);
});

it('tells of a bad value once, however many keys it replaces', () => {
  expect(() => set(MIXED, 'parallelism=0')).toThrow(/^--set parallelism=0: [^\n]*$/);
});

it('refuses a drain before victoria with the reason, but not a parallelism', () => {
  expect(() => read([{ drain: 'h1' }], { release: 'pike' })).toThrow(
    /drain cannot be used with the release pike: Nova moved/,
  );
  expect(read(MIXED.slice(0, 2), { release: 'pike' }).steps).toHaveLength(2);
});

it.each(['parallelism', 'burst'])('replaces every %s', (key) => {
  const written = JSON.parse(JSON.stringify(MIXED), (name, value) => (name === key ? 4 : value));
  expect(set(MIXED, `${key}=4`)).toEqual(read(written).steps);
  expect(() => set([boot('a')], `${key}=4`)).toThrow(
    new RegExp(`--set ${key}=4: no step of the scenario has a ${key}`),
  );
  expect(() => set(MIXED, `${key}=none`)).toThrow(`--set ${key}=none`);
});
