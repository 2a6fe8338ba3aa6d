import { setMaxListeners } from 'node:events';
import PQueue from 'p-queue';
import { type Choice, choiceOf } from '../kernel/choice.ts';
import { Kernel } from '../kernel/kernel.ts';
import type { Key } from '../kernel/keys.ts';
import type { Move, Option, Pending } from '../kernel/pending.ts';
import type { Address } from '../kernel/roles.ts';
import type { Step } from '../kernel/step.ts';
import type { Request, System } from '../kernel/system.ts';
import type { Draft, World } from '../kernel/world.ts';
import { type Inspector, occupy, StartedActors } from './started-actors.ts';

export interface Failure {
  readonly error: unknown;
}

/** The real world around a running system: how long things take, and how they turn out. */
export interface Environment {
  /** Resolves when the item happens, with the option that it took if that is not for `decide` to say. */
  wait(item: Pending, signal: AbortSignal): Promise<Option | undefined>;
  decide(item: Pending): Option;
  /** Whether a handler keeps one of its process's RPC workers until it ends. By default each does. */
  holdsWorker?(handler: Address): boolean;
  /** Wraps the taking of each step. */
  around?(takeStep: () => Step): Step;
  /** A fault that strikes now, if any. */
  strike?(): Move | undefined;
  /** Is told of each step. The kernel can replay the run from the choices. */
  saw?(step: Step, choice: Choice, move: Move): void;
  /** `failure` is there if a step threw. */
  stopped?(failure?: Failure): void;
}

/** How many messages one process handles at a time, as oslo.messaging's executor pool has it. */
const RPC_POOL_SIZE = 64;

/** Runs a system on the event loop. */
export class LiveRuntime<Env = unknown> {
  readonly kernel: Kernel<Env>;
  readonly world: Draft;
  readonly #environment: Environment;
  readonly #runtime: StartedActors;
  readonly #stopping = new AbortController();
  readonly #pools = new Map<string, PQueue>();
  readonly #poolPlaces = new Map<Key, () => void>();
  #waiters: { resolve(): void; reject(error: unknown): void }[] = [];
  #failure: Failure | undefined;

  /** `surround` is handed the kernel, because a world can be read only through the kernel that began it. */
  constructor(
    system: System<Env>,
    environmentOf: (kernel: Kernel<Env>, world: World) => Environment,
    inspect?: Inspector,
  ) {
    this.#runtime = new StartedActors(inspect);
    this.kernel = new Kernel(system, { stepping: 'direct', runtime: this.#runtime });
    this.world = this.kernel.begin();
    this.#environment = environmentOf(this.kernel, this.world);
    setMaxListeners(0, this.#stopping.signal);
  }

  get isStopped(): boolean {
    return this.#stopping.signal.aborted;
  }

  start(): void {
    try {
      this.#carryOn();
    } catch (error) {
      this.#fail(error);
    }
  }

  /** The request is in flight from now on, but does not arrive before `after` has resolved. */
  inject(stimulus: Request, after?: Promise<void>): void {
    void this.#pursue(this.kernel.inject(this.world, stimulus), after);
  }

  /** Stops the actors under these keys, and frees their cells. */
  forget(keys: ReadonlySet<Key>): void {
    for (const key of keys) this.#runtime.retire(key);
    this.kernel.forget(this.world, keys);
  }

  /** Resolves when nothing is in flight, or the runtime is stopped. Rejects if a step threw. */
  settled(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#waiters.push({ resolve, reject });
      this.#wakeWaiters();
    });
  }

  stop(): void {
    this.#stopping.abort();
    this.#runtime.stop();
    this.#environment.stopped?.(this.#failure);
    this.#wakeWaiters();
  }

  async #pursue(item: Pending, after?: Promise<void>): Promise<void> {
    try {
      if (after) await after;
      const settledOn = await (this.#runtime.granted(item) ?? this.#environment.wait(item, this.#stopping.signal));
      if (this.isStopped || (item.background && this.world.finished)) return;
      const option = settledOn ?? this.#environment.decide(item);
      const { message } = option;
      // A fault is paid for now, so it cannot wait while another spends its budget.
      const takesPlace =
        message?.type === 'start' &&
        option.budget === undefined &&
        (this.#environment.holdsWorker?.(message.to) ?? true);
      const leavePool = takesPlace ? await occupy(this.#poolOf(message.to.process)) : undefined;
      if (this.isStopped) return;
      this.#take({ pending: item, option }, leavePool);
      this.#carryOn();
    } catch (error) {
      this.#fail(error);
    }
  }

  #take(move: Move, leavePool?: () => void): void {
    const { pending, option } = move;
    const choice = choiceOf(move, pending.background ? this.world.background : this.world.pending);
    const apply = (): Step => this.kernel.apply(this.world, pending, option);
    const step = this.#environment.around?.(apply) ?? apply();
    const [handler] = this.#runtime.started.splice(0);
    if (handler && leavePool) this.#poolPlaces.set(handler, leavePool);
    else leavePool?.();
    for (const key of step.writes.filter((written) => this.world.get(written) === null)) {
      this.#runtime.retire(key);
      this.#poolPlaces.get(key)?.();
      this.#poolPlaces.delete(key);
    }
    for (const item of step.sent) if (item.kind !== 'fault') void this.#pursue(item);
    this.#environment.saw?.(step, choice, move);
  }

  /** Takes the steps that nothing has to wait for: faults that strike, and coming to rest. */
  #carryOn(): void {
    while (!this.world.finished && !this.isStopped) {
      const fault = this.#environment.strike?.();
      const [rest] = this.world.pending.length === 0 ? this.kernel.due(this.world) : [];
      const move = fault ?? (rest && { pending: rest, option: rest.options[0] as Option });
      if (!move) break;
      this.#take(move);
    }
    this.#wakeWaiters();
  }

  #poolOf(process: string): PQueue {
    const pool = this.#pools.get(process) ?? new PQueue({ concurrency: RPC_POOL_SIZE });
    this.#pools.set(process, pool);
    return pool;
  }

  #fail(error: unknown): void {
    if (this.isStopped) return;
    this.#failure = { error };
    this.stop();
  }

  #wakeWaiters(): void {
    if (!this.world.finished && !this.isStopped) return;
    const waiters = this.#waiters;
    this.#waiters = [];
    for (const { resolve, reject } of waiters) {
      if (this.#failure) reject(this.#failure.error);
      else resolve();
    }
  }
}
