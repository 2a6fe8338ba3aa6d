import { inspect } from 'node:util';
import { printable } from '../base/printable.ts';

/** What a command has to say. Node's own REPL would show a plain string in quotes, with its line breaks spelt out. */
export interface Reply {
  readonly text: string;
  toString(): string;
}

/** Each part is a line or a list of them, which may be too long to spread. */
export function reply(...parts: readonly (string | readonly string[])[]): Reply {
  const text = parts
    .flat()
    .flatMap((line) => line.split('\n'))
    .map(printable)
    .join('\n');
  const shown = { value: (): string => text };
  return Object.defineProperties({ text }, { toString: shown, [inspect.custom]: shown });
}
