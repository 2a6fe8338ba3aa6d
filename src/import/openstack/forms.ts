import type { TextFile } from '../../base/files.ts';
import { findHeader, readCsv } from './csv.ts';
import { isTrait } from './kinds.ts';
import { sectionsOf } from './session.ts';
import { expectedKind, type Reading, Refusal, type Section, Unused } from './sheet.ts';
import { JSON_START, readJson, readYaml, yamlKind } from './structured.ts';
import { BORDER, readTables } from './table.ts';

const INI_HEADER = /^[ \t]*\[[A-Za-z][\w.:-]*\][ \t\r]*$/m;
const BARE_VALUES = /^(?:\d+|[\da-f]{8}-[\da-f-]{27}|[VP]CPU|VGPU|MEMORY_MB|DISK_GB|CUSTOM_\w+) [^\s=:]+ [^\s=:]/;
const BARE_HYPERVISOR = /^\S+ \S+ (?:\S+ \S+ )?(?:up|down)\b/;
const NO_HEADINGS = 'output of -f value has no headings, and its cells run together. Print it with -f json.';

/** Text with no headings. A list of traits has one column, so it needs none. */
function readValues(section: Section): Reading[] {
  const { path, line: first, lines, command } = section;
  const filled = lines.flatMap((text, index) => (text.trim() ? { text: text.trim(), line: first + index } : []));
  if (!filled[0]) return [];
  const place = { path, line: filled[0].line };
  if (filled.every(({ text }) => /^[A-Z][A-Z\d_]+$/.test(text)) && filled.some(({ text }) => isTrait(text))) {
    const rows = filled.map(({ text, line }) => ({ path, line, cells: new Map([['name', text]]) }));
    return [{ kind: 'trait', isList: true, rows }];
  }
  if (!filled.every(({ text }) => BARE_VALUES.test(text))) {
    const cause = /(-f|--format)[ =]?value/.test(command)
      ? NO_HEADINGS
      : 'this is not a table, nor JSON, YAML or CSV with known columns. The command may have failed.';
    return [new Unused(place, cause, false)];
  }
  if (command) return [new Unused(place, NO_HEADINGS)];
  const kind = filled.every(({ text }) => BARE_HYPERVISOR.test(text)) ? 'hypervisor' : expectedKind(section);
  return [new Refusal(place, NO_HEADINGS, { kind, isList: true })];
}

export function* readingsOf(section: Section): Generator<Reading> {
  const { lines } = section;
  if (lines.some((line) => BORDER.test(line))) {
    yield* readTables(section);
    // Outputs of both forms may have been appended to one file.
    const rest = lines.map((line) => (/^\s*[+|]/.test(line) ? '' : line));
    if (rest.some((line) => JSON_START.test(line))) yield* readJson({ ...section, lines: rest });
    return;
  }
  const header = findHeader(section);
  const kind = header ? undefined : yamlKind(section);
  if (header) yield readCsv(section, header);
  else if (kind) yield readYaml(section, kind);
  else if (lines.slice(0, 20).some((line) => JSON_START.test(line))) yield* readJson(section);
  else yield* readValues(section);
}

export const holdsConf = ({ lines }: Section): boolean => lines.some((line) => INI_HEADER.test(line));

function holdsOutput(section: Section): boolean {
  if (holdsConf(section) || section.lines.every((line) => line.trim() === '')) return false;
  const [first] = readingsOf(section);
  return !(first instanceof Unused) || first.isListing;
}

/** The configuration that a session shows beside its listings, each with the line numbers of the session. */
export function confsIn(file: TextFile): TextFile[] {
  return sectionsOf(file)
    .filter((section) => holdsConf(section) && /^$|(nova|placement)[\w-]*\.conf/.test(section.command))
    .map(({ path, line, lines }) => ({ path, text: '\n'.repeat(line - 1) + lines.join('\n') }));
}

/** True also for output that is then refused or skipped, so that the cause can be given. */
export function isOpenstackOutput(file: TextFile): boolean {
  // An empty table is a line break, whereas a command that fails leaves nothing at all.
  if (/^\s+$/.test(file.text)) return expectedKind({ path: file.path, command: '' }) !== undefined;
  const sections = sectionsOf(file);
  // A comment in nova.conf may look like a command, and the lines below it like CSV.
  const startsAsConf = sections[0]?.command === '' && holdsConf(sections[0]);
  return sections.some(
    (section) => holdsOutput(section) && (!startsAsConf || section.lines.some((line) => BORDER.test(line))),
  );
}
