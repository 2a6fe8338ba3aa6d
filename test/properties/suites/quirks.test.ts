import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { CATCHES, findCatch, searchStored } from '../../../properties/suites/catches.ts';
import { QUIRK_ROWS } from '../../../src/nova/quirks.ts';

/** Written by `npm run catch`. */
const STORED = JSON.parse(readFileSync(new URL('catches.json', import.meta.url), 'utf8'));

it('has a catch for every value of every quirk but its fix', () => {
  const unfixed = QUIRK_ROWS.flatMap(({ name, values, fix }) =>
    values.filter((value) => value !== fix).map((value) => `${name}=${value}`),
  );
  expect(CATCHES.map(({ label }) => label)).toEqual(unfixed);
});

it.each(CATCHES)('catches $label alone on $shownOn with $breaks, in a generated scenario', (row) => {
  expect(STORED[row.label], `run "npm run catch -- ${row.quirk}"`).toBeDefined();
  expect(searchStored(row, STORED[row.label])).toEqual({ planted: [row.breaks], fixed: [] });
});

it('finds a catch anew', () => {
  const row = CATCHES.find(({ quirk }) => quirk === 'late_check_counts_as_failed_build');
  expect(searchStored(row, findCatch(row, 2, 3000))).toEqual({ planted: ['host-blame'], fixed: [] });
});
