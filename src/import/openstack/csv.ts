import { CsvError, parse } from 'csv-parse/sync';
import { columnKey, isTrait, type Kind, kindOf } from './kinds.ts';
import { errorAt, type Row, type Section, type Sheet } from './sheet.ts';

const DELIMITERS = [',', ';', '\t', '|'];
/** How many lines of titles or client warnings may come before the headings. */
const PREAMBLE_LINES = 20;
/** The heading of a list of traits, which has one column and so may have no delimiter. */
const ONE_HEADING = /^[\s"]*name[\s"]*(?:([,;]).*)?$/i;

interface Header {
  readonly index: number;
  readonly delimiter: string;
  readonly kind: Kind;
}

export function findHeader({ lines }: Section): Header | undefined {
  for (const [index, line] of lines.slice(0, PREAMBLE_LINES).entries()) {
    for (const delimiter of DELIMITERS) {
      const found = line.includes(delimiter) && !/^\s*[[{]/.test(line) ? kindOf(line.split(delimiter)) : undefined;
      if (found && found !== 'trait') return { index, delimiter, kind: found };
    }
    const alone = ONE_HEADING.exec(line);
    const rows = alone ? lines.slice(index + 1).filter((row) => row.trim()) : [];
    if (alone && (rows.length === 0 || rows.some((row) => isTrait(/\w+/.exec(row)?.[0] ?? '')))) {
      return { index, delimiter: alone[1] ?? ',', kind: 'trait' };
    }
  }
  return undefined;
}

/** The client doubles backslashes, and with `--quote none` it puts one before each comma and quote. */
function undoEscapes(lines: readonly string[]): string {
  if (lines.some((line) => /(^|[^\\])"/.test(line))) return lines.join('\n').replaceAll('\\\\', '\\');
  const requote = (cell: string): string =>
    cell.includes('\\') ? `"${cell.replace(/\\([\\,"])/g, '$1').replaceAll('"', '""')}"` : cell;
  return lines.map((line) => line.replace(/(?:\\.|[^,;\t\\])+/g, requote)).join('\n');
}

function* rowsOf({ path, line: first, lines }: Section, { index, delimiter }: Header): Generator<Row> {
  const records: { line: number; values: string[] }[] = [];
  let line = first + index;
  try {
    parse(undoEscapes(lines.slice(index)), {
      delimiter,
      trim: true,
      relax_column_count: true,
      on_record: (values: string[], { lines: last }) => {
        if (values.some((value) => value.trim())) records.push({ line, values });
        line = first + index + last;
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw errorAt({ path, line }, 'a quote in this CSV row is misplaced or never closed. Print it again with -f json.');
  }
  const keys = records[0]?.values.map(columnKey) ?? [];
  const repeated = keys.find((key, column) => key && keys.indexOf(key) < column);
  if (repeated) throw errorAt({ path, line: first + index }, `two columns are called "${repeated}".`);
  const width = keys.findLastIndex(Boolean) + 1;
  for (const { line, values } of records) {
    // The headings come again where the outputs of a loop were joined.
    if (keys.every((key, column) => key === columnKey(values[column] ?? ''))) continue;
    if (values.length < width || values.slice(keys.length).some(Boolean)) {
      throw errorAt({ path, line }, `this row has ${values.length} cells, but there are ${width} headings.`);
    }
    yield { path, line, cells: new Map(keys.map((key, column) => [key, values[column]])) };
  }
}

export function readCsv(section: Section, header: Header): Sheet {
  return { kind: header.kind, isList: true, rows: rowsOf(section, header) };
}
