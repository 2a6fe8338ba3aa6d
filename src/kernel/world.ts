import type { Key } from './keys.ts';
import type { Pending } from './pending.ts';
import type { Situation, Step } from './step.ts';
import { Vector } from './vector.ts';

/** The state of a whole system between two steps. It never changes: a step gives a new one. */
export interface World extends Situation {
  /** What must still happen before the system is at rest: oldest first, unless there are hundreds. */
  readonly pending: readonly Pending[];
  readonly background: readonly Pending[];
  /** How many actors wait for something. */
  readonly waiting: number;
  /** Whether the system has come to rest with no phase left to issue. */
  readonly finished: boolean;
  readonly fingerprintHigh: number;
  readonly fingerprintLow: number;
  /** A private copy to step in place. It shares structure, so it costs only what is in flight. */
  draft(): Draft;
}

interface Written {
  readonly keys: readonly Key[];
  readonly earlier: Written | null;
}

/** A longer list gives up its order, so that taking an item out moves no other. */
const MOST_KEPT_IN_ORDER = 300;

function remove(items: Pending[], item: Pending): number {
  const index = items.indexOf(item);
  if (index < 0) throw new Error(`"${item.what}" is not pending`);
  if (items.length > MOST_KEPT_IN_ORDER) items[index] = items.at(-1) as Pending;
  // Most lists hold a few items, for which `splice` costs several times this loop.
  else for (let next = index + 1; next < items.length; next++) items[next - 1] = items[next] as Pending;
  items.pop();
  return index;
}

function insert(items: Pending[], index: number, item: Pending): void {
  const last = items.push(item) - 1;
  if (items.length > MOST_KEPT_IN_ORDER) items[last] = items[index] as Pending;
  else for (let next = last; next > index; next--) items[next] = items[next - 1] as Pending;
  items[index] = item;
}

interface Shape {
  readonly phaseCount: number;
  readonly tracksWrites: boolean;
}

/** A world that its one owner steps in place, for runs that never look back. */
export class Draft implements World {
  pending: Pending[] = [];
  background: Pending[] = [];
  rests = 0;
  waiting = 0;
  finished = false;
  fingerprintHigh = 0;
  fingerprintLow = 0;
  readonly #cells: Vector;
  readonly #shape: Shape;
  #written: Written | null = null;

  constructor(shape: Shape, cells: Vector = new Vector()) {
    this.#shape = shape;
    this.#cells = cells;
  }

  get(key: Key): unknown {
    const value = this.#cells.get(key.id);
    return value === undefined ? key.initial : value;
  }

  touchedKeys(): readonly Key[] | null {
    if (!this.#shape.tracksWrites) return null;
    const keys = new Set<Key>();
    for (let link = this.#written; link; link = link.earlier) for (const key of link.keys) keys.add(key);
    return [...keys];
  }

  draft(): Draft {
    const copy = new Draft(this.#shape, this.#cells.fork());
    copy.pending = this.pending.slice();
    copy.background = this.background.slice();
    copy.rests = this.rests;
    copy.waiting = this.waiting;
    copy.finished = this.finished;
    copy.fingerprintHigh = this.fingerprintHigh;
    copy.fingerprintLow = this.fingerprintLow;
    copy.#written = this.#written;
    return copy;
  }

  add(item: Pending): void {
    (item.background ? this.background : this.pending).push(item);
    if (!item.background) this.finished = false;
  }

  /** Writes outside any step, which no fingerprint or replay covers. */
  put(key: Key, value: unknown): void {
    this.#cells.swap(key.id, value);
  }

  /** Empties these cells, and keeps the other written keys once each. */
  erase(keys: ReadonlySet<Key>): void {
    for (const key of keys) this.put(key, undefined);
    const touched = this.touchedKeys();
    this.#written = touched && { keys: touched.filter((key) => !keys.has(key)), earlier: null };
  }

  /** With a `trail`, what is overwritten is pushed onto it, so that `revert` can take the step back. */
  commit(taken: Pending, step: Step, trail?: unknown[]): void {
    trail?.push(this.#written);
    if (taken.kind === 'rest') {
      this.finished = this.rests++ >= this.#shape.phaseCount;
      this.#written = null;
    } else {
      const index = remove(taken.background ? this.background : this.pending, taken);
      trail?.push(index);
      // A list that has grown has room to spare, and this one is kept until the next rest.
      if (this.#shape.tracksWrites) this.#written = { keys: step.writes.slice(), earlier: this.#written };
    }
    const { writes, values, sent } = step;
    for (let index = 0; index < writes.length; index++) {
      const old = this.#cells.swap((writes[index] as Key).id, values[index]);
      trail?.push(old);
    }
    for (let index = 0; index < sent.length; index++) this.add(sent[index] as Pending);
    this.waiting += step.waiting;
    this.fingerprintHigh = (this.fingerprintHigh + step.deltaHigh) | 0;
    this.fingerprintLow = (this.fingerprintLow + step.deltaLow) | 0;
  }

  revert(taken: Pending, step: Step, trail: unknown[]): void {
    const { writes, sent } = step;
    this.waiting -= step.waiting;
    this.fingerprintHigh = (this.fingerprintHigh - step.deltaHigh) | 0;
    this.fingerprintLow = (this.fingerprintLow - step.deltaLow) | 0;
    for (let index = 0; index < sent.length; index++)
      ((sent[index] as Pending).background ? this.background : this.pending).pop();
    for (let index = writes.length - 1; index >= 0; index--) this.#cells.swap((writes[index] as Key).id, trail.pop());
    if (taken.kind === 'rest') this.rests--;
    else insert(taken.background ? this.background : this.pending, trail.pop() as number, taken);
    this.#written = trail.pop() as Written | null;
    this.finished = false;
  }
}
