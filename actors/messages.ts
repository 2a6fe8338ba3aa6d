import type { RequestSpec } from '../src/nova/topology.ts';
import type { Flavor, GuestCell, HostUsage } from '../src/nova/views.ts';
import type { Limit } from '../src/resources/limits.ts';
import type { Allocation, Claim } from './claims.ts';
import type { Columns, Copy, Flavors, MoveContext, MoveRequest } from './copies.ts';
import type { Failure, InstanceFault } from './faults.ts';
import type { Task } from './vm-states.ts';

export interface OnHost {
  readonly server: string;
  readonly host: string;
}

/** The writes that an instance accepts or refuses. */
export type Save =
  | { readonly type: 'create'; readonly sawRequest: boolean }
  | { readonly type: 'bury' }
  | { readonly type: 'revive'; readonly fault: InstanceFault }
  | { readonly type: 'handOver' }
  | { readonly type: 'startBuild' }
  | { readonly type: 'setHost'; readonly host: string | null; readonly cells?: readonly GuestCell[] }
  | { readonly type: 'beginNetworking' }
  | { readonly type: 'beginMapping'; readonly guarded: boolean }
  | { readonly type: 'beginSpawn'; readonly expected: Task }
  | { readonly type: 'activate' }
  | { readonly type: 'saveAnyway' }
  | { readonly type: 'reschedule'; readonly guarded: boolean; readonly clearsHost: boolean }
  | { readonly type: 'touch' }
  | {
      readonly type: 'fail';
      readonly fault: InstanceFault | null;
      readonly clearsHost?: boolean;
      readonly isFirst?: true;
      /** The servers of its request, if the end of their burial can be cut short. */
      readonly buriedWith?: readonly string[];
    }
  | { readonly type: 'markTerminated'; readonly sawCells?: readonly GuestCell[] }
  | { readonly type: 'destroy'; readonly ifHostless?: boolean };

export type InstanceEvent =
  | Save
  | { readonly type: 'checkRequest' }
  | { readonly type: 'request' }
  | { readonly type: 'withdraw' }
  | {
      readonly type: 'delete';
      readonly ignoringHost: boolean;
      readonly mayHavePorts?: true;
      readonly sawFault?: true;
      readonly sawFlavor?: Flavor;
      readonly sawCells?: readonly GuestCell[];
    }
  | {
      readonly type: 'update';
      readonly columns: Partial<Columns>;
      readonly flavors?: Flavors;
      readonly context?: MoveContext | null;
      readonly cells?: readonly GuestCell[] | null;
      readonly isOff?: boolean;
    }
  | { readonly type: 'recordFault'; readonly fault: InstanceFault };

export type RequestReply = { readonly type: 'requestFound' } | { readonly type: 'requestGone' };

export type SaveReply =
  | { readonly type: 'saved'; readonly host?: string | null }
  | {
      readonly type: 'refused';
      readonly hostChanged?: boolean;
      readonly taskCleared?: boolean;
      readonly hadNoRow?: boolean;
    };

/** `host` is where the server still has to be terminated, or `null` if its records are gone already. */
export type DeleteReply =
  | { readonly type: 'deleting'; readonly host: string | null; readonly already?: boolean; readonly copy?: Copy }
  | { readonly type: 'deferred' }
  | { readonly type: 'refused' };

export type ProviderEvent =
  | { readonly type: 'allocate'; readonly allocation: Allocation }
  | { readonly type: 'release'; readonly consumer: string }
  /** Part of a write that Placement has already accepted as a whole. */
  | { readonly type: 'assign'; readonly allocation: Allocation }
  | { readonly type: 'disable' }
  | { readonly type: 'enable' };

export type AllocateReply = { readonly type: 'allocated' } | { readonly type: 'full' };

/** A server that a host's resource tracker counts. */
export interface Tracked extends Claim {
  /** Whether it counts as I/O, as of the last claim or audit. A finished build or move does until then. */
  readonly building: boolean;
}

/** Who has asked for the claim. A forced boot has passed no filter. */
export type Claimant = 'scheduled' | 'forced' | 'live-migration';

export type FitReply =
  | { readonly type: 'fits'; readonly cells?: readonly GuestCell[] }
  | { readonly type: 'insufficient'; readonly lacks?: string };

export type TrackerEvent =
  | { readonly type: 'test'; readonly claim: Claim; readonly limits: readonly Limit[] }
  | { readonly type: 'fit'; readonly claim: Claim; readonly claimant: Claimant }
  | { readonly type: 'claim'; readonly claim: Claim; readonly isUnshelve?: true }
  /** What the caller does not name is subtracted as it was added. */
  | {
      readonly type: 'drop';
      readonly server: string;
      readonly flavor?: Flavor;
      readonly cells?: readonly GuestCell[] | null;
    }
  | { readonly type: 'recount'; readonly tracked: readonly Tracked[]; readonly moving?: readonly Claim[] }
  | { readonly type: 'count'; readonly server: Tracked }
  | { readonly type: 'refresh'; readonly server: string; readonly building: boolean }
  | { readonly type: 'claimMove'; readonly claim: Claim; readonly isSameHost: boolean }
  /** Without a flavor, `ifMoving` is subtracted if the move is counted. */
  | {
      readonly type: 'dropMove';
      readonly server: string;
      readonly flavor: Flavor | null;
      readonly ifMoving: Flavor | null;
      readonly cells?: readonly GuestCell[];
      /** After a move within one host, what the server keeps. */
      readonly stays: Claim | null;
    }
  | { readonly type: 'buildFailed'; readonly server: string; readonly failure: Failure | 'deleted' }
  | { readonly type: 'buildSucceeded' }
  /** An audit has begun, and could not read what to count. */
  | { readonly type: 'emptyCells' };

