import { InputError } from '../../base/errors.ts';
import { printable } from '../../base/printable.ts';
import { type Kind, kindOf } from './kinds.ts';

export interface Place {
  readonly path: string;
  readonly line: number;
}

/** The lines that one command printed. */
export interface Section extends Place {
  readonly lines: readonly string[];
  /** The pasted prompt line above them, if any. */
  readonly command: string;
}

export interface Row extends Place {
  /** Values by `columnKey`. */
  readonly cells: ReadonlyMap<string, unknown>;
}

/** One list, or the single record of a `show`, in whichever form it was printed. */
export interface Sheet {
  readonly kind: Kind;
  readonly isList: boolean;
  readonly rows: Iterable<Row>;
  /** The API said that another page follows. */
  readonly continues?: boolean;
}

export function at({ path, line }: Place): string {
  return printable(`${path}:${line}`);
}

export function errorAt(place: Place, cause: string): InputError {
  return new InputError(`${at(place)}: ${printable(cause)}`);
}

/** The client's output, but unreadable. Its kind says whether another file can stand in for it. */
export class Refusal extends InputError {
  readonly sheet: Partial<Pick<Sheet, 'kind' | 'isList'>>;

  constructor(place: Place, cause: string, sheet: Refusal['sheet'] = {}) {
    super(errorAt(place, cause).message);
    this.sheet = sheet;
  }
}

export function requireKind(headings: readonly string[], place: Place): Kind {
  const kind = kindOf(headings);
  if (kind) return kind;
  const shown = headings.slice(0, 8).join(', ').slice(0, 200);
  throw errorAt(
    place,
    `the columns (${shown}) are not those of providers, inventories, hypervisors, compute services, flavors, ` +
      'aggregates, server groups or servers. Print the list with --long and without -c.',
  );
}
