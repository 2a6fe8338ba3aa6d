import type { EventObject } from 'xstate';
import type { ActorRuntime } from './actor-runtime.ts';
import type { AnyEffect, Fact, HeldCast, Job } from './effects.ts';
import type { Transition } from './flat.ts';
import type { Footprint } from './footprint.ts';
import type { Key } from './keys.ts';
import * as network from './network.ts';
import { addressLabel, type Message, type Move, type Option, OUTSIDE, type Pending, processOf } from './pending.ts';
import { type Address, Handler, type Lock } from './roles.ts';
import { ActorCell, isWaiting, machineFor, RESTARTS, SPENT, type StepStore } from './store.ts';
import type { System } from './system.ts';

const MAX_MESSAGES_IN_A_STEP = 1_000_000;
const NO_LOCKS: readonly Lock[] = [];

/** An actor or procedure while its effects are carried out. */
class Activation implements network.Sender {
  readonly process: string;
  readonly thread: string;
  readonly address: Address | undefined;
  caller: Address | undefined;
  locks: readonly Lock[];

  constructor(process: string, thread: string, address?: Address, caller?: Address, locks = NO_LOCKS) {
    this.process = process;
    this.thread = thread;
    this.address = address;
    this.caller = caller;
    this.locks = locks;
  }
}

interface Arrival {
  readonly message: Message;
  readonly thread: string;
  /** It comes from the process that it is for. */
  readonly isOwn: boolean;
}

/** Carries out one move: delivers its message, then every message that the process sends itself. */
export class StepExecution {
  readonly sent: Pending[] = [];
  readonly queued: Pending[] = [];
  readonly facts: Fact[] = [];
  /** How many more actors wait for something than before. */
  waiting = 0;
  readonly #inbox: Arrival[] = [];
  readonly #system: System;
  readonly #runtime: ActorRuntime;
  readonly #footprint: Footprint;
  readonly #store: StepStore;

  constructor(system: System, runtime: ActorRuntime, footprint: Footprint, store: StepStore) {
    this.#system = system;
    this.#runtime = runtime;
    this.#footprint = footprint;
    this.#store = store;
  }

