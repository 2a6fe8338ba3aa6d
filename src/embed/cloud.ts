import type { Boot, Drain, HostEntry } from '../scenario/types.ts';
import type { DriverFault, Outcome, ServerOutcome } from '../trace/outcome.ts';
import type { Trace } from '../trace/trace.ts';

export type BootRequest = Boot & { readonly burst?: number; readonly parallelism?: number };

/** A host as a scenario has it, and the scenario's aggregates that it joins. */
export type AddedHost = Omit<HostEntry, 'up'> & { readonly count?: number; readonly aggregates?: readonly string[] };

/** A server after a move. `refusal` is the error with which the API refused the request, if it did. */
export type Moved = Promise<ServerOutcome & { readonly refusal: string | null }>;

interface AboutServer {
  readonly server: string;
  /** Only if an earlier server had the same name. It tells them apart, as in `web@2`. */
  readonly id?: string;
}

/** What the listeners of each event are given. */
export interface CloudEvents {
  /** A server's outcome has changed. `previous` is `null` for one that is new. */
  server: AboutServer & ServerOutcome & { readonly previous: ServerOutcome | null };
  /** `step` counts from the cloud's start. */
  violation: { readonly property: string; readonly message: string; readonly step: number };
  /** A call of the driver has failed. `error` is what it threw, or a `TimeoutError`. */
  driverError: AboutServer & DriverFault & { readonly error: unknown };
}

/**
 * A cloud that is running now, on real timers. Its moves, `down` and `up` need a scenario with moves, which `moves: true`
 * makes it. A move resolves when it is refused or all its work is done, or else when the cloud is next at rest.
 */
export interface Cloud {
  /** Takes a scenario's `boot` step. Resolves to its servers when none of them is being built any more. */
  boot(request: BootRequest): Promise<Outcome['servers']>;
  boot(name: string, request: Omit<BootRequest, 'boot'>): Promise<Outcome['servers']>;
  /** Resolves when the server is gone or the delete has failed, or else when the cloud is next at rest. */
  delete(server: string): Promise<void>;
  resize(server: string, details: { readonly flavor: string }): Moved;
  migrate(server: string, details?: { readonly host?: string }): Moved;
  confirm(server: string): Moved;
  revert(server: string): Moved;
  live_migrate(server: string, details?: { readonly host?: string }): Moved;
  evacuate(server: string, details?: { readonly host?: string }): Moved;
  shelve(server: string): Moved;
  unshelve(server: string): Moved;
  /** Resolves to the servers that it found on the host, when its last move has ended. */
  drain(host: string, details?: Omit<Drain, 'drain'>): Promise<Outcome['servers']>;
  /** Resolves when the host is seen as down. Its guests stay. */
  down(host: string): Promise<void>;
  /** Resolves when the host has started, and takes messages again. */
  up(host: string): Promise<void>;
  /** Resolves when the schedulers can choose it. */
  addHost(host: AddedHost): Promise<void>;
  /** Resolves when later requests can no longer be scheduled to the host. Its servers stay. */
  disable(host: string): Promise<void>;
  enable(host: string): Promise<void>;
  /** Resolves when the host has counted its usage anew, and published it. */
  audit(host: string): Promise<void>;
  /** Returns a function that removes the listener. What a listener throws, or rejects with, becomes a warning. */
  on<Name extends keyof CloudEvents>(event: Name, listener: (event: CloudEvents[Name]) => unknown): () => void;
  /** Resolves when nothing is in flight. Rejects if a plugin has failed. */
  settled(): Promise<Outcome>;
  /** The run so far, with the violations that it met. Unless it has `dropped` steps, it replays without the driver. */
  trace(): Trace;
  /** Stops every actor and timer, and aborts the driver's calls. Whatever is still awaited resolves. */
  stop(): Promise<void>;
}
