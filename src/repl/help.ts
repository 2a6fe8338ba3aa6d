import { InputError } from '../scenario/errors.ts';
import { quoted } from '../scenario/printable.ts';
import { didYouMean } from '../scenario/suggest.ts';

export interface Described {
  /** Its arguments. One in brackets is optional, one in lower case is literal, and `...` takes any number of words. */
  readonly usage: string;
  readonly help: string;
}

const USAGE_WIDTH = 22;

export function commandNamed<Command>(name: string, commands: ReadonlyMap<string, Command>): Command {
  const command = commands.get(name);
  if (command) return command;
  const hint = didYouMean(name, [...commands.keys()]) || ' "help" lists them.';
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
