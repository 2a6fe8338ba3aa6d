import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*['"](\.[^'"]*)['"]/g;

function folderOf(path) {
  const [top, second] = relative(ROOT, path).split(sep);
  return top === 'src' || second === 'suites' ? second : top;
}

const files = ['src', 'actors', 'properties']
  .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((name) => join(ROOT, top, name)))
  .filter((path) => path.endsWith('.ts') && !path.endsWith('.test.ts'));

const imports = files
  .flatMap((path) =>
    [...readFileSync(path, 'utf8').matchAll(RELATIVE_IMPORT)].map(([, target]) => ({
      file: relative(ROOT, path),
      from: folderOf(path),
      to: folderOf(join(dirname(path), target)),
    })),
  )
  .filter(({ from, to }) => from !== to);

const importedBy = (folder) => new Set(imports.filter(({ from }) => from === folder).map(({ to }) => to));

it('sees the imports between folders', () => {
  expect(importedBy('actors')).toContain('kernel');
  expect(importedBy('search')).toContain('kernel');
});

it.each([
  ['kernel', []],
  ['base', []],
  ['nova', ['base']],
  ['search', ['base', 'kernel']],
  ['live', ['kernel']],
  ['actors', ['kernel', 'nova', 'ranking', 'resources']],
])('%s imports no folder but %j', (folder, allowed) => {
  expect(imports.filter(({ from, to }) => from === folder && !allowed.includes(to))).toEqual([]);
});

it('has no cycle between folders', () => {
  const cyclesFrom = (path) =>
    [...importedBy(path.at(-1))].flatMap((next) => {
      if (next === path[0]) return [[...path, next].join(' > ')];
      return path.includes(next) ? [] : cyclesFrom([...path, next]);
    });
  expect([...new Set(files.map(folderOf))].flatMap((folder) => cyclesFrom([folder]))).toEqual([]);
});
