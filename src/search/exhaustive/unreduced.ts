import type { Kernel } from '../../kernel/kernel.ts';
import type { Move, Option, Pending } from '../../kernel/pending.ts';
import type { Step } from '../../kernel/step.ts';
import type { Draft } from '../../kernel/world.ts';
import { type ExhaustiveSearch, type Observer, requireLastingTable } from './search.ts';
import { StateSet } from './state-set.ts';

/** How a state on the path was left, and so where to go on when the search comes back to it. */
interface Departure {
  itemIndex: number;
  optionIndex: number;
  pending: Pending;
  option: Option;
  step: Step;
}

/** Visits every reachable state. It is the plain reference that the reduced search is tested and measured against. */
export class UnreducedSearch implements ExhaustiveSearch {
  readonly #states = new StateSet();
  readonly #kernel: Kernel;
  readonly #observer: Observer;
  readonly #world: Draft;
  readonly #trail: unknown[] = [];
  readonly #path: Departure[] = [];
  #itemIndex = 0;
  #optionIndex = 0;

  constructor(kernel: Kernel, observer: Observer) {
    requireLastingTable(kernel);
    this.#kernel = kernel;
    this.#observer = observer;
    this.#world = kernel.begin();
    this.#states.add(0, 0, 0);
  }

  get states(): number {
    return this.#states.size;
  }

  get bytesToGrow(): number {
    return this.#states.bytesToGrow;
  }

  advance(work: number): boolean {
    const kernel = this.#kernel;
    const world = this.#world;
    let itemIndex = this.#itemIndex;
    let optionIndex = this.#optionIndex;
    for (let done = 0; done < work; done++) {
      const due = kernel.due(world);
      const pending =
        itemIndex < due.length || world.finished ? due[itemIndex] : world.background[itemIndex - due.length];
      if (pending === undefined) {
        if (world.finished) this.#observer.sawEnd(world);
        const back = this.#path.pop();
        if (!back) return true;
        world.revert(back.pending, back.step, this.#trail);
        ({ itemIndex, optionIndex } = back);
        continue;
      }
      const options = kernel.optionsOf(world, pending);
      const option = options[optionIndex] as Option;
      if (++optionIndex >= options.length) {
        itemIndex++;
        optionIndex = 0;
      }
      const step = kernel.preview(world, pending, option);
      if (step.violations.length > 0 || step.facts.length > 0) this.#report(step, { pending, option });
      // The next fingerprint is known from the step, so a state that was seen before is never built.
      const high = (world.fingerprintHigh + step.deltaHigh) | 0;
      if (!this.#states.add(high, (world.fingerprintLow + step.deltaLow) | 0, 0)) continue;
      this.#path.push({ itemIndex, optionIndex, pending, option, step });
      world.commit(pending, step, this.#trail);
      itemIndex = 0;
      optionIndex = 0;
    }
    this.#itemIndex = itemIndex;
    this.#optionIndex = optionIndex;
    return false;
  }

  #report(step: Step, last: Move): void {
    this.#observer.sawStep(step, () => [...this.#path, last], this.#world);
  }
}