  take({ pending, option }: Move): void {
    // Whether a fault was on offer matters to the search even when it is not taken.
    for (let index = pending.ordinary; index < pending.options.length; index++) {
      const { budget, relayed } = pending.options[index] as Option;
      this.#store.get(SPENT, budget as string);
      if (relayed?.after) this.#store.epochOf(relayed.after.process);
    }
    if (option.budget !== undefined) {
      const spent = this.#store.get(SPENT, option.budget) + 1;
      this.#store.set(SPENT, option.budget, spent);
      if (pending.kind === 'fault' && spent < (this.#system.budgets?.[option.budget] ?? 0)) this.sent.push(pending);
    }
    this.#post(option.relayed?.late);
    this.#abandon(option.abandons, pending.thread);
    if (option.message) this.#inbox.push({ message: option.message, thread: pending.thread, isOwn: false });
    this.#deliverAll(pending);
    const { thread } = pending;
    const effect = this.#system.react?.({ thread, written: this.#footprint.writes.slice(), facts: this.facts });
    if (!effect) return;
    this.#inbox.splice(0, Infinity, { message: { type: 'request', effect }, thread, isOwn: false });
    this.#deliverAll(pending);
  }

  #deliverAll({ what }: Pending): void {
    for (const arrival of this.#inbox) {
      if (this.#inbox.length > MAX_MESSAGES_IN_A_STEP) throw new Error(`"${what}" never comes to an end`);
      this.#deliver(arrival);
    }
  }

  #deliver({ message, thread, isOwn }: Arrival): void {
    if (message.type === 'request') {
      this.#apply(message.effect, new Activation(OUTSIDE, thread));
    } else if (message.type === 'event') {
      this.#advance(message.to, message.event, message.caller, thread);
    } else if (message.type === 'start') {
      const { to, order, caller } = message;
      if (isOwn || !this.#system.isDown?.(to.process, this.#store)) this.#start(to, order, caller, thread);
      else if (caller) this.#abandon(caller, thread);
      else this.#hold({ to, order, thread });
    } else {
      const { process, procedure, args, caller } = message;
      const answer = procedure.body(this.#store, args);
      const activation = new Activation(process, thread, undefined, caller);
      for (const effect of this.#store.takeEmitted()) this.#apply(effect, activation);
      if (answer) this.#reply(answer, activation);
      if (activation.caller) throw unanswered(activation.caller, procedure.name, 'its call');
    }
  }

  #hold(held: HeldCast): void {
    const effect = this.#system.hold?.(held);
    if (effect) this.#apply(effect, new Activation(held.to.process, held.thread));
  }

  #start(wanted: Address<Handler>, order: unknown, caller: Address | undefined, thread: string): void {
    let address = wanted;
    for (let copy = 2; this.#store.cell(address); copy++) address = { ...wanted, name: `${wanted.name}~${copy}` };
    const { role, process, name } = address;
    const epoch = this.#store.epochOf(process);
    const input = { env: this.#system.env, process, name, order, restarted: epoch > 0 };
    const key = this.#store.keyOf(address);
    const transition = this.#runtime.start(key, machineFor(this.#system, role), input);
    this.waiting++;
    this.#settle(key, transition, new Activation(process, thread, address, caller), epoch);
  }

  #advance(address: Address, event: EventObject, caller: Address | undefined, thread: string): void {
    const key = this.#store.keyOf(address);
    const cell = this.#store.cell(address, key);
    if (!cell) throw new Error(`${addressLabel(address)} has ended, but was sent "${event.type}"`);
    const isHandler = address.role instanceof Handler;
    const { process } = address;
    const activation = new Activation(process, thread, address, isHandler ? cell.caller : caller, cell.locks);
    if (isHandler && cell.epoch !== this.#store.epochOf(process)) {
      // A restart killed it. It is buried now, when the one thing that it waited for arrives.
      this.#abandon(cell.caller, thread);
      this.#end(key, activation);
      return;
    }
    const transition = this.#runtime.advance(key, cell.snapshot, event);
    const { value, context } = transition.snapshot;
    if (isHandler && transition.snapshot === cell.snapshot) {
      throw new Error(`${addressLabel(address)} has no answer to "${event.type}" in ${JSON.stringify(value)}`);
    }
    if (!isHandler && value === cell.snapshot.value && context === cell.snapshot.context) {
      for (const effect of transition.effects) this.#apply(effect, activation);
    } else {
      this.#settle(key, transition, activation, cell.epoch);
      if (!isHandler)
        this.waiting +=
          Number(isWaiting(address.role, transition.snapshot)) - Number(isWaiting(address.role, cell.snapshot));
    }
    if (!isHandler && activation.caller) throw unanswered(activation.caller, addressLabel(address), `"${event.type}"`);
  }

  #settle(key: Key, { snapshot, effects }: Transition, activation: Activation, epoch: number): void {
    for (const effect of effects) this.#apply(effect, activation);
    if (snapshot.status === 'done') {
      if (activation.caller) throw unanswered(activation.caller, network.labelOf(activation), 'its call');
      this.#end(key, activation);
      return;
    }
    const caller = key.family instanceof Handler ? activation.caller : undefined;
    const cell = new ActorCell(snapshot, epoch, caller, activation.locks);
    this.#footprint.write(key, cell);
  }

  #end(key: Key, activation: Activation): void {
    this.waiting--;
    for (const lock of activation.locks.toReversed()) this.#release(lock, activation);
    this.#footprint.write(key, null);
  }

  #apply(effect: AnyEffect, by: Activation): void {
    switch (effect.type) {
      case 'send': {
        const { to, event, isImmediate } = effect;
        const sender = isImmediate ? new Activation(to.process, by.thread, by.address) : by;
        this.#route([{ type: 'event', to, event, caller: callerOf(effect, by) }], sender);
        return;
      }
      case 'resend':
        this.#post(network.redelivery(this.#system, effect.held));
        return;
      case 'issue':
        this.#post(network.request(effect.request));
        return;
      case 'start': {
        const caller = callerOf(effect, by);
        const copies = copiesOf(effect.job, caller);
        const sender = new Activation(by.process, (caller ? undefined : effect.job.thread) ?? by.thread, by.address);
        if (effect.job.isMessage) this.#post(network.delivery(this.#system, sender, copies, false));
        else this.#route(copies, sender);
        return;
      }
      case 'run': {
        const { procedure, args } = effect;
        const caller = callerOf(effect, by);
        this.#route([{ type: 'run', process: procedure.process ?? by.process, procedure, args, caller }], by);
        return;
      }
      case 'reply':
        this.#reply(effect.event, by);
        return;
      case 'acquire':
        this.#acquire(effect.lock, by);
        return;
      case 'release':
        this.#release(effect.lock, by);
        return;
      case 'choose': {
        const pick = network.pick(by, effect.what, effect.options);
        const [only, another] = pick.options;
        if (!only?.message) throw new Error(`there is nothing to choose for "${effect.what}"`);
        if (another) this.#post(pick);
        else this.#route([only.message], by);
        return;
      }
      case 'timer':
        this.#post(network.timer(by, effect.name, effect.delayMs));
        return;
      case 'drive':
        this.#post(network.driverResult(this.#system, by, effect.call));
        return;
      case 'restart':
        if (!this.#system.restartable) throw new Error('this system was not declared restartable');
        this.#store.set(RESTARTS, effect.process, this.#store.epochOf(effect.process) + 1);
        return;
      case 'note':
        this.facts.push(effect.fact);
        return;
      case 'all':
        for (const each of effect.effects) this.#apply(each, by);
    }
  }

  /** A request is already at its door, so it needs no further delivery. */
  #route(copies: readonly Message[], sender: network.Sender, isReply = false): void {
    const message = copies[0] as Message;
    const isOwn = sender.process === processOf(message);
    if (copies.length === 1 && (isOwn || sender.process === OUTSIDE))
      this.#inbox.push({ message, thread: sender.thread, isOwn });
    else this.sent.push(this.#relayed(message, sender) ?? network.delivery(this.#system, sender, copies, isReply));
  }

  #relayed(message: Message, sender: network.Sender): Pending | undefined {
    if (message.type === 'request' || !message.caller) return undefined;
    const relay = this.#system.relay?.(sender.process, processOf(message));
    if (relay === undefined) return undefined;
    const restarts = this.#system.budgets?.cut_calls ? this.#store.epochOf(relay) : 0;
    return network.relayedCall(this.#system, sender, message, relay, restarts);
  }

  #reply(event: EventObject, by: Activation): void {
    if (by.caller) this.#route([{ type: 'event', to: network.plainAddress(by.caller), event }], by, true);
    by.caller = undefined;
  }

