import { Random } from '../base/random.ts';
import type { Move, Option, Pending } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import type { World } from '../kernel/world.ts';
import type { Pilot } from './play.ts';
import type { Ordering, SearchTarget, Strategy } from './strategy.ts';

/** How eager a run is to take a fault that is on offer. With 0 that fault is off, so that others get their turn. */
const FAULT_RATES = [0, 0, 0.1, 0.25, 0.5, 0.9];

/** Pilots one seeded run: the strategy orders the items, and the seed picks options and faults. */
export class Sampler implements Pilot {
  readonly ordering: Ordering;
  readonly #random: Random;
  readonly #target: SearchTarget;
  readonly #faultRates = new Map<string, number>();

  constructor(target: SearchTarget, strategy: Strategy, seed: number, run: number) {
    this.#random = new Random(seed, run);
    this.#target = target;
    this.ordering = strategy(this.#random, target, { seed, run });
  }

  next(world: World): Move {
    const repeated = this.ordering.repeat?.(world);
    if (repeated) return repeated;
    const strike = world.background.length > 0 ? this.strike(world) : undefined;
    if (strike) return strike;
    const { kernel } = this.#target;
    const pending = world.pending.length > 0 ? this.ordering.choose(world) : (kernel.due(world)[0] as Pending);
    return { pending, option: this.optionFor(world, pending) };
  }

  optionFor(world: World, pending: Pending): Option {
    const { options, ordinary } = pending;
    const fault = ordinary < options.length ? this.#fault(world, pending) : undefined;
    return fault ?? (options[ordinary === 1 ? 0 : this.#random.below(ordinary)] as Option);
  }

  saw(move: Move, step: Step, world: World): void {
    this.ordering.saw?.(move.pending, step, world, move.option);
  }

  #faultRateFor(budget: string): number {
    const faultRate = this.#faultRates.get(budget) ?? this.#random.pick(FAULT_RATES);
    this.#faultRates.set(budget, faultRate);
    return faultRate;
  }

  #fault(world: World, pending: Pending): Option | undefined {
    const faults = this.#target.kernel.optionsOf(world, pending).slice(pending.ordinary);
    if (faults.length === 0) return undefined;
    const fault = this.#random.pick(faults);
    return this.#random.chance(this.#faultRateFor(fault.budget as string)) ? fault : undefined;
  }

  /** A fault that may strike at any moment is spread over the steps of a phase, or comes just as it ends. */
  strike(world: World): Move | undefined {
    const moments = world.pending.length === 0 ? 4 : (this.#target.phaseSteps[world.rests - 1] ?? 1) / 2;
    for (const pending of world.background) {
      if (pending.kind === 'fault' && this.#random.chance(this.#faultRateFor(pending.what) / moments)) {
        return { pending, option: this.#random.pick(pending.options) };
      }
    }
    return undefined;
  }
}
