import { readdirSync } from 'node:fs';
import { asWord, path } from './arguments.ts';
import { COMMANDS } from './commands.ts';
import type { Session } from './session.ts';

function filesBeginning(word: string): string[] {
  const folder = word.slice(0, word.lastIndexOf('/') + 1);
  try {
    return readdirSync(path(folder) || '.', { withFileTypes: true }).map(
      (entry) => folder + entry.name + (entry.isDirectory() ? '/' : ''),
    );
  } catch {
    return [];
  }
}

/** The candidates for the word being typed, and that word, as readline wants them. */
export function complete(session: Session, line: string): [string[], string] {
  const [name = '', ...args] = line.trimStart().split(/\s+/);
  const word = args.at(-1) ?? name;
  const suggest = args.length === 0 ? (): string[] => [...COMMANDS.keys()] : COMMANDS.get(name)?.suggest;
  const candidates = suggest === 'files' ? filesBeginning(word) : (suggest?.(session, args.length - 1) ?? []);
  // The values come up only once their name is complete.
  const offered = candidates.map((each) =>
    ['set', 'quirk'].includes(name) && !word.includes('=') ? each.replace(/=.*/, '=') : each,
  );
  const fitting = [...new Set(offered)]
    .map(asWord)
    .filter((candidate) => candidate.startsWith(word) && !/\p{Cc}/u.test(candidate));
  return [
    fitting.map((candidate) => (fitting.length === 1 && !/[/=]$/.test(candidate) ? `${candidate} ` : candidate)),
    word,
  ];
}
