import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as library from '../src/library/index.ts';
import type { Settings } from './measure.ts';

/** The library of the build that `--against` names, if it names one. */
export async function releasedLibrary({ against }: Settings): Promise<typeof library | undefined> {
  return against === undefined ? undefined : import(pathToFileURL(resolve(against, 'dist/src/library/index.js')).href);
}
