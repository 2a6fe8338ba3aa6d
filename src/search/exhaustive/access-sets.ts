import type { Key } from '../../kernel/keys.ts';
import type { Renamings } from './renamings.ts';
import { ABSENT, PairMap } from './state-set.ts';

/** The number of the empty set. */
export const NO_ACCESS = 0;

/** The bits of a use. A write alone is an update that commutes with its like, so any other write is a read too. */
export const READ = 1;
export const WRITE = 2;

export type Use = readonly [cell: number, how: number];

export const labelOf = ({ family, scope, name }: Pick<Key, 'family' | 'scope' | 'name'>): string =>
  `${family.name}\n${scope}\n${name}`;

/**
 * Sets of reads and writes, each known by a small number. A search meets few distinct ones but joins them all the
 * time, so joins are remembered.
 */
export class AccessSets {
  /** By cell. */
  readonly labels: string[] = [];
  /** By number. Even words are the cells read, odd words the cells written. */
  readonly #bits: number[][] = [[]];
  readonly #numbers = new Map<string, number>([['', NO_ACCESS]]);
  readonly #joins = new PairMap();
  readonly #cells = new Map<string, number>();
  readonly #renamings: Renamings;
  /** By renaming, and then by cell. */
  readonly #renamedCells: Map<number, number>[];

  constructor(renamings: Renamings) {
    this.#renamings = renamings;
    this.#renamedCells = Array.from({ length: renamings.count }, () => new Map());
  }

  /** Numbers a cell by its label, which is the same in every thread. */
  cellOf(label: string): number {
    if (!this.#cells.has(label)) this.#cells.set(label, this.labels.push(label) - 1);
    return this.#cells.get(label) as number;
  }

  of(uses: Iterable<Use>): number {
    const bits: number[] = [];
    for (const [cell, how] of uses) {
      const word = (cell >>> 5) * 2;
      while (bits.length < word + 2) bits.push(0);
      if (how & READ) (bits[word] as number) |= 1 << cell;
      if (how & WRITE) (bits[word + 1] as number) |= 1 << cell;
    }
    return this.#numberOf(bits);
  }

  usesIn(set: number): Use[] {
    const bits = this.#bits[set] as number[];
    const uses: Use[] = [];
    for (let word = 0; word < bits.length; word += 2) {
      const [read, written] = [bits[word] as number, bits[word + 1] as number];
      for (let left = read | written; left !== 0; left &= left - 1) {
        const bit = 31 - Math.clz32(left & -left);
        uses.push([word * 16 + bit, ((read >>> bit) & 1) * READ + ((written >>> bit) & 1) * WRITE]);
      }
    }
    return uses;
  }

  renamed(renaming: number, set: number): number {
    if (renaming === 0) return set;
    return this.of(this.usesIn(set).map(([cell, how]) => [this.#renamedCell(renaming, cell), how]));
  }

  join(a: number, b: number): number {
    if (a === b || b === NO_ACCESS) return a;
    if (a === NO_ACCESS) return b;
    const known = this.#joins.get(a, b);
    if (known !== ABSENT) return known;
    const [first, second] = [this.#bits[a] as number[], this.#bits[b] as number[]];
    const [long, short] = first.length < second.length ? [second, first] : [first, second];
    return this.#joins.set(a, b, this.#numberOf(long.map((word, index) => word | (short[index] ?? 0))));
  }

  /** Whether one writes what the other reads. */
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

  #renamedCell(renaming: number, cell: number): number {
    const known = this.#renamedCells[renaming] as Map<number, number>;
    if (!known.has(cell)) {
      const [family, ...names] = (this.labels[cell] as string).split('\n');
      known.set(cell, this.cellOf([family, this.#renamings.rename(renaming, names.join('\n'))].join('\n')));
    }
    return known.get(cell) as number;
  }

  #numberOf(bits: number[]): number {
    const text = bits.join();
    const number = this.#numbers.get(text) ?? this.#bits.push(bits) - 1;
    this.#numbers.set(text, number);
    return number;
  }
}
