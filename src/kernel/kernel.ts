import { type ActorRuntime, LOCKS, type LockState, pureRuntime } from './actor-runtime.ts';
import { shareDuplicates } from './duplicates.ts';
import type { View } from './effects.ts';
import { type Cells, Footprint } from './footprint.ts';
import { changedInPlace, type Digest, Interner } from './interner.ts';
import type { Key, Keys } from './keys.ts';
import { request, rest } from './network.ts';
import type { Move, Option, Pending } from './pending.ts';
import type { Address, Role, Table } from './roles.ts';
import { computeStep, type Situation, type Step } from './step.ts';
import { ActorCell, isWaiting, keysFor, RESTARTS, SPENT, StepStore } from './store.ts';
import type { Request, System } from './system.ts';
import { TransitionTable } from './transition-table.ts';
import { Draft, type World } from './world.ts';

export interface KernelOptions {
  /** `table` memoises steps and keeps fingerprints, `direct` does neither, and `auto` drops a table that does not pay. */
  readonly stepping?: 'table' | 'direct' | 'auto';
  /** A full table is cleared, and fills again. */
  readonly maxTableNodes?: number;
  readonly runtime?: ActorRuntime;
}

const MAX_TABLE_NODES = 600_000;
/** A miss costs about twice a direct step, so the table pays once it answers half the lookups. */
const MIN_HIT_RATE = 0.5;
const TRIAL_MISSES = 8_000;
const NOTHING: readonly Pending[] = [];

/** A model as two functions: what can happen in a world, and the world after it has happened. */
export class Kernel<Env = unknown> {
  readonly system: System<Env>;
  /** Asks for fingerprints even without the table, at the price of hashing every value written. */
  keepsFingerprints = false;
  readonly #keys: Keys;
  readonly #runtime: ActorRuntime;
  readonly #maxTableNodes: number;
  readonly #mayDropTable: boolean;
  readonly #rests: Pending[] = [];
  #table: TransitionTable<Step> | undefined;
  #interner: Interner;
  #hits = 0;
  #misses = 0;

  constructor(
    system: System<Env>,
    { stepping = 'auto', runtime = pureRuntime, maxTableNodes = MAX_TABLE_NODES }: KernelOptions = {},
  ) {
    this.system = system;
    const deaf = system.monitors.find(({ changed, watches }) => !changed !== !watches?.length);
    if (deaf) throw new Error(`the monitor of ${deaf.name} needs both "watches" and "changed", or neither`);
    this.#keys = keysFor(system);
    this.#interner = new Interner(system.env);
    this.#runtime = runtime;
    this.#maxTableNodes = maxTableNodes;
    this.#mayDropTable = stepping === 'auto';
    const tooBig = stepping === 'auto' && system.incremental;
    this.#table = stepping === 'direct' || tooBig ? undefined : new TransitionTable<Step>();
  }

  get usesTable(): boolean {
    return this.#table !== undefined;
  }

  /** Whether the table is there for good, and is never cleared. */
  get keepsTable(): boolean {
    return this.usesTable && !this.#mayDropTable && this.#maxTableNodes === Infinity;
  }

  begin(): Draft {
    return new Draft({ phaseCount: this.system.phases.length, tracksWrites: this.system.incremental ?? false });
  }

  /** What has to happen sooner or later. With nothing in flight, that is coming to rest. */
  due(world: World): readonly Pending[] {
    if (world.pending.length > 0) return world.pending;
    return world.finished ? NOTHING : [this.restAt(world)];
  }

  /** The rest that is due in a world with nothing in flight. */
  restAt(world: Situation & Pick<World, 'waiting'>): Pending {
    if (world.waiting > 0 && !this.system.mayDeadlock) throw this.#deadlock(world);
    const known = this.#rests[world.rests] ?? rest(world.rests);
    // Only injected requests lead to further rests, and there is no end to those.
    if (world.rests <= this.system.phases.length) this.#rests[world.rests] = known;
    return known;
  }

