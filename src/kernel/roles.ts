import type { EventObject } from 'xstate';

/** Anything that messages and contexts refer to. It is encoded as its name alone. */
export abstract class Named<Name extends string = string> {
  readonly name: Name;

  constructor(name: Name) {
    this.name = name;
  }

  toJSON(): string {
    return this.name;
  }
}

/** A family of plain JSON records, one for each name. A record has its initial value until it is written. */
export class Table<Value = unknown, Env = unknown> extends Named {
  readonly initial: (name: string, env: Env) => Value;
  /**
   * Lets a proof forget a record as soon as nobody will read it again. No outcome may show it, and a step that writes
   * it must not go by what it held.
   */
  readonly forgettable: boolean;

  constructor(name: string, initial: (name: string, env: Env) => Value, { forgettable = false } = {}) {
    super(name);
    this.forgettable = forgettable;
    this.initial = initial;
  }
}

export type AnyTable = Table<unknown, never>;

interface ResidentTypes {
  readonly state: string;
  /** The part of its context that others may read. */
  readonly context: object;
  readonly event: EventObject;
  /** By the type of each event that can be called, its answers. */
  readonly replies: object;
}

/** A kind of actor that always exists, one for each name. A durable one survives a restart of its process. */
export class Resident<Name extends string = string, Types extends ResidentTypes = ResidentTypes> extends Named<Name> {
  declare readonly types: Types;
  readonly durable: boolean;
  /**
   * A field of its context that a proof may forget as soon as nobody will read it again. No outcome may show it. A
   * message from another process may only change the actor itself and make it ask for this field's value, and nothing
   * else that it does then may depend on the field.
   */
  readonly forgets: string | undefined;
  readonly forgettable: boolean;
  /** The one state that `View.isInWatchedState` asks about. */
  readonly watchedState: string | undefined;
  /** The states in which it has work in hand, and so must not be found at rest. Only a durable one may have any. */
  readonly waitsIn: readonly string[];

  constructor(
    name: Name,
    options: {
      readonly durable: boolean;
      readonly forgets?: NoInfer<keyof Types['context'] & string>;
      readonly watchedState?: NoInfer<Types['state']>;
      readonly types?: Types;
      readonly waitsIn?: readonly NoInfer<Types['state']>[];
    },
  ) {
    super(name);
    this.durable = options.durable;
    this.forgets = options.forgets;
    this.forgettable = options.forgets !== undefined;
    this.watchedState = options.watchedState;
    this.waitsIn = options.waitsIn ?? [];
    if (this.waitsIn.length > 0 && !this.durable) throw new Error(`a restart would hide that "${name}" waits`);
  }

  at(process: string, name: string = process): Address<this> {
    return { role: this, process, name };
  }
}

interface HandlerTypes {
  readonly order: unknown;
  /** Left out for a handler that is only ever cast. */
  readonly reply?: EventObject;
}

/** A kind of actor that is started for one message and ends with its final state, like a green thread. */
export class Handler<Name extends string = string, Types extends HandlerTypes = HandlerTypes> extends Named<Name> {
  declare readonly types: Types;
  readonly forgettable = false;
  readonly watchedState = undefined;

  /** The second parameter lets the name and the types both be inferred. */
  constructor(name: Name, _types?: Types) {
    super(name);
  }
}

export type Role = Resident | Handler;

export interface Address<R extends Role = Role> {
  readonly role: R;
  readonly process: string;
  readonly name: string;
  /** Of a caller: what it is told in place of `timeout`, if its call gets no answer. */
  readonly ifUnanswered?: EventObject;
}

/** The input of every machine. */
export interface ActorInput<Env, Order = undefined> {
  readonly env: Env;
  readonly process: string;
  readonly name: string;
  readonly order: Order;
  /** Whether the process has been restarted since the run began. */
  readonly restarted: boolean;
}

/** A fair lock, or a pool of slots, within the process of whoever takes it. */
export interface Lock {
  readonly name: string;
  /** `null` says that it can never run out. Taking it is then still a step, but one that touches nothing. */
  readonly slots: number | null;
}
