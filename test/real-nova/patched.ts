import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { shellWord } from '../../src/base/words.ts';
import { findInterpreter } from '../../src/bridge/interpreter.ts';

export interface Patch {
  /** Within the package `nova`. */
  readonly file: string;
  readonly find: RegExp;
  readonly replace: string;
}

/** Makes a copy of a release with one change, and returns the path of a Python that runs it. */
export async function patchedNova(release: string, { file, find, replace }: Patch, folder: string) {
  const { command, args, env } = await findInterpreter(release);
  const packages = env.PYTHONPATH?.split(delimiter).find((path) => existsSync(join(path, 'nova')));
  mkdirSync(folder, { recursive: true });
  execFileSync('cp', ['-as', join(`${packages}`, 'nova'), folder]);
  const target = join(folder, 'nova', file);
  const source = readFileSync(target, 'utf8');
  if (!find.test(source)) throw new Error(`${file} has nothing like ${find}`);
  // It is a link into the cache, which must stay as it is.
  rmSync(target);
  writeFileSync(target, source.replace(find, replace));
  // Byte-code is kept by the source's path. The copy starts with the release's, and writes none into the cache.
  const [cached, own] = [`${env.PYTHONPYCACHEPREFIX}`, join(folder, 'pycache')];
  execFileSync('cp', ['-as', cached, own]);
  mkdirSync(join(own, folder), { recursive: true });
  const compiled = join(cached, `${packages}`, 'nova');
  if (existsSync(compiled)) execFileSync('cp', ['-as', compiled, join(own, folder)]);
  const settings = Object.entries({
    ...env,
    PYTHONPYCACHEPREFIX: own,
    PYTHONPATH: `${folder}${delimiter}${env.PYTHONPATH}`,
  });
  const words = ['env', ...settings.map((setting) => setting.join('=')), command, ...args];
  const python = join(folder, 'python');
  writeFileSync(python, `#!/bin/sh\nexec ${words.map(shellWord).join(' ')} "$@"\n`, { mode: 0o755 });
  return python;
}