export type UsageReply = { readonly type: 'usage'; readonly usage: HostUsage };

export type TrackerReply = UsageReply | { readonly type: 'untracked' } | FitReply;

export type HypervisorEvent =
  | { readonly type: 'spawn'; readonly guest: Claim; readonly fails?: 'cleanly' | 'leavingGuest' }
  | { readonly type: 'destroy'; readonly server: string; readonly fails?: 'leavingGuest' }
  | { readonly type: 'startGuest'; readonly guest: Claim; readonly fails?: 'cleanly' | 'never' }
  | { readonly type: 'stopGuest' | 'removeGuest'; readonly server: string; readonly fails?: 'cleanly' }
  | { readonly type: 'migrateGuest' | 'cleanUp'; readonly server: string; readonly fails?: 'cleanly' }
  | { readonly type: 'handOver' | 'checkAbsent'; readonly server: string }
  | { readonly type: 'takeOver'; readonly guest: Claim }
  | { readonly type: 'break' }
  | { readonly type: 'repair' };

export type SpawnReply =
  { readonly type: 'spawned' } | { readonly type: 'spawnFailed'; readonly guestRemains: boolean };

export type DestroyReply = { readonly type: 'destroyed' } | { readonly type: 'destroyFailed' };

/** What a compute tells every scheduler worker about one of its servers, or about all that it found as it started. */
export type Notice =
  | { readonly type: 'arrived' | 'left'; readonly server: string }
  | { readonly type: 'listed'; readonly servers: readonly string[] };

export type CacheEvent =
  | Notice
  | { readonly type: 'assume'; readonly server: string }
  | { readonly type: 'load'; readonly servers: readonly string[] }
  | { readonly type: 'compare'; readonly servers: readonly string[] };

export type WorkerEvent =
  | { readonly type: 'start' }
  | { readonly type: 'sync'; readonly host: string; readonly servers: readonly string[] }
  | { readonly type: 'matched'; readonly host: string }
  | { readonly type: 'differed'; readonly host: string };

export type TicketEvent =
  | { readonly type: 'answer'; readonly refusal: string | null }
  | { readonly type: 'delete' }
  | { readonly type: 'queue' }
  | { readonly type: 'move'; readonly request: MoveRequest };

export type Done = { readonly type: 'done' };

/** A group as the conductor read it. This is all that the scheduler will know of it. */
export interface GroupSnapshot {
  readonly members: readonly string[];
  readonly hosts: readonly string[];
}

/** The servers of one request differ only in name. */
export interface BootOrder {
  readonly servers: readonly string[];
  readonly spec: RequestSpec;
}

export interface SelectOrder extends BootOrder {
  readonly group: GroupSnapshot | null;
  /** The hosts of earlier attempts. */
  readonly tried?: readonly string[];
  readonly withoutAlternates?: true;
}

export type SelectReply =
  | {
      readonly type: 'selected';
      readonly hosts: readonly string[];
      readonly alternates: readonly string[];
      readonly limits?: readonly (readonly Limit[])[];
      /** The alternates that only the second query found. */
      readonly fallback?: readonly string[];
    }
  | { readonly type: 'noValidHost' };

/** What travels with a build so that it can be tried again. */
export interface Retry {
  /** With alternates, the hosts still to try. Without, the hosts tried and those that the group has been seen on. */
  readonly alternates: readonly string[];
  readonly tried: readonly string[];
  readonly groupHosts: readonly string[];
  /** Whether a driver failed in any earlier attempt. Nova itself keeps only the last reason. */
  readonly driverFailed: boolean;
  /** The alternates that only the scheduler's second query found. */
  readonly fallback?: readonly string[];
}

export const FIRST_TRY: Retry = { alternates: [], tried: [], groupHosts: [], driverFailed: false };

export interface BuildOrder extends Claim {
  readonly host: string;
  readonly attempt: number;
  /** `null` when the request cannot be rescheduled. */
  readonly retry: Retry | null;
  /** What the compute tests its claim against, where no Placement has vouched for the room. */
  readonly limits?: readonly Limit[];
}

export interface RescheduleOrder extends Claim {
  /** The attempt that failed. */
  readonly attempt: number;
  readonly failure: Failure;
  readonly retry: Retry;
}

export interface TerminateOrder extends OnHost {
  /** A host that starts takes up the deletes that were cut short, ahead of any message. */
  readonly resumed?: true;
  /** With moves, the server's flavor as the sender knew it. */
  readonly flavor?: Flavor;
  /** Its cells as the sender knew them, if the host is to free those. */
  readonly cells?: readonly GuestCell[];
}

export interface StatusOrder {
  readonly host: string;
  readonly disabled: boolean;
}

export interface AuditOrder {
  readonly host: string;
  readonly atStartup: boolean;
}

/** A host as a scheduler worker has read it. */
export interface NodeSnapshot {
  readonly host: string;
  readonly usage: HostUsage;
  /** The row's `updated_at`, as a count of the writes that advanced it. */
  readonly updatedAt: number;
  readonly disabled: boolean;
  readonly expired: boolean;
  /** `null` leaves it to the worker's cache. */
  readonly instances: readonly string[] | null;
}
