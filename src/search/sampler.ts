import { Random } from '../base/random.ts';
import type { Move, Option, Pending } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import type { World } from '../kernel/world.ts';
import type { Pilot } from './play.ts';
import type { Scheduler, Strategy, Terrain } from './strategy.ts';

/** How eager a run is to take a fault that is on offer. With 0 that fault is off, so that others get their turn. */
const APPETITES = [0, 0, 0.1, 0.25, 0.5, 0.9];

/** Pilots one seeded run: the strategy orders the items, and the seed picks options and faults. */
export class Sampler implements Pilot {
  readonly scheduler: Scheduler;
  readonly #dice: Random;
  readonly #terrain: Terrain;
  readonly #appetites = new Map<string, number>();

  constructor(terrain: Terrain, strategy: Strategy, seed: number, run: number) {
    this.#dice = new Random(seed, run);
    this.#terrain = terrain;
    this.scheduler = strategy(this.#dice, terrain);
  }

  next(world: World): Move {
    const strike = world.background.length > 0 ? this.strike(world) : undefined;
    if (strike) return strike;
    const { kernel } = this.#terrain;
    const pending = world.pending.length > 0 ? this.scheduler.choose(world) : (kernel.due(world)[0] as Pending);
    return { pending, option: this.optionFor(world, pending) };
  }

  optionFor(world: World, pending: Pending): Option {
    const { options, ordinary } = pending;
    const fault = ordinary < options.length ? this.#fault(world, pending) : undefined;
    return fault ?? (options[ordinary === 1 ? 0 : this.#dice.below(ordinary)] as Option);
  }

  saw(move: Move, step: Step, world: World): void {
    this.scheduler.saw?.(move.pending, step, world);
  }

  #appetiteFor(budget: string): number {
    const appetite = this.#appetites.get(budget) ?? this.#dice.pick(APPETITES);
    this.#appetites.set(budget, appetite);
    return appetite;
  }

  #fault(world: World, pending: Pending): Option | undefined {
    const faults = this.#terrain.kernel.optionsOf(world, pending).slice(pending.ordinary);
    if (faults.length === 0) return undefined;
    const fault = this.#dice.pick(faults);
    return this.#dice.chance(this.#appetiteFor(fault.budget as string)) ? fault : undefined;
  }

  /** A fault that may strike at any moment is spread over the steps of a phase, or comes just as it ends. */
  strike(world: World): Move | undefined {
    const moments = world.pending.length === 0 ? 4 : (this.#terrain.phaseSteps[world.rests - 1] ?? 1) / 2;
    for (const pending of world.background) {
      if (pending.kind === 'fault' && this.#dice.chance(this.#appetiteFor(pending.what) / moments)) {
        return { pending, option: this.#dice.pick(pending.options) };
      }
    }
    return undefined;
  }
}
