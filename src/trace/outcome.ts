import type { Resources, ServerStatus, StandardResources } from '../nova/views.ts';

export interface DriverFault {
  readonly call: 'spawn' | 'destroy' | 'powerOff' | 'powerOn' | 'liveMigrate';
  readonly host: string;
  /** The message of what the driver threw, or that it timed out. */
  readonly message: string;
}

export interface ServerOutcome {
  readonly status: ServerStatus;
  readonly host: string | null;
  /** The class of Nova's exception, for a server in ERROR or one that the API rejected. */
  readonly fault: string | null;
  /** Only in a live cloud, for a server in ERROR for which the driver has failed. */
  readonly driver_error?: DriverFault;
  /** The host cell of each of its own. Only for a server that has a host and a NUMA topology. */
  readonly cells?: readonly number[];
  /** Its host CPUs, in order. Only if it is pinned as well. */
  readonly pins?: readonly number[];
  /** Only with moves. As the API shows it, and `null` for a server that is deleted or was rejected. */
  readonly flavor?: string | null;
  /** Only with moves. Oldest first; a delete removes them. */
  readonly migrations?: readonly MigrationOutcome[];
}

export interface MigrationOutcome {
  readonly type: 'resize' | 'migration' | 'live-migration' | 'evacuation';
  readonly status: string;
  readonly source: string | null;
  /** `null` if Nova never recorded one. */
  readonly dest: string | null;
}

export interface HostOutcome {
  /** The compute's own counter. The scheduler's copy can lag behind it. */
  readonly failed_builds: number;
  /** Each class that the host has, so one with only dedicated CPUs lacks `VCPU`. Leaked allocations are included. */
  readonly allocated: Resources;
  /** Only with moves. The servers that are defined on the hypervisor, running or not. */
  readonly guests?: readonly string[];
  /** Only with moves. What the resource tracker counts as used, less what is reserved. */
  readonly tracked?: StandardResources;
}

/** The state of a cloud as its users and operators would see it. */
export interface Outcome {
  readonly servers: Readonly<Record<string, ServerOutcome>>;
  readonly hosts: Readonly<Record<string, HostOutcome>>;
  /** Only with moves. `VERB SERVER` for each request that the API refused, sorted. */
  readonly refused?: readonly string[];
}
