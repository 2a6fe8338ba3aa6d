// Keeps Debian's Nova, with that suite's own Python and libraries, unpacked in the user's cache.

import { createHash } from 'node:crypto';
import { closeSync, existsSync, mkdirSync, openSync, readdirSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { causeOf } from '../base/files.ts';
import { printable } from '../base/printable.ts';
import { download, findMirrors } from './apt.ts';
import { runTool, ToolError } from './tool.ts';

interface DebianRelease {
  readonly name: string;
  readonly suite: string;
}

export const DEBIAN_RELEASES: readonly DebianRelease[] = [
  { name: 'victoria', suite: 'bullseye' },
  { name: 'zed', suite: 'bookworm' },
  { name: '2025.1', suite: 'trixie' },
];

/** Nova and Placement, and what their functional tests import. */
const PACKAGES = `python3 python3-nova nova-common python3-placement python3-oslotest python3-fixtures python3-testtools
  python3-testresources python3-testscenarios python3-wsgi-intercept python3-requests-mock python3-mock
  python3-ddt`.split(/\s+/);

/** Part of a folder's name, so that a cache which was filled for other needs is not taken for ours. */
const CONTENTS = createHash('sha256')
  .update([process.arch, ...PACKAGES].join())
  .digest('hex')
  .slice(0, 8);

const OTHER_WAYS =
  "Run novarace on Debian, in a container if need be, or give the path of a Python that has Nova, such as a checkout's .tox/functional/bin/python.";

export interface UnpackOptions {
  readonly onProgress?: (line: string) => void;
  readonly signal?: AbortSignal;
}

interface Python {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

export async function debianPython(release: DebianRelease, options: UnpackOptions): Promise<Python> {
  const { XDG_CACHE_HOME = '' } = process.env;
  const cache = isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), '.cache');
  const folder = join(cache, 'novarace', `${release.name}-${CONTENTS}`);
  const refuse = (cause: string): InputError =>
    new InputError(`cannot unpack Nova ${release.name}: ${cause}`.split('\n').map(printable).join('\n'));
  if (/[:;]/.test(folder)) {
    throw refuse(`Python cannot run from ${folder}, as it has ":" or ";" in it. Set XDG_CACHE_HOME to another folder.`);
  }
  if (!existsSync(join(folder, 'root'))) {
    try {
      const mirrors = await findMirrors(release.suite, options.signal);
      if (mirrors.length === 0) throw refuse(`none of this machine's apt sources is Debian's. ${OTHER_WAYS}`);
      await whileLocked(folder, release, options, (lock) => unpack(folder, release, mirrors, lock, options));
    } catch (error) {
      options.signal?.throwIfAborted();
      if (error instanceof ToolError && error.isMissing) throw refuse(`${error.message}. ${OTHER_WAYS}`);
      if (error instanceof ToolError) {
        const advice = `Check that apt's mirror can be reached and has Debian's ${release.suite}, that debian-archive-keyring is up to date, and that there is room in ${folder}. Then run the command again, or give the path of a Python that has Nova.`;
        throw refuse(`${error.message}\n${advice}`);
      }
      if (!(error instanceof Error && 'errno' in error)) throw error;
      throw refuse(`cannot write to ${folder}: ${causeOf(error)}. Set XDG_CACHE_HOME to another folder.`);
    }
  }
  return pythonIn(folder);
}

/**
 * The kernel holds the lock for as long as any process has the file open. So it never goes stale, and a program that
 * outlives a killed run, and has been handed `lock`, keeps the next run waiting until it has stopped writing.
 */
async function whileLocked(
  folder: string,
  { name }: DebianRelease,
  { onProgress, signal }: UnpackOptions,
  work: (lock: number) => Promise<void>,
): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const lock = openSync(join(folder, 'lock'), 'a');
  try {
    await runTool('flock', ['--nonblock', '3'], { lock, signal }).catch((error: unknown) => {
      if (!(error instanceof ToolError) || error.isMissing) throw error;
      onProgress?.(`Waiting for another run, which is unpacking Nova ${name}.`);
      return runTool('flock', ['3'], { lock, signal });
    });
    await work(lock);
  } finally {
    closeSync(lock);
  }
}

/** `root` appears by a rename, and so is whole if it exists. */
async function unpack(
  folder: string,
  { name, suite }: DebianRelease,
  mirrors: readonly string[],
  lock: number,
  { onProgress, signal }: UnpackOptions,
): Promise<void> {
  const root = join(folder, 'root');
  if (existsSync(root)) return;
  const downloads = join(folder, 'downloads');
  const partial = join(folder, 'partial');
  const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true });
  const inQuarters = (doing: string): ((percent: number) => void) => {
    let told = 0;
    return (percent) => {
      const reached = percent - (percent % 25);
      if (reached <= told) return;
      told = reached;
      onProgress?.(`${doing}: ${reached}%`);
    };
  };

  onProgress?.(printable(`Fetching Nova ${name} from Debian ${suite} into ${folder}. This is done only once.`));
  await remove(partial);
  const onPercent = inQuarters('Downloading');
  const files = await download({ mirrors, suite, packages: PACKAGES, folder: downloads, onPercent, signal, lock });
  const onUnpacked = inQuarters(`Unpacking ${files.length} packages`);
  for (const [index, file] of files.entries()) {
    await runTool('dpkg', ['--extract', file, partial], { signal, lock }).catch(async (error: unknown) => {
      // It may be damaged, and apt would not fetch it again.
      if (error instanceof ToolError) await remove(file);
      throw error;
    });
    onUnpacked((100 * (index + 1)) / files.length);
  }
  await remove(downloads);
  // Otherwise a power cut could keep the rename and lose the files.
  await runTool('sync', ['--file-system', folder], { signal });
  renameSync(partial, root);
}

/** It starts through the suite's own dynamic loader, because the machine's C library may be older. */
function pythonIn(folder: string): Python {
  const root = join(folder, 'root');
  const pathsIn = (parent: string, pattern: RegExp): string[] =>
    (existsSync(parent) ? readdirSync(parent) : [])
      .filter((name) => pattern.test(name))
      .map((name) => join(parent, name));
  const libraries = ['usr/lib', 'lib'].flatMap((name) => pathsIn(join(root, name), /-linux-gnu\w*$/));
  const [loader] = libraries.flatMap((library) => pathsIn(library, /^ld(-linux.*|64)\.so\.\d$/));
  const python = join(root, 'usr/bin/python3');
  if (loader === undefined || !existsSync(python)) {
    throw new InputError(
      printable(`${folder}: its Python is missing. Delete the folder, and it will be unpacked again.`),
    );
  }
  // Installing would link these two into the usual place.
  const alternatives = libraries.flatMap((library) => pathsIn(library, /^(blas|lapack)$/));
  return {
    command: loader,
    args: ['--library-path', [...libraries, ...alternatives, join(root, 'usr/lib')].join(':'), python],
    env: {
      PYTHONHOME: join(root, 'usr'),
      PYTHONPATH: join(root, 'usr/lib/python3/dist-packages'),
      PYTHONNOUSERSITE: '1',
      // Debian ships no byte-code, and compiling Nova takes longer than running it.
      PYTHONPYCACHEPREFIX: join(folder, 'pycache'),
      PYTHONDONTWRITEBYTECODE: '',
    },
  };
}
