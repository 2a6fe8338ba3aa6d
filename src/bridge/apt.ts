// Downloads a Debian suite's packages into a folder, with the machine's apt, mirror, proxy and credentials.
// It needs no root, and leaves the machine's own lists and packages alone.

import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { runTool, ToolError, type ToolOptions } from './tool.ts';

const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';
const DEBIAN_SUITES = /^(buster|bullseye|bookworm|trixie|forky|duke|sid|(old)*stable|testing|unstable)$/;

/** The machine's hooks would act on its own lists and cache, and its preferred suite is not among ours. */
const SETTINGS = '#clear APT::Update;\n#clear APT::Default-Release;\n';

/**
 * The machine's sources that may be mirrors of Debian, the likeliest first. Vendors name their suites as Debian does,
 * and their origin is unknown until the lists are fetched, so only the signature tells.
 */
export async function findMirrors(suite: string, signal?: AbortSignal): Promise<string[]> {
  const sources: { uri: string; rank: number }[] = [];
  const onLine = (line: string): void => {
    const [, release = '', component, uri = ''] = /^(\S+) (\S+) (.+)$/.exec(line) ?? [];
    if (component !== 'main' || !DEBIAN_SUITES.test(release)) return;
    sources.push({ uri, rank: (/\/debian\/?$/.test(uri) ? 0 : 2) + (release === suite ? 0 : 1) });
  };
  const format = '$(RELEASE) $(COMPONENT) $(REPO_URI)';
  await runTool('apt-get', ['indextargets', '--no-release-info', '--format', format, 'Created-By: Packages'], {
    signal,
    onLine,
  });
  return [...new Set(sources.toSorted((a, b) => a.rank - b.rank).map(({ uri }) => uri))];
}

interface Download extends Pick<ToolOptions, 'signal' | 'lock'> {
  readonly mirrors: readonly string[];
  readonly suite: string;
  readonly packages: readonly string[];
  /** What an earlier download left here is used again. */
  readonly folder: string;
  readonly onPercent: (percent: number) => void;
}

/** Returns the paths of the packages and of all that they depend on, down to the C library. */
export async function download(job: Download): Promise<string[]> {
  const { mirrors, suite, packages, folder, onPercent, signal, lock } = job;
  const inFolder = (...names: string[]): string => join(folder, ...names);
  for (const name of ['lists/partial', 'archives/partial', 'empty']) mkdirSync(inFolder(name), { recursive: true });
  writeFileSync(inFolder('apt.conf'), SETTINGS);
  writeFileSync(inFolder('status'), '');
  const settings = Object.entries({
    'Dir::Etc::SourceList': inFolder('sources.list'),
    'Dir::Etc::SourceParts': inFolder('empty'),
    'Dir::Etc::Preferences': inFolder('empty', 'preferences'),
    'Dir::Etc::PreferencesParts': inFolder('empty'),
    'Dir::State::Lists': inFolder('lists'),
    'Dir::State::Status': inFolder('status'),
    'Dir::State::Extended_States': inFolder('extended_states'),
    'Dir::Cache::Archives': inFolder('archives'),
    'Dir::Cache::PkgCache': inFolder('pkgcache.bin'),
    'Dir::Cache::SrcPkgCache': '',
    // Root's apt downloads as another user, who cannot write to root's cache.
    ...(process.getuid?.() === 0 && { 'APT::Sandbox::User': userInfo().username }),
    'APT::Update::Error-Mode': 'any',
    'APT::Install-Recommends': 'false',
    'APT::Install-Suggests': 'false',
    'APT::Get::AllowUnauthenticated': 'false',
    'Acquire::AllowInsecureRepositories': 'false',
  }).flatMap(([key, value]) => ['-o', `${key}=${value}`]);
  const apt = (args: readonly string[], onLine?: ToolOptions['onLine']): Promise<void> =>
    runTool('apt-get', ['-qq', '-c', inFolder('apt.conf'), ...settings, ...args], { signal, lock, onLine });

  const failures: ToolError[] = [];
  for (const mirror of mirrors) {
    // apt undoes one round of escapes when it reads the line.
    const address = mirror.replace(/[%\s#"[\]]/g, encodeURIComponent);
    const source = `deb [signed-by=${KEYRING} target=Packages] ${address} ${suite} main\n`;
    // The address may hold a password.
    writeFileSync(inFolder('sources.list'), source, { mode: 0o600 });
    try {
      await apt(['update']);
      break;
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      if (failures.push(error) === mirrors.length) throw failures[0];
    }
  }
  await apt(['-o', 'APT::Status-Fd=1', 'install', '--yes', '--download-only', ...packages], (line) => {
    const percent = /^dlstatus:\d+:(\d+)/.exec(line)?.[1];
    if (percent) onPercent(Number(percent));
  });
  // An earlier download may have left versions that the mirror has since replaced.
  await apt(['autoclean']);
  const names = readdirSync(inFolder('archives')).filter((name) => name.endsWith('.deb'));
  return names.toSorted().map((name) => inFolder('archives', name));
}
