import type { AnyStateMachine } from 'xstate';
import type { AnyEffect, Fact, HeldCast, Request, Store, View } from './effects.ts';
import type { Key } from './keys.ts';
import type { Pending } from './pending.ts';
import type { AnyTable, Lock, Resident, Role } from './roles.ts';

/**
 * Checks one property; a returned string is a violation. A monitor runs inside the step, so what it reads and
 * the history it keeps are part of the footprint and of the fingerprint.
 */
export interface Monitor<Env = unknown, F extends Fact = Fact> {
  readonly name: string;
  /** A goal is something that should happen. It returns a string when it has. */
  readonly isGoal?: boolean;
  readonly watches?: readonly (AnyTable | Resident)[];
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

export type { Request };

/** What the machines have done in one step. */
export interface Happening {
  readonly thread: string;
  readonly written: readonly Key[];
  readonly facts: readonly Fact[];
}

/** Everything that the kernel is told about a model. */
export interface System<Env = unknown> {
  /** Constant data for machines and procedures. It must encode to nothing or to little: see `toJSON`. */
  readonly env: Env;
  readonly machines: ReadonlyMap<Role, AnyStateMachine>;
  /** Each phase is issued when nothing is left in flight from the one before. */
  readonly phases: readonly (readonly Request[])[];
  readonly monitors: readonly Monitor<Env>[];
  /** How often each fault may be injected. The kernel itself spends `lost_messages`, `timeouts` and `cut_calls`. */
  readonly budgets?: Readonly<Record<string, number>>;
  /** Faults that may strike at any moment, by the budget that pays for them. */
  readonly ambientFaults?: Readonly<Record<string, readonly Request[]>>;
  /** The latency class of a message between two processes. Only the class `rpc` can lose or time out. */
  readonly channel?: (from: string, to: string) => string;
  /** The process that passes one's calls on to another, if any. Such a call can be lost, time out or be cut off. */
  readonly relay?: (from: string, to: string) => string | undefined;
  /** A process that is down takes no messages from others. */
  isDown?(process: string, view: View<Env>): boolean;
  /** Keeps a cast to such a process, for `resend`. Without this it is lost. */
  hold?(cast: HeldCast): AnyEffect;
  /** What follows within the same step, and so within its footprint. It lets an actor wait for a condition. */
  react?(happening: Happening): AnyEffect | undefined;
  /**
   * Whether a step of this item uses this key in a way that commutes with every other such use: in either order they
   * leave the same value, and neither does anything else differently.
   */
  commutes?(item: Pending, key: Key): boolean;
  /** The lock under which this key is mostly used. It is only a hint, with which a proof has fewer choices to make. */
  guardOf?(key: Key): { readonly process: string; readonly lock: Lock } | undefined;
  readonly callTimeoutMs?: number;
  /** Without this no step reads a process's restart count, which keeps footprints small. */
  readonly restartable?: boolean;
  /** By default it is an error if a handler still waits when nothing is in flight, since no property may notice. */
  readonly mayDeadlock?: boolean;
  /** Hands at-rest monitors only what changed, for worlds too big to scan at every rest. */
  readonly incremental?: boolean;
  /** Has a step list each of its violations, and not only the first of each property. */
  readonly reportsAll?: boolean;
}
