import { ABSENT } from './state-set.ts';

/** What another thread needs to use the same records. A view of 4 GB or more would not survive the journey. */
export interface SharedRecords {
  readonly words: ArrayBufferLike;
  readonly buckets: ArrayBufferLike;
}

/** The first words hold two counts and a flag. */
const USED = 0;
const STATES = 1;
const CLOSED = 2;
const FIRST_FREE = 3;
/** A record is the place of the next in its bucket, the two halves of its key, and then its own words. */
const HEADER = 3;
const FIRST_WORDS = 1 << 12;
/** Beyond this, doubling would copy too much and need three times the memory. */
const MOST_DOUBLED_WORDS = 1 << 22;
const MOST_WORDS = 2 ** 31 - 2 ** 24;
const WORDS_A_BUCKET = 16;

export class OutOfRoom extends Error {}

/**
 * Lists of integers by 64-bit key, in one array that threads can share: a hash table with chains, to which a record is
 * added by one compare-and-swap and in which it never moves.
 */
export class Records {
  words: Int32Array = new Int32Array(FIRST_WORDS);
  #buckets: Int32Array = new Int32Array(FIRST_WORDS / WORDS_A_BUCKET);
  readonly #mostWords: number;

  constructor(mostBytes = 2 ** 32, shared?: SharedRecords) {
    this.#mostWords = Math.floor(Math.min(Math.max(mostBytes / 4, MOST_DOUBLED_WORDS * 2), MOST_WORDS));
    this.words[USED] = FIRST_FREE;
    if (shared) [this.words, this.#buckets] = [new Int32Array(shared.words), new Int32Array(shared.buckets)];
  }

  /** How many records have a key. */
  get states(): number {
    return Atomics.load(this.words, STATES);
  }

  get isClosed(): boolean {
    return Atomics.load(this.words, CLOSED) === 1;
  }

  /** Tells all threads that the search is over. */
  close(): void {
    Atomics.store(this.words, CLOSED, 1);
  }

  /** The place of the record's first word, or `ABSENT`. */
  find(high: number, low: number): number {
    return this.#search(Atomics.load(this.#buckets, low & (this.#buckets.length - 1)), high, low);
  }

  /** The place of the next record with the same key, or `ABSENT`. */
  after(place: number): number {
    const { words } = this;
    const at = place - HEADER;
    return this.#search(words[at] as number, words[at + 1] as number, words[at + 2] as number);
  }

  /** Returns whether it was added. If `isSole`, a key that has a record gets no other. */
  add(high: number, low: number, record: readonly number[], length = record.length, isSole = true): boolean {
    const at = this.#allocate(HEADER + length);
    const [words, buckets] = [this.words, this.#buckets];
    words[at + 1] = high;
    words[at + 2] = low;
    for (let index = 0; index < length; index++) words[at + HEADER + index] = record[index] as number;
    const bucket = low & (buckets.length - 1);
    for (;;) {
      const first = Atomics.load(buckets, bucket);
      if (isSole && this.#search(first, high, low) !== ABSENT) return false;
      words[at] = first;
      if (Atomics.compareExchange(buckets, bucket, first, at) === first) break;
    }
    Atomics.add(words, STATES, 1);
    return true;
  }

  /** Adds words that have no key, and returns their place. */
  append(list: readonly number[]): number {
    const at = this.#allocate(list.length);
    this.words.set(list, at);
    return at;
  }

  /** Takes all the room that it may ever need. The system gives memory only for the pages that are used. */
  share(): SharedRecords {
    if (this.words.length < this.#mostWords) this.#move(this.#mostWords, SharedArrayBuffer);
    return { words: this.words.buffer, buckets: this.#buckets.buffer };
  }

  #search(first: number, high: number, low: number): number {
    const { words } = this;
    for (let at = first; at !== 0; at = words[at] as number) {
      if (words[at + 1] === high && words[at + 2] === low) return at + HEADER;
    }
    return ABSENT;
  }

  #allocate(length: number): number {
    const at = Atomics.add(this.words, USED, length);
    while (at + length > this.words.length) {
      if (this.words.length === this.#mostWords) throw new OutOfRoom();
      if (this.words.length < MOST_DOUBLED_WORDS) this.#move(this.words.length * 2, ArrayBuffer);
      else this.share();
    }
    return at;
  }

  #move(length: number, Memory: new (bytes: number) => ArrayBufferLike): void {
    const words = new Int32Array(new Memory(length * 4));
    const buckets = new Int32Array(new Memory(4 * 2 ** Math.floor(Math.log2(length / WORDS_A_BUCKET))));
    words.set(this.words);
    for (const first of this.#buckets) {
      for (let at = first; at !== 0; at = this.words[at] as number) {
        const bucket = (words[at + 2] as number) & (buckets.length - 1);
        words[at] = buckets[bucket] as number;
        buckets[bucket] = at;
      }
    }
    [this.words, this.#buckets] = [words, buckets];
  }
}
