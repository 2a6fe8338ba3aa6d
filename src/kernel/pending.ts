import type { EventObject } from 'xstate';
import type { AnyEffect, AnyProcedure } from './effects.ts';
import type { Address, Handler } from './roles.ts';

/** What a process is handed at the start of a step, or passes to itself within one. */
export type Message =
  | { readonly type: 'event'; readonly to: Address; readonly event: EventObject; readonly caller?: Address }
  | { readonly type: 'start'; readonly to: Address<Handler>; readonly order: unknown; readonly caller?: Address }
  | {
      readonly type: 'run';
      readonly process: string;
      readonly procedure: AnyProcedure;
      readonly args: unknown;
      readonly caller?: Address;
    }
  | { readonly type: 'request'; readonly effect: AnyEffect };

export type PendingKind = 'request' | 'delivery' | 'pick' | 'grant' | 'timer' | 'driver' | 'fault' | 'rest';

/** What sets the faults of a relayed call apart. */
interface Relayed {
  /** The option is open only once this process has been restarted more often than this. */
  readonly after?: { readonly process: string; readonly restarts: number };
  /** The call, which still arrives although its caller has stopped waiting. */
  readonly late?: Pending;
}

/** One way in which a pending item can happen: the worker that takes it, the host picked, or a fault. */
export class Option {
  readonly label: string;
  /** `null` when nothing arrives. */
  readonly message: Message | null;
  /** Set on a fault: the option is open while this budget lasts, and spends one of it. */
  readonly budget: string | undefined;
  /** The caller that is left to time out. */
  readonly abandons: Address | undefined;
  readonly relayed: Relayed | undefined;
  /** Where the transition table keeps this option's entries. */
  memo: object | undefined = undefined;

  constructor(label: string, message: Message | null, budget?: string, abandons?: Address, relayed?: Relayed) {
    this.label = label;
    this.message = message;
    this.budget = budget;
    this.abandons = abandons;
    this.relayed = relayed;
  }

  toJSON(): unknown {
    return [this.label, this.message, this.budget, this.abandons, this.relayed];
  }
}

/** Something that can happen next: a message in flight, a grant, a timer, a pick to be made. */
export interface Pending {
  readonly kind: PendingKind;
  /** The line of work that it belongs to, such as one request. Strategies rank threads. */
  readonly thread: string;
  /** The sending process, or `OUTSIDE`. */
  readonly origin: string;
  readonly from: string;
  readonly to: string;
  readonly what: string;
  /** The latency class, or '' for what takes no time. */
  readonly channel: string;
  readonly delayMs: number;
  /** A fault that may strike at any moment need not: the system can be at rest with it pending. */
  readonly background: boolean;
  /** Faults come last, after the first `ordinary` options. */
  readonly options: readonly Option[];
  readonly ordinary: number;
}

export interface Move {
  readonly pending: Pending;
  readonly option: Option;
}

export const OUTSIDE = 'outside';

type Essentials = 'kind' | 'thread' | 'what' | 'options';

/** Fills in the defaults, and gives every item one shape so that the search loops stay monomorphic. */
export function makePending(item: Pick<Pending, Essentials> & Partial<Omit<Pending, 'ordinary'>>): Pending {
  const firstFault = item.options.findIndex((option) => option.budget !== undefined);
  return {
    kind: item.kind,
    thread: item.thread,
    origin: item.origin ?? OUTSIDE,
    from: item.from ?? '',
    to: item.to ?? '',
    what: item.what,
    channel: item.channel ?? '',
    delayMs: item.delayMs ?? 0,
    background: item.background ?? false,
    options: item.options,
    ordinary: firstFault < 0 ? item.options.length : firstFault,
  };
}

export function addressLabel({ role, process, name }: Address): string {
  return name === process ? `${process}/${role.name}` : `${process}/${role.name}(${name})`;
}

export function processOf(message: Message): string {
  if (message.type === 'request') return OUTSIDE;
  return message.type === 'run' ? message.process : message.to.process;
}
