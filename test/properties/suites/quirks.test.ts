import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { CATCHES, findCatch, variantsOf } from '../../../properties/suites/catches.ts';
import { searchSchedules } from '../../../properties/suites/search.ts';
import { QUIRK_ROWS } from '../../../src/nova/quirks.ts';

/** Written by `npm run catch`. */
const STORED = JSON.parse(readFileSync(new URL('catches.json', import.meta.url), 'utf8'));
const MOST_RUNS = 50_000;

it('has a catch for every value of every quirk but its fix', () => {
  const unfixed = QUIRK_ROWS.flatMap(({ name, values, fix }) =>
    values.filter((value) => value !== fix).map((value) => `${name}=${value}`),
  );
  expect(CATCHES.map(({ label }) => label)).toEqual(unfixed);
});

it.each(CATCHES)('catches $label alone on $shownOn with $breaks, in a generated scenario', (row) => {
  const found = STORED[row.label] ?? findCatch(row, 1, 3000);
  expect(found, `run "npm run catch -- ${row.quirk}"`).toBeDefined();
  const { planted, fixed } = variantsOf(row, found);
  const search = (scenario, runs) => searchSchedules({ scenario, seed: 1 }, [row.breaks], runs, runs);
  const { firstRuns, runs } = search(planted, MOST_RUNS);
  expect([...firstRuns.keys()]).toEqual([row.breaks]);
  expect([...search(fixed, runs + 100).firstRuns.keys()]).toEqual([]);
});
