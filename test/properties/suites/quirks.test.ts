import fc from 'fast-check';
import { expect, it } from 'vitest';
import { arbitraryCase, searchSchedules } from '../../../properties/suites/search.ts';
import { EVERY_FIX, QUIRK_ROWS } from '../../../src/nova/quirks.ts';

const MOST_SCENARIOS = 3000;
const SEARCHES = {
  broad: { maxServers: 5, runs: 12 },
  deep: { maxServers: 3, runs: 400 },
  deepest: { maxServers: 3, maxHosts: 1, runs: 2000, runsPerOutcome: 2000 },
};

const CATCHES = QUIRK_ROWS.flatMap(({ name, caught }) => caught.map((each) => ({ quirk: name, ...each })));

it('has a catch for every value of every quirk but its fix', () => {
  const unfixed = QUIRK_ROWS.flatMap(({ name, values, fix }) =>
    values.filter((value) => value !== fix).map((value) => `${name}=${value}`),
  );
  expect(CATCHES.map(({ quirk, value }) => `${quirk}=${value}`)).toEqual(unfixed);
});

it.each(CATCHES)('catches $quirk=$value alone on $shownOn with $breaks', (row) => {
  const { quirk, value, shownOn, breaks, beside, search = 'broad' } = row;
  const fixes = { ...EVERY_FIX, ...beside };
  const { runs, runsPerOutcome, ...size } = SEARCHES[search];
  const violates = (each) => searchSchedules(each, [breaks], runs, runsPerOutcome).firstRuns.has(breaks);
  // An advisory can fail with no quirk at all, so a catch counts only if the fix cures that very scenario.
  const isCatch = (each) => violates(each) && !violates({ ...each, scenario: { ...each.scenario, quirks: fixes } });
  const cases = arbitraryCase({ release: shownOn, quirks: { ...fixes, [quirk]: value }, ...size });
  const escapes = fc.property(cases, (each) => !isCatch(each));
  const result = fc.check(escapes, { seed: 1, numRuns: MOST_SCENARIOS, endOnFailure: true });
  expect(result.failed, `not caught in ${MOST_SCENARIOS} scenarios`).toBe(true);
  // A crash in the model also fails the property, and is no catch.
  expect(isCatch(result.counterexample[0])).toBe(true);
});
