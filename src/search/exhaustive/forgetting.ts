import type { Cells } from '../../kernel/footprint.ts';
import type { Digest } from '../../kernel/interner.ts';
import type { Key } from '../../kernel/keys.ts';
import { Resident, Table } from '../../kernel/roles.ts';
import type { Step } from '../../kernel/step.ts';
import { ActorCell, RESTARTS } from '../../kernel/store.ts';
import { type AccessSets, labelOf, NO_ACCESS, READ, type Use, WRITE } from './access-sets.ts';
import { type Taken, unsound } from './search.ts';
import type { Symmetry } from './symmetry.ts';

export const NO_DIGEST: Digest = { high: 0, low: 0 };

/** What is kept of a forgettable cell. */
function keptOf({ family }: Key, value: unknown): string {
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

  mayForget({ family }: Key): boolean {
    return this.#isOn && family.forgettable;
  }

  /** Whether it is an actor of which a step may use less than the whole. */
  hasParts({ family }: Key): boolean {
    return this.#isOn && family instanceof Resident && (family.forgettable || family.watchedState !== undefined);
  }

  /** Takes what a step writes to forgettable cells out of its changes to the fingerprints. */
  leaveOut({ writes, values }: Step, before: Cells, changes: Int32Array): void {
    for (const [index, key] of writes.entries()) {
      if (!this.mayForget(key)) continue;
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

  /** The forgettable cells that some steps go by. `aside` is the actor whose business they are, if they are that. */
  recalledBy(taken: readonly Taken[], uses: ReadonlyMap<Key, number>, aside: Key | undefined): Key[] {
    const written = taken.flatMap(({ step }) => step.writes);
    if (aside && (written.some((key) => key !== aside) || taken.some(({ step }) => step.violations.length > 0)))
      unsound(`${aside.label} is forgettable, but changes more than itself`);
    const isRecalled = (key: Key): boolean =>
      key.family instanceof Table ? !written.includes(key) : taken.some(({ step }) => step.inspected.includes(key));
    return [...uses.keys()].filter((key) => this.mayForget(key) && key !== aside && isRecalled(key));
  }

  /** Whether an actor is in its watched state counts as a cell of its own, and so does what is kept of a forgettable one. */
  usesOfState(key: Key, { inspected, writes, values }: Step, before: Cells): Use[] {
    const { family } = key;
    if (!this.hasParts(key) || !(family instanceof Resident)) return [];
    const [kept, watched] = ['kept', 'watched'].map((part) => this.#sets.cellOf(`${part} ${labelOf(key)}`)) as [
      number,
      number,
    ];
    if (!inspected.includes(key)) return [[watched, READ]];
    const old = before.get(key) as ActorCell;
    const now = (values[writes.indexOf(key)] ?? old) as ActorCell;
    const isWatched = ({ snapshot }: ActorCell): boolean => snapshot.value === family.watchedState;
    const uses: Use[] = old.epoch !== now.epoch || isWatched(old) !== isWatched(now) ? [[watched, READ | WRITE]] : [];
    if (family.forgettable) uses.push([kept, keptOf(key, now) === keptOf(key, old) ? READ : READ | WRITE]);
    return uses;
  }

  /** Whether a dead cell is written may depend on its value, so it counts as written, in a way that commutes. */
  mattering(uses: ReadonlyMap<Key, number>, aside: Key | undefined, live: number): Map<Key, number> {
    const cells = new Set(this.#sets.usesIn(live).map(([cell]) => cell));
    const isDead = (key: Key): boolean => this.mayForget(key) && !cells.has(this.#numberOf(key));
    // What such an actor asks for goes only into the dead field, but a restart resets the others too.
    const left =
      aside && isDead(aside)
        ? [...uses].filter(([key]) => key.family === RESTARTS).concat([[aside, WRITE]])
        : [...uses];
    return new Map(left.map(([key, how]) => [key, isDead(key) ? WRITE : how]));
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
