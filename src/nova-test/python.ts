// Python source in Nova's style: ASCII, and at most 79 columns.

const WIDTH = 79;
// Marks in the source of an expression. Literals spell such characters out.
/** A space at which a statement may be broken. */
const BREAK = '\n';
/** A place at which a string may be cut in two, if it is too long for a line. */
const SEAM = '\v';

/** An expression that is source already. */
export class Code {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Value = Code | string | number | boolean | null | readonly Value[] | { readonly [key: string]: Value };
export type Keywords = Readonly<Record<string, Value | undefined>>;

function ascii(text: string): string {
  return text.replace(/[^ -~]/gu, (character) => {
    const digits = (character.codePointAt(0) as number).toString(16);
    return digits.length > 4 ? `\\U${digits.padStart(8, '0')}` : `\\u${digits.padStart(4, '0')}`;
  });
}

/** Joins words into lines of at most this width, where the words allow. */
function fill(words: readonly string[], width: number, space: string): string[] {
  const lines: string[] = [];
  for (const word of words) {
    const joined = `${lines.at(-1)}${space}${word}`;
    if (lines.length > 0 && joined.length <= width) lines[lines.length - 1] = joined;
    else lines.push(word);
  }
  return lines;
}

/** One item for each character, so that no line ends within an escape. */
function escaped(text: string, special: RegExp): string[] {
  return [...text].map((character) => ascii(character.replace(special, '\\$&')));
}

function source(value: Value): string {
  if (value instanceof Code) return value.text;
  if (typeof value === 'string') return `'${escaped(value, /['\\]/).join(SEAM)}'`;
  if (typeof value === 'number') return String(value);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (value === null) return 'None';
  if (Array.isArray(value)) return `[${value.map(source).join(`,${BREAK}`)}]`;
  const entries = Object.entries(value).map(([key, item]) => `${source(key)}:${BREAK}${source(item)}`);
  return `{${entries.join(`,${BREAK}`)}}`;
}

export const unlessEmpty = <T extends object>(value: T): T | undefined =>
  Object.keys(value).length > 0 ? value : undefined;

/** Keywords that are `undefined` are left out. */
export function call(callee: string, values: readonly Value[] = [], keywords: Keywords = {}): Code {
  const named = Object.entries(keywords).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}=${source(value)}`,
  );
  return new Code(`${callee}(${[...values.map(source), ...named].join(`,${BREAK}`)})`);
}

export const item = (mapping: string, key: string): Code => new Code(`${mapping}[${source(key)}]`);

export const setOf = (items: readonly string[]): Code => new Code(`{${items.map(source).join(`,${BREAK}`)}}`);

const BODY = ' '.repeat(8);

/** A call as a statement of a method. */
export function statement({ text }: Code): string[] {
  const flat = BODY + text.replaceAll(BREAK, ' ').replaceAll(SEAM, '');
  if (flat.length <= WIDTH) return [flat];
  const opened = text.indexOf('(') + 1;
  const indent = `${BODY}    `;
  const width = WIDTH - indent.length;
  const words = text
    .slice(opened)
    .split(BREAK)
    .flatMap((word) => {
      const whole = word.replaceAll(SEAM, '');
      return whole.length <= width
        ? whole
        : fill(word.split(SEAM), width - 2, '')
            .join(`'${BREAK}'`)
            .split(BREAK);
    });
  return [BODY + text.slice(0, opened), ...fill(words, width, ' ').map((line) => indent + line)];
}

function prose(text: string, special: RegExp, prefix: string): string[] {
  const width = WIDTH - prefix.length;
  const words = text.split(' ').flatMap((word) => fill(escaped(word, special), width, ''));
  return fill(words, width, ' ').map((line) => prefix + line);
}

const NOTHING = /(?!)/;

export const comment = (text: string): string[] => prose(text, NOTHING, `${BODY}# `);

export const bullet = (text: string): string[] =>
  prose(text, NOTHING, `${BODY}#   `).map((line, index) => (index === 0 ? line.replace('#   ', '# - ') : line));

export function docstring(title: string, paragraphs: readonly string[]): string[] {
  return [`"""${title}`, ...paragraphs.flatMap((paragraph) => ['', ...prose(paragraph, /["\\]/, '')]), '"""'];
}

/** The ASCII letters and digits of a name, word by word, as far as they fit an identifier of a modest length. */
export function wordsOf(name: string): string[] {
  return name.slice(0, 36).match(/[A-Za-z0-9]+/g) ?? [];
}

const STANDARD = ['collections', 'contextlib', 'functools', 'threading', 'time', 'unittest.mock'];

/** The standard library, then other libraries, then Nova, each sorted by the full name of the module. */
export function importBlock(lines: Iterable<string>): string[] {
  const moduleOf = (line: string): string => line.replace(/^\w+ | as \w+$/g, '').replace(' import ', '.');
  const groupOf = (line: string): number =>
    STANDARD.includes(moduleOf(line)) ? 0 : moduleOf(line).startsWith('nova.') ? 2 : 1;
  const sorted = [...new Set(lines)].sort((a, b) => (moduleOf(a) < moduleOf(b) ? -1 : 1));
  return [0, 1, 2].flatMap((group) => ['', ...sorted.filter((line) => groupOf(line) === group)]);
}
