import { expect, it } from 'vitest';
import { OPTION_ROWS } from '../../src/nova/options.ts';
import { QUIRK_ROWS } from '../../src/nova/quirks.ts';

it('gives no two options or quirks the same name, since actsIn knows them by name alone', () => {
  const names = [...OPTION_ROWS, ...QUIRK_ROWS].map(({ name }) => name);
  expect(names).toEqual([...new Set(names)]);
});