  #acquire(lock: Lock, by: Activation): void {
    // The reduction looks for a lock's release among the items of its holder's thread, and only a handler has one.
    if (!(by.address?.role instanceof Handler)) throw new Error(`only a handler may take the lock "${lock.name}"`);
    by.locks = [...by.locks, lock];
    const grant = network.grant(by, lock);
    const isGranted = this.#runtime.acquire(this.#footprint, by.process, lock, grant) !== undefined;
    (isGranted ? this.sent : this.queued).push(grant);
  }

  #release(lock: Lock, by: Activation): void {
    const held = by.locks.filter(({ name }) => name !== lock.name);
    if (held.length === by.locks.length) throw new Error(`"${lock.name}" was released but not held`);
    by.locks = held;
    this.#post(this.#runtime.release(this.#footprint, by.process, lock, by.thread));
  }

  #abandon(caller: Address | undefined, thread: string): void {
    if (caller) this.sent.push(network.callTimeout(this.#system, caller, thread));
  }

  #post(pending: Pending | undefined): void {
    if (pending) this.sent.push(pending);
  }
}

function callerOf({ awaited, ifUnanswered }: AnyEffect & { awaited: boolean }, by: Activation): Address | undefined {
  if (!awaited || !by.address) return undefined;
  return ifUnanswered ? { ...by.address, ifUnanswered } : by.address;
}

function unanswered(caller: Address, callee: string, question: string): Error {
  return new Error(`${callee} gave no answer to ${question}, so ${addressLabel(caller)} would wait for ever`);
}

function copiesOf({ role, name, on, order }: Job, caller: Address | undefined): Message[] {
  const processes = typeof on === 'string' ? [on] : on;
  return processes.map((process) => ({ type: 'start', to: { role, process, name }, order, caller }));
}
