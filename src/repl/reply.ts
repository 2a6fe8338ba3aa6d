import { inspect } from 'node:util';
import { printable } from '../base/printable.ts';
import { laidOut, outputWidth } from './fit.ts';
import type { Line } from './table.ts';

/** What a command has to say. Node's own REPL would show a plain string in quotes, with its line breaks spelt out. */
export interface Reply {
  readonly text: string;
  toString(): string;
}

function printableLines(line: Line): Line[] {
  if (typeof line === 'string') return line.split('\n').map(printable);
  return [{ ...line, heading: line.heading?.map(printable), rows: line.rows.map((row) => row.map(printable)) }];
}

/** Each part is a line or a list of them, which may be too long to spread. Only what is shown is fitted to the terminal. */
export function reply(...parts: readonly (Line | readonly Line[])[]): Reply {
  const lines = parts.flat().flatMap(printableLines);
  const text = laidOut(lines).join('\n');
  const shown = (): string => laidOut(lines, outputWidth()).join('\n');
  return Object.defineProperties({ text }, { toString: { value: () => text }, [inspect.custom]: { value: shown } });
}

export const fitted = (answer: Reply): string => inspect(answer);
