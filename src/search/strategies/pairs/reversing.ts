import type { Random } from '../../../base/random.ts';
import type { Kernel } from '../../../kernel/kernel.ts';
import type { Move, Pending } from '../../../kernel/pending.ts';
import type { World } from '../../../kernel/world.ts';
import type { Ordering } from '../../strategy.ts';
import type { Turn } from './lesson.ts';
import type { Reversal } from './orders.ts';

/** How readily a thread gives way before a step that may conflict: never, now and then, or always. */
const SWITCH_CHANCES = [0, 0.2, 1];

/**
 * Repeats an earlier run up to the first step of a pair, and holds that step's thread until the second has happened.
 * From there one thread runs at a time, and gives way only before a step that may conflict.
 */
export class Reversing implements Ordering {
  readonly #random: Random;
  readonly #kernel: Kernel;
  readonly #reversal: Reversal;
  readonly #first: Turn;
  readonly #second: Turn;
  #made = 0;
  /** How many more steps like the second its thread must take, since it may take several of that name. */
  #awaited = 0;
  #thread = '';
  #mustStay = false;
  #switchChance: number;

  constructor(random: Random, kernel: Kernel, reversal: Reversal) {
    const { turns, first, second } = reversal;
    this.#random = random;
    this.#kernel = kernel;
    this.#reversal = reversal;
    this.#first = turns[first] as Turn;
    this.#second = turns[second] as Turn;
    for (let index = first; index <= second; index++) if (this.#isLikeSecond(turns[index] as Turn)) this.#awaited++;
    this.#switchChance = random.pick(SWITCH_CHANCES);
  }

  repeat(world: World): Move | undefined {
    if (this.#made >= this.#reversal.first) return undefined;
    const { kind, what, item, option } = this.#reversal.turns[this.#made] as Turn;
    const pending =
      kind === 'fault' ? world.background.find((fault) => fault.what === what) : this.#kernel.due(world)[item];
    // A plugin that is not deterministic can take the move away. Its guard reports that.
    return pending?.options[option] && { pending, option: pending.options[option] };
  }

  choose({ pending }: World): Pending {
    if (this.#awaited > 0) return this.#overtaking(pending) ?? this.#freely(pending);
    return pending.length === 1 ? (pending[0] as Pending) : this.#freely(pending);
  }

  saw(taken: Pending): void {
    if (this.#made++ < this.#reversal.first || this.#awaited === 0) return;
    if (taken.kind === 'rest') this.#awaited = 0;
    else if (this.#isLikeSecond(taken) && --this.#awaited === 0) {
      // Either the held step follows at once, or the thread that overtook it gets further ahead.
      this.#thread = (this.#random.chance(0.5) ? this.#first : this.#second).thread;
      this.#mustStay = true;
    }
  }

  #isLikeSecond({ thread, what }: Pick<Turn, 'thread' | 'what'>): boolean {
    return thread === this.#second.thread && what === this.#second.what;
  }

  #overtaking(pending: readonly Pending[]): Pending | undefined {
    // A thread that cannot go on may be waiting for a third.
    const item = this.#anyOf(pending, this.#second.thread, true) ?? this.#anyOf(pending, this.#first.thread, false);
    if (!item) this.#awaited = 0;
    return item;
  }

  #freely(pending: readonly Pending[]): Pending {
    for (const item of pending) if (item.kind !== 'request' && this.#reversal.quiet.has(item.what)) return item;
    const stays = this.#mustStay || !this.#random.chance(this.#switchChance);
    this.#mustStay = false;
    const own = stays ? this.#anyOf(pending, this.#thread, true) : undefined;
    if (own) return own;
    const item = this.#random.pick(pending);
    this.#thread = item.thread;
    this.#switchChance = this.#random.pick(SWITCH_CHANCES);
    return item;
  }

  /** A random item of the thread, or with `isOwn` false, of any other. */
  #anyOf(pending: readonly Pending[], thread: string, isOwn: boolean): Pending | undefined {
    let chosen: Pending | undefined;
    let count = 0;
    for (const item of pending)
      if ((item.thread === thread) === isOwn && (++count === 1 || this.#random.below(count) === 0)) chosen = item;
    return chosen;
  }
}
