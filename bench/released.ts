import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type * as library from '../src/library/index.ts';
import type { Report, Settings } from './measure.ts';

export const THIS_BUILD = fileURLToPath(new URL('../..', import.meta.url));

export const skipped = (measure: string, target: number): Report => ({
  rows: [{ measure, ours: '', against: 'needs --against', ratio: '', target: `${target}x`, verdict: 'skipped' }],
});

export function libraryIn(folder: string): Promise<typeof library> {
  return import(pathToFileURL(resolve(folder, 'dist/src/library/index.js')).href);
}

/** The library of the build that `--against` names, if it names one. */
export async function releasedLibrary({ against }: Settings): Promise<typeof library | undefined> {
  return against === undefined ? undefined : libraryIn(against);
}
