import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as library from '../src/library/index.ts';
import type { Settings } from './measure.ts';

export function libraryIn(folder: string): Promise<typeof library> {
  return import(pathToFileURL(resolve(folder, 'dist/src/library/index.js')).href);
}

/** The library of the build that `--against` names, if it names one. */
export async function releasedLibrary({ against }: Settings): Promise<typeof library | undefined> {
  return against === undefined ? undefined : libraryIn(against);
}
