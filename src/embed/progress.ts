import type { Choice } from '../kernel/choice.ts';
import { Handler } from '../kernel/roles.ts';
import type { Step } from '../kernel/step.ts';
import type { World } from '../kernel/world.ts';
import type { Failure } from '../live/runtime.ts';
import { namesOf } from '../scenario/requests.ts';
import type { RequestEntry } from '../scenario/types.ts';
import type { Server } from './roster.ts';

interface Waiter {
  isReached(step: Step, choice: Choice): boolean;
  resolve(): void;
  reject(error: unknown): void;
}

/** Follows a live cloud's work, for those who wait for a part of it. No wait outlasts the next rest. */
export class Progress {
  readonly #world: World;
  /** By handler that has begun and not ended, its thread. */
  readonly #threads = new Map<string, string>();
  /** By the server whose steps they look at. Those under `null` look at every step. */
  readonly #waiters = new Map<string | null, Set<Waiter>>();
  #end: { readonly failure?: Failure } | undefined;

  constructor(world: World) {
    this.#world = world;
  }

  until(server: string | null, isReached: Waiter['isReached']): Promise<void> {
    if (this.#end?.failure) return Promise.reject(this.#end.failure.error);
    if (this.#end || this.#world.finished) return Promise.resolve();
    return new Promise((resolve, reject) => {
      this.#waiters.set(server, (this.#waiters.get(server) ?? new Set()).add({ isReached, resolve, reject }));
    });
  }

  /** Whether any of them has a message on its way, or a handler that has not ended. */
  isAtWork(requests: readonly RequestEntry[]): boolean {
    const own = new Set(requests.map((request) => namesOf(request).thread));
    const threads = [...this.#threads.values(), ...this.#world.pending.map(({ thread }) => thread)];
    return threads.some((thread) => own.has(thread));
  }

  /** Whether a request that has arrived is still at work on it. Its thread is the server, or as in "resize a to big". */
  hasWorkOn({ id, boot }: Server): boolean {
    return this.#world.pending.some(({ kind, thread }) => {
      const subject = thread.slice(thread.indexOf(' ') + 1);
      return (
        kind !== 'request' && ([id, boot.boot].includes(thread) || subject === id || subject.startsWith(`${id} to `))
      );
    });
  }

  saw(step: Step, choice: Choice, servers: Iterable<string>): void {
    for (const [index, { family, label }] of step.writes.entries()) {
      if (!(family instanceof Handler)) continue;
      if (step.values[index] === null) this.#threads.delete(label);
      else if (!this.#threads.has(label)) this.#threads.set(label, choice.thread);
    }
    for (const server of [null, ...servers]) {
      const waiters = this.#waiters.get(server);
      for (const waiter of waiters ?? [])
        if (waiter.isReached(step, choice) && waiters?.delete(waiter)) waiter.resolve();
      if (waiters?.size === 0) this.#waiters.delete(server);
    }
    if (this.#world.finished) this.#wakeAll();
  }

  stopped(failure: Failure | undefined): void {
    this.#end = { failure };
    this.#wakeAll(failure);
  }

  #wakeAll(failure?: Failure): void {
    for (const waiters of this.#waiters.values()) {
      for (const { resolve, reject } of waiters) {
        if (failure) reject(failure.error);
        else resolve();
      }
    }
    this.#waiters.clear();
  }
}
