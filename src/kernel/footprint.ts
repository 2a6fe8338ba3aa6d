import type { Key, Keys } from './keys.ts';

export interface Cells {
  get(key: Key): unknown;
}

let stepsBegun = 0;

/** A buffer over a world's cells that records what one step reads and writes. A written key counts as read. */
export class Footprint {
  readonly keys: Keys;
  readonly reads: Key[] = [];
  readonly writes = new Map<Key, unknown>();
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
    } else if (this.writes.has(key)) {
      return this.writes.get(key);
    }
    return this.#cells.get(key);
  }

  write(key: Key, value: unknown): void {
    this.read(key);
    this.writes.set(key, value);
  }
}
