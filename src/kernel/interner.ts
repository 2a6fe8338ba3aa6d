import { hash } from 'node:crypto';
import type { Cells } from './footprint.ts';
import type { Key } from './keys.ts';
import type { Pending } from './pending.ts';
import { itemText, plainText } from './plain.ts';
import type { Step } from './step.ts';

/** What a value or an item adds to the two halves of a fingerprint. */
export interface Digest {
  readonly high: number;
  readonly low: number;
}

interface Entry extends Digest {
  readonly value: unknown;
}

const NONE: readonly never[] = [];

/** A search on the table mostly waits for memory, so steps share what lists they can. */
function orNone<Item>(items: readonly Item[]): readonly Item[] {
  return items.length > 0 ? items : NONE;
}

export function changedInPlace(what: string): Error {
  return new Error(`${what} was changed in place, but state must be replaced and never changed`);
}

/** The values seen in one key, or all pending items. */
class Pool {
  readonly #byText = new Map<string, Entry>();
  readonly #byIdentity = new Map<unknown, Entry>();
  readonly #salt: string;
  readonly #textOf: (value: unknown) => string;

  constructor(salt: string, textOf: (value: unknown) => string) {
    this.#textOf = textOf;
    this.#salt = salt;
  }

  isUnchanged(): boolean {
    for (const [text, { value }] of this.#byText) if (JSON.stringify(value) !== text) return false;
    return true;
  }

  intern(value: unknown): Entry {
    const known = this.#byIdentity.get(value);
    if (known) return known;
    const text = this.#textOf(value);
    const equal = this.#byText.get(text);
    if (equal) return equal;
    const digest = hash('sha1', this.#salt + text, 'buffer');
    const entry = { value, high: digest.readInt32LE(0), low: digest.readInt32LE(4) };
    this.#byText.set(text, entry);
    this.#byIdentity.set(value, entry);
    return entry;
  }
}

/**
 * Makes equal values the same object, so that the transition table can compare by identity, and hashes them by
 * content. A world's fingerprint is the sum of those hashes, so it is the same in every process and thread.
 */
export class Interner {
  readonly #env: unknown;
  readonly #items = new Pool('', (item) => itemText(item as Pending, this.#env));
  readonly #pools = new Map<Key, Pool>();
  readonly #keyLists = new Map<string, readonly Key[]>();

  constructor(env: unknown) {
    this.#env = env;
  }

  /** The same step with shared values, and with its change to the fingerprint worked out. */
  internStep(step: Step, taken: Pending, before: Cells): Step {
    let deltaHigh = 0;
    let deltaLow = 0;
    const count = (entry: Entry, sign: number): unknown => {
      deltaHigh = (deltaHigh + sign * entry.high) | 0;
      deltaLow = (deltaLow + sign * entry.low) | 0;
      return entry.value;
    };
    // A rest is never among the pending items, so taking it counts towards the fingerprint instead.
    count(this.#items.intern(taken), taken.kind === 'rest' ? 1 : -1);
    const sent = step.sent.map((item) => count(this.#items.intern(item), 1) as Pending);
    const values = step.writes.map((key, index) => {
      const pool = this.#poolOf(key);
      count(pool.intern(before.get(key)), -1);
      return count(pool.intern(step.values[index]), 1);
    });
    const queued = step.queued.map((grant) => this.#items.intern(grant).value as Pending);
    return {
      reads: this.#keyList(step.reads),
      writes: this.#keyList(step.writes),
      values,
      modelReads: step.modelReads,
      modelWrites: step.modelWrites,
      inspected: orNone(step.inspected),
      sent: orNone(sent),
      queued: orNone(queued),
      waiting: step.waiting,
      facts: orNone(step.facts),
      violations: orNone(step.violations),
      deltaHigh,
      deltaLow,
    };
  }

  digestOf(key: Key, value: unknown): Digest {
    return this.#poolOf(key).intern(value);
  }

  digestOfItem(item: Pending): Digest {
    return this.#items.intern(item);
  }

  requireUnchanged(): void {
    for (const [key, pool] of this.#pools) if (!pool.isUnchanged()) throw changedInPlace(key.label);
    if (!this.#items.isUnchanged()) throw changedInPlace('a message');
  }

  #keyList(keys: readonly Key[]): readonly Key[] {
    const text = keys.map(({ id }) => id).join();
    const known = this.#keyLists.get(text);
    if (!known) this.#keyLists.set(text, keys);
    return known ?? keys;
  }

  #poolOf(key: Key): Pool {
    let pool = this.#pools.get(key);
    if (!pool) {
      pool = new Pool(JSON.stringify([key.family.name, key.scope, key.name]), (value) =>
        plainText(value, this.#env, key.label),
      );
      pool.intern(key.initial);
      this.#pools.set(key, pool);
    }
    return pool;
  }
}
