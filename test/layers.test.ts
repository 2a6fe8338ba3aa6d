import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*['"](\.[^'"]*)['"]/g;

/** The folders of `src` and of `properties` stand side by side with `actors`. */
const entriesOf = (file) => file.match(/^(?:src\/|properties\/)?[^/]+|[^/]+/g);

const imports = ['src', 'actors', 'properties']
  .flatMap((top) =>
    readdirSync(join(ROOT, top), { recursive: true }).map((name) => posix.join(top, ...name.split(sep))),
  )
  .filter((file) => file.endsWith('.ts') && !file.endsWith('.test.ts'))
  .flatMap((file) =>
    [...readFileSync(join(ROOT, file), 'utf8').matchAll(RELATIVE_IMPORT)].map(([, target]) => ({
      file,
      target: posix.join(posix.dirname(file), target),
    })),
  );

/** An import as a link between two entries of the innermost directory that holds both of its files. */
function linkOf({ file, target }) {
  const [from, to] = [entriesOf(file), entriesOf(target)];
  const depth = from.findIndex((entry, index) => entry !== to[index]) + 1;
  return { from: from.slice(0, depth).join('/'), to: to.slice(0, depth).join('/') };
}

/** The shortest cycle through each entry that is on one. */
function cyclesIn(someImports) {
  const links = someImports.map(linkOf);
  const cycles = new Map();
  for (const start of new Set(links.map(({ from }) => from))) {
    const paths = new Map([[start, [start]]]);
    for (const [entry, path] of paths) {
      const next = links.filter(({ from }) => from === entry).map(({ to }) => to);
      if (next.includes(start)) {
        cycles.set(path.toSorted().join(), [...path, start].join(' > '));
        break;
      }
      for (const to of next) if (!paths.has(to)) paths.set(to, [...path, to]);
    }
  }
  return [...cycles.values()];
}

it('sees imports of values and of types', () => {
  expect(imports.map(linkOf)).toContainEqual({ from: 'actors', to: 'src/kernel' });
  expect(imports).toContainEqual({ file: 'src/library/index.ts', target: 'src/trace/trace.ts' });
});

it.each([
  ['src/a/x.ts', 'src/a/y.ts', 'src/a/y.ts', 'src/a/x.ts', 'src/a/y.ts > src/a/x.ts > src/a/y.ts'],
  ['src/a/x.ts', 'src/a/b/y.ts', 'src/a/b/z.ts', 'src/a/x.ts', 'src/a/b > src/a/x.ts > src/a/b'],
  ['actors/a/x.ts', 'properties/b/y.ts', 'properties/b/z.ts', 'actors/w.ts', 'properties/b > actors > properties/b'],
])('finds the cycle when %s imports %s and %s imports %s', (file, target, otherFile, otherTarget, cycle) => {
  const back = { file: otherFile, target: otherTarget };
  expect(cyclesIn([{ file, target }, back])).toEqual([cycle]);
});

it.each([
  ['src/kernel', []],
  ['src/base', []],
  ['src/nova', ['src/base']],
  ['src/search', ['src/base', 'src/kernel']],
  ['src/live', ['src/kernel']],
  ['actors', ['src/kernel', 'src/nova', 'src/ranking', 'src/resources']],
])('%s imports no folder but %j', (folder, allowed) => {
  const own = imports.filter(({ file }) => entriesOf(file)[0] === folder);
  expect(own).not.toEqual([]);
  expect(own.filter(({ target }) => ![folder, ...allowed].includes(entriesOf(target)[0]))).toEqual([]);
});

it('has no cycle among the files and folders of any directory', () => {
  expect(cyclesIn(imports)).toEqual([]);
});
