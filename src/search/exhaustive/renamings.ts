import { ordersWithin } from '../../base/lists.ts';

/** Sets of names that may be exchanged among themselves, such as the scheduler workers. */
export type Alike = readonly (readonly string[])[];

/** The work of a step grows with the number of renamings. */
const MOST_RENAMINGS = 48;

const factorial = (count: number): number => (count > 1 ? count * factorial(count - 1) : 1);

/** A name in two sets, such as that of a server called like a worker, could not turn into one thing. */
function disjoint(alike: Alike): Alike {
  const all = alike.flat();
  return alike.map((names) => names.filter((name) => all.indexOf(name) === all.lastIndexOf(name)));
}

/** The largest sets first, each cut down to what the limit still allows. */
function affordable(alike: Alike): Alike {
  let left = MOST_RENAMINGS;
  return alike
    .toSorted((a, b) => b.length - a.length)
    .map((names) => {
      const kept = names.filter((_, index) => factorial(index + 1) <= left);
      left = Math.floor(left / factorial(kept.length));
      return kept;
    })
    .filter((names) => names.length > 1);
}

/** Every way to exchange alike names, each known by a number. Number 0 changes nothing. */
export class Renamings {
  readonly count: number;
  /** `after[a][b]` does `b` and then `a`. */
  readonly after: readonly (readonly number[])[];
  readonly inverses: readonly number[];
  readonly #names: readonly string[];
  /** What each renaming makes of `#names`. */
  readonly #orders: readonly (readonly string[])[];
  readonly #anyName: RegExp;

  constructor(alike: Alike) {
    const sets = affordable(disjoint(alike));
    const names = sets.flat();
    const changes = (order: readonly string[]): number => order.filter((name, index) => name !== names[index]).length;
    // The simplest come first, so that the first to fail tells which names are to blame.
    const orders = ordersWithin(sets).sort((a, b) => changes(a) - changes(b));
    const numbers = new Map(orders.map((order, number) => [JSON.stringify(order), number]));
    this.count = orders.length;
    this.after = orders.map((second) =>
      orders.map((first) => numbers.get(JSON.stringify(first.map((name) => second[names.indexOf(name)]))) as number),
    );
    this.inverses = this.after.map((row) => row.indexOf(0));
    [this.#names, this.#orders] = [names, orders];
    const words = names.toSorted((a, b) => b.length - a.length).map((name) => name.replace(/\W/g, '\\$&'));
    this.#anyName = new RegExp(`(?<![\\w-])(?:${words.join('|')})(?![\\w-])`, 'g');
  }

  /** Exchanges the names where they stand as whole words. This is a guess, which `Symmetry` checks. */
  rename(renaming: number, text: string): string {
    if (renaming === 0) return text;
    return text.replace(this.#anyName, (name) => this.#orders[renaming]?.[this.#names.indexOf(name)] as string);
  }

  /** The names that a renaming changes. */
  movedBy(renaming: number): string[] {
    return this.#names.filter((name) => this.rename(renaming, name) !== name);
  }
}
