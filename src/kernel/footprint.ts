import type { Key, Keys } from './keys.ts';

export interface Cells {
  get(key: Key): unknown;
}

let stepsBegun = 0;

/** A buffer over a world's cells that records what one step reads and writes. A written key counts as read. */
export class Footprint {
  readonly keys: Keys;
  readonly reads: Key[] = [];
  readonly writes: Key[] = [];
  /** The new value of each of `writes`. */
  readonly values: unknown[] = [];
  readonly #cells: Cells;
  readonly #execution = stepsBegun++;

  constructor(keys: Keys, cells: Cells) {
    this.keys = keys;
    this.#cells = cells;
  }

  read(key: Key): unknown {
    if (key.lastReadIn !== this.#execution) {
      key.lastReadIn = this.#execution;
      this.reads.push(key);
    } else if (this.#hasWritten(key)) {
      return this.values[key.lastWrittenAt];
    }
    return this.#cells.get(key);
  }

  write(key: Key, value: unknown): void {
    if (this.#hasWritten(key)) {
      this.values[key.lastWrittenAt] = value;
      return;
    }
    if (key.lastReadIn !== this.#execution) this.read(key);
    key.lastWrittenAt = this.writes.push(key) - 1;
    this.values.push(value);
  }

  #hasWritten(key: Key): boolean {
    return key.lastWrittenAt < this.writes.length && this.writes[key.lastWrittenAt] === key;
  }
}
