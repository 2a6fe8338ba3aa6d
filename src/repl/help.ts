import { InputError } from '../base/errors.ts';
import { quoted } from '../base/printable.ts';
import { didYouMean } from '../base/suggest.ts';

export interface Described {
  /** Its arguments. One in brackets is optional, one in lower case is literal, and `...` takes any number of words. */
  readonly usage: string;
  readonly help: string;
}

const USAGE_WIDTH = 22;

const lettersOf = (word: string): string => [...word].sort().join('');

export function commandNamed<Command>(name: string, commands: ReadonlyMap<string, Command>): Command {
  const command = commands.get(name);
  if (command) return command;
  const names = [...commands.keys()];
  // In a word as short as "run", two swapped letters are too far off for a suggestion by distance.
  const unswapped = names.find((known) => lettersOf(known) === lettersOf(name));
  const hint = unswapped ? ` Did you mean "${unswapped}"?` : didYouMean(name, names) || ' "help" lists them.';
  throw new InputError(`unknown command ${quoted(name)}.${hint}`);
}

export function helpOn(name: string, { usage, help }: Described): string {
  const form = `  ${name} ${usage}`;
  return `${form.length > USAGE_WIDTH ? `${form}\n${' '.repeat(USAGE_WIDTH)}` : form.padEnd(USAGE_WIDTH)}  ${help}`;
}

export function helpLines(sections: Readonly<Record<string, Readonly<Record<string, Described>>>>): string[] {
  return Object.entries(sections).flatMap(([title, commands]) => [
    title,
    ...Object.entries(commands).map(([name, command]) => helpOn(name, command)),
  ]);
}
