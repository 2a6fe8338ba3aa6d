import type { Kernel } from '../../kernel/kernel.ts';
import type { Move, Option, Pending } from '../../kernel/pending.ts';
import type { Step } from '../../kernel/step.ts';
import type { Draft } from '../../kernel/world.ts';
import { StepLimitError } from '../play.ts';
import { AccessSets } from './access-sets.ts';
import { Frame } from './frame.ts';
import { FutureStore } from './futures.ts';
import { type ExhaustiveSearch, type Midst, type Observer, requireLastingTable, unsound } from './search.ts';
import { StateSet } from './state-set.ts';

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
  readonly #kernel: Kernel;
  readonly #observer: Observer;
  readonly #world: Draft;
  readonly #trail: unknown[] = [];
  readonly #frames: Frame[] = [];
  readonly #store = new FutureStore();
  readonly #sets = new AccessSets();
  /** By access set: how often a step with it was explored, and how often it then had a conflict. */
  readonly #tries: number[] = [];
  readonly #conflicts: number[] = [];
  readonly #maxSteps: number;
  #depth = -1;

  constructor(kernel: Kernel, observer: Observer, maxSteps = Infinity, from?: Midst) {
    requireLastingTable(kernel);
    this.#maxSteps = maxSteps;
    this.#kernel = kernel;
    this.#observer = observer;
    this.#world = from?.world.draft() ?? kernel.begin();
    this.#enter(undefined, from?.queued);
  }

  get states(): StateSet {
    return this.#store.states;
  }

  advance(work: number): boolean {
    for (let done = 0; done < work && this.#depth >= 0; done++) {
      const frame = this.#frames[this.#depth] as Frame;
      if (frame.pickNext(this.#kernel, this.#world)) this.#descend(frame);
      else this.#leave(frame);
    }
    return this.#depth < 0;
  }

  #enter(parent: Frame | undefined, queued?: readonly Pending[]): void {
    const world = this.#world;
    const frame = this.#frames[++this.#depth] ?? this.#deepen();
    frame.reset(this.#kernel.due(world), world, parent);
    if (queued) frame.startWith(queued);
    if (world.pending.length > 0) {
      const first = this.#quietest();
      // A state whose first step has never had a conflict or an option has never branched, so it was never stored.
      if (first >= 0) frame.choose(first);
      else if (!this.#store.recall(world, frame)) frame.choose(~first);
    } else if (!this.#store.recall(world, frame)) {
      // At rest nothing has to happen before the next phase, so each fault is a choice of its own.
      frame.chooseAll();
      frame.isWorthStoring = true;
      if (world.finished) this.#observer.sawEnd(world);
    }
  }

  /** A run without end would take the search ever deeper, so this is the place to notice one. */
  #deepen(): Frame {
    const depth = this.#depth;
    if (depth > this.#maxSteps) throw new StepLimitError(`a run passed the limit of ${this.#maxSteps} steps`);
    const isPowerOfTwo = (depth & (depth - 1)) === 0;
    if (isPowerOfTwo) this.#refuseCycle();
    const frame = new Frame();
    this.#frames.push(frame);
    return frame;
  }

  #refuseCycle(): void {
    const onPath = new StateSet();
    let [high, low] = [0, 0];
    for (const { step, pending } of this.#frames) {
      high = (high + (step as Step).deltaHigh) | 0;
      low = (low + (step as Step).deltaLow) | 0;
      if (!onPath.add(high, low, 0)) unsound(`a run can go round for ever, through "${pending.what}"`);
    }
  }

  /** Any item would be sound. The index of the one least likely to need another, complemented if it might. */
  #quietest(): number {
    const { pending } = this.#world;
    let best = 0;
    let bestRate = Infinity;
    for (let index = pending.length - 1; index >= 0; index--) {
      const item = pending[index] as Pending;
      const set = this.#accessesOf(this.#kernel.preview(this.#world, item, item.options[0] as Option));
      const conflicts = this.#conflicts[set] as number;
      if (conflicts === 0) return item.options.length === 1 ? index : ~index;
      const rate = conflicts / (this.#tries[set] as number);
      if (rate < bestRate) {
        best = index;
        bestRate = rate;
      }
    }
    return ~best;
  }

  #descend(frame: Frame): void {
    const step = this.#kernel.preview(this.#world, frame.pending, frame.option);
    frame.step = step;
    if (step.violations.length > 0 || step.facts.length > 0 || this.#observer.seesEveryStep)
      this.#observer.sawStep(step, this.#path, this.#world);
    this.#world.commit(frame.pending, step, this.#trail);
    this.#enter(frame);
  }

  #leave(child: Frame): void {
    if (child.isWorthStoring) this.#store.remember(this.#world, child);
    if (--this.#depth < 0) return;
    const frame = this.#frames[this.#depth] as Frame;
    const step = frame.step as Step;
    this.#world.revert(frame.pending, step, this.#trail);
    // Nothing can overtake a rest, so what lies beyond it would only enlarge the futures.
    if (frame.pending.kind === 'rest') return;
    const accesses = this.#accessesOf(step);
    (this.#tries[accesses] as number)++;
    if (frame.learnFrom(child, accesses, this.#sets, this.#holdersOf)) (this.#conflicts[accesses] as number)++;
  }

  #accessesOf(step: Step): number {
    if (step.searchOwner !== this) {
      step.searchOwner = this;
      step.searchTag = this.#sets.of(step);
      while (this.#tries.length <= step.searchTag) this.#conflicts[this.#tries.push(0) - 1] = 0;
    }
    return step.searchTag;
  }

  readonly #holdersOf = (grant: Pending): readonly string[] => this.#kernel.holdersBefore(this.#world, grant);

  readonly #path = (): Move[] =>
    this.#frames.slice(0, this.#depth + 1).map(({ pending, option }) => ({ pending, option }));
}
