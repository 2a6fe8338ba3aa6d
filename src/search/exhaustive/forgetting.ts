import type { Cells } from '../../kernel/footprint.ts';
import type { Digest } from '../../kernel/interner.ts';
import type { Key } from '../../kernel/keys.ts';
import { Resident } from '../../kernel/roles.ts';
import type { Step } from '../../kernel/step.ts';
import { ActorCell } from '../../kernel/store.ts';
import { type AccessSets, labelOf, NO_ACCESS } from './access-sets.ts';
import type { Symmetry } from './symmetry.ts';

export const NO_DIGEST: Digest = { high: 0, low: 0 };

/** What is kept of a forgettable cell. */
export function keptOf({ family }: Key, value: unknown): string {
  if (!(family instanceof Resident && value instanceof ActorCell)) return '';
  const { snapshot, epoch } = value;
  return JSON.stringify([
    snapshot.value,
    epoch,
    { ...(snapshot.context as object), [family.forgets as string]: undefined },
  ]);
}

/** A forgettable cell, with the digests of each value that it has held. */
interface Cell {
  readonly key: Key;
  readonly digests: Map<unknown, readonly Digest[]>;
}

/**
 * A forgettable cell is dead in a state from which no run reads it, which the search knows once it has explored that
 * state (as in RWset: Boonstoppel, Cadar and Engler, 2008). States that differ only in dead cells are one, and the
 * order of the writes to such a cell is not worth a choice.
 */
export class Forgetting {
  readonly #sets: AccessSets;
  readonly #symmetry: Symmetry;
  readonly #isOn: boolean;
  readonly #cells = new Map<number, Cell>();
  readonly #cellsBySet = new Map<number, readonly Cell[]>();

  constructor(sets: AccessSets, symmetry: Symmetry, isOn: boolean) {
    this.#sets = sets;
    this.#symmetry = symmetry;
    this.#isOn = isOn;
  }

  /** Takes what a step writes to forgettable cells out of its changes to the fingerprints. */
  leaveOut({ writes, values }: Step, before: Cells, changes: Int32Array): void {
    for (const [index, key] of writes.entries()) {
      if (!this.#isOn || !key.family.forgettable) continue;
      const cell = this.#cellOf(key);
      const old = this.#digestsOf(cell, before.get(key));
      for (const [renaming, now] of this.#digestsOf(cell, values[index]).entries()) {
        (changes[renaming * 2] as number) -= now.high - (old[renaming] as Digest).high;
        (changes[renaming * 2 + 1] as number) -= now.low - (old[renaming] as Digest).low;
      }
    }
  }

  /** What the live cells would add to the fingerprint of the renamed world. */
  digestOf(live: number, world: Cells, renaming: number): Digest {
    if (live === NO_ACCESS) return NO_DIGEST;
    let [high, low] = [0, 0];
    for (const cell of this.#cellsIn(live)) {
      const digest = this.#digestsOf(cell, world.get(cell.key))[renaming] as Digest;
      high = (high + digest.high) | 0;
      low = (low + digest.low) | 0;
    }
    return { high, low };
  }

  /** A cell that this search has never written holds its initial value, which adds nothing. */
  #cellsIn(set: number): readonly Cell[] {
    const cells = this.#cellsBySet.get(set) ?? this.#sets.usesIn(set).flatMap(([cell]) => this.#cells.get(cell) ?? []);
    this.#cellsBySet.set(set, cells);
    return cells;
  }

  #numberOf(key: Key): number {
    return this.#sets.cellOf(labelOf(key));
  }

  #cellOf(key: Key): Cell {
    const known = this.#cells.get(this.#numberOf(key));
    if (known) return known;
    const cell = { key, digests: new Map() };
    this.#cells.set(this.#numberOf(key), cell);
    this.#cellsBySet.clear();
    return cell;
  }

  #digestsOf({ key, digests }: Cell, value: unknown): readonly Digest[] {
    let known = digests.get(value);
    if (!known) {
      known = this.#symmetry.digestsOf(key, value, (each) => keptOf(key, each));
      digests.set(value, known);
    }
    return known;
  }
}
