import { distance } from 'fastest-levenshtein';
import { quoted } from './printable.ts';

const fold = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');

/** A sentence to append to an error, or '' when no known word is close. */
export function didYouMean(word: string, known: Iterable<string>): string {
  const typed = fold(word).slice(0, 255);
  let best: string | undefined;
  let bestScore = Number.POSITIVE_INFINITY;
  for (const candidate of known) {
    const folded = fold(candidate);
    const edits = distance(typed, folded);
    const close = edits <= Math.max(typed.length > 3 ? 2 : 1, typed.length / 4);
    const partial = Math.min(typed.length, folded.length) >= 3 && (folded.includes(typed) || typed.includes(folded));
    if ((close || partial) && edits < bestScore) [best, bestScore] = [candidate, edits];
  }
  return best === undefined ? '' : ` Did you mean ${quoted(best)}?`;
}

export function unknownName(kind: string, word: string, known: Iterable<string>): string {
  const names = [...known];
  const choices = names.length > 0 && names.length <= 16 ? ` Known: ${names.join(', ')}.` : '';
  return `unknown ${kind} ${quoted(word)}.${didYouMean(word, names) || choices}`;
}
