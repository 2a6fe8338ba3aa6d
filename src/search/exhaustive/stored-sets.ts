import type { AccessSets, Use } from './access-sets.ts';
import type { Records } from './records.ts';
import type { Renamings } from './renamings.ts';
import { ABSENT, PairMap } from './state-set.ts';

/** Each thread numbers its access sets in its own way, so a record refers to one by the place of its description. */
export class StoredSets {
  readonly #records: Records;
  readonly #sets: AccessSets;
  readonly #inverses: readonly number[];
  readonly #placeBySet = new Map<number, number>();
  readonly #setByPlace = new Map<number, number>();
  readonly #placeByCell = new Map<number, number>();
  readonly #cellByPlace = new Map<number, number>();
  /** The same with a renaming on the way, as one look-up. */
  readonly #places = new PairMap();
  readonly #setsAt = new PairMap();

  constructor(records: Records, sets: AccessSets, { inverses }: Renamings) {
    this.#records = records;
    this.#sets = sets;
    this.#inverses = inverses;
  }

  /** The place of the renamed set. */
  placeOf(set: number, renaming: number): number {
    const known = this.#places.get(renaming, set);
    return known === ABSENT
      ? this.#places.set(renaming, set, this.#placeOfSet(this.#sets.renamed(renaming, set)))
      : known;
  }

  /** The set that the renaming turns into the one at this place. */
  setAt(place: number, renaming: number): number {
    const known = this.#setsAt.get(renaming, place);
    if (known !== ABSENT) return known;
    return this.#setsAt.set(
      renaming,
      place,
      this.#sets.renamed(this.#inverses[renaming] as number, this.#setAt(place)),
    );
  }

  #placeOfSet(set: number): number {
    let place = this.#placeBySet.get(set);
    if (place === undefined) {
      place = this.#store(this.#sets.usesIn(set).flatMap(([cell, how]) => [this.#placeOfCell(cell), how]));
      this.#placeBySet.set(set, place);
      this.#setByPlace.set(place, set);
    }
    return place;
  }

  #setAt(place: number): number {
    let set = this.#setByPlace.get(place);
    if (set === undefined) {
      const words = this.#listAt(place);
      const useAt = (at: number): Use => [this.#cellAt(words[at] as number), words[at + 1] as number];
      set = this.#sets.of(Array.from({ length: words.length / 2 }, (_, index) => useAt(index * 2)));
      this.#setByPlace.set(place, set);
    }
    return set;
  }

  #placeOfCell(cell: number): number {
    const place = this.#placeByCell.get(cell) ?? this.#store(Buffer.from(this.#sets.labels[cell] as string));
    this.#placeByCell.set(cell, place);
    return place;
  }

  #cellAt(place: number): number {
    const cell = this.#cellByPlace.get(place) ?? this.#sets.cellOf(Buffer.from(this.#listAt(place)).toString());
    this.#cellByPlace.set(place, cell);
    return cell;
  }

  #store(list: readonly number[] | Buffer): number {
    return this.#records.append([list.length, ...list]);
  }

  #listAt(place: number): number[] {
    const { words } = this.#records;
    return [...words.subarray(place + 1, place + 1 + (words[place] as number))];
  }
}
