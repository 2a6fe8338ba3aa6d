const SLOT = 3;
const MAX_LOAD = 0.7;
export const ABSENT = -1;

/** Maps 64-bit fingerprints to small numbers, by open addressing in one typed array: 12 bytes a slot. */
export class StateSet {
  size = 0;
  #capacity = 1 << 12;
  /** High half, low half, and the value plus one, so that 0 marks a free slot. */
  #slots = new Int32Array(this.#capacity * SLOT);

  /** What the next growth will allocate, which a memory budget has to allow for. */
  get bytesToGrow(): number {
    return this.#slots.byteLength * 2;
  }

  get(high: number, low: number): number {
    return (this.#slots[this.#find(high, low) + 2] as number) - 1;
  }

  /** Returns whether the fingerprint was new. An old one keeps its value. */
  add(high: number, low: number, value: number): boolean {
    const at = this.#find(high, low);
    const slots = this.#slots;
    if (slots[at + 2] !== 0) return false;
    slots[at] = high;
    slots[at + 1] = low;
    slots[at + 2] = value + 1;
    if (++this.size > this.#capacity * MAX_LOAD) this.#grow();
    return true;
  }

  #find(high: number, low: number): number {
    const slots = this.#slots;
    const mask = this.#capacity - 1;
    for (let index = low & mask; ; index = (index + 1) & mask) {
      const at = index * SLOT;
      if (slots[at + 2] === 0 || (slots[at] === high && slots[at + 1] === low)) return at;
    }
  }

  #grow(): void {
    const old = this.#slots;
    this.#capacity *= 2;
    this.#slots = new Int32Array(this.#capacity * SLOT);
    for (let from = 0; from < old.length; from += SLOT) {
      if (old[from + 2] === 0) continue;
      const to = this.#find(old[from] as number, old[from + 1] as number);
      for (let field = 0; field < SLOT; field++) this.#slots[to + field] = old[from + field] as number;
    }
  }
}

/** Given `a` this determines `b`, and it spreads the pairs over a table. */
function spread(a: number, b: number): number {
  const mixed = Math.imul(b, 0x9e3779b1) ^ Math.imul(a, 0x85ebca6b);
  return mixed ^ (mixed >>> 15);
}

/** Remembers a small number for each pair of such. */
export class PairMap {
  readonly #values = new StateSet();

  get(a: number, b: number): number {
    return this.#values.get(a, spread(a, b));
  }

  /** Returns the value. */
  set(a: number, b: number, value: number): number {
    this.#values.add(a, spread(a, b), value);
    return value;
  }
}

/** The chance that two of this many states share a 64-bit fingerprint under some renaming, so that one was never explored. */
export function collisionChance(states: number, renamings = 1): number {
  return (states * states * renamings) / 2 ** 65;
}
