import type { Random } from '../../base/random.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { Key } from '../../kernel/keys.ts';
import type { Option, Pending } from '../../kernel/pending.ts';
import { Handler } from '../../kernel/roles.ts';
import type { Step } from '../../kernel/step.ts';
import type { World } from '../../kernel/world.ts';
import type { Ordering, Strategy } from '../strategy.ts';
import { isCrowd } from './crowd.ts';

/** Monitors are left out, so that a seed gives the same run whichever properties are checked. */
function writesWhatItReads(writer: Step, reader: Step): boolean {
  for (let write = 0; write < writer.modelWrites; write++) {
    const at = reader.reads.indexOf(writer.writes[write] as Key);
    if (at >= 0 && at < reader.modelReads) return true;
  }
  return false;
}

function isPrivate({ reads, modelReads }: Step): boolean {
  return reads.every((key, index) => index >= modelReads || key.family instanceof Handler);
}

/**
 * Partial-order sampling (Yuan, Yang and Gu, CAV 2018): each item has a random priority, the highest happens, and
 * those that conflict with it draw again. Unlike in the paper, a step that touches only its own handler goes at once,
 * since long chains of those would otherwise decide the order.
 */
class PartialOrderSampling implements Ordering {
  readonly #random: Random;
  readonly #kernel: Kernel;
  readonly #known = new Map<Pending, { readonly step: Step; readonly priority: number }>();

  constructor(random: Random, kernel: Kernel) {
    this.#random = random;
    this.#kernel = kernel;
  }

  choose(world: World): Pending {
    let best = world.pending[0] as Pending;
    let bestPriority = -1;
    if (world.pending.length === 1) return best;
    if (isCrowd(world.pending)) {
      // Nearly every step would outdate hundreds of previews, so all items draw again.
      this.#known.clear();
      return this.#random.pick(world.pending);
    }
    for (const item of world.pending) {
      let known = this.#known.get(item);
      if (!known) {
        const step = this.#kernel.preview(world, item, item.options[0] as Option);
        if (isPrivate(step)) return item;
        known = { step, priority: this.#random.fraction() };
        this.#known.set(item, known);
      }
      if (known.priority > bestPriority) [best, bestPriority] = [item, known.priority];
    }
    return best;
  }

  saw(taken: Pending, step: Step): void {
    this.#known.delete(taken);
    if (isPrivate(step)) return;
    for (const [item, other] of this.#known) {
      if (writesWhatItReads(step, other.step) || writesWhatItReads(other.step, step)) this.#known.delete(item);
    }
  }
}

export const pos: Strategy = (random, { kernel }) => new PartialOrderSampling(random, kernel);
