import { inspect } from 'node:util';
import { printable } from '../base/printable.ts';

/** What a command has to say. Node's own REPL would show a plain string in quotes, with its line breaks spelt out. */
export interface Reply {
  readonly text: string;
  toString(): string;
}

export function reply(...lines: readonly string[]): Reply {
  const text = lines
    .flatMap((line) => line.split('\n'))
    .map(printable)
    .join('\n');
  const shown = { value: (): string => text };
  return Object.defineProperties({ text }, { toString: shown, [inspect.custom]: shown });
}
