// Splits a pasted terminal session into what each command printed.

import type { TextFile } from '../../base/files.ts';
import type { Section } from './sheet.ts';

const CLIENT = String.raw`(?:\w+=\S+ |sudo )*(?:(?:openstack|curl) |nova (?:\S+ )*?[a-z-]*(?:list|show|details|get)\b)`;
/** Before a client's name, almost anything may be a prompt. */
const CLIENT_COMMAND = new RegExp(`^(?!["|{-])(?:[^"|]{0,200}?[$#>%❯] ?)?(${CLIENT}.*)|^\\((openstack)\\)( .+)`);
const OTHER_COMMAND = /^(?:\([\w.-]+\) ?)?(?:\[?[\w.-]+@[^"|,]{1,200}?[$#>%❯]|[$❯]) +(\S.*)/;
const BARE_PROMPT =
  /^\s*(?:(?:\([\w.-]+\) ?)?(?:\[?[\w.-]+@[^"|,]{1,200}|PS [^"|,]{1,200})?[$#>%❯]|\(openstack\)|```\w*)\s*$/;
/** A web page turns indentation and the space after a key into no-break spaces. */
const PASTED_SPACES = /(?<=^-?|:)[ \u00a0]+/g;
const LONGEST_COMMAND = 2000;

function commandIn(line: string): string | undefined {
  const text = line.trimStart().slice(0, LONGEST_COMMAND);
  const [, whole, shell = '', rest = ''] = CLIENT_COMMAND.exec(text) ?? [];
  const command = whole ?? (shell + rest || OTHER_COMMAND.exec(text)?.[1]);
  // An indented line may be part of a value in YAML.
  const isValue = /^\s/.test(line) && (/^[\w ]+: /.test(text) || (command === text && !/\b(list|show)\b/.test(text)));
  // The client's complaint about a command begins with that command.
  return isValue || command?.includes(': error: ') ? undefined : command;
}

const isBlank = (line: string): boolean => line.trim() === '';

/** Takes off the margin that a mail, a ticket or a page of notes puts before every line. */
function withoutMargin(lines: readonly string[], margin: RegExp): string[] {
  const widths = lines.flatMap((line) => (/^[\s>]*$/.test(line) ? [] : (margin.exec(line)?.[0].length ?? 0)));
  const width = widths.reduce((least, each) => Math.min(least, each), widths[0] ?? 0);
  return lines.map((line) => line.slice(width));
}

/** A section may be empty: that is what a list with no rows prints as a table. */
export function sectionsOf({ path, text }: TextFile): Section[] {
  const sections = [{ path, line: 1, command: '', lines: [] as string[] }];
  for (const [index, written] of withoutMargin(text.split(/\r*\n|\r/), /^(?:> ?)*/).entries()) {
    const line = written.replace(PASTED_SPACES, (spaces) => ' '.repeat(spaces.length));
    const open = sections.at(-1);
    if (open?.lines.length === 0 && open.command.endsWith('\\')) {
      open.command = open.command.slice(0, -1) + line.replace(/^\s*>?/, '').trim();
      open.line++;
      continue;
    }
    const command = commandIn(line)?.trimEnd();
    if (command !== undefined) sections.push({ path, line: index + 2, command, lines: [] });
    else open?.lines.push(BARE_PROMPT.test(line) ? '' : line);
  }
  return sections
    .filter(({ command, lines }) => command || sections.length === 1 || !lines.every(isBlank))
    .map((section) => ({ ...section, lines: withoutMargin(section.lines, /^[ \t]*/) }));
}
