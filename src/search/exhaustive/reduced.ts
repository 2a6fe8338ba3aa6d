import type { Kernel } from '../../kernel/kernel.ts';
import type { Move, Option, Pending } from '../../kernel/pending.ts';
import type { Step } from '../../kernel/step.ts';
import type { Draft } from '../../kernel/world.ts';
import { AccessSets, NO_ACCESS } from './access-sets.ts';
import type { Explorer, Observer } from './explorer.ts';
import { FutureStore } from './futures.ts';
import type { StateSet } from './state-set.ts';

const UNCHOSEN = 0;
const CHOSEN = 1;
const EXPLORED = 2;

/** One state on the path. Frames are reused, since the search makes millions. */
class Frame {
  items: Pending[] = [];
  /** For each item, all that it and its descendants touch in any run from here to the next rest. */
  futures: number[] = [];
  marks: number[] = [];
  isStored = false;
  index = -1;
  options: readonly Option[] = [];
  optionIndex = 0;
  step: Step | undefined = undefined;
}

/**
 * Exhaustive search with persistent sets (Godefroid, 1996), found by looking ahead. One item of a state is explored
 * to the end first. That reveals all that each other item can go on to touch, and only those whose future conflicts
 * with an explored step are tried first as well. Keeping these futures with each stored state is what makes dynamic
 * reduction sound with state caching, as in Yang, Chen, Gopalakrishnan and Kirby (SPIN 2008).
 *
 * Every run is then a reordering of an explored one, with the same steps reading the same values. Monitors run inside
 * the steps, so properties that are checked at every step are covered too. It relies on runs being finite.
 */
export class ReducedExplorer implements Explorer {
  readonly #kernel: Kernel;
  readonly #observer: Observer;
  readonly #world: Draft;
  readonly #trail: unknown[] = [];
  readonly #frames: Frame[] = [];
  readonly #store = new FutureStore();
  readonly #sets = new AccessSets();
  /** By access set: how often a step with it was explored, and how often that forced another choice. */
  readonly #tries: number[] = [];
  readonly #conflicts: number[] = [];
  #depth = -1;

  constructor(kernel: Kernel, observer: Observer) {
    this.#kernel = kernel;
    this.#observer = observer;
    this.#world = kernel.begin();
    this.#enter();
  }

  get states(): StateSet {
    return this.#store.states;
  }

  advance(work: number): boolean {
    for (let done = 0; done < work && this.#depth >= 0; done++) {
      const frame = this.#frames[this.#depth] as Frame;
      if (this.#pickNext(frame)) this.#descend(frame);
      else this.#leave(frame);
    }
    return this.#depth < 0;
  }

  #enter(): void {
    const world = this.#world;
    const frame = this.#frames[++this.#depth] ?? new Frame();
    this.#frames[this.#depth] = frame;
    const due = this.#kernel.due(world);
    const count = world.finished ? 0 : due.length + world.background.length;
    if (frame.items.length !== count) {
      frame.items = new Array(count);
      frame.futures = new Array(count);
      frame.marks = new Array(count);
    }
    const { items, futures, marks } = frame;
    for (let index = 0; index < count; index++) {
      items[index] = (index < due.length ? due[index] : world.background[index - due.length]) as Pending;
      futures[index] = NO_ACCESS;
      marks[index] = UNCHOSEN;
    }
    frame.optionIndex = frame.options.length;
    frame.index = -1;
    const first = world.pending.length > 0 ? this.#quietest(frame) : -1;
    // At rest nothing must happen before the next phase, so every fault is a choice of its own.
    const mayBeKnown = first < 0 || frame.isStored;
    frame.isStored = first < 0;
    if (mayBeKnown && this.#store.recall(world, items, futures)) frame.isStored = false;
    else if (world.finished) this.#observer.sawEnd(world);
    else if (first < 0) marks.fill(CHOSEN);
    else marks[first] = CHOSEN;
  }

  /** Any item would be sound. One that has never conflicted is likely to need no other, and its state no storing. */
  #quietest(frame: Frame): number {
    const { pending } = this.#world;
    let best = 0;
    let bestRate = Infinity;
    for (let index = pending.length - 1; index >= 0; index--) {
      const item = pending[index] as Pending;
      const set = this.#accessesOf(this.#kernel.preview(this.#world, item, item.options[0] as Option));
      const rate = (this.#conflicts[set] as number) / ((this.#tries[set] as number) + 1);
      if (rate < bestRate) {
        best = index;
        bestRate = rate;
        if (rate === 0) break;
      }
    }
    frame.isStored = bestRate > 0 || (pending[best] as Pending).options.length > 1;
    return best;
  }

  #pickNext(frame: Frame): boolean {
    if (++frame.optionIndex < frame.options.length) {
      frame.isStored = true;
      return true;
    }
    const index = frame.marks.indexOf(CHOSEN);
    if (index < 0) return false;
    if (frame.index >= 0) frame.isStored = true;
    frame.marks[index] = EXPLORED;
    frame.index = index;
    frame.options = this.#kernel.optionsOf(this.#world, frame.items[index] as Pending);
    frame.optionIndex = 0;
    return true;
  }

  #descend(frame: Frame): void {
    const pending = frame.items[frame.index] as Pending;
    const step = this.#kernel.preview(this.#world, pending, frame.options[frame.optionIndex] as Option);
    frame.step = step;
    if (step.violations.length > 0 || step.facts.length > 0) this.#observer.sawStep(step, this.#path);
    this.#world.commit(pending, step, this.#trail);
    this.#enter();
  }

  #leave(child: Frame): void {
    if (child.isStored) this.#store.remember(this.#world, child.items, child.futures);
    const frame = this.#frames[--this.#depth];
    if (!frame) return;
    const taken = frame.items[frame.index] as Pending;
    const step = frame.step as Step;
    this.#world.revert(taken, step, this.#trail);
    if (taken.kind === 'rest') return;

    const sets = this.#sets;
    const accesses = this.#accessesOf(step);
    const { items, futures, marks } = frame;
    let ownFuture = accesses;
    let hasConflict = false;
    for (let at = 0; at < child.items.length; at++) {
      const item = child.items[at] as Pending;
      const future = child.futures[at] as number;
      if (item === taken || step.sent.includes(item)) ownFuture = sets.join(ownFuture, future);
      for (let index = 0; index < items.length; index++) {
        if (items[index] !== item) continue;
        futures[index] = sets.join(futures[index] as number, future);
        if (item === taken || !sets.conflict(accesses, future)) continue;
        hasConflict = true;
        if (marks[index] === UNCHOSEN) marks[index] = CHOSEN;
      }
    }
    for (let index = 0; index < items.length; index++) {
      if (items[index] === taken) futures[index] = sets.join(futures[index] as number, ownFuture);
    }
    (this.#tries[accesses] as number)++;
    if (hasConflict) (this.#conflicts[accesses] as number)++;
  }

  #accessesOf(step: Step): number {
    if (step.searchOwner !== this) {
      step.searchOwner = this;
      step.searchTag = this.#sets.of(step);
      while (this.#tries.length <= step.searchTag) this.#conflicts[this.#tries.push(0) - 1] = 0;
    }
    return step.searchTag;
  }

  readonly #path = (): Move[] =>
    this.#frames.slice(0, this.#depth + 1).map(({ items, index, options, optionIndex }) => ({
      pending: items[index] as Pending,
      option: options[optionIndex] as Option,
    }));
}
