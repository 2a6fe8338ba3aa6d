import { readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import { InputError } from '../base/errors.ts';
import { loadTextFile, type TextFile } from '../base/files.ts';
import { printable } from '../base/printable.ts';
import { OTHER_SECTIONS } from '../nova/names.ts';
import { OPTIONS } from '../nova/options.ts';
import { LIMITS } from '../scenario/limits.ts';
import { confsIn, isOpenstackOutput } from './openstack/index.ts';
import { isImport } from './write.ts';

interface Source extends TextFile {
  /** How many folders lie between it and the folder that was named. */
  readonly depth?: number;
}

export interface Sources {
  readonly conf: Source[];
  readonly openstack: TextFile[];
  readonly warnings: string[];
}

const MOST = { entries: 50_000, depth: 8, characters: 256 * 1024 * 1024 };
const NOVA_HEADING = new RegExp(`^[ \\t]*\\[(${[...Object.keys(OPTIONS), ...OTHER_SECTIONS].join('|')})\\]`, 'im');
const ANY_HEADING = /^\[[a-z][\w -]*\]/im;
/** These share option names with Nova, such as `scheduler_default_filters`. */
const OTHER_SERVICE =
  /^(barbican|ceph|cinder|designate|glance|heat|ironic|keystone|libvirtd|magnum|manila|neutron|octavia|qemu)\b.*\.conf$/;
const UNRECOGNISED = 'this is neither a nova.conf nor output of "openstack" that can be imported';

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    // Reading the file reports the cause.
    return undefined;
  }
}

function namesIn(folder: string): string[] {
  try {
    // nova-compute.conf overrides nova.conf, although it sorts first.
    const key = (name: string): string => (name === 'nova.conf' ? 'nova' : name);
    return readdirSync(folder).sort((a, b) => (key(a) < key(b) ? -1 : 1));
  } catch (error) {
    throw new InputError(printable(`${folder}: cannot read the folder (${(error as NodeJS.ErrnoException).code}).`));
  }
}

function filesUnder(root: string): string[] {
  const files: string[] = [];
  const visited = new Set<string>();
  let entries = 0;
  const tooLarge = (cause: string): InputError =>
    new InputError(printable(`${root}: the folder ${cause}. Name the files, or a folder that holds only them.`));
  const visit = (folder: string, depth: number): void => {
    if (visited.has(realpathSync(folder))) return;
    visited.add(realpathSync(folder));
    if (depth > MOST.depth) throw tooLarge(`is more than ${MOST.depth} levels deep`);
    const folders: string[] = [];
    for (const name of namesIn(folder).filter((entry) => !entry.startsWith('.'))) {
      if (++entries > MOST.entries) throw tooLarge(`has more than ${MOST.entries} entries`);
      const path = join(folder, name);
      (statOf(path)?.isDirectory() ? folders : files).push(path);
    }
    // A folder's own files come first, since nova/nova-compute.conf overrides nova.conf.
    for (const path of folders) visit(path, depth + 1);
  };
  visit(root, 0);
  return files;
}

function kindOf(source: TextFile): 'conf' | 'openstack' | undefined {
  if (isOpenstackOutput(source)) return 'openstack';
  return source.path.endsWith('.conf') || NOVA_HEADING.test(source.text) || ANY_HEADING.test(source.text)
    ? 'conf'
    : undefined;
}

function whyUnknown({ text }: TextFile): string {
  return text.trim() === '' ? 'the file is empty, as it is after a command has failed' : UNRECOGNISED;
}

/** Reads files and folders in order, and sorts them by what they hold. */
export function readSources(paths: readonly string[]): Sources {
  const sources: Sources = { conf: [], openstack: [], warnings: [] };
  let characters = 0;
  const add = (kind: 'conf' | 'openstack', source: Source): void => {
    characters += source.text.length;
    if (characters > MOST.characters) {
      throw new InputError(
        printable(`${source.path}: the files pass the limit of ${MOST.characters} characters in all.`),
      );
    }
    sources[kind].push(source);
    if (kind === 'openstack' && NOVA_HEADING.test(source.text)) sources.conf.push(...confsIn(source));
  };

  const addNamed = (path: string): void => {
    const source = loadTextFile(path, LIMITS.fileBytes);
    if (isImport(source.text)) throw new InputError(printable(`${path}: this is a scenario already. Run it as it is.`));
    const kind = kindOf(source);
    if (kind !== undefined) add(kind, source);
    else throw new InputError(printable(`${path}: ${whyUnknown(source)}.`));
  };
  /** Gives the cause if the file is skipped. */
  const addFound = (path: string, depth: number): string | undefined => {
    if (statOf(path)?.isFile() === false) return 'this is not a regular file';
    if (OTHER_SERVICE.test(basename(path))) return 'its name is that of another service';
    let source: TextFile;
    try {
      source = loadTextFile(path, LIMITS.fileBytes);
    } catch (error) {
      // Going on without a file that is plainly meant would describe another cloud.
      if (/\.(conf|json|ya?ml|csv|txt)$/.test(path)) throw error;
      return 'this file cannot be read as text';
    }
    if (isImport(source.text)) return undefined;
    const kind = kindOf(source);
    if (kind === undefined) return whyUnknown(source);
    // A backup such as nova.conf.old would otherwise override the file in use.
    if (kind === 'conf' && !path.endsWith('.conf')) return 'it is in a folder and its name does not end in .conf';
    add(kind, { ...source, depth });
    return undefined;
  };
  const addFolder = (folder: string): void => {
    for (const path of filesUnder(folder)) {
      const cause = addFound(path, relative(folder, path).split(sep).length - 1);
      if (cause !== undefined) sources.warnings.push(`${path}: ${cause}, so it is skipped.`);
    }
  };

  for (const path of paths) {
    if (statOf(path)?.isDirectory()) addFolder(path);
    else addNamed(path);
  }
  if (sources.conf.length + sources.openstack.length === 0) {
    const cause = `${paths.join(', ')}: found no nova.conf and no output of "openstack".`;
    throw new InputError([...sources.warnings.slice(0, 10), cause].map(printable).join('\n'));
  }
  return sources;
}
