import type { ServerStatus, StandardResources } from '../nova/views.ts';

export interface ServerOutcome {
  readonly status: ServerStatus;
  readonly host: string | null;
  /** The class of Nova's exception, for a server in ERROR or one that the API rejected. */
  readonly fault: string | null;
}

export interface HostOutcome {
  /** The compute's own counter. The scheduler's copy can lag behind it. */
  readonly failed_builds: number;
  /** Leaked allocations included. */
  readonly allocated: StandardResources;
}

/** The state of a cloud as its users and operators would see it. */
export interface Outcome {
  readonly servers: Readonly<Record<string, ServerOutcome>>;
  readonly hosts: Readonly<Record<string, HostOutcome>>;
}
