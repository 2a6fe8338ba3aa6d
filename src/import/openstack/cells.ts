import { quoted } from '../../base/printable.ts';
import { isMapping } from '../../scenario/values.ts';
import { columnKey } from './kinds.ts';
import { errorAt, type Row, Wrapped } from './sheet.ts';

const PYTHON_TOKEN = /u?'((?:[^'\\]|\\.)*)'|u?"((?:[^"\\]|\\.)*)"|\b(?:None|True|False)\b/gs;
const PYTHON_ESCAPE = /\\(?:x([\da-f]{2})|u([\da-f]{4})|U(000[\da-f]{5})|(.))/gs;
const CONTROLS: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };
export const LARGEST = 2 ** 31 - 1;
/** How the clients write that a cell has no value. */
const NOTHING: readonly unknown[] = ['', 'None', '-', 'N/A'];
const WRAPPED =
  'the table is wrapped: a cell continues on this line, and a break at a space cannot be told from one inside a ' +
  'word. Print it again with -f json, or without --max-width and --fit-width.';

/** CSV holds lists and maps as Python literals. Gives undefined for any other text. */
function parseLiteral(text: string): unknown {
  if (!/^[[{]/.test(text)) return undefined;
  const json = text.replace(PYTHON_TOKEN, (token, single?: string, double?: string) => {
    const body = single ?? double;
    if (body === undefined) return token === 'None' ? 'null' : token.toLowerCase();
    const unescaped = body.replace(PYTHON_ESCAPE, (_, byte?: string, unit?: string, point?: string, other = '') => {
      const code = byte ?? unit ?? point;
      return code ? String.fromCodePoint(Number.parseInt(code, 16)) : (CONTROLS[other] ?? other);
    });
    return JSON.stringify(unescaped);
  });
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Tables, and old clients in every form, print a map as `k='v', l='w'` with nothing escaped. */
function parsePairs(text: string): Record<string, string> | undefined {
  const pairs = text.split(/(?<='), (?=[^=',]+=')/).map((pair) => /^([^=]+)='(.*)'$/s.exec(pair));
  const entries = pairs.flatMap((pair): [string, string][] => (pair ? [[pair[1] ?? '', pair[2] ?? '']] : []));
  const map = Object.fromEntries(entries);
  return Object.keys(map).length === pairs.length ? map : undefined;
}

/** The `nova` client prints an aggregate's hosts as `'a', 'b'`, and its metadata as `'k=v', 'l=w'`. */
function quotedItems(text: string): string[] | undefined {
  return /^'.*'$/s.test(text) ? text.slice(1, -1).split("', '") : undefined;
}

function parseQuotedPairs(text: string): Record<string, string> | undefined {
  const pairs = quotedItems(text)?.map((item) => /^([^=]+)=(.*)$/s.exec(item)?.slice(1));
  return pairs?.every((pair) => pair !== undefined) ? Object.fromEntries(pairs) : undefined;
}

const isScalar = (value: unknown): boolean => typeof value !== 'object';

/** Reads a row's cells alike in every form. A column that is absent gives undefined. */
export class Cells {
  readonly row: Row;

  constructor(row: Row) {
    this.row = row;
  }

  /** The first of a column's headings that this row has. */
  heading(...headings: string[]): string {
    return headings.find((heading) => this.has(heading)) ?? headings[0] ?? '';
  }

  has(heading: string): boolean {
    return this.row.cells.has(columnKey(heading));
  }

  /** Null for an empty cell, which each form spells in its own way. */
  private value(heading: string): unknown {
    const cell = this.row.cells.get(columnKey(heading));
    if (cell instanceof Wrapped) throw errorAt(cell.place, WRAPPED);
    const value = typeof cell === 'string' ? cell.trim() : cell;
    return NOTHING.includes(value) ? null : value;
  }

  /** With the wrapped cells of some columns put together, where a space can stand only after punctuation. */
  unwrapped(columns: RegExp): Cells {
    const whole = (key: string, cell: unknown): unknown =>
      cell instanceof Wrapped && columns.test(key)
        ? cell.pieces.map((piece) => piece.replace(/(,|['"]:)$/, '$1 ')).join('')
        : cell;
    return new Cells({
      ...this.row,
      cells: new Map([...this.row.cells].map(([key, cell]) => [key, whole(key, cell)])),
    });
  }

  private refuse(heading: string, expected: string): never {
    const cell = this.row.cells.get(columnKey(heading)) ?? '';
    const found = isScalar(cell) ? quoted(String(cell)) : 'a list or map';
    throw errorAt(this.row, `"${heading}" must be ${expected}, but it is ${cell === '' ? 'empty or missing' : found}.`);
  }

  text(heading: string): string | undefined {
    const value = this.value(heading) ?? undefined;
    if (value === undefined) return undefined;
    return isScalar(value) ? String(value) : this.refuse(heading, 'text');
  }

  /** Text in which `None` and `-` are names like any other. */
  label(heading: string): string | undefined {
    const cell = this.row.cells.get(columnKey(heading));
    return cell !== '' && NOTHING.includes(cell) ? String(cell) : this.text(heading);
  }

  /** Text that every row has. */
  name(heading: string): string {
    return this.label(heading) ?? this.refuse(heading, 'given');
  }

  word<const Word extends string>(heading: string, words: readonly Word[]): Word | undefined {
    const text = this.text(heading)?.toLowerCase();
    if (text === undefined) return undefined;
    return words.find((word) => word === text) ?? this.refuse(heading, words.join(' or '));
  }

  count(heading: string): number | undefined {
    const text = this.text(heading);
    if (text === undefined) return undefined;
    // A spreadsheet may group digits or add decimals. 1.000 could be either, and is refused.
    const digits = /^(\d+|[1-9]\d{0,2}(?:[,'\s]\d{3})+)(?:[.,]00?)?$/.exec(text)?.[1]?.replace(/\D/g, '');
    return digits && Number(digits) <= LARGEST
      ? Number(digits)
      : this.refuse(heading, `a whole number up to ${LARGEST}`);
  }

  size(heading: string, least: number): number {
    const amount = this.count(heading);
    return amount !== undefined && amount >= least ? amount : this.refuse(heading, `at least ${least}`);
  }

  ratio(heading: string): number | undefined {
    if (!this.has(heading)) return undefined;
    const text = this.text(heading)?.replace(/^(\d+),(\d\d?)$/, '$1.$2') ?? '';
    return /^\d{1,9}(\.\d+)?(e[-+]?\d\d?)?$/i.test(text) ? Number(text) : this.refuse(heading, 'a number such as 1.5');
  }

  /** Sorted, as a table prints it. */
  list(heading: string): string[] | undefined {
    const value = this.value(heading);
    if (value === undefined || value === null) return value === null ? [] : undefined;
    const split = (text: string): unknown =>
      text.startsWith('[') ? parseLiteral(text) : (quotedItems(text) ?? text.split(','));
    const items = typeof value === 'string' ? split(value) : value;
    if (!Array.isArray(items) || !items.every(isScalar)) return this.refuse(heading, 'a list');
    return items.map((item) => String(item).trim()).sort();
  }

  map(heading: string): Record<string, unknown> | undefined {
    const value = this.value(heading);
    if (value === undefined || value === null) return value === null ? {} : undefined;
    const map =
      typeof value === 'string' ? (parseLiteral(value) ?? parseQuotedPairs(value) ?? parsePairs(value)) : value;
    return isMapping(map) ? map : this.refuse(heading, "a map such as key='value'");
  }

  textMap(heading: string): Record<string, string> | undefined {
    const map = this.map(heading);
    if (!map) return undefined;
    if (!Object.values(map).every((value) => value === null || isScalar(value))) this.refuse(heading, 'a map of text');
    const entries = Object.entries(map).map(([key, value]): [string, string] => [key, String(value ?? '')]);
    return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  /** The fields of a map cell, as cells. The `nova` client gives each a row of its own, such as `cpu_info_arch`. */
  within(heading: string): Cells {
    const prefix = columnKey(heading);
    const flattened = [...this.row.cells].flatMap(([key, value]): [string, unknown][] =>
      key.startsWith(prefix) ? [[key.slice(prefix.length), value]] : [],
    );
    const entries = this.has(heading) ? Object.entries(this.map(heading) ?? {}) : flattened;
    return new Cells({ ...this.row, cells: new Map(entries.map(([key, value]) => [columnKey(key), value])) });
  }
}
