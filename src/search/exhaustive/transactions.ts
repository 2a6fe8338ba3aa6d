import type { Key } from '../../kernel/keys.ts';
import type { Move, Pending } from '../../kernel/pending.ts';
import { Handler } from '../../kernel/roles.ts';
import type { ActorCell } from '../../kernel/store.ts';
import { type Root, TransitionTable } from '../../kernel/transition-table.ts';
import type { AccessSets } from './access-sets.ts';
import { Accesses } from './accesses.ts';
import type { Board } from './board.ts';
import { Guards } from './guards.ts';
import { type Taken, unsound } from './search.ts';
import { type Joining, Trial } from './trial.ts';

/** A pending item, with what one search keeps for it. */
export interface Item {
  readonly pending: Pending;
  /** One for each option. */
  readonly ways: readonly Way[];
  /** By renaming, a number to sort by that is the same in every thread. */
  readonly ranks: Int32Array;
  /** The forgettable actor that it goes to or comes from, if it offers no fault. */
  readonly aside: Key | undefined;
}

export interface Way extends Move, Root {}

/** A move, with the steps after it that nothing need come between. */
export interface Transaction {
  readonly taken: readonly Taken[];
  /** All that it depends on. */
  readonly reads: readonly Key[];
  readonly writes: readonly Key[];
  readonly values: readonly unknown[];
  /** One bit for each of those keys. Where two masks share none, the lists share no key. */
  readonly readMask: number;
  readonly writeMask: number;
  readonly waiting: number;
  readonly sent: readonly Item[];
  readonly queued: readonly Item[];
  /** The grants that it lets out of a queue. */
  readonly granted: readonly Item[];
  /** If it is put off until a lock is free, the grant that it would queue. */
  readonly awaits: Pending | undefined;
  readonly accesses: Accesses;
  /** What it adds to the two halves of the fingerprint, by renaming. */
  readonly changes: Int32Array;
  /** Whether the observer has heard all that it wants to of these steps. */
  isTold: boolean;
}

/** It stays a small integer. */
const maskOf = (keys: readonly Key[]): number => keys.reduce((mask, { id }) => mask | (1 << (id % 30)), 0);

/** Remembers transactions, as the kernel's table does steps. */
export class Transactions {
  readonly #joining: Joining;
  readonly #sets: AccessSets;
  readonly #guards: Guards;
  readonly #table = new TransitionTable<Transaction>();
  readonly #items = new Map<Pending, Item>();

  constructor(joining: Joining, sets: AccessSets) {
    this.#joining = joining;
    this.#sets = sets;
    this.#guards = new Guards(sets, joining.kernel.system.guardOf);
  }

  itemOf(pending: Pending): Item {
    let item = this.#items.get(pending);
    if (!item) {
      const { kernel, symmetry, relevance } = this.#joining;
      const ends = pending.options.length === 1 ? this.#endsOf(pending) : [];
      item = {
        pending,
        ways: pending.options.map((option) => ({ pending, option, memo: undefined })),
        ranks: Int32Array.from(symmetry.imagesOf(pending), (image) => kernel.digestOfItem(image).high),
        aside: ends.find((key) => relevance.mayForget(key)),
      };
      this.#items.set(pending, item);
    }
    return item;
  }

  of(way: Way, board: Board): Transaction {
    const known = this.#table.lookUp(way, board);
    if (known) return known;
    const transaction = this.#workOut(way, board, true);
    this.#table.store(way, board, transaction);
    return transaction;
  }

  /** The transaction of the move's step alone. */
  single(move: Move, board: Board): Transaction {
    return this.#workOut(move, board, false);
  }

  #workOut(move: Move, board: Board, joins: boolean): Transaction {
    const trial = new Trial(this.#joining, board).run(move, joins);
    const { taken, values, sent, queued, granted, acquires } = trial;
    this.#requireOneWait([...sent, ...queued]);
    const handler = this.#endsOf(move.pending).find(({ family }) => family instanceof Handler);
    const reads = [...(handler ? trial.reads.add(handler) : trial.reads)];
    const holder = handler && { process: handler.scope, locks: (board.get(handler) as ActorCell | null)?.locks ?? [] };
    const itemsOf = (list: readonly Pending[]): Item[] => list.map((pending) => this.itemOf(pending));
    const { relevance } = this.#joining;
    return {
      taken,
      reads,
      writes: [...values.keys()],
      values: [...values.values()],
      readMask: maskOf(reads),
      writeMask: maskOf([...values.keys()]),
      waiting: taken.reduce((sum, { step }) => sum + step.waiting, 0),
      sent: itemsOf(sent),
      queued: itemsOf(queued),
      granted: itemsOf(granted),
      awaits: acquires && taken[0]?.step.queued[0],
      accesses: new Accesses(trial, this.itemOf(move.pending).aside, holder, this.#sets, relevance, this.#guards),
      changes: trial.changes,
      isTold: false,
    };
  }

  /** The actors that an item is for, and that wait for its answer. */
  #endsOf({ options: [first] }: Pending): Key[] {
    const message = first?.message;
    if (!message || message.type === 'request') return [];
    const ends = [message.caller, message.type === 'event' ? message.to : undefined];
    return ends.flatMap((address) => (address ? this.#joining.kernel.keyOf(address) : []));
  }

  #requireOneWait(items: readonly Pending[]): void {
    const waiters = items.flatMap((item) => this.#endsOf(item)).filter(({ family }) => family instanceof Handler);
    const twice = waiters.find((key, index) => waiters.indexOf(key) < index);
    if (twice) unsound(`${twice.label} waits for two things at once`);
  }
}
