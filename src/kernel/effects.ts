import type { EventObject } from 'xstate';
import type { Address, Fact, Handler, Lock, Procedure, Resident } from './system.ts';

/** All that a machine may ask for. It asks by emitting one of these. */
export type Effect =
  | { readonly type: 'send'; readonly to: Address; readonly event: EventObject; readonly awaited: boolean }
  | { readonly type: 'start'; readonly job: Job<unknown>; readonly awaited: boolean }
  | { readonly type: 'run'; readonly procedure: Procedure; readonly args: unknown; readonly awaited: boolean }
  | { readonly type: 'reply'; readonly event: EventObject }
  | { readonly type: 'acquire' | 'release'; readonly lock: Lock }
  | { readonly type: 'choose'; readonly what: string; readonly options: readonly string[] }
  | { readonly type: 'timer'; readonly name: string; readonly delayMs: number; readonly background: boolean }
  | { readonly type: 'drive'; readonly call: DriverCall<EventObject> }
  | { readonly type: 'restart'; readonly process: string }
  | { readonly type: 'note'; readonly fact: Fact }
  | { readonly type: 'all'; readonly effects: readonly Effect[] };

/** The events that the kernel itself sends to actors. */
export type KernelEvent =
  | { readonly type: 'granted' }
  | { readonly type: 'picked'; readonly option: string }
  | { readonly type: 'timer'; readonly name: string }
  | { readonly type: 'timeout' };

export interface Job<Order> {
  readonly role: Handler<Order>;
  readonly name: string;
  /** With several processes, any one of them takes the job. */
  readonly on: string | readonly string[];
  readonly order: Order;
  /** The line of work that a cast belongs to; by default that of its sender. A call always stays in its caller's. */
  readonly thread?: string;
}

/** Slow work inside a process. When it ends, `device` gets one of these events and replies to the caller. */
export interface DriverCall<Event extends EventObject> {
  readonly device: Address<Resident<unknown, Event>>;
  readonly channel: string;
  readonly done: Event;
  readonly failures?: readonly { readonly label: string; readonly budget: string; readonly event: Event }[];
}

export function send<Event extends EventObject>(to: Address<Resident<unknown, Event>>, event: NoInfer<Event>): Effect {
  return { type: 'send', to, event, awaited: false };
}

/** Like `send`, and the reply comes back as an event. */
export function call<Event extends EventObject>(to: Address<Resident<unknown, Event>>, event: NoInfer<Event>): Effect {
  return { type: 'send', to, event, awaited: true };
}

/** Starts a handler and never hears of it again. */
export function cast<Order>(job: Job<Order>): Effect {
  return { type: 'start', job, awaited: false };
}

/** Starts a handler; its reply, or `timeout`, comes back as an event. */
export function callHandler<Order>(job: Job<Order>): Effect {
  return { type: 'start', job, awaited: true };
}

/** Runs a procedure; what it returns comes back as an event. */
export function ask<Args>(procedure: Procedure<Args>, args: NoInfer<Args>): Effect {
  return { type: 'run', procedure, args, awaited: true };
}

/** Runs a procedure for its writes alone. */
export function perform<Args>(procedure: Procedure<Args>, args: NoInfer<Args>): Effect {
  return { type: 'run', procedure, args, awaited: false };
}

/** A handler answers whoever started it; a resident answers the message in hand. */
export function reply<Event extends EventObject>(event: Event): Effect {
  return { type: 'reply', event };
}

/** `granted` comes back in a later step. A handler that ends releases what it still holds. */
export function acquire(lock: Lock): Effect {
  return { type: 'acquire', lock };
}

export function release(lock: Lock): Effect {
  return { type: 'release', lock };
}

/** `picked` comes back: at once if there is one option, otherwise as a step that the search decides. */
export function choose(what: string, options: readonly string[]): Effect {
  return { type: 'choose', what, options };
}

/** `timer` comes back. A background timer does not keep the system from being at rest. */
export function setTimer(name: string, delayMs: number, background = false): Effect {
  return { type: 'timer', name, delayMs, background };
}

export function drive<Event extends EventObject>(call: DriverCall<Event>): Effect {
  return { type: 'drive', call };
}

/** The process loses its running handlers and every resident that is not durable. */
export function restart(process: string): Effect {
  return { type: 'restart', process };
}

export function note<F extends Fact>(fact: F): Effect {
  return { type: 'note', fact };
}

/** Several effects in order. `false` stands for one that a condition left out. */
export function all(...effects: readonly (Effect | false)[]): Effect {
  return { type: 'all', effects: effects.filter((effect) => effect !== false) };
}
