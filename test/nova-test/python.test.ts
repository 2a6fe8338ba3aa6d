import { expect, it } from 'vitest';
import { call, comment, docstring, importBlock, statement } from '../../src/nova-test/python.ts';

it('writes values as Python has them', () => {
  const written = statement(call('f', [[1.5, true, null], { key: 'v' }], { a: false, b: undefined }));
  expect(written).toEqual(["        f([1.5, True, None], {'key': 'v'}, a=False)"]);
});

it('spells out what would end a string, a comment or a docstring', () => {
  const text = `'"""\\\né🙂`;
  expect(statement(call('f', [text]))).toEqual([String.raw`        f('\'"""\\\u000a\u00e9\U0001f642')`]);
  expect(comment(text)).toEqual([String.raw`        # '"""\\u000a\u00e9\U0001f642`]);
  expect(docstring('T', [text])).toEqual(['"""T', '', String.raw`'\"\"\"\\\u000a\u00e9\U0001f642`, '"""']);
});

it.each([1, 2, 3, 4, 5, 6])('cuts a long string between escapes, at offset %i', (offset) => {
  const text = `${'x'.repeat(offset)}${'é\\'.repeat(30)}`;
  const [opening, ...lines] = statement(call('f', [], { keyword: text }));
  expect(opening).toBe('        f(');
  expect(lines.filter((line) => line.length > 79)).toEqual([]);
  const pieces = lines.map((line) => /^ +(?:keyword=)?'(.*)'\)?$/.exec(line)[1]);
  expect(pieces.map((piece) => JSON.parse(`"${piece}"`)).join('')).toBe(text);
});

it('groups and sorts imports as Nova does', () => {
  const lines = ['from nova import test', 'import time', 'from nova.compute import api as z', 'import fixtures'];
  expect(importBlock([...lines, 'import time'])).toEqual(['', lines[1], '', lines[3], '', lines[2], lines[0]]);
});
