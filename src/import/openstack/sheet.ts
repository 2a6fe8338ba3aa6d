import { basename, dirname } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { printable } from '../../base/printable.ts';
import { commandFor, type Kind, kindAskedBy, kindNamedBy, OF_ONE_PROVIDER } from './kinds.ts';

export interface Place {
  readonly path: string;
  readonly line: number;
}

/** The lines that one command printed. */
export interface Section extends Place {
  readonly lines: readonly string[];
  /** The pasted command above them, if any, without its prompt. */
  readonly command: string;
}

export interface Row extends Place {
  /** Values by `columnKey`. */
  readonly cells: ReadonlyMap<string, unknown>;
}

/** A cell that takes several lines of a table. */
export class Wrapped {
  readonly pieces: string[];
  /** Where it continues. */
  readonly place: Place;

  constructor(pieces: string[], place: Place) {
    this.pieces = pieces;
    this.place = place;
  }
}

/** One list, or the single record of a `show`, in whichever form it was printed. */
export interface Sheet {
  readonly kind: Kind;
  readonly isList: boolean;
  readonly rows: Iterable<Row>;
  /** The API said that another page follows. */
  readonly continues?: boolean;
  /** The line of text above it, such as a name that a loop echoed. */
  readonly caption?: string;
}

export function at({ path, line }: Place): string {
  return printable(`${path}:${line}`);
}

export function errorAt(place: Place, cause: string): InputError {
  return new InputError(`${at(place)}: ${printable(cause)}`);
}

/** Output that is needed, but unreadable. Its kind says whether another file can stand in for it. */
export class Refusal extends InputError {
  readonly sheet: Partial<Pick<Sheet, 'kind' | 'isList'>>;

  constructor(place: Place, cause: string, sheet: Refusal['sheet'] = {}) {
    super(errorAt(place, cause).message);
    this.sheet = sheet;
  }
}

/** Output that an import has no use for. It is an error only if there is nothing else to import. */
export class Unused extends InputError {
  /** False for text that is no list or table at all. */
  readonly isListing: boolean;

  constructor(place: Place, cause: string, isListing = true) {
    super(errorAt(place, cause).message);
    this.isListing = isListing;
  }
}

export type Reading = Sheet | Refusal | Unused;

export function stemOf(path: string): string {
  return basename(path).replace(/(\.(wrapped|table|value|txt|out|log|json|ya?ml|csv|tsv))+$/i, '');
}

/** What a section should hold, going by its command or else by its file's name. */
export function expectedKind({ path, command }: Pick<Section, 'path' | 'command'>): Kind | undefined {
  if (command) return kindAskedBy(command);
  const ofFolder = kindNamedBy(basename(dirname(path)));
  return kindNamedBy(stemOf(path)) ?? (OF_ONE_PROVIDER.includes(ofFolder) ? ofFolder : undefined);
}

export function unknownColumns(headings: readonly string[], place: Place, expected: Kind | undefined): Unused {
  const shown = `${headings.slice(0, 8).join(', ').slice(0, 200)}${headings.length > 8 ? ', ...' : ''}`;
  return new Unused(
    place,
    expected
      ? `the columns (${shown}) lack some that are needed. ${commandFor(expected)} prints them all.`
      : `the columns (${shown}) are not those of providers, inventories, traits, hypervisors, compute services, flavors, aggregates, server groups or servers.`,
  );
}
