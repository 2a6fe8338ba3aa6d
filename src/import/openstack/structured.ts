import { parseDocument } from 'yaml';
import { isMapping } from '../../scenario/values.ts';
import { columnKey, type Kind, kindOf } from './kinds.ts';
import {
  errorAt,
  expectedKind,
  type Place,
  type Reading,
  Refusal,
  type Row,
  type Section,
  type Sheet,
  Unused,
  unknownColumns,
} from './sheet.ts';

export const JSON_START = /^\s*(\{|\[\s*($|[{\]]))/;
const YAML_KEY = /^(?:- | {2})?['"]?([A-Za-z][\w -]*)['"]?:(?: |$)/;
const EXCERPT_LEAD = 10;
const API_LISTS = ['hypervisors', 'resource_providers'];

function rowOf(value: unknown, place: Place): Row {
  if (!isMapping(value)) throw errorAt(place, 'expected a record with named fields.');
  return { ...place, cells: new Map(Object.entries(value).map(([heading, cell]) => [columnKey(heading), cell])) };
}

interface Document extends Place {
  readonly itemLines: readonly number[];
  readonly caption: string;
  readonly expected: Kind | undefined;
}

function* jsonSheets(value: unknown, { path, line, itemLines, caption, expected }: Document): Generator<Reading> {
  const wrapper = isMapping(value) ? value : {};
  const list = [value, ...API_LISTS.map((key) => wrapper[key])].find((each) => Array.isArray(each));
  const items: unknown[] = list ?? [wrapper.hypervisor ?? value];
  if (items.length === 0) return;
  // A row from a cell that is down lacks most fields.
  const headings = [...new Set(items.flatMap((item) => (isMapping(item) ? Object.keys(item) : [])))];
  const kind = kindOf(headings);
  if (kind) {
    const rows = items.map((item, index) => rowOf(item, { path, line: (list && itemLines[index]) ?? line }));
    yield { kind, isList: list !== undefined, rows, continues: 'hypervisors_links' in wrapper, caption };
  } else if (list) yield unknownColumns(headings, { path, line }, expected);
  else yield new Unused({ path, line }, 'this JSON is not one of the listings that are imported.', false);
}

/** V8 gives either the offset of a syntax error or the text around it. */
function faultIn(source: string, message: string): number {
  const [, position] = /position (\d+)/.exec(message) ?? [];
  if (position) return Number(position);
  const [, excerpt = ''] = /\.\.\."(.*)"(?:\.\.\.)? is not valid/s.exec(message) ?? [];
  return excerpt ? source.indexOf(excerpt) + EXCERPT_LEAD : 0;
}

/** Reads one document or, as a shell loop leaves them, several in a row. */
export function* readJson(section: Section): Generator<Reading> {
  const { path, line: first, lines } = section;
  const skipped = lines.findIndex((line) => JSON_START.test(line));
  const text = lines.slice(skipped).join('\n');
  let line = first + skipped;
  let start = { index: 0, line };
  let itemLines: number[] = [];
  const open: string[] = [];
  const expected = (): Kind | undefined => (start.line === first + skipped ? expectedKind(section) : undefined);
  const refuse = (source: string, place: Place, cause: string): Reading => {
    const headings = [...source.slice(0, 4000).matchAll(/"([^"\n]+)":/g)].map(([, heading = '']) => heading);
    const kind = kindOf(headings) ?? expected();
    return kind ? new Refusal(place, cause, { kind, isList: open[0] === '[' }) : new Unused(place, cause, false);
  };
  function* parsed(source: string): Generator<Reading> {
    let value: unknown;
    try {
      value = JSON.parse(source);
    } catch (error) {
      const place = { path, line: start.line + source.slice(0, faultIn(source, String(error))).split('\n').length - 1 };
      yield refuse(source, place, 'this is not valid JSON. Print it again with -f json, and do not edit it.');
      return;
    }
    const caption = lines[start.line - first - 1] ?? '';
    yield* jsonSheets(value, { path, line: start.line, itemLines, caption, expected: expected() });
  }
  for (const { 0: token, index } of text.matchAll(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[[\]{}\n]/g)) {
    if (token === '\n') line++;
    else if (token === '[' || token === '{') {
      if (open.length === 0) [start, itemLines] = [{ index, line }, []];
      if (open.length <= 2 && open.at(-1) === '[') itemLines.push(line);
      open.push(token);
    } else if (token === ']' || token === '}') {
      if (open.length <= 1) yield* parsed(text.slice(start.index, index + 1));
      open.pop();
    }
  }
  if (open.length > 0) {
    yield refuse(text.slice(start.index), { path, line: start.line }, 'the JSON that starts here is cut short.');
  }
}

export function yamlKind({ lines }: Section): Kind | undefined {
  const head = lines.slice(0, 1000);
  const isList = head.find((line) => YAML_KEY.test(line))?.startsWith('- ');
  // A scenario has such keys too, but further in.
  const outer = isList ? head : head.filter((line) => /^[^\s-]/.test(line));
  const kind = kindOf(outer.flatMap((line) => YAML_KEY.exec(line)?.[1] ?? []));
  return kind === 'trait' && !isList ? undefined : kind;
}

function parseYaml(lines: readonly string[], place: Place): unknown {
  const text = lines.join('\n');
  // The client leaves a name such as 1e3 unquoted, so scalars stay text.
  const document = parseDocument(text, { schema: 'failsafe', customTags: ['null'], merge: true, prettyErrors: false });
  const [error] = document.errors;
  const line = place.line + text.slice(0, error?.pos[0] ?? 0).split('\n').length - 1;
  if (error) throw errorAt({ ...place, line }, `this is not valid YAML: ${error.message}.`);
  try {
    return document.toJS();
  } catch (cause) {
    throw errorAt(place, `this is not valid YAML: ${(cause as Error).message}.`);
  }
}

/** Parses a list item by item, because the syntax tree of a whole server list takes gigabytes. */
function* yamlRows({ path, line: first, lines }: Section, starts: readonly number[]): Generator<Row> {
  const hasAnchors = lines.some((line) => /[:-] &\w+/.test(line));
  const pieces = hasAnchors ? starts.slice(0, 1) : starts;
  let item = 0;
  for (const [index, start] of pieces.entries()) {
    const parsed = parseYaml(lines.slice(start, pieces[index + 1]), { path, line: first + start });
    for (const value of [parsed].flat()) yield rowOf(value, { path, line: first + (starts[item++] ?? start) });
  }
}

export function readYaml(section: Section, kind: Kind): Sheet {
  const { lines } = section;
  const start = lines.findIndex((line) => YAML_KEY.test(line));
  const opening = lines[start] ?? '';
  const isList = opening.startsWith('- ');
  // Where a loop joined several `show` outputs, each begins with the same key.
  const marker = isList ? '- ' : opening.slice(0, opening.indexOf(':') + 1);
  const starts = lines.flatMap((line, index) => (index >= start && line.startsWith(marker) ? index : []));
  const unmarked = lines.map((line) => (/^(---|\.\.\.)\s*$/.test(line) ? '' : line));
  return { kind, isList, rows: yamlRows({ ...section, lines: unmarked }, starts) };
}
