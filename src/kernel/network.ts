import type { EventObject } from 'xstate';
import type { DriverCall, HeldCast } from './effects.ts';
import {
  addressLabel,
  type Message,
  makePending,
  Option,
  type Pending,
  type PendingKind,
  processOf,
} from './pending.ts';
import type { Address, Lock } from './roles.ts';
import type { Request, System } from './system.ts';

/** Who is acting: an actor, or a procedure or request, which has no address to answer to. */
export interface Sender {
  readonly process: string;
  readonly thread: string;
  readonly address: Address | undefined;
}

export function labelOf(sender: Sender): string {
  return sender.address ? addressLabel(sender.address) : sender.process;
}

/** An answer needs no fallback, and a handler that kept one in its address would pass it on to its next call. */
export function plainAddress(caller: Address): Address {
  return caller.ifUnanswered ? { role: caller.role, process: caller.process, name: caller.name } : caller;
}

function describe(message: Message, anyWorker: boolean): { to: string; what: string } {
  if (message.type === 'event') return { to: addressLabel(message.to), what: message.event.type };
  if (message.type === 'run') return { to: message.process, what: message.procedure.name };
  if (message.type === 'start') {
    return { to: anyWorker ? '' : message.to.process, what: `${message.to.role.name}(${message.to.name})` };
  }
  return { to: '', what: 'request' };
}

/** A message between processes. It has one copy for each process that could take it. */
export function delivery(system: System, sender: Sender, copies: readonly Message[], isReply: boolean): Pending {
  const first = copies[0] as Message;
  const channel = system.channel?.(sender.process, processOf(first)) ?? 'rpc';
  const anyWorker = copies.length > 1;
  const options = copies.map((copy) => new Option(anyWorker ? processOf(copy) : '', copy));
  const caller = first.type === 'request' ? undefined : first.caller;
  // A lost reply looks like a timeout, so only the outward leg offers faults.
  if (channel === 'rpc' && !isReply) {
    if (system.budgets?.lost_messages) options.push(new Option('lost', null, 'lost_messages', caller));
    if (system.budgets?.timeouts && caller) {
      for (const copy of copies) {
        const unanswered = { ...copy, caller: undefined };
        options.push(new Option(`timeout at ${processOf(copy)}`, unanswered, 'timeouts', caller));
      }
    }
  }
  const { to, what } = describe(first, anyWorker);
  const { thread, process: origin } = sender;
  return makePending({ kind: 'delivery', thread, origin, from: labelOf(sender), to, what, channel, options });
}

/** A call that passes through a relay, which had been restarted this often when the call was made. */
export function relayedCall(
  system: System,
  sender: Sender,
  call: Message & { readonly caller?: Address },
  relay: string,
  restarts: number,
): Pending {
  const direct = delivery(system, sender, [call], false);
  const { lost_messages, timeouts, cut_calls } = system.budgets ?? {};
  if (!lost_messages && !timeouts && !cut_calls) return direct;
  const { caller } = call;
  const unanswered = { ...call, caller: undefined };
  const options = direct.options.slice(0, direct.ordinary);
  if (lost_messages) options.push(new Option('lost', null, 'lost_messages', caller));
  if (timeouts) {
    const late = makePending({ ...direct, what: `late ${direct.what}`, options: [new Option('', unanswered)] });
    options.push(new Option('timeout', null, 'timeouts', caller, { late }));
  }
  if (cut_calls) {
    const after = { process: relay, restarts };
    options.push(new Option('cut off', null, 'cut_calls', caller, { after }));
    options.push(new Option('reply cut off', unanswered, 'cut_calls', caller, { after }));
  }
  return makePending({ ...direct, options });
}

function toSelf(sender: Sender, label: string, event: EventObject & Record<string, unknown>): Option {
  if (!sender.address) throw new Error(`only an actor can wait for "${event.type}"`);
  return new Option(label, { type: 'event', to: sender.address, event });
}

function ownItem(
  sender: Sender,
  kind: PendingKind,
  what: string,
  options: readonly Option[],
  channel = '',
  delayMs = 0,
): Pending {
  const { thread, process: origin } = sender;
  return makePending({ kind, thread, origin, to: labelOf(sender), what, channel, delayMs, options });
}

export function grant(sender: Sender, lock: Lock): Pending {
  const options = [toSelf(sender, '', { type: 'granted' })];
  return ownItem(sender, 'grant', lock.name, options);
}

export function pick(sender: Sender, what: string, choices: readonly string[]): Pending {
  const options = choices.map((option) => toSelf(sender, option, { type: 'picked', option }));
  return ownItem(sender, 'pick', what, options);
}

export function timer(sender: Sender, name: string, delayMs: number): Pending {
  const options = [toSelf(sender, '', { type: 'timer', name })];
  return ownItem(sender, 'timer', name, options, '', delayMs);
}

export function callTimeout(system: System, caller: Address, thread: string): Pending {
  const sender = { process: caller.process, thread, address: plainAddress(caller) };
  const options = [toSelf(sender, '', { ...(caller.ifUnanswered ?? { type: 'timeout' }) })];
  return ownItem(sender, 'timer', 'timeout', options, '', system.callTimeoutMs);
}

/** Where a cast waits for a process that is down. */
export const QUEUE = 'queue';

/** It has had its chance to be lost. */
export function redelivery(system: System, { to, order, thread }: HeldCast): Pending {
  return delivery(system, { process: QUEUE, thread, address: undefined }, [{ type: 'start', to, order }], true);
}

export function driverResult(system: System, sender: Sender, call: DriverCall): Pending {
  const { device, done, failures = [], channel } = call;
  const result = (event: EventObject): Message => ({ type: 'event', to: device, event, caller: sender.address });
  const options = [new Option('', result(done))];
  for (const { label, budget, event } of failures) {
    if (system.budgets && !(budget in system.budgets)) throw new Error(`there is no budget "${budget}" for a fault`);
    if (system.budgets?.[budget]) options.push(new Option(label, result(event), budget));
  }
  return ownItem(sender, 'driver', done.type, options, channel);
}

export function request({ label, thread, effect }: Request): Pending {
  const options = [new Option('', { type: 'request', effect })];
  return makePending({ kind: 'request', thread, what: label, channel: 'rpc', options });
}

export function ambientFault(budget: string, targets: readonly Request[]): Pending {
  const options = targets.map(({ label, effect }) => new Option(label, { type: 'request', effect }, budget));
  return makePending({ kind: 'fault', thread: budget, what: budget, background: true, options });
}

export function rest(phase: number): Pending {
  return makePending({ kind: 'rest', thread: '', what: `rest ${phase}`, options: [new Option('', null)] });
}
