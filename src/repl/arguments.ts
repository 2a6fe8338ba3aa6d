import { homedir } from 'node:os';
import { InputError } from '../base/errors.ts';
import { quoted } from '../base/printable.ts';
import { unknownName } from '../base/suggest.ts';
import type { Position } from './position.ts';

/** Quotes around a word keep it together, with `\"` for one inside. Elsewhere they are ordinary, as in "h1's". */
export function wordsIn(line: string): string[] {
  return [...line.matchAll(/"((?:\\.|[^"\\])*)"(?!\S)|'([^']*)'(?!\S)|\S+/g)].map(([whole, double, single]) => {
    const word = double?.replace(/\\(["\\])/g, '$1') ?? single;
    if (word === '') throw new InputError('There is nothing between the quotes.');
    if (word === undefined && /^["']/.test(whole)) throw new InputError(`The quote in ${whole} does not close a word.`);
    return word ?? whole;
  });
}

/** The spelling that `wordsIn` reads as this word. */
export function asWord(text: string): string {
  return /^["']|\s/.test(text) ? `"${text.replace(/["\\]/g, '\\$&')}"` : text;
}

export function count(word: string): number {
  if (!/^\d+$/.test(word)) throw new InputError(`Expected a number, but got ${quoted(word)}.`);
  return Number(word);
}

export function optionalCount(word: string | undefined): number | undefined {
  return word === undefined ? undefined : count(word);
}

/** No shell has seen the word, and a folder named `~` is a trap. */
export function path(word: string): string {
  return word.replace(/^~(?=$|[/\\])/, homedir);
}

/** Several names, or the words of one such as `delete a`. */
export function names(words: string[], known: readonly string[]): string[] {
  return known.includes(words.join(' ')) ? [words.join(' ')] : words;
}

/** A bare word is a flavor or a group; anything else is `key=value`, with the keys of a scenario's boot. */
export function bootRequest({ model }: Position, words: readonly string[]): Record<string, string> {
  const { flavors, groups } = model.env;
  const entries = words.map((word): [string, string] => {
    const [, key, value] = /^(\w+)=(.*)$/.exec(word) ?? [];
    if (key !== undefined) return [key, value ?? ''];
    if (flavors.has(word) || groups.has(word)) return [flavors.has(word) ? 'flavor' : 'group', word];
    throw new InputError(unknownName('flavor or group', word, [...flavors.keys(), ...groups.keys()]));
  });
  return Object.fromEntries(entries);
}
