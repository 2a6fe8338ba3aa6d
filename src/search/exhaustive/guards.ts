import { LOCKS } from '../../kernel/actor-runtime.ts';
import type { Key } from '../../kernel/keys.ts';
import type { Lock } from '../../kernel/roles.ts';
import type { System } from '../../kernel/system.ts';
import { type AccessSets, labelOf, type Use } from './access-sets.ts';

/** The handler for which a step is taken. */
export interface Holder {
  readonly process: string;
  readonly locks: readonly Lock[];
}

/** The cells that one lock guards, each with its twin. */
export class Guard {
  readonly twins = new Map<number, number>();
  readonly #sets: AccessSets;
  readonly #behind: number[] = [];

  constructor(sets: AccessSets) {
    this.#sets = sets;
  }

  /** A future as it is for an item that has yet to take the lock. */
  behind(future: number): number {
    while (this.#behind.length <= future) this.#behind.push(-1);
    if (this.#behind[future] === -1) {
      const uses = this.#sets.usesIn(future);
      this.#behind[future] = this.#sets.of(uses.map(([cell, how]) => [this.twins.get(cell) ?? cell, how]));
    }
    return this.#behind[future] as number;
  }
}

/**
 * What others do only after they have taken a lock cannot overtake a step of its holder. So a guarded cell has a twin,
 * which stands for it in such futures, and which only those who do not hold the lock conflict with.
 */
export class Guards {
  readonly #sets: AccessSets;
  readonly #guardOf: System['guardOf'];
  readonly #guards = new Map<string, Guard>();

  constructor(sets: AccessSets, guardOf: System['guardOf']) {
    this.#sets = sets;
    this.#guardOf = guardOf;
  }

  of({ scope, name }: Pick<Key, 'scope' | 'name'>): Guard {
    const label = labelOf({ family: LOCKS, scope, name });
    const guard = this.#guards.get(label) ?? new Guard(this.#sets);
    this.#guards.set(label, guard);
    return guard;
  }

  /** The use of the key's twin that goes with a use of the key, unless its guard is held. */
  twinOf(key: Key, how: number, holder: Holder | undefined): Use[] {
    const guard = this.#guardOf?.(key);
    if (guard?.lock.slots !== 1) return [];
    const twin = this.#sets.cellOf(`behind ${labelOf(key)}`);
    this.of({ scope: guard.process, name: guard.lock.name }).twins.set(this.#sets.cellOf(labelOf(key)), twin);
    return guard.process === holder?.process && holder.locks.some(({ name }) => name === guard.lock.name)
      ? []
      : [[twin, how]];
  }
}
