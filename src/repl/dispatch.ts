import { InputError } from '../base/errors.ts';
import { wordsIn } from './arguments.ts';
import { COMMANDS } from './commands.ts';
import { commandNamed } from './help.ts';
import { type Reply, reply } from './reply.ts';
import type { Session } from './session.ts';

/** Runs one line, if its words fit the command's usage. */
export function runCommand(session: Session, line: string): Reply {
  if (/^\s*(#|$)/.test(line)) return reply();
  const [name = '', ...args] = wordsIn(line);
  const { usage, run } = commandNamed(name, COMMANDS);
  const slots = usage.split(' ').filter((slot) => slot !== '');
  const least = slots.filter((slot) => !slot.startsWith('[')).length;
  const isMisspelt = slots.some((slot, at) => /^\[[a-z]+\]$/.test(slot) && at in args && slot !== `[${args[at]}]`);
  if (isMisspelt || args.length < least || (args.length > slots.length && !usage.includes('...'))) {
    throw new InputError(`Usage: ${name} ${usage}`.trimEnd());
  }
  return run(session, ...args);
}
