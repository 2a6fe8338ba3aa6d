import stringWidth from 'string-width';
import { columnKey, KINDS, type Kind, kindOf } from './kinds.ts';
import { UUID } from './names.ts';
import {
  expectedKind,
  type Place,
  type Reading,
  Refusal,
  type Row,
  type Section,
  Unused,
  unknownColumns,
  Wrapped,
} from './sheet.ts';

export const BORDER = /^\s*\+-[-+]*\+\s*$/;

const graphemes = new Intl.Segmenter();

interface Line extends Place {
  readonly cells: readonly string[];
}

/** A cell may hold a bar itself. Then only the border's corners, counted in display columns, say where cells end. */
function cut(text: string, border: string): string[] | undefined {
  const widths = border.split('+').slice(1, -1);
  const pieces = text.split('|').slice(1, -1);
  if (!text.endsWith('|') || pieces.length < widths.length) return undefined;
  if (pieces.length === widths.length) return pieces.map((piece) => piece.trim());
  const cells: string[] = [];
  let cell = '';
  let column = 1;
  for (const { segment } of graphemes.segment(text.slice(1))) {
    if (segment === '|' && border[column] === '+') {
      cells.push(cell.trim());
      cell = '';
    } else cell += segment;
    column += stringWidth(segment);
  }
  return cells.length === widths.length && cell === '' ? cells : undefined;
}

interface Table extends Place {
  readonly border: string;
  readonly caption: string;
  /** The heading lines, and then the body lines. */
  readonly parts: Line[][];
  damage?: { readonly place: Place; readonly cause: string };
}

const isShow = (headings: readonly string[]): boolean =>
  /^(field|property),value$/.test(headings.map(columnKey).join());

function continued(cell: unknown, piece: string, { path, line }: Place): Wrapped {
  const wrapped = cell instanceof Wrapped ? cell : new Wrapped([String(cell)], { path, line });
  wrapped.pieces.push(piece);
  return wrapped;
}

function shownRow(body: readonly Line[], { path, line }: Place): Row {
  const cells = new Map<string, unknown>();
  let key = '';
  for (const each of body) {
    const [field, value = ''] = each.cells;
    if (field) key = columnKey(field);
    cells.set(key, field ? value : continued(cells.get(key), value, each));
  }
  return { path, line, cells };
}

function listedRows(kind: Kind, keys: readonly string[], body: readonly Line[]): Row[] {
  // A whole row fills these columns, and the rest of a wrapped one leaves some blank.
  const required = new Set<string>([...KINDS[kind].columns.flat(), 'id', 'state', 'status', 'hypervisortype']);
  if (kind !== 'service') required.delete('host');
  const optional = /^(networks|availabilityzone|flavor|osextsrvattr)/;
  const rows: (Place & { cells: Map<string, unknown> })[] = [];
  for (const line of body) {
    const cells = new Map(keys.map((key, index) => [key, line.cells[index] ?? '']));
    const last = rows.at(-1)?.cells;
    const id = cells.get('id') ?? cells.get('uuid') ?? '';
    const hasWholeId = UUID.test(id) || (/^\d+$/.test(id) && /^\d+$/.test(String(last?.get('id'))));
    const isFilled = keys.every((key) => cells.get(key) || !required.has(key) || optional.test(key));
    // UNKNOWN is all that the API says of what is in a cell that is down.
    if (!last || isFilled || hasWholeId || cells.get('status') === 'UNKNOWN') {
      rows.push({ path: line.path, line: line.line, cells });
    } else for (const [key, piece] of cells) if (piece) last.set(key, continued(last.get(key), piece, line));
  }
  return rows;
}

function readingOf(table: Table, expected: Kind | undefined): Reading {
  const [head = [], body = []] = table.parts;
  const headings = (head[0]?.cells ?? []).map((_, index) =>
    head
      .map(({ cells }) => cells[index])
      .join(' ')
      .trim(),
  );
  const isList = !isShow(headings);
  const names = isList ? headings : body.flatMap(({ cells }) => cells[0] || []);
  const kind = kindOf(names);
  const { damage, caption } = table;
  if (damage) {
    const [meant, cause] = [kind ?? expected, `${damage.cause} Print it again with -f json.`];
    return meant ? new Refusal(damage.place, cause, { kind: meant, isList }) : new Unused(damage.place, damage.cause);
  }
  if (!kind) return unknownColumns(names, head[0] ?? table, expected);
  const rows = isList ? listedRows(kind, headings.map(columnKey), body) : [shownRow(body, table)];
  return { kind, isList, rows, caption };
}

function cutShort(table: Table): Table {
  const cause = 'the table that starts here has no closing border, so rows may be lost.';
  return { damage: { place: table, cause }, ...table };
}

/** A heading line whose top border was missed by the paste. */
function isHeading(text: string, next: string): boolean {
  const cells = BORDER.test(next) ? cut(text, next) : undefined;
  return cells !== undefined && (isShow(cells) || kindOf(cells) !== undefined);
}

function* tablesOf({ path, line: first, lines }: Section): Generator<Table> {
  let open: Table | undefined;
  /** The table above, while nothing but its own rows and borders has followed it. */
  let closed: Table | undefined;
  let caption = '';
  for (const [index, written] of lines.entries()) {
    const text = written.trim();
    const place = { path, line: first + index };
    if (text === '') continue;
    if (open && BORDER.test(text) && text.split('+').length !== open.border.split('+').length) {
      yield cutShort(open);
      open = undefined;
    }
    if (!open && text.startsWith('|')) {
      const next = lines[index + 1]?.trim() ?? '';
      const damage = { place, cause: 'this row is outside the borders of a table.' };
      if (isHeading(text, next)) open = { ...place, border: next, caption, parts: [[]] };
      else if (!lines[index - 1]?.trim().startsWith('|')) {
        yield { ...place, border: '', caption, parts: closed?.parts ?? [], damage };
      }
    }
    if (BORDER.test(text)) {
      open ??= { ...place, border: text, caption, parts: [] };
      if (open.parts.push([]) < 3) continue;
      yield open;
      [open, closed, caption] = [undefined, open, ''];
    } else if (open) {
      const cells = text.startsWith('|') ? cut(text, open.border) : undefined;
      const cause = "this line does not fit the table's columns: it is wrapped, cut short or edited.";
      if (!cells) open.damage ??= { place, cause };
      else if (cells.some(Boolean)) open.parts.at(-1)?.push({ ...place, cells });
    } else if (!text.startsWith('|')) [closed, caption] = [undefined, text];
  }
  if (open) yield cutShort(open);
}

/** Reads every table of a section. Text between tables is not the client's. */
export function* readTables(section: Section): Generator<Reading> {
  const tables = [...tablesOf(section)];
  for (const table of tables) {
    // A file's name says what it holds only if it holds one table.
    const isNamed = section.command ? table === tables[0] : tables.length === 1;
    yield readingOf(table, isNamed ? expectedKind(section) : undefined);
  }
}
