import type { AnyStateMachine } from 'xstate';
import type { ActorView, Effect, Store } from './effects.ts';
import { flatMachine, type Snapshot } from './flat.ts';
import type { Footprint } from './footprint.ts';
import { type Key, Keys } from './keys.ts';
import { type Address, Handler, type Lock, Resident, type Role, Table } from './roles.ts';
import type { System } from './system.ts';

/** An actor as the world holds it. A handler that is not running is `null`. */
export class ActorCell {
  readonly snapshot: Snapshot;
  /** How often its process had been restarted when it was made. */
  readonly epoch: number;
  /** Who waits for a handler's reply. */
  readonly caller: Address | undefined;
  /** Those that a handler holds or waits for. */
  readonly locks: readonly Lock[];

  constructor(snapshot: Snapshot, epoch: number, caller?: Address, locks: readonly Lock[] = []) {
    this.snapshot = snapshot;
    this.epoch = epoch;
    this.caller = caller;
    this.locks = locks;
  }

  toJSON(): unknown {
    return [this.snapshot.value, this.snapshot.context, this.epoch, this.caller, this.locks];
  }
}

/** A handler waits for as long as it runs. */
export function isWaiting(role: Role, { value }: Snapshot): boolean {
  return role instanceof Handler || role.waitsIn.includes(value);
}

export const RESTARTS = new Table<number>('restarts', () => 0);
export const SPENT = new Table<number>('spent', () => 0);

export function machineFor(system: System, role: Role): AnyStateMachine {
  const machine = system.machines.get(role);
  if (!machine) throw new Error(`no machine plays the role "${role.name}"`);
  return machine;
}

function freshResident(system: System, { role, process, name }: Address, epoch: number): ActorCell {
  const input = { env: system.env, process, name, order: undefined, restarted: epoch > 0 };
  return new ActorCell(flatMachine(machineFor(system, role)).start(input).snapshot, epoch);
}

export function keysFor(system: System): Keys {
  return new Keys((family, name, scope) => {
    if (family instanceof Handler) return null;
    if (family instanceof Resident) return freshResident(system, { role: family, process: scope, name }, 0);
    return family.initial(name, system.env as never);
  });
}

/** The world as procedures and monitors see it during one step. */
export class StepStore<Env = unknown> implements Store<Env> {
  readonly env: Env;
  readonly further: string[] | undefined;
  /** The actors with a watched state or a forgettable field, of which more was read than whether they are in that state. */
  readonly inspected: Key[] = [];
  readonly #system: System<Env>;
  readonly #footprint: Footprint;
  #emitted: Effect[] = [];

  constructor(system: System<Env>, footprint: Footprint) {
    this.env = system.env;
    this.further = system.reportsAll ? [] : undefined;
    this.#system = system;
    this.#footprint = footprint;
  }

  get<Value>(table: Table<Value, Env>, name: string): Value {
    return this.#footprint.read(this.#footprint.keys.of(table, name)) as Value;
  }

  set<Value>(table: Table<Value, Env>, name: string, value: Value): void {
    this.#footprint.write(this.#footprint.keys.of(table, name), value);
  }

  emit(effect: Effect): void {
    this.#emitted.push(effect);
  }

  takeEmitted(): readonly Effect[] {
    const effects = this.#emitted;
    this.#emitted = [];
    return effects;
  }

  actor<R extends Resident>(address: Address<R>): ActorView<R> {
    return (this.cell(address) as ActorCell).snapshot;
  }

  isInWatchedState(address: Address<Resident>): boolean {
    return this.#current(address, this.keyOf(address))?.snapshot.value === address.role.watchedState;
  }

  keyOf({ role, name, process }: Address): Key {
    return this.#footprint.keys.of(role, name, process);
  }

  epochOf(process: string): number {
    return this.#system.restartable ? this.get(RESTARTS, process) : 0;
  }

  cell(address: Address, key: Key = this.keyOf(address)): ActorCell | null {
    if (address.role.watchedState !== undefined || address.role.forgettable) this.inspected.push(key);
    return this.#current(address, key);
  }

  /** A restart only counts. Each resident that it wiped is made anew when it is next read. */
  #current(address: Address, key: Key): ActorCell | null {
    const cell = this.#footprint.read(key) as ActorCell | null;
    if (!this.#system.restartable || !cell || !(address.role instanceof Resident) || address.role.durable) return cell;
    const epoch = this.epochOf(address.process);
    return cell.epoch === epoch ? cell : freshResident(this.#system, address, epoch);
  }
}
