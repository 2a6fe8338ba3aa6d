import type { AnyTable, Role } from './roles.ts';

/** One cell of the world: a record, an actor, a lock or a budget. Footprints are lists of keys. */
export class Key {
  readonly id: number;
  readonly family: AnyTable | Role;
  readonly name: string;
  /** The process, for an actor or a lock. */
  readonly scope: string;
  /** What the cell holds until it is written. */
  readonly initial: unknown;
  /** The last step that read this key, so that a footprint lists it once without a set. */
  lastReadIn = -1;
  /** Its place among the writes of the last step that wrote it, so that a footprint finds it without a map. */
  lastWrittenAt = 0;

  constructor(id: number, family: AnyTable | Role, name: string, scope: string, initial: unknown) {
    this.id = id;
    this.family = family;
    this.name = name;
    this.scope = scope;
    this.initial = initial;
  }

  get label(): string {
    return `${this.scope === '' ? '' : `${this.scope}/`}${this.family.name}(${this.name})`;
  }
}

/** Hands out one key for each family, scope and name, numbered in order of first use. */
export class Keys {
  readonly #byFamily = new Map<AnyTable | Role, Map<string, Map<string, Key>>>();
  readonly #initial: (family: AnyTable | Role, name: string, scope: string) => unknown;
  readonly #freeIds: number[] = [];
  #count = 0;

  constructor(initial: (family: AnyTable | Role, name: string, scope: string) => unknown) {
    this.#initial = initial;
  }

  of(family: AnyTable | Role, name: string, scope = ''): Key {
    return this.#byFamily.get(family)?.get(scope)?.get(name) ?? this.#create(family, name, scope);
  }

  /** Its number goes to a later key, so no world may still have a value under it. */
  drop({ id, family, name, scope }: Key): void {
    if (this.#byFamily.get(family)?.get(scope)?.delete(name)) this.#freeIds.push(id);
  }

  *[Symbol.iterator](): Iterator<Key> {
    for (const byScope of this.#byFamily.values()) for (const byName of byScope.values()) yield* byName.values();
  }

  #create(family: AnyTable | Role, name: string, scope: string): Key {
    const byScope = this.#byFamily.get(family) ?? new Map<string, Map<string, Key>>();
    const byName = byScope.get(scope) ?? new Map<string, Key>();
    const key = new Key(this.#freeIds.pop() ?? this.#count++, family, name, scope, this.#initial(family, name, scope));
    this.#byFamily.set(family, byScope.set(scope, byName.set(name, key)));
    return key;
  }
}
