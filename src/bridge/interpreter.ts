// What `--nova` names: a release to unpack, or a command that runs like `python`.

import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { basename, delimiter, join, resolve } from 'node:path';
import { InputError } from '../base/errors.ts';
import { causeOf } from '../base/files.ts';
import { printable, quoted } from '../base/printable.ts';
import { didYouMean } from '../base/suggest.ts';
import { releaseNamed, versionOf } from '../nova/versions.ts';
import { DEBIAN_RELEASES, debianPython, type UnpackOptions } from './debian.ts';

export interface Interpreter {
  /** As the user gave it. */
  readonly name: string;
  readonly command: string;
  readonly args: readonly string[];
  /** Added to `process.env`. */
  readonly env: Readonly<Record<string, string>>;
}

const RELEASE_NAMES = DEBIAN_RELEASES.map(({ name }) => name);
const CHOICES = `Give ${RELEASE_NAMES.join(', ')} or the path of a Python that has Nova, such as a checkout's .tox/functional/bin/python.`;

/** A release's name wins over a command of that name, which `./zed` still reaches. */
export async function findInterpreter(nova: string, options: UnpackOptions = {}): Promise<Interpreter> {
  options.signal?.throwIfAborted();
  const named = releaseNamed(nova);
  if (named === undefined) return { name: nova, command: findCommand(nova), args: [], env: {} };
  if (named === 'patched') throw new InputError(`"patched" exists only in the model, so it cannot be run. ${CHOICES}`);
  const release = DEBIAN_RELEASES.find(({ name }) => versionOf(name) === versionOf(named));
  if (!release) throw new InputError(`Nova ${named} is not among the releases that can be unpacked. ${CHOICES}`);
  return { name: nova, ...(await debianPython(release, options)) };
}

/** Links are not followed: a virtual environment's Python finds its packages by the path that it was started with. */
function findCommand(nova: string): string {
  if (basename(nova) === nova) {
    const folders = process.env.PATH?.split(delimiter) ?? [];
    const onPath = folders.map((folder) => resolve(folder, nova)).find((path) => causeNotToRun(path) === undefined);
    if (onPath) return onPath;
    if (!existsSync(nova)) {
      const hint = didYouMean(nova, [...RELEASE_NAMES, 'epoxy']);
      throw new InputError(`${quoted(nova)} is neither a release of Nova nor a command on the PATH.${hint} ${CHOICES}`);
    }
  }
  const cause = causeNotToRun(nova);
  if (cause !== undefined) throw new InputError(printable(`${nova}: ${cause}`));
  return resolve(nova);
}

function causeNotToRun(path: string): string | undefined {
  try {
    if (statSync(path).isDirectory()) return `it is a directory, not a Python. ${adviceOnFolder(path)}`;
    accessSync(path, constants.X_OK);
    return undefined;
  } catch (error) {
    return `cannot run it: ${causeOf(error)}. ${CHOICES}`;
  }
}

function adviceOnFolder(folder: string): string {
  const ofTox = join(folder, '.tox', 'functional', 'bin', 'python');
  const ofVenv = join(folder, 'bin', 'python');
  const found = [ofVenv, ofTox, join(folder, '.venv', 'bin', 'python')].find((path) => existsSync(path));
  if (found) return `Give ${found}.`;
  return `If it is a checkout of Nova, run "tox -e functional --notest" there and give ${ofTox}. If it is a virtual environment, give ${ofVenv}.`;
}
