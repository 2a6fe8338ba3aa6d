import type { AnyStateMachine, EventObject } from 'xstate';
import type { Effect } from './effects.ts';
import type { Key } from './keys.ts';

/** Anything that messages and contexts refer to. It is encoded as its name alone. */
abstract class Named {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }

  toJSON(): string {
    return this.name;
  }
}

/** A family of plain JSON records, one for each name. A record has its initial value until it is written. */
export class Table<Value = unknown> extends Named {
  readonly initial: (name: string, env: never) => Value;

  constructor(name: string, initial: (name: string, env: never) => Value) {
    super(name);
    this.initial = initial;
  }
}

/**
 * A kind of actor that always exists, one for each name. A durable one survives a restart of its process.
 * A system says which machine plays it.
 */
export class Resident<Context = unknown, Event extends EventObject = EventObject> extends Named {
  declare readonly types: { context: Context; event: Event };
  readonly durable: boolean;

  constructor(name: string, options: { durable: boolean }) {
    super(name);
    this.durable = options.durable;
  }

  at(process: string, name: string = process): Address<Resident<Context, Event>> {
    return { role: this, process, name };
  }
}

/** A kind of actor that is started for one message and ends with its final state, like a green thread. */
export class Handler<Order = unknown> extends Named {
  declare readonly types: { order: Order };
}

export type Role = Resident | Handler;

export interface Address<R extends Role = Role> {
  readonly role: R;
  readonly process: string;
  readonly name: string;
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

/** Read access to a world. Every read becomes part of the step's footprint. */
export interface View<Env = unknown> {
  readonly env: Env;
  get<Value>(table: Table<Value>, name: string): Value;
  actor<Context, Event extends EventObject>(address: Address<Resident<Context, Event>>): ActorView<Context>;
}

export interface ActorView<Context> {
  readonly value: unknown;
  readonly context: Context;
}

export interface Store<Env = unknown> extends View<Env> {
  set<Value>(table: Table<Value>, name: string, value: Value): void;
  emit(effect: Effect): void;
}

/** An atomic query or transaction over the records and actors of one process. What it returns is the reply. */
export class Procedure<Args = unknown> extends Named {
  declare readonly types: { args: Args };
  /** `null` runs it in the process of its caller. */
  readonly process: string | null;
  readonly body: (store: never, args: never) => EventObject | undefined;

  constructor(name: string, process: string | null, body: (store: never, args: Args) => EventObject | undefined) {
    super(name);
    this.process = process;
    this.body = body;
  }
}

/** A fair lock, or a pool of slots, within the process of whoever takes it. */
export interface Lock {
  readonly name: string;
  /** `null` says that it can never run out. Taking it is then still a step, but one that touches nothing. */
  readonly slots: number | null;
}

/** Something that happened, in the words of the domain. */
export interface Fact {
  readonly type: string;
}

/**
 * Checks one property; a returned string is a violation. A monitor runs inside the step, so what it reads and
 * the history it keeps are part of the footprint and of the fingerprint.
 */
export interface Monitor<Env = unknown, F extends Fact = Fact> {
  readonly name: string;
  /** A goal is something that should happen. It returns a string when it has. */
  readonly isGoal?: boolean;
  readonly watches?: readonly (Table | Resident)[];
  /** Checks the state that the run starts from. */
  atStart?(store: Store<Env>): string | undefined;
  /** Called for each watched key that the step wrote. */
  changed?(store: Store<Env>, key: Key): string | undefined;
  observe?(store: Store<Env>, fact: F): string | undefined;
  /** `touched` holds the keys written since the last rest, or is `null` when everything is to be checked. */
  atRest?(store: Store<Env>, touched: readonly Key[] | null): string | undefined;
}

export interface Violation {
  readonly property: string;
  readonly message: string;
  /** Set when it is a goal that was met. */
  readonly isGoal?: boolean;
}

/** Work that arrives from outside the system. */
export interface Request {
  readonly label: string;
  readonly thread: string;
  readonly effect: Effect;
}

/** Everything that the kernel is told about a model. */
export interface System<Env = unknown> {
  /** Constant data for machines and procedures. It must encode to nothing or to little: see `toJSON`. */
  readonly env: Env;
  readonly machines: ReadonlyMap<Role, AnyStateMachine>;
  /** Each phase is issued when nothing is left in flight from the one before. */
  readonly phases: readonly (readonly Request[])[];
  readonly monitors: readonly Monitor<Env>[];
  /** How often each fault may be injected. The kernel itself spends `lost_messages` and `timeouts`. */
  readonly budgets?: Readonly<Record<string, number>>;
  /** Faults that may strike at any moment, by the budget that pays for them. */
  readonly ambientFaults?: Readonly<Record<string, readonly Request[]>>;
  /** The latency class of a message between two processes. Only the class `rpc` can lose or time out. */
  readonly channel?: (from: string, to: string) => string;
  /** A process that is down takes no messages. */
  readonly isDown?: (process: string, view: View) => boolean;
  readonly callTimeoutMs?: number;
  /** Without this no step reads a process's restart count, which keeps footprints small. */
  readonly restartable?: boolean;
  /** Hands at-rest monitors only what changed, for worlds too big to scan at every rest. */
  readonly incremental?: boolean;
}
