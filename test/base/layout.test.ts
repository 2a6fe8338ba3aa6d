import { expect, test } from 'vitest';
import { columns, wrapped } from '../../src/base/layout.ts';

test('columns line up by what a terminal shows', () => {
  const rows = ['東京', 'e\u0301', 'abc'].map((name) => [name, 'x']);
  expect(columns(rows)).toEqual(['東京  x', 'e\u0301     x', 'abc   x']);
});

test('a line is as long as the width and no longer', () => {
  expect(wrapped('東京 大阪 ab c', ' ', 8)).toEqual(['東京', ' 大阪 ab', ' c']);
});
