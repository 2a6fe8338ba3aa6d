import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, vi } from 'vitest';
import { boot, host, SMALL } from '../support.ts';

/** The folder of a built release. If it is given, the tests run that release and write down what they find. */
const RECORDED = process.env.RECORD_RELEASE;
const SURFACE = fileURLToPath(new URL('0.1.0.json', import.meta.url));

export const PACKAGE = RECORDED ?? fileURLToPath(new URL('../..', import.meta.url));
/** Loads the built package by its name, as a user's program does. */
export const load = createRequire(join(PACKAGE, 'package.json'));
export const released = JSON.parse(readFileSync(SURFACE, 'utf8'));
export const EVERY_KEY = fileURLToPath(new URL('../formats/1/every-key.yaml', import.meta.url));

/** Expects all the names that the release had under this heading. There may be more. */
export function keeps(heading, names) {
  const now = new Set(names);
  if (RECORDED) {
    released[heading] = [...now].sort();
    writeFileSync(SURFACE, `${JSON.stringify(released, null, 2)}\n`);
  }
  expect(released[heading].length, heading).toBeGreaterThan(0);
  expect(
    released[heading].filter((name) => !now.has(name)),
    `missing from ${heading}`,
  ).toEqual([]);
}

/** The path and type of every value, such as `.violations[].steps: number`. */
function pathsIn(value, path) {
  if (value === undefined) return [];
  if (value === null) return [`${path}: null`];
  if (value instanceof AbortSignal) return [`${path}: AbortSignal`];
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((each) => pathsIn(each, `${path}[]`))];
  const inner = typeof value === 'object' ? Object.entries(value) : [];
  return [`${path}: ${typeof value}`, ...inner.flatMap(([key, each]) => pathsIn(each, `${path}.${key}`))];
}

export function keepsKeys(heading, ...values) {
  keeps(
    `keys of ${heading}`,
    values.flatMap((value) => pathsIn(value, '')),
  );
}

/** Two boots race for the one place on a broken host, so nearly every setting changes how the runs end. */
export const RACE = {
  name: 'race',
  hosts: [host('h1', { vcpus: 1, cpu_allocation_ratio: 1, spawn: 'fail' })],
  flavors: SMALL,
  steps: [{ parallel: [boot('a'), boot('b')] }],
  expect: ['fault-names-cause'],
};

const FILES = {
  'race.json': JSON.stringify(RACE),
  'nowhere.mjs': 'export default { filters: { Nowhere: () => false } };',
  // A result is the same on any number of threads, so only a plugin can tell that there were some.
  'threads.mjs': `import { writeFileSync } from 'node:fs';
    import { isMainThread } from 'node:worker_threads';
    if (!isMainThread) writeFileSync('threaded', '');
    export default { filters: { Anywhere: () => true } };`,
};

/** Acts in a fresh working folder, and gives the result with the names of the files that are there afterwards. */
export async function inFolder(act, files = {}) {
  const [before, folder] = [process.cwd(), mkdtempSync(join(tmpdir(), 'novarace-'))];
  process.chdir(folder);
  try {
    for (const [name, text] of Object.entries({ ...FILES, ...files })) writeFileSync(name, text);
    return { result: await act(), files: readdirSync('.').sort() };
  } finally {
    process.chdir(before);
    rmSync(folder, { recursive: true });
  }
}

/** What is left to compare when the time taken is set aside. */
export const timeless = (value) => JSON.stringify(value).replace(/seconds\\?": ?[\d.e-]+|in [\d.]+ s/g, '');

/** Runs a command line in this process, since starting a hundred of them would take most of a minute. */
export async function novarace(line) {
  const printed = { stdout: '', stderr: '' };
  const spies = Object.keys(printed).map((stream) =>
    vi.spyOn(process[stream], 'write').mockImplementation((text) => {
      printed[stream] += text;
      return true;
    }),
  );
  try {
    const exit = await load('./dist/src/cli/program.js').runProgram(line.split(' ').filter(Boolean));
    return { exit, ...printed };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}
