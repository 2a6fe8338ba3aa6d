// Keeps the names of the options, filters and weighers that are dropped from a config although Nova would act on them.

import { unknownName } from '../base/suggest.ts';
import { namesIn, rowsNaming, UNMODELLED } from '../nova/unmodelled.ts';
import type { Path, Problems } from './problems.ts';
import { isMapping } from './values.ts';

const KINDS = ['option', 'filter', 'weigher'] as const;

/** What a name in a scenario's `ignored` stands for. */
export const kindOf = (name: string): (typeof KINDS)[number] | undefined =>
  KINDS.find((kind) => rowsNaming(kind, name).length > 0);

function textOfOption(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOfOption).join('');
  return isMapping(value) ? Object.keys(value).join() : String(value ?? '').trim();
}

function keysOfAlias(alias: unknown): [string, unknown][] {
  // The alias has been validated, so what starts as JSON is JSON.
  const read: unknown = typeof alias === 'string' && alias.trim().startsWith('{') ? JSON.parse(alias.trim()) : alias;
  return isMapping(read) ? Object.entries(read) : [];
}

/** Only names are kept, since a value in nova.conf may be a secret and traces are passed around. */
export class IgnoredConfig {
  readonly #paths = new Map<string, Path>();

  /** Takes the names that an earlier reading kept. */
  constructor(carried: readonly string[], problems: Problems) {
    const known = (): string[] => UNMODELLED.flatMap((row) => KINDS.flatMap((kind) => namesIn(row, kind)));
    for (const name of carried) {
      if (kindOf(name)) this.add(name, ['ignored', name]);
      else problems.error(['ignored', name], () => unknownName('ignored option, filter or weigher', name, known()));
    }
  }

  get names(): string[] {
    return [...this.#paths.keys()].sort();
  }

  add(name: string, path: Path): void {
    this.#paths.set(name, path);
  }

  remove(name: string): void {
    this.#paths.delete(name);
  }

  /** Whether the option can change placement. If so it is noted, unless its value is as good as unset. */
  takeOption(name: string, value: unknown, path: Path): boolean {
    const rows = rowsNaming('option', name);
    const text = textOfOption(value);
    if (text !== '' && rows.some(({ sets }) => sets?.(text) !== false)) this.add(name, path);
    else this.remove(name);
    return rows.length > 0;
  }

  takeAliases(aliases: unknown, path: Path): void {
    for (const [key, value] of [aliases].flat().flatMap(keysOfAlias)) {
      if (!this.#paths.has(`pci.alias.${key}`)) this.takeOption(`pci.alias.${key}`, value, path);
    }
  }

  /** Leads a path into `ignored` to the place where the name was written. */
  asWritten(path: Path): Path {
    return (path[0] === 'ignored' && this.#paths.get(String(path[1]))) || path;
  }
}

/** The names that still hold once the option has been given a new value. */
export function ignoredWithout(names: readonly string[], option: string): string[] {
  const source = (name: string): string =>
    ({
      filter: 'filter_scheduler.enabled_filters',
      weigher: 'filter_scheduler.weight_classes',
      option: name.replace(/^(pci\.alias)\..*/, '$1'),
    })[kindOf(name) ?? 'option'];
  return names.filter((name) => source(name) !== option);
}
