import type { Step } from '../../kernel/step.ts';
import { unsound } from './search.ts';
import { ABSENT, StateSet } from './state-set.ts';

/** The number of the empty set. */
export const NO_ACCESS = 0;

/**
 * Sets of reads and writes, each known by a small number. A search meets few distinct ones but joins them all the
 * time, so joins are remembered.
 */
export class AccessSets {
  /** By number. Even words are the keys read, odd words the keys written. */
  readonly #bits: number[][] = [[]];
  readonly #numbers = new Map<string, number>([['', NO_ACCESS]]);
  readonly #joins = new StateSet();

  of(step: Step): number {
    const bits: number[] = [];
    for (const [offset, keys] of [step.reads, step.writes].entries()) {
      for (const { id } of keys) {
        const word = (id >>> 5) * 2;
        while (bits.length < word + 2) bits.push(0);
        bits[word + offset] = (bits[word + offset] as number) | (1 << id);
      }
    }
    for (let word = 0; word < bits.length; word += 2) {
      if ((bits[word + 1] as number) & ~(bits[word] as number)) unsound('a step wrote a key that it did not read');
    }
    return this.#numberOf(bits);
  }

  join(a: number, b: number): number {
    if (a === b || b === NO_ACCESS) return a;
    if (a === NO_ACCESS) return b;
    // Given the first half, the second determines `b`, and it spreads the pairs over the table.
    const mixed = Math.imul(b, 0x9e3779b1) ^ Math.imul(a, 0x85ebca6b);
    const low = mixed ^ (mixed >>> 15);
    const known = this.#joins.get(a, low);
    if (known !== ABSENT) return known;
    const [first, second] = [this.#bits[a] as number[], this.#bits[b] as number[]];
    const [long, short] = first.length < second.length ? [second, first] : [first, second];
    const joined = this.#numberOf(long.map((word, index) => word | (short[index] ?? 0)));
    this.#joins.add(a, low, joined);
    return joined;
  }

  /** Whether one writes what the other reads. A written key counts as read, so this covers two writes. */
  conflict(a: number, b: number): boolean {
    const first = this.#bits[a] as number[];
    const second = this.#bits[b] as number[];
    const length = Math.min(first.length, second.length);
    for (let word = 0; word < length; word += 2) {
      const reads = (first[word] as number) & (second[word + 1] as number);
      if (reads | ((first[word + 1] as number) & (second[word] as number))) return true;
    }
    return false;
  }

  #numberOf(bits: number[]): number {
    const text = bits.join();
    const number = this.#numbers.get(text) ?? this.#bits.push(bits) - 1;
    this.#numbers.set(text, number);
    return number;
  }
}
