import type { Kernel } from '../../kernel/kernel.ts';
import type { Key } from '../../kernel/keys.ts';
import type { Pending } from '../../kernel/pending.ts';
import type { Situation, Step } from '../../kernel/step.ts';
import type { World } from '../../kernel/world.ts';

type Change = Pick<Step, 'writes' | 'values' | 'waiting'>;

/** The cells of the state that a depth-first search is in. Its frames hold the items. */
export class Board implements Situation {
  rests: number;
  waiting: number;
  readonly #cells: unknown[] = [];
  readonly #trail: unknown[] = [];

  constructor(kernel: Kernel, from: World) {
    ({ rests: this.rests, waiting: this.waiting } = from);
    for (const key of kernel.keys) this.#put(key, from.get(key));
  }

  get(key: Key): unknown {
    const value = key.id < this.#cells.length ? this.#cells[key.id] : undefined;
    return value === undefined ? key.initial : value;
  }

  touchedKeys(): null {
    return null;
  }

  commit({ kind }: Pending, { writes, values, waiting }: Change): void {
    for (let index = 0; index < writes.length; index++)
      this.#trail.push(this.#put(writes[index] as Key, values[index]));
    this.waiting += waiting;
    if (kind === 'rest') this.rests++;
  }

  revert({ kind }: Pending, { writes, waiting }: Change): void {
    for (let index = writes.length - 1; index >= 0; index--) this.#cells[(writes[index] as Key).id] = this.#trail.pop();
    this.waiting -= waiting;
    if (kind === 'rest') this.rests--;
  }

  /** Returns what was there. */
  #put({ id }: Key, value: unknown): unknown {
    const cells = this.#cells;
    while (cells.length <= id) cells.push(undefined);
    const old = cells[id];
    cells[id] = value;
    return old;
  }
}
