import { hash } from 'node:crypto';
import type { Kernel } from '../../kernel/kernel.ts';
import type { Frame } from './frame.ts';
import type { Records } from './records.ts';
import type { ExhaustiveSearch, Observer } from './search.ts';
import { ABSENT } from './state-set.ts';
import type { Symmetry } from './symmetry.ts';
import type { Item } from './transactions.ts';
import { Walk, type WalkOptions } from './walk.ts';

interface BoundedOptions extends Pick<WalkOptions, 'maxSteps' | 'alike'> {
  readonly preemptions: number;
  readonly records: Records;
  readonly variant?: number;
}

/** What a state on the path has beyond its cells and items. */
interface Turn {
  /** The thread that took the last step, if it can take another. */
  readonly running: string | undefined;
  /** How many preemptions are left. */
  readonly left: number;
}

/**
 * Covers every order in which a thread that could go on is set aside for another only so many times (Musuvathi and
 * Qadeer, 2007). A fault that may strike at any moment has a budget of its own, so it costs nothing. There are no
 * persistent sets, as the order that one keeps may need more preemptions than one that it drops.
 */
export class BoundedSearch implements ExhaustiveSearch {
  readonly symmetry: Symmetry;
  readonly #walk: Walk;
  readonly #records: Records;
  readonly #variant: number;
  readonly #turns: Turn[] = [];
  readonly #salts = new Map<string | undefined, Int32Array>();
  #isDone = false;

  constructor(kernel: Kernel, observer: Observer, { preemptions, records, variant = 0, ...options }: BoundedOptions) {
    this.#walk = new Walk(kernel, observer, options);
    this.symmetry = this.#walk.symmetry;
    this.#records = records;
    this.#variant = variant;
    this.#enter(this.#walk.frame, undefined, preemptions);
  }

  get states(): number {
    return this.#records.states;
  }

  get stage(): string {
    return this.#walk.stage;
  }

  advance(work: number): boolean {
    const walk = this.#walk;
    for (let done = 0; done < work && !this.#isDone; done++) {
      const { frame } = walk;
      const turn = this.#turns[walk.depth] as Turn;
      if (frame.pickNext(walk, this.#variant)) {
        const { thread, background } = frame.way.pending;
        const preempts = !background && turn.running !== undefined && thread !== turn.running;
        this.#enter(walk.descend(), background ? turn.running : thread, turn.left - Number(preempts));
        continue;
      }
      if (frame.isWorthStoring) this.#remember(turn);
      if (walk.depth > 0) walk.ascend();
      else this.#isDone = true;
    }
    return this.#isDone;
  }

  #enter(frame: Frame, last: string | undefined, left: number): void {
    const pendingAt = (index: number): Item['pending'] => (frame.items[index] as Item).pending;
    const enabled = Array.from({ length: frame.count }, (_, index) => index).filter((index) => !frame.isQueued(index));
    const canGoOn = enabled.some((index) => pendingAt(index).thread === last && pendingAt(index).kind !== 'rest');
    const turn = { running: canGoOn ? last : undefined, left: frame.count > 0 ? left : 0 };
    this.#turns[this.#walk.depth] = turn;
    if (this.#isCovered(turn)) return;
    if (frame.count === 0 && this.#remember(turn)) this.#walk.tellEnd();
    for (const index of enabled) {
      const { thread, background } = pendingAt(index);
      if (left > 0 || !canGoOn || background || thread === last) frame.choose(index);
    }
  }

  #isCovered({ running, left }: Turn): boolean {
    const records = this.#records;
    for (let place = records.find(...this.#keyOf(running)); place !== ABSENT; place = records.after(place))
      if ((records.words[place] as number) >= left) return true;
    return false;
  }

  /** Returns false if the run is over, and another thread has stored its end meanwhile. */
  #remember({ running, left }: Turn): boolean {
    return this.#records.add(...this.#keyOf(running), [left], 1, this.#walk.frame.count === 0);
  }

  /** The least fingerprint of the state together with its running thread. */
  #keyOf(running: string | undefined): [high: number, low: number] {
    const { prints, depth } = this.#walk;
    const salts = this.#saltsOf(running);
    let [high, low] = [Infinity, 0];
    for (let renaming = 0; renaming < salts.length; renaming++) {
      const salted = prints.highAt(depth, renaming) ^ (salts[renaming] as number);
      if (salted < high) [high, low] = [salted, prints.lowAt(depth, renaming) ^ (salts[renaming] as number)];
    }
    return [high, low];
  }

  #saltsOf(thread: string | undefined): Int32Array {
    const { renamings } = this.#walk.symmetry;
    const saltOf = (_: unknown, renaming: number): number =>
      thread === undefined ? 0 : hash('sha1', renamings.rename(renaming, thread), 'buffer').readInt32LE();
    const salts = this.#salts.get(thread) ?? Int32Array.from({ length: renamings.count }, saltOf);
    this.#salts.set(thread, salts);
    return salts;
  }
}
