import type { Kernel } from '../../kernel/kernel.ts';
import type { Move, Pending } from '../../kernel/pending.ts';
import { StepLimitError } from '../play.ts';
import { AccessSets } from './access-sets.ts';
import { Board } from './board.ts';
import { Fingerprints } from './fingerprints.ts';
import { Forgetting } from './forgetting.ts';
import { Frame, type Surroundings } from './frame.ts';
import { LockPolicy } from './locks.ts';
import { Relevance } from './relevance.ts';
import type { Alike } from './renamings.ts';
import { type Midst, type Observer, requireLastingTable, unsound } from './search.ts';
import { StateSet } from './state-set.ts';
import { Symmetry } from './symmetry.ts';
import { type Item, type Transaction, Transactions, type Way } from './transactions.ts';

export interface WalkOptions {
  readonly maxSteps?: number;
  readonly from?: Midst;
  readonly alike?: Alike;
  /** By default every request for a lock queues. */
  readonly locks?: LockPolicy;
  /** Lets it pass over steps that change no outcome or violation: those of dead cells, and other orders of updates that commute. */
  readonly forOutcomesOnly?: boolean;
}

/** The path of a depth-first search, which goes down and up by whole transactions and tells an observer of them. */
export class Walk implements Surroundings {
  readonly board: Board;
  readonly prints: Fingerprints;
  readonly symmetry: Symmetry;
  readonly sets: AccessSets;
  readonly forgetting: Forgetting;
  /** Those beyond `depth` are kept only to be used again. */
  readonly frames: Frame[] = [new Frame()];
  depth = 0;
  readonly #kernel: Kernel;
  readonly #observer: Observer;
  readonly #transactions: Transactions;
  readonly #maxSteps: number;
  /** The least depth to which it has come back up. */
  #highest = Infinity;

  constructor(kernel: Kernel, observer: Observer, options: WalkOptions) {
    const { maxSteps = Infinity, from, alike = [], locks = new LockPolicy([], []), forOutcomesOnly = false } = options;
    requireLastingTable(kernel);
    const world = from?.world ?? kernel.begin();
    const symmetry = new Symmetry(kernel, alike);
    const sets = new AccessSets(symmetry.renamings);
    const forgetting = new Forgetting(sets, symmetry, forOutcomesOnly);
    const relevance = new Relevance(sets, forOutcomesOnly);
    const commutes = forOutcomesOnly ? kernel.system.commutes : undefined;
    this.board = new Board(kernel, world);
    this.prints = new Fingerprints(symmetry.renamings.count);
    [this.symmetry, this.sets, this.forgetting] = [symmetry, sets, forgetting];
    [this.#kernel, this.#observer, this.#maxSteps] = [kernel, observer, maxSteps];
    this.#transactions = new Transactions({ kernel, symmetry, locks, forgetting, relevance, commutes }, sets);
    if (world.finished) return;
    for (const item of [...world.pending, ...world.background]) this.frame.add(this.#transactions.itemOf(item), false);
    for (const grant of from?.queued ?? []) this.frame.add(this.#transactions.itemOf(grant), true);
    this.#offerRest(this.frame);
  }

  /** That of the present state. It has no item once the run is over. */
  get frame(): Frame {
    return this.frames[this.depth] as Frame;
  }

  /** No share can be given, as the states that are left are not known. */
  get stage(): string {
    return `backed up to step ${this.path(Math.min(this.#highest, this.depth)).length}`;
  }

  waysOf({ pending, ways }: Item): readonly Way[] {
    const options = this.#kernel.optionsOf(this.board, pending);
    return options.length === ways.length ? ways : ways.filter(({ option }) => options.includes(option));
  }

  transactionOf(way: Way): Transaction {
    return this.#transactions.of(way, this.board);
  }

  holdersOf(grant: Pending): readonly string[] {
    return this.#kernel.holdersBefore(this.board, grant);
  }

  /** Takes the frame's picked way. */
  descend(transaction: Transaction = this.frame.picked(this)): Frame {
    const parent = this.frame;
    const { pending } = parent.way;
    parent.transaction = transaction;
    if (!transaction.isTold) transaction.isTold = this.#tell(transaction);
    this.board.commit(pending, transaction);
    const frame = this.frames[++this.depth] ?? this.#deepen();
    this.prints.descend(this.depth, transaction.changes);
    frame.clear();
    if (pending.kind === 'rest' && this.board.rests > this.#kernel.system.phases.length) return frame;
    frame.follow(parent);
    this.#offerRest(frame);
    return frame;
  }

  /** Takes one step, and joins none to it. */
  follow(move: Move): void {
    this.frame.pick(move);
    this.descend(this.#transactions.single(move, this.board));
  }

  ascend(): Frame {
    const frame = this.frames[--this.depth] as Frame;
    this.board.revert(frame.way.pending, frame.transaction as Transaction);
    if (this.depth < this.#highest) this.#highest = this.depth;
    return frame;
  }

  /** Goes back to the first state, as it was before anything was chosen. */
  restart(): Frame {
    while (this.depth > 0) this.ascend();
    this.frame.unchoose();
    return this.frame;
  }

  /** Tells of the present state as a final one, under each of its names. */
  tellEnd(): void {
    for (const renaming of this.prints.distinctAt(this.depth))
      this.#observer.sawEnd(this.symmetry.renamed(renaming, this.board));
  }

  /** The moves that led to the present state, or to the one on its path at that depth. */
  path(depth = this.depth): Move[] {
    return this.frames.slice(0, depth).flatMap(({ transaction }) => (transaction as Transaction).taken);
  }

  #offerRest(frame: Frame): void {
    if (!frame.isAtRest()) return;
    frame.add(this.#transactions.itemOf(this.#kernel.restAt(this.board)), false);
  }

  /** Returns whether once was enough. */
  #tell({ taken }: Transaction): boolean {
    const observer = this.#observer;
    for (const [index, { pending, step }] of taken.entries()) {
      if (step.violations.length > 0 || step.facts.length > 0 || observer.seesEveryStep)
        observer.sawStep(step, () => [...this.path(), ...taken.slice(0, index + 1)], this.board);
      this.board.commit(pending, step);
    }
    for (const { pending, step } of taken.toReversed()) this.board.revert(pending, step);
    return !taken.some(({ step }) => observer.awaits?.(step));
  }

  /** A run without end would take the search ever deeper, so this is the place to notice one. */
  #deepen(): Frame {
    const { depth } = this;
    if (depth > this.#maxSteps) throw new StepLimitError(`a run passed the limit of ${this.#maxSteps} steps`);
    const isPowerOfTwo = (depth & (depth - 1)) === 0;
    if (isPowerOfTwo) this.#refuseCycle();
    const frame = new Frame();
    this.frames.push(frame);
    return frame;
  }

  #refuseCycle(): void {
    const onPath = new StateSet();
    let [high, low] = [0, 0];
    for (const { pending, step } of this.frames.flatMap(({ transaction }) => transaction?.taken ?? [])) {
      high = (high + step.deltaHigh) | 0;
      low = (low + step.deltaLow) | 0;
      if (!onPath.add(high, low, 0)) unsound(`a run can go round for ever, through "${pending.what}"`);
    }
  }
}
