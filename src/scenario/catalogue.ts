import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { readTextFile } from '../base/files.ts';
import { packagePath } from '../base/package.ts';
import { quoted } from '../base/printable.ts';
import { didYouMean } from '../base/suggest.ts';
import { LIMITS } from './limits.ts';

const FOLDER = packagePath('scenarios');
const EXTENSION = '.yaml';

export function catalogueNames(): string[] {
  return readdirSync(FOLDER)
    .filter((file) => file.endsWith(EXTENSION))
    .map((file) => basename(file, EXTENSION))
    .sort();
}

export function cataloguePath(name: string): string {
  return join(FOLDER, name + EXTENSION);
}

/** The first line of an entry's leading comment. */
export function catalogueSummary(name: string): string {
  return /^# (.*)/.exec(readTextFile(cataloguePath(name), LIMITS.fileBytes))?.[1] ?? '';
}

/** The file that a path or a catalogue name stands for. A file of that name wins over the catalogue; a folder does not. */
export function locateScenario(pathOrName: string): string {
  const exists = existsSync(pathOrName);
  if (exists && !statSync(pathOrName).isDirectory()) return pathOrName;
  const names = catalogueNames();
  if (names.includes(pathOrName)) return cataloguePath(pathOrName);
  // What is plainly a path gets the file system's own reason when it is read.
  if (exists || /[./\\]/.test(pathOrName)) return pathOrName;
  const hint = didYouMean(pathOrName, names) || ' "novarace list" shows the catalogue.';
  throw new InputError(`${quoted(pathOrName)} is neither a file nor a scenario of the catalogue.${hint}`);
}
