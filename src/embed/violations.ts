import type { Pending } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import type { Monitor, Violation } from '../kernel/system.ts';

/** Tells new violations from those that last, which a monitor reports each time that it looks. */
export class Violations {
  /** By property and message, the last step that reported it. */
  readonly #told = new Map<string, Map<string, number>>();
  readonly #ofWholeCloud: readonly Monitor[];

  /** A monitor of the whole cloud shows by its silence that the cloud has healed. The others look only at a part. */
  constructor(ofWholeCloud: readonly Monitor[]) {
    this.#ofWholeCloud = ofWholeCloud;
  }

  newIn({ violations, writes }: Step, { kind }: Pending, number: number): Violation[] {
    for (const { name, atRest, watches = [] } of this.#ofWholeCloud) {
      if (!this.#told.has(name) || violations.some(({ property }) => property === name)) continue;
      const hasLooked = atRest ? kind === 'rest' : writes.some(({ family }) => watches.some((each) => each === family));
      if (hasLooked) this.#told.delete(name);
    }
    return violations.filter(({ property, message, isGoal }) => {
      if (isGoal) return false;
      const told = this.#told.get(property) ?? new Map<string, number>();
      const isNew = !told.has(message);
      this.#told.set(property, told.set(message, number));
      return isNew;
    });
  }

  /** The latest of each property stays, or a short record would have a lasting one told again and again. */
  forgetBefore(step: number): void {
    for (const told of this.#told.values()) {
      const latest = [...told.values()].reduce((a, b) => Math.max(a, b));
      for (const [message, last] of told) if (last < Math.min(step, latest)) told.delete(message);
    }
  }
}
