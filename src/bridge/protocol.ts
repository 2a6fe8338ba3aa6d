// What passes between the controller and the puppet, whose side is in puppet/.

import type { Task } from '../../actors/messages.ts';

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
  /** It waits for a lock, an answer, or a service that is starting. */
  readonly blocked: boolean;
  readonly server?: string | null;
  readonly host?: string | null;
  /** The fields of a server's state that a save changes. */
  readonly sets?: Readonly<Record<string, string | null>>;
  /** Of a message, the actor that sent it and the processes that could take it. */
  readonly sender?: string;
  readonly takers?: readonly string[];
}

/** What a thread is told as it is released. */
export interface Order {
  readonly worker?: string;
  /** The call never arrives, arrives when it is released in its turn, or arrives and its answer does not. */
  readonly fault?: 'lost' | 'late' | 'unanswered';
  /** It stops again, at `return`, when the call is back. */
  readonly pause?: boolean;
  /** Hosts, which take the place of the scheduler's random draws. */
  readonly prefer?: readonly string[];
  /** Whether the driver raises an error, and whether it then holds the guest. */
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
    readonly deleted: boolean;
    readonly buried: boolean;
    readonly fault: { readonly name: string | null; readonly shows: 'driver' | 'cleanup' | null };
  } | null;
}

/** What Nova's databases, Placement and the hypervisors hold. */
export interface NovaState {
  readonly hosts: Readonly<Record<string, { readonly guests: readonly string[]; readonly failed_builds: number }>>;
  readonly servers: readonly ServerRecords[];
  readonly refusals: Readonly<Record<string, string>>;
  readonly members: readonly (readonly [group: string, server: string])[];
  /** A consumer that is no server is `null`. */
  readonly allocations: readonly (readonly [host: string, consumer: string | null, resource: string, used: number])[];
  readonly disabled: readonly string[];
}

/** The answer to a command, once no thread can run. */
export interface Settled {
  readonly gates: readonly Gate[];
  /** `null` if it has not changed. */
  readonly state: NovaState | null;
  /** The exceptions that escaped from handlers. */
  readonly raised: readonly string[];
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
