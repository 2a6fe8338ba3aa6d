// Lays text and tables out in a width. Lines are broken, and nothing is left out.

import stringWidth from 'string-width';
import { columns } from '../base/layout.ts';
import type { Line, Table } from './table.ts';

const GAP = 2;
/** A column of prose that is narrower than this is harder to read than a list. */
const LEAST_WRAPPED = 14;

const widest = (texts: readonly string[]): number => texts.reduce((most, text) => Math.max(most, stringWidth(text)), 0);

/** Breaks at spaces. A word that is too long stays whole, so that a name or path can still be copied. */
function broken(text: string, width: number): string[] {
  if (stringWidth(text) <= width) return [text];
  // An amount stays with its unit.
  const [first = '', ...words] = text.split(/ (?!(?:vCPU|MB|GB)\b)/);
  const lines = [first];
  for (const word of words) {
    const longer = `${lines.at(-1)} ${word}`;
    if (stringWidth(longer) > width) lines.push(word);
    else lines[lines.length - 1] = longer;
  }
  return lines;
}

/** Further lines hang under the text, past a step's number or a command's usage. */
function fittedText(text: string, width: number): string[] {
  if (stringWidth(text) <= width) return [text];
  const [lead = ''] = [/^.* {2}/, /^ */]
    .flatMap((start) => start.exec(text) ?? [])
    .filter(({ length }) => length < width / 2);
  const indent = ' '.repeat(stringWidth(lead) + (lead.trim() === '' ? GAP : 0));
  const rest = (lead === '' ? text.trimStart() : text.slice(lead.length)).replace(/ {2,}/g, ' ');
  return broken(rest, width - indent.length).map((line, index) => (index === 0 ? lead : indent) + line);
}

/** Takes from the widest column, one place at a time, until all fit or none can give more. */
function columnWidths(rows: readonly (readonly string[])[], room: number): number[] | undefined {
  const count = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const cells = Array.from({ length: count }, (_, index) => rows.map((row) => row[index] ?? ''));
  const least = cells.map((column) => Math.max(LEAST_WRAPPED, widest(column.flatMap((cell) => broken(cell, 0)))));
  const widths = cells.map((column, index) => Math.min(widest(column), Math.max(room, least[index] as number)));
  for (let excess = widths.reduce((sum, each) => sum + each + GAP, -GAP) - room; excess > 0; excess--) {
    const givers = widths.map((each, index) => (each > (least[index] as number) ? each : 0));
    const most = Math.max(...givers);
    if (most === 0) return undefined;
    widths[givers.indexOf(most)] = most - 1;
  }
  return widths;
}

/** For a table with too many columns: each row as its first cell, and a line for each of the others. */
function listedRows({ heading, rows, indent = '' }: Table, width: number): string[] {
  const lines = rows.flatMap((row) => {
    if (!heading) return row.join('  ').trimEnd();
    const [first = '', ...others] = row.map((cell, index) => [heading[index], cell].filter(Boolean).join(': '));
    return [first, ...others.map((line) => `  ${line}`)];
  });
  return lines.flatMap((line) => fittedText(indent + line, width));
}

function fittedTable(table: Table, width: number): string[] {
  const { heading, indent = '' } = table;
  const rows = heading ? [heading, ...table.rows] : table.rows;
  const plain = columns(rows).map((line) => indent + line);
  if (width === Infinity || widest(plain) <= width) return plain;
  const widths = columnWidths(rows, width - indent.length);
  if (!widths) return listedRows(table, width);
  const lines = rows.flatMap((row) => {
    const cells = row.map((cell, index) => broken(cell, widths[index] as number));
    const height = Math.max(...cells.map(({ length }) => length));
    return Array.from({ length: height }, (_, line) => cells.map((cell) => cell[line] ?? ''));
  });
  return columns(lines).map((line) => indent + line);
}

export function laidOut(lines: readonly Line[], width = Infinity): string[] {
  return lines.flatMap((line) => {
    if (typeof line !== 'string') return fittedTable(line, width);
    return width === Infinity ? line : fittedText(line, width);
  });
}

/** `COLUMNS`, or else the width of the terminal. Other output has no limit. */
export function outputWidth(): number {
  const { env, stdout } = process;
  if (/^[1-9]\d*$/.test(env.COLUMNS ?? '')) return Number(env.COLUMNS);
  return (stdout.isTTY && stdout.columns) || Infinity;
}
