import { Mutex } from 'async-mutex';
import PQueue from 'p-queue';
import {
  type AnyActor,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  createActor,
  type EventObject,
  type InspectionEvent,
  type Observer,
} from 'xstate';
import type { ActorRuntime } from '../kernel/actor-runtime.ts';
import type { AnyEffect } from '../kernel/effects.ts';
import type { Snapshot, Transition } from '../kernel/flat.ts';
import type { Footprint } from '../kernel/footprint.ts';
import type { Key } from '../kernel/keys.ts';
import type { Pending } from '../kernel/pending.ts';
import type { ActorInput, Lock } from '../kernel/roles.ts';

export type Inspector = Observer<InspectionEvent> | ((event: InspectionEvent) => void);

type Release = () => void;

/** Waits for a place in a queue, and keeps it until the returned function is called. */
export function occupy(queue: PQueue): Promise<Release> {
  return new Promise((admit) => void queue.add(() => new Promise<void>((leave) => admit(leave))));
}

/** One lock or pool of slots. Both libraries serve their waiters in order, as the kernel does. */
class Gate {
  readonly #enter: () => Promise<Release>;
  readonly #holders: Release[] = [];
  /** Its holders and its waiters. */
  users = 0;

  constructor({ slots }: Lock) {
    if (slots === 1) {
      const mutex = new Mutex();
      this.#enter = () => mutex.acquire();
    } else {
      const queue = new PQueue({ concurrency: slots ?? Infinity });
      this.#enter = () => occupy(queue);
    }
  }

  async enter(): Promise<void> {
    this.users++;
    this.#holders.push(await this.#enter());
  }

  leave(): void {
    this.users--;
    this.#holders.shift()?.();
  }
}

const gateName = (process: string, lock: Lock): string => JSON.stringify([process, lock.name]);

/** Machines as started XState actors, and locks as real ones. */
export class StartedActors implements ActorRuntime {
  /** The handlers that the step in progress has started. */
  readonly started: Key[] = [];
  readonly #inspect: Inspector | undefined;
  readonly #actors = new Map<Key, AnyActor>();
  readonly #owners = new WeakMap<Snapshot, AnyActor>();
  readonly #gates = new Map<string, Gate>();
  readonly #grants = new WeakMap<Pending, Promise<void>>();
  #emitted: AnyEffect[] = [];

  constructor(inspect?: Inspector) {
    this.#inspect = inspect;
  }

  start(key: Key, machine: AnyStateMachine, input: ActorInput<unknown, unknown>): Transition {
    this.started.push(key);
    const actor = this.#create(key, machine, { input: input });
    return this.#collect(actor, () => actor.start());
  }

  /** A resident's actor is started when it first gets a message, or the first after a restart. */
  advance(key: Key, snapshot: Snapshot, event: EventObject): Transition {
    const { machine, value, context } = snapshot;
    const actor =
      this.#owners.get(snapshot) ??
      this.#create(key, machine, { snapshot: machine.resolveState({ value, context }) }).start();
    this.#owners.set(snapshot, actor);
    return this.#collect(actor, () => actor.send(event));
  }

  /** The grant is pending from now on, but happens only when the real lock is had: see `granted`. */
  acquire(_footprint: Footprint, process: string, lock: Lock, grant: Pending): Pending {
    this.#grants.set(grant, this.#gate(process, lock).enter());
    return grant;
  }

  release(_footprint: Footprint, process: string, lock: Lock): undefined {
    const gate = this.#gate(process, lock);
    gate.leave();
    if (gate.users === 0) this.#gates.delete(gateName(process, lock));
  }

  granted(grant: Pending): Promise<void> | undefined {
    return this.#grants.get(grant);
  }

  retire(key: Key): void {
    this.#actors.get(key)?.stop();
    this.#actors.delete(key);
  }

  stop(): void {
    for (const key of this.#actors.keys()) this.retire(key);
  }

  #create(key: Key, machine: AnyStateMachine, from: { input: unknown } | { snapshot: AnyMachineSnapshot }): AnyActor {
    this.retire(key);
    const actor = createActor(machine, { ...from, id: key.label, inspect: this.#inspect });
    actor.on('*', (effect: AnyEffect) => this.#emitted.push(effect));
    // With an observer for errors, XState leaves them to `collect` instead of throwing them later.
    actor.subscribe({ error: () => {} });
    this.#actors.set(key, actor);
    return actor;
  }

  #collect(actor: AnyActor, work: () => void): Transition {
    this.#emitted = [];
    work();
    const snapshot: AnyMachineSnapshot = actor.getSnapshot();
    if (snapshot.status === 'error') throw snapshot.error;
    this.#owners.set(snapshot, actor);
    return { snapshot, effects: this.#emitted };
  }

  #gate(process: string, lock: Lock): Gate {
    const name = gateName(process, lock);
    const gate = this.#gates.get(name) ?? new Gate(lock);
    this.#gates.set(name, gate);
    return gate;
  }
}
