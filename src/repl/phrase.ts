// The words by which `until` and `find` name a step.

import type { Deployment } from '../../actors/deployment.ts';
import { InputError } from '../base/errors.ts';
import { quoted } from '../base/printable.ts';
import { SERVER_STATUSES } from '../nova/views.ts';

export const STATUSES: readonly string[] = SERVER_STATUSES;

/** What `check` counts under this name is told in different words for each release and resource. */
export const CLAIM_CONFLICT = 'claim conflict';

const NEGATIONS = ['no', 'not', 'nobody', 'without', 'cannot'];

export const wordsOf = (text: string): string[] =>
  text.toLowerCase().match(/[\p{L}\p{N}_]+(?:[-.][\p{L}\p{N}_]+)*/gu) ?? [];

/** Reads `SERVER STATUS` and `SERVER is STATUS`. */
export function statusIn(text: string, { servers }: Deployment): { server: string; status: string } | undefined {
  const [, server = '', word = ''] = /^(.+?)(?: is)? (\w+)$/.exec(text) ?? [];
  const status = word.toUpperCase();
  return servers.has(server) && STATUSES.includes(status) ? { server, status } : undefined;
}

export class Phrase {
  readonly words: readonly string[];
  readonly #env: Deployment;
  #names: ReadonlySet<string> | undefined;

  constructor(text: string, env: Deployment) {
    this.words = wordsOf(text);
    this.#env = env;
    if (this.words.length === 0) throw new InputError(`The condition ${quoted(text)} has no words to look for.`);
  }

  /** Whether the text has the words side by side. */
  isIn(text: string): boolean {
    return ` ${wordsOf(text).join(' ')} `.includes(` ${this.words.join(' ')} `);
  }

  /** Whether it has them in order. A gap may hold no negation, and before a name no other name. */
  isSpreadOver(text: string): boolean {
    const { servers, hosts, workers } = this.#env;
    this.#names ??= new Set([...servers.keys(), ...hosts.keys(), ...workers].map((name) => name.toLowerCase()));
    const [names, told] = [this.#names, wordsOf(text)];
    const goesOn = (index: number, from: number): boolean => {
      const wanted = this.words[index];
      if (wanted === undefined) return true;
      for (const [offset, word] of told.slice(from).entries()) {
        if (word === wanted && goesOn(index + 1, from + offset + 1)) return true;
        if (index > 0 && (NEGATIONS.includes(word) || (names.has(wanted) && names.has(word)))) return false;
      }
      return false;
    };
    return goesOn(0, 0);
  }
}
