import type { Kernel } from '../../kernel/kernel.ts';
import type { Move, Pending } from '../../kernel/pending.ts';
import { Refuted } from './assumptions.ts';
import type { Frame } from './frame.ts';
import { FutureStore } from './futures.ts';
import { Records } from './records.ts';
import type { ExhaustiveSearch, Observer } from './search.ts';
import type { Symmetry } from './symmetry.ts';
import type { Item, Transaction } from './transactions.ts';
import { Walk, type WalkOptions } from './walk.ts';

interface ReducedOptions extends WalkOptions {
  readonly records?: Records;
  /** The paths to the states to search from. By default that is the first state alone. */
  readonly starts?: readonly (readonly Move[])[];
  /** Searches that share their records each have another, so that they are seldom at work on the same state. */
  readonly variant?: number;
}

/**
 * Exhaustive search with persistent sets (Godefroid, 1996), found by looking ahead. One item of a state is explored
 * to the end first. That reveals all that each other item can go on to touch, and only those whose future conflicts
 * with an explored step are tried first as well. Keeping these futures with each stored state is what makes dynamic
 * reduction sound with state caching, as in Yang, Chen, Gopalakrishnan and Kirby (SPIN 2008).
 *
 * Every run is then a reordering of an explored one, with the same steps reading the same values. Monitors run inside
 * the steps, so properties that are checked at every step are covered too. Every run must be finite.
 */
export class ReducedSearch implements ExhaustiveSearch {
  readonly symmetry: Symmetry;
  readonly #walk: Walk;
  readonly #records: Records;
  readonly #store: FutureStore;
  readonly #starts: readonly (readonly Move[])[];
  readonly #variant: number;
  /** By access set: how often a transaction with it was explored, and how often it then had a conflict. */
  readonly #tries: number[] = [];
  readonly #conflicts: number[] = [];
  #begun = 0;
  /** The depth of the start that is being searched from, or `Infinity` between two. */
  #floor = Infinity;

  constructor(kernel: Kernel, observer: Observer, options: ReducedOptions = {}) {
    const { records = new Records(), starts = [[]], variant = 0 } = options;
    this.#walk = new Walk(kernel, observer, options);
    this.symmetry = this.#walk.symmetry;
    this.#records = records;
    this.#store = new FutureStore(records, this.#walk);
    this.#starts = variant % 2 === 0 ? starts : starts.toReversed();
    this.#variant = variant;
  }

  get states(): number {
    return this.#records.states;
  }

  get stage(): string {
    return this.#starts.length > 1 ? `at start ${this.#begun} of ${this.#starts.length}` : this.#walk.stage;
  }

  advance(work: number): boolean {
    const walk = this.#walk;
    for (let done = 0; done < work; done++) {
      const { frame } = walk;
      if (this.#floor === Infinity) {
        if (!this.#begin()) return true;
      } else if (frame.pickNext(walk, this.#variant)) this.#enter(walk.descend());
      else this.#leave(frame);
    }
    return false;
  }

  #begin(): boolean {
    const walk = this.#walk;
    const start = this.#starts[this.#begun];
    if (!start) return false;
    this.#begun++;
    walk.restart();
    for (const move of start) walk.follow(move);
    this.#floor = walk.depth;
    this.#enter(walk.frame);
    return true;
  }

  #enter(frame: Frame): void {
    const store = this.#store;
    if (frame.count === 0) {
      if (!store.recall() && store.remember()) this.#walk.tellEnd();
    } else if (frame.offersRest) {
      if (store.recall()) return;
      // At rest nothing has to happen before the next phase, so each fault is a choice of its own.
      frame.chooseAll();
      frame.isWorthStoring = true;
    } else {
      const first = this.#quietest(frame);
      // A state whose first step has never had a conflict or an option has never branched, so it was never stored.
      if (first >= 0) frame.choose(first);
      else if (!store.recall()) frame.choose(~first);
    }
  }

  /** Any item would be sound. The index of the one least likely to need another, complemented if it might. */
  #quietest(frame: Frame): number {
    let best = -1;
    let bestRate = Infinity;
    let awaited: Pending | undefined;
    for (let index = frame.count - 1; index >= 0; index--) {
      const item = frame.items[index] as Item;
      if (frame.isQueued(index) || item.pending.background) continue;
      const { accesses, awaits } = frame.firstOf(index, this.#walk);
      awaited ??= awaits;
      if (awaits) continue;
      const { probe } = accesses.all;
      const conflicts = probe < this.#conflicts.length ? (this.#conflicts[probe] as number) : 0;
      if (conflicts === 0) return item.ways.length === 1 ? index : ~index;
      // The business of an actor that is dead has no conflict, and the states after it are fewer.
      const rate = item.aside ? 0 : conflicts / (this.#tries[probe] as number);
      if (rate < bestRate) {
        best = index;
        bestRate = rate;
      }
    }
    // Only a deadlock leaves nothing to do, and a run has to queue to end in one.
    if (best < 0) throw new Refuted({ lock: (awaited as Pending).what });
    return ~best;
  }

  #leave(child: Frame): void {
    const walk = this.#walk;
    if (child.isWorthStoring) this.#store.remember();
    if (walk.depth === this.#floor) {
      this.#floor = Infinity;
      return;
    }
    const frame = walk.ascend();
    const { accesses } = frame.transaction as Transaction;
    const live = walk.sets.join(child.live, accesses.recalled);
    frame.live = walk.sets.join(frame.live, live);
    // Nothing can overtake a rest, so what lies beyond it would only enlarge the futures.
    if (frame.way.pending.kind === 'rest') return;
    const { probe } = accesses.all;
    while (this.#tries.length <= probe) this.#conflicts[this.#tries.push(0) - 1] = 0;
    (this.#tries[probe] as number)++;
    if (frame.learnFrom(child, accesses.given(live), walk.sets, walk)) (this.#conflicts[probe] as number)++;
  }
}
