import type { Key } from '../../kernel/keys.ts';
import { type AccessSets, labelOf, NO_ACCESS, READ, type Use } from './access-sets.ts';
import type { Guard, Guards, Holder } from './guards.ts';
import type { Relevance } from './relevance.ts';
import type { Trial } from './trial.ts';

/** What a transaction touches, as far as it matters. */
export interface Touch {
  /** What it adds to its item's future. */
  readonly own: number;
  /** What the futures of others are tested against. */
  readonly probe: number;
}

/** A transaction's reads and writes as access sets. */
export class Accesses {
  /** The forgettable cells that it goes by. */
  readonly recalled: number;
  /** That of the lock with which it begins. */
  readonly guard: Guard | undefined;
  /** Everything, whether it is dead or not. */
  readonly all: Touch;
  readonly #byLive: Map<number, Touch> | undefined;
  readonly #workOut: ((live: number) => Touch) | undefined;

  constructor(
    { uses, usesOfStates, taken, acquires }: Trial,
    aside: Key | undefined,
    holder: Holder | undefined,
    sets: AccessSets,
    relevance: Relevance,
    guards: Guards,
  ) {
    const numbered = ([key, how]: readonly [Key, number]): Use => [sets.cellOf(labelOf(key)), how];
    const touchOf = (left: ReadonlyMap<Key, number>): Touch => {
      const own = [...[...left].map(numbered), ...usesOfStates];
      const twins = [...left].flatMap(([key, how]) => guards.twinOf(key, how, holder));
      return { own: sets.of(own), probe: sets.of([...own, ...twins]) };
    };
    const mayForget = aside !== undefined || [...uses.keys()].some((key) => relevance.mayForget(key));
    this.all = touchOf(uses);
    this.guard = acquires && guards.of(acquires);
    this.recalled = mayForget
      ? sets.of(relevance.recalledBy(taken, uses, aside).map((key) => numbered([key, READ])))
      : NO_ACCESS;
    this.#byLive = mayForget ? new Map() : undefined;
    this.#workOut = mayForget ? (live) => touchOf(relevance.mattering(uses, aside, live)) : undefined;
  }

  /** What matters if only these forgettable cells are still to be read. */
  given(live: number): Touch {
    if (!this.#byLive || !this.#workOut) return this.all;
    let touch = this.#byLive.get(live);
    if (!touch) {
      touch = this.#workOut(live);
      this.#byLive.set(live, touch);
    }
    return touch;
  }
}
