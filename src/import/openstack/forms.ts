import { InputError } from '../../base/errors.ts';
import { findHeader, readCsv } from './csv.ts';
import { errorAt, Refusal, type Section, type Sheet } from './sheet.ts';
import { JSON_START, readJson, readYaml, yamlKind } from './structured.ts';
import { BORDER, readTables } from './table.ts';

export interface TextFile {
  readonly path: string;
  readonly text: string;
}

const COMMAND = /^(?![\s"|{-])(?:(?:[^"|]{0,200}?[$#>%❯] ?)?(?:\w+=\S+ |sudo )*(?:openstack|curl) |\(openstack\) )/;
const BARE_PROMPT =
  /^(?:(?:\([\w.-]+\) ?)?(?:\[?[\w.-]+@[^"|,]{1,200}|PS [^"|,]{1,200})?[$#>%❯]|\(openstack\)|```\w*)\s*$/;
/** A web page turns indentation and the space after a key into no-break spaces. */
const PASTED_SPACES = /(?<=^-?|:)[ \u00a0]+/g;
const INI_HEADER = /^[ \t]*\[[A-Za-z][\w.:-]*\][ \t\r]*$/m;
const BARE_VALUES = /^(?:\d+|[\da-f]{8}-[\da-f-]{27}|VCPU|MEMORY_MB|DISK_GB) [^\s=:]+ [^\s=:]/;
const BARE_HYPERVISOR = /^\S+ \S+ (?:\S+ \S+ )?(?:up|down)\b/;

/** Splits a file at its pasted prompt lines, so that a whole terminal session can be read. */
export function sectionsOf({ path, text }: TextFile): Section[] {
  let lines: string[] = [];
  const sections: Section[] = [{ path, line: 1, command: '', lines }];
  for (const [index, line] of text.split(/\r*\n|\r/).entries()) {
    if (COMMAND.test(line)) {
      lines = [];
      sections.push({ path, line: index + 2, command: line, lines });
    } else lines.push(BARE_PROMPT.test(line) ? '' : line.replace(PASTED_SPACES, (spaces) => ' '.repeat(spaces.length)));
  }
  const filled = sections.filter((section) => section.lines.some((line) => line.trim()));
  // What comes before the first prompt may be a login banner.
  return filled.filter((section) => section.command || sections.length === 1 || holdsOutput(section));
}

export function sheetsOf(section: Section): Iterable<Sheet> {
  const { path, lines } = section;
  if (lines.some((line) => BORDER.test(line))) return readTables(section);
  const header = findHeader(section);
  if (header) return [readCsv(section, header)];
  const kind = yamlKind(section);
  if (kind) return [readYaml(section, kind)];
  if (lines.slice(0, 20).some((line) => JSON_START.test(line))) return readJson(section);

  const filled = lines.filter((line) => line.trim());
  const place = { path, line: section.line + lines.findIndex((line) => line.trim()) };
  if (!filled.every((line) => BARE_VALUES.test(line))) {
    throw errorAt(place, 'this is not openstack output with known columns, as JSON, YAML, CSV or a table.');
  }
  throw new Refusal(place, 'output of -f value has no headings, and its cells run together. Print it with -f json.', {
    kind: filled.every((line) => BARE_HYPERVISOR.test(line)) ? 'hypervisor' : undefined,
    isList: true,
  });
}

function holdsOutput(section: Section): boolean {
  if (section.lines.some((line) => BORDER.test(line))) return true;
  try {
    sheetsOf(section)[Symbol.iterator]().next();
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error instanceof Refusal;
  }
}

/** True also for output that `readCloud` refuses, so that the refusal can give its cause. */
export function isOpenstackOutput(file: TextFile): boolean {
  return !INI_HEADER.test(file.text) && sectionsOf(file).some(holdsOutput);
}
