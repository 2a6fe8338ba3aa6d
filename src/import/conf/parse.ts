import type { TextFile } from '../../base/files.ts';
import { strip, stripEnd } from './python.ts';

export interface Place {
  readonly path: string;
  readonly line: number;
}

export interface Assignment extends Place {
  /** In lower case, except for `DEFAULT`. */
  readonly section: string;
  readonly key: string;
  /** The value: what follows the separator, then each continuation line. */
  readonly lines: string[];
}

export interface ParsedConf {
  readonly assignments: readonly Assignment[];
  /** oslo.config gives up at the first of these. No cause quotes its line, which may hold a password. */
  readonly refusals: readonly (Place & { readonly cause: string })[];
}

export const at = ({ path, line }: Place): string => `${path}:${line}`;

/** The section after a heading that cannot be read. Its options must not count for the section above. */
export const LOST_SECTION = '';

function unquoted(value: string): string {
  return /^["']/.test(value) && value.at(-1) === value[0] ? value.slice(1, -1) : value;
}

function sectionOf(heading: string): string {
  const name = heading.slice(1, Math.max(heading.endsWith(']') ? heading.length - 1 : heading.indexOf(']'), 1));
  return name === 'DEFAULT' ? name : name.toLowerCase();
}

/** Splits a file as oslo.config does, but carries on past the lines that it refuses. */
export function parseConf({ path, text, hasBom }: TextFile): ParsedConf {
  const assignments: Assignment[] = [];
  const refusals: ParsedConf['refusals'][number][] = [];
  let section: string | undefined;
  let open: string[] | undefined;
  let line = 1;
  const refuse = (cause: string): void => void refusals.push({ path, line, cause });

  const readHeading = (content: string): void => {
    if (!content.endsWith(']')) refuse('a section heading must end with "]", with no comment after it');
    else if (content === '[]') refuse('the section has no name');
    section = sectionOf(content);
  };
  const readAssignment = (content: string): void => {
    const separator = content.search(/[=:]/);
    const key = strip(content.slice(0, Math.max(separator, 0)));
    if (separator < 0) {
      refuse(/^\{[%{#]|^<%/.test(content) ? 'this template was never rendered' : 'the line has no "=" or ":"');
    } else if (key === '') refuse('the option has no name');
    else {
      open = [unquoted(strip(content.slice(separator + 1)))];
      if (section === undefined) refuse('the option comes before any section');
      else assignments.push({ path, line, section, key, lines: open });
    }
  };

  if (hasBom) refuse('it starts with a byte order mark, and must be plain UTF-8 without one');
  for (const written of text.split(/\r\n?|\n/)) {
    const content = stripEnd(written);
    if (!/^[ \t]/.test(content)) {
      open = undefined;
      if (content.startsWith('[')) readHeading(content);
      else if (/^[^#;]/.test(content)) readAssignment(content);
    } else if (open !== undefined) open.push(strip(content));
    else {
      refuse('the line is indented, but has no value above it to continue');
      if (strip(content).startsWith('[')) section = sectionOf(strip(content));
    }
    line++;
  }
  return { assignments, refusals };
}
