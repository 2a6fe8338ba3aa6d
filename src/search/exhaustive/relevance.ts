import type { Cells } from '../../kernel/footprint.ts';
import type { Key } from '../../kernel/keys.ts';
import { Resident, Table } from '../../kernel/roles.ts';
import type { Step } from '../../kernel/step.ts';
import { type ActorCell, RESTARTS } from '../../kernel/store.ts';
import { type AccessSets, labelOf, READ, type Use, WRITE } from './access-sets.ts';
import { keptOf } from './forgetting.ts';
import { type Taken, unsound } from './search.ts';

/** Narrows what a step reads and writes to the parts that can matter to another step. */
export class Relevance {
  readonly #sets: AccessSets;
  readonly #isOn: boolean;

  constructor(sets: AccessSets, isOn: boolean) {
    this.#sets = sets;
    this.#isOn = isOn;
  }

  mayForget({ family }: Key): boolean {
    return this.#isOn && family.forgettable;
  }

  /** Whether it is an actor of which a step may use less than the whole. */
  hasParts({ family }: Key): boolean {
    return this.#isOn && family instanceof Resident && (family.forgettable || family.watchedState !== undefined);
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
    const isDead = (key: Key): boolean => this.mayForget(key) && !cells.has(this.#sets.cellOf(labelOf(key)));
    // What such an actor asks for goes only into the dead field, but a restart resets the others too.
    const left =
      aside && isDead(aside)
        ? [...uses].filter(([key]) => key.family === RESTARTS).concat([[aside, WRITE]])
        : [...uses];
    return new Map(left.map(([key, how]) => [key, isDead(key) ? WRITE : how]));
  }
}
