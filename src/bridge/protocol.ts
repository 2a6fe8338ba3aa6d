// What passes between the controller and the puppet, whose side is in puppet/.

import type { MigrationFields, MigrationStatus } from '../../actors/copies.ts';
import type { CloudFact } from '../../actors/facts.ts';
import type { Life } from '../../actors/move-roles.ts';
import type { Task } from '../../actors/vm-states.ts';
import type { CellUsage, GuestCell } from '../nova/views.ts';

/** A green thread of Nova's that has stopped just before a call. */
export interface Gate {
  readonly id: number;
  /** The request or the message that the thread works for. */
  readonly actor: string;
  /** As the model names it, or `network` for a message that nobody has taken yet. */
  readonly process: string;
  readonly call: string;
  /** The function of Nova's that makes the call. */
  readonly in: string | null;
  /** It waits for a lock, an answer, or a service that is starting or down. */
  readonly blocked: boolean;
  /** For Placement it is the first consumer that the call names, which may be a migration such as `a/1`. */
  readonly server?: string | null;
  readonly host?: string | null;
  /** The migration that is saved, such as `a/1`. */
  readonly migration?: string | null;
  /** The fields of a server's state, or the status of a migration, that a save changes. */
  readonly sets?: Readonly<Record<string, string | null>>;
  /** Of a message, the actor that sent it and the processes that could take it. */
  readonly sender?: string;
  readonly takers?: readonly string[];
  /** Whether the message is a call, whose sender waits at `answer`. */
  readonly awaited?: boolean;
}

/** What a thread is told as it is released. */
export interface Order {
  readonly worker?: string;
  /** The call never arrives, arrives when it is released in its turn, or arrives and its answer does not. */
  readonly fault?: 'lost' | 'late' | 'unanswered';
  /** It stops again, at `return`, when the call is back. */
  readonly pause?: boolean;
  /** Hosts, which take the place of the random draws of the scheduler or of Placement. */
  readonly prefer?: readonly string[];
  /** Whether the driver raises an error or rolls a live migration back, and whether it then holds the guest. */
  readonly fails?: boolean;
  readonly guest?: boolean;
}

export interface ServerRecords {
  readonly name: string;
  /** Whether the API knows its cell. */
  readonly mapped: boolean;
  /** Whether it has a build request. */
  readonly requested: boolean;
  /** Whether the API has accepted its delete. */
  readonly queued: boolean;
  readonly row: {
    readonly vm_state: string;
    readonly task: Task;
    readonly host: string | null;
    readonly flavor: string;
    readonly cells: readonly GuestCell[] | null;
    readonly deleted: boolean;
    /** Whether it has ever been ACTIVE. */
    readonly launched: boolean;
    readonly buried: boolean;
    readonly fault: { readonly name: string | null; readonly shows: 'driver' | 'cleanup' | null };
  } | null;
}

interface MigrationRecord extends MigrationFields {
  /** It is the server's Nth, from 1, counting deleted ones. As a consumer it is named `SERVER/N`. */
  readonly number: number;
  readonly status: MigrationStatus;
  readonly deleted: boolean;
}

/** What a guest was defined with. */
interface Domain {
  readonly flavor: string;
  readonly running: boolean;
  readonly cells: readonly GuestCell[] | null;
}

export interface HostRecords {
  /** The servers that are defined on the hypervisor, running or not. */
  readonly guests: readonly string[];
  /** The same guests, by server. */
  readonly domains: Readonly<Record<string, Domain>>;
  readonly failed_builds: number;
  /** It holds its messages back unless it is up. */
  readonly life: Life;
  /** The tracker's used amounts, less what is reserved. Until a new service has started, its predecessor's show. */
  readonly tracked: Readonly<Record<'VCPU' | 'MEMORY_MB' | 'DISK_GB', number>>;
  readonly tracked_instances: readonly string[];
  readonly tracked_migrations: readonly string[];
  /** The tracker's sums for each NUMA cell. */
  readonly cells: readonly CellUsage[] | null;
}

/** What Nova's databases, Placement and the hypervisors hold. */
export interface NovaState {
  readonly hosts: Readonly<Record<string, HostRecords>>;
  readonly servers: readonly ServerRecords[];
  /** Oldest first. */
  readonly migrations: readonly MigrationRecord[];
  /** By server, the exception that refused its boot, or `NOT_CREATED`. */
  readonly refusals: Readonly<Record<string, string>>;
  /** `VERB SERVER` for each request that was answered with 4xx or 5xx, sorted. */
  readonly refused: readonly string[];
  readonly members: readonly (readonly [group: string, server: string])[];
  /** A consumer that is neither a server nor a migration is `null`. */
  readonly allocations: readonly (readonly [host: string, consumer: string | null, resource: string, used: number])[];
  readonly disabled: readonly string[];
}

/** The answer to a command, once no thread can run. */
export interface Settled {
  readonly gates: readonly Gate[];
  /** `null` if it has not changed. */
  readonly state: NovaState | null;
  /** The exceptions that escaped from handlers or ended an audit. */
  readonly raised: readonly string[];
  /** The CPUs that a tracker could not pin or free, whether or not that exception escaped. */
  readonly pinning: readonly Omit<Extract<CloudFact, { type: 'pinningFailed' }>, 'type'>[];
}

export type Command =
  | { readonly do: 'fork' | 'exit' }
  | { readonly do: 'deploy'; readonly layout: object }
  | {
      readonly do: 'request';
      readonly actor: string;
      readonly process: string;
      readonly verb: string;
      readonly arguments: readonly unknown[];
    }
  | { readonly do: 'release'; readonly id: number; readonly order: Order };

/** Such as `Instance.save task_state=null vm_state=active`. */
export function labelOf({ call, sets = {} }: Gate): string {
  const changes = Object.entries(sets).map(([field, value]) => `${field}=${value}`);
  return [call, ...changes.sort()].join(' ');
}