  /** The options of an item, less the faults whose budget is spent or whose cause has not happened. */
  optionsOf(world: Cells, item: Pending): readonly Option[] {
    if (item.ordinary === item.options.length) return item.options;
    const count = (table: Table<number>, name: string): number => world.get(this.#keys.of(table, name)) as number;
    return item.options.filter(({ budget, relayed }) => {
      if (relayed?.after && count(RESTARTS, relayed.after.process) <= relayed.after.restarts) return false;
      return budget === undefined || count(SPENT, budget) < (this.system.budgets?.[budget] ?? 0);
    });
  }

  /** Everything that can happen next. It is empty only when the run is over. */
  moves(world: World): Move[] {
    if (world.finished) return [];
    const items = [...this.due(world), ...world.background];
    return items.flatMap((pending) => this.optionsOf(world, pending).map((option) => ({ pending, option })));
  }

  /** The world after a move, and what the move read, wrote and sent. */
  step(world: World, { pending, option }: Move): { world: World; step: Step } {
    const draft = world.draft();
    return { world: draft, step: this.apply(draft, pending, option) };
  }

  /** `step`, in place. */
  apply(draft: Draft, pending: Pending, option: Option): Step {
    const step = this.preview(draft, pending, option);
    draft.commit(pending, step);
    return step;
  }

  /** What a move would do. */
  preview(world: World, pending: Pending, option: Option): Step {
    if (this.#table || this.keepsFingerprints) return this.tabled(world, pending, option);
    const computed = computeStep(this.system, this.#keys, this.#runtime, world, { pending, option });
    return shareDuplicates(computed, world, this.system.env);
  }

  /** `preview` with shared values and fingerprints, for which the cells are enough. */
  tabled(world: Situation, pending: Pending, option: Option): Step {
    const known = this.#table?.lookUp(option, world);
    if (known) {
      this.#hits++;
      return known;
    }
    const computed = computeStep(this.system, this.#keys, this.#runtime, world, { pending, option });
    const step = this.#interner.internStep(computed, pending, world);
    // An incremental check at rest depends on the path taken, not only on the cells that it reads.
    if (!(pending.kind === 'rest' && this.system.incremental)) this.#table?.store(option, world, step);
    this.#reviewTable();
    return step;
  }

  /** Adds a request that no phase holds. Fingerprints do not cover it. */
  inject(draft: Draft, added: Request): Pending {
    const item = request(added);
    draft.add(item);
    return item;
  }

  /** Those that have been read or written so far. */
  get keys(): Iterable<Key> {
    return this.#keys;
  }

  /** Makes these keys as if they had never been used. The kernel must have no table and no other world. */
  forget(draft: Draft, keys: ReadonlySet<Key>): void {
    draft.erase(keys);
    for (const key of keys) this.#keys.drop(key);
  }

  /** The threads that hold the lock for which a grant waits. */
  holdersBefore(world: Cells, grant: Pending): readonly string[] {
    return (world.get(this.#keys.of(LOCKS, grant.what, grant.origin)) as LockState).holders;
  }

  digestOf(key: Key, value: unknown): Digest {
    return this.#interner.digestOf(key, value);
  }

  digestOfItem(item: Pending): Digest {
    return this.#interner.digestOfItem(item);
  }

  /** The key of the same family under other names. */
  renamedKey({ family, name, scope }: Key, rename: (text: string) => string): Key {
    return this.#keys.of(family, rename(name), rename(scope));
  }

  keyOf({ role, name, process }: Address): Key {
    return this.#keys.of(role, name, process);
  }

  view(world: Cells): View<Env> {
    return new StepStore(this.system, new Footprint(this.#keys, world));
  }

  /** Values are shared between states, so one that was changed in place has made a search take different states for one. */
  requireUnchanged(): void {
    const fresh = keysFor(this.system);
    for (const { family, name, scope, initial, label } of this.#keys) {
      if (JSON.stringify(initial) !== JSON.stringify(fresh.of(family, name, scope).initial))
        throw changedInPlace(label);
    }
    this.#interner.requireUnchanged();
  }

  #deadlock(world: Cells): Error {
    const waiting = [...this.#keys].filter((key) => {
      const cell = world.get(key);
      return cell instanceof ActorCell && isWaiting(key.family as Role, cell.snapshot);
    });
    return new Error(`nothing is in flight, but these still wait: ${waiting.map(({ label }) => label).join(', ')}`);
  }

  #reviewTable(): void {
    const isFull = (this.#table?.size ?? 0) > this.#maxTableNodes;
    if (++this.#misses < TRIAL_MISSES && !isFull) return;
    const isWorthless = this.#mayDropTable && this.#hits < (this.#hits + this.#misses) * MIN_HIT_RATE;
    this.#hits = 0;
    this.#misses = 0;
    if (this.#table && !isFull && !isWorthless) return;
    this.#table?.clear();
    this.#interner = new Interner(this.system.env);
    if (isWorthless) this.#table = undefined;
  }
}
