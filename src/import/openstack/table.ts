import stringWidth from 'string-width';
import { columnKey, KINDS, kindOf } from './kinds.ts';
import { type Place, Refusal, requireKind, type Section, type Sheet } from './sheet.ts';

export const BORDER = /^\s*\+-[-+]*\+\s*$/;

const WRAPPED =
  'the table is wrapped: a cell continues on this line, and a break at a space cannot be told from one inside a ' +
  'word. Print it again with -f json, or without --max-width and --fit-width.';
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

function shownSheet(body: readonly Line[], place: Place): Sheet {
  const fields = body.map(({ cells }) => cells[0] ?? '');
  const wrapped = body.find(({ cells }) => !cells[0]);
  if (wrapped) throw new Refusal(wrapped, WRAPPED, { kind: kindOf(fields), isList: false });
  const cells = new Map(body.map(({ cells: [field = '', value] }) => [columnKey(field), value]));
  return { kind: requireKind(fields, place), isList: false, rows: [{ ...place, cells }] };
}

function sheetOf(head: readonly Line[], body: readonly Line[], place: Place): Sheet {
  const headings = (head[0]?.cells ?? []).map((_, index) => head.map(({ cells }) => cells[index]).join(' '));
  const keys = headings.map(columnKey);
  if (keys.join() === 'field,value') return shownSheet(body, place);
  const kind = requireKind(headings, head[0] ?? place);
  // A real row fills these columns, and the rest of a wrapped one leaves some blank.
  const required = new Set<string>([...KINDS[kind].columns.flat(), 'id', 'state']);
  for (const optional of kind === 'service' ? [] : ['host', 'networks', 'availabilityzone']) required.delete(optional);
  if (kind === 'hypervisor') required.add('hypervisortype');
  const wrapped = head[1] ?? body.find(({ cells }) => keys.some((key, index) => !cells[index] && required.has(key)));
  if (wrapped) throw new Refusal(wrapped, WRAPPED, { kind, isList: true });
  const rows = body.map((row) => ({ ...row, cells: new Map(keys.map((key, index) => [key, row.cells[index]])) }));
  return { kind, isList: true, rows };
}

/** Reads every table of a section. Text between tables is not the client's. */
export function* readTables({ path, line: first, lines }: Section): Generator<Sheet> {
  let border = '';
  let start: Place = { path, line: first };
  // The heading lines and then the body lines of the open table.
  let parts: Line[][] = [];
  const refuse = (place: Place, cause: string): Refusal =>
    new Refusal(place, `${cause} Print it again with -f json.`, {
      kind: kindOf(parts[0]?.[0]?.cells ?? []),
      isList: true,
    });
  for (const [index, written] of lines.entries()) {
    const text = written.trim();
    const place = { path, line: first + index };
    if (BORDER.test(text)) {
      if (parts.length === 0) [border, start] = [text, place];
      if (parts.push([]) < 3) continue;
      yield sheetOf(parts[0] ?? [], parts[1] ?? [], start);
      parts = [];
    } else if (parts.length === 0) {
      if (text.startsWith('|')) throw refuse(place, 'this row is outside the borders of a table.');
    } else if (text !== '') {
      const cells = text.startsWith('|') ? cut(text, border) : undefined;
      if (!cells) throw refuse(place, "this line does not fit the table's columns: it is wrapped or cut short.");
      if (cells.some(Boolean)) parts.at(-1)?.push({ ...place, cells });
    }
  }
  if (parts.length > 0) throw refuse(start, 'the table that starts here has no closing border, so rows may be lost.');
}
