import type { HeldCast } from '../src/kernel/effects.ts';
import { type Address, Handler, Resident } from '../src/kernel/roles.ts';
import type { Requested } from '../src/nova/topology.ts';
import type { Flavor, GuestCell } from '../src/nova/views.ts';
import type { Copy, Migration, MigrationFields, MigrationStatus, MoveRequest, Result, Returned } from './copies.ts';
import { type CloudView, computeProcess, DATABASE } from './deployment.ts';
import type { VmState } from './vm-states.ts';

// The roles that only a scenario with moves has.

type MigrationEvent = { readonly type: MigrationStatus; readonly fields: MigrationFields };

export const MIGRATION = new Resident('migration', {
  durable: true,
  types: {} as {
    state: MigrationStatus | 'absent';
    context: { readonly fields: MigrationFields | null };
    event: MigrationEvent;
    replies: object;
  },
});

export type Life = 'up' | 'down' | 'starting' | 'restarting';

export const LIFE = new Resident('life', {
  durable: true,
  types: {} as {
    state: Life;
    /** The servers that the casts in its queue are about. */
    context: { readonly queuedFor: readonly string[] };
    event:
      | { readonly type: 'down' | 'up' | 'restart' | 'announce' | 'started' }
      | { readonly type: 'hold'; readonly held: HeldCast; readonly server: string };
    replies: object;
  },
});

export const migrationAt = (name: string): Address<typeof MIGRATION> => MIGRATION.at(DATABASE, name);
export const lifeAt = (host: string): Address<typeof LIFE> => LIFE.at(computeProcess(host), host);
export const lifeOf = (view: CloudView, host: string): Life => view.actor(lifeAt(host)).value;

/** What one handler of a move passes to the next. */
export interface Move {
  readonly copy: Copy;
  readonly migration: Migration | null;
}

export interface ColdMove extends Move, Requested {
  readonly requestedHost?: string;
  /** `null` until the scheduler has been asked. */
  readonly alternates: readonly string[] | null;
  /** Those of them that only the scheduler's second query found. */
  readonly fallback?: readonly string[];
  readonly ignoredHosts: readonly string[];
}

/** Its flavor is that of the request spec, which a failed resize can leave different from the server's. */
export interface ScheduledMove extends Move, Requested {
  readonly requestedHost?: string;
}

type Cast<Order = Move> = { order: Order };
type Called<Order = Move> = { order: Order; reply: Result };

export const MOVE = new Handler('move', {} as Cast<MoveRequest & { readonly server: string }>);
export const COLD_MOVE = new Handler('coldMove', {} as Called<ColdMove>);
export const PREPARE_RESIZE = new Handler('prepareResize', {} as Cast<ColdMove>);
export const LEAVE_SOURCE = new Handler('leaveSource', {} as Cast);
export const FINISH_RESIZE = new Handler('finishResize', {} as Cast);
export const CONFIRM = new Handler('confirm', {} as Called);
export const REVERT = new Handler('revert', {} as Cast);
export const FINISH_REVERT = new Handler('finishRevert', {} as Cast);
export const LIVE_MOVE = new Handler('liveMove', {} as Cast<ScheduledMove>);
export const CHECK_DESTINATION = new Handler('checkDestination', {} as Called);
export const CHECK_SOURCE = new Handler('checkSource', {} as Called);
export const MIGRATE_LIVE = new Handler('migrateLive', {} as Cast);
export const PREPARE_LIVE = new Handler('prepareLive', {} as Called);
export const FINISH_LIVE = new Handler('finishLive', {} as Called<Move & { readonly keepsTask?: true }>);
export const DROP_LIVE_CLAIM = new Handler('dropLiveClaim', {} as Called);
export const EVACUATE = new Handler('evacuate', {} as Cast<ScheduledMove>);
export const REBUILD = new Handler('rebuild', {} as Cast);
export const SHELVE = new Handler('shelve', {} as Cast);
export const UNSHELVE = new Handler('unshelve', {} as Cast<ScheduledMove>);
export const RESPAWN = new Handler('respawn', {} as Cast);
export const START_UP = new Handler('startUp', {} as Cast<{ readonly host: string }>);

// A subroutine runs within its caller's process and thread. It is named after the handler that it works for, as in
// `lateCheck(rebuild(a))`.

export interface Unfinished {
  readonly copy: Copy;
  readonly sawDeleting: boolean;
}

/** One of Nova's layers of exception handling. */
export type Cleanup =
  | 'errorMigration'
  | 'errorServer'
  | 'restoreAllocation'
  | 'dropAllocation'
  | 'clearFlavors'
  | 'recordFault'
  | 'clearTask';

export interface Unwinding extends Move {
  readonly error: string;
  /** From the innermost outwards. */
  readonly cleanups: readonly Cleanup[];
  /** The state that a server goes back to, for an error that does it no harm. */
  readonly rollBackTo?: VmState;
}

export interface Reallocation {
  /** `giveBack` is a restore that does not first look whether there is anything to restore. */
  readonly how: 'swap' | 'restore' | 'giveBack' | 'drop' | 'trim';
  readonly server: string;
  readonly migration: string;
  /** The source for a swap, and the host to take out for a trim. */
  readonly host: string | null;
}

export interface Release extends Move {
  /** The status that the migration gets under the tracker's lock, if any. */
  readonly closesAs: MigrationStatus | null;
  readonly flavor: Flavor | null;
  /** The cells to subtract, if they are not those of the copy's context. */
  readonly subtracts?: readonly GuestCell[] | null;
}

export const FINISH_DELETE = new Handler('finishDelete', {} as { order: Unfinished; reply: Returned });
export const UNWIND = new Handler('unwind', {} as Called<Unwinding>);
export const REALLOCATE = new Handler('reallocate', {} as Called<Reallocation>);
export const LATE_CHECK = new Handler('lateCheck', {} as Called<{ readonly server: string }>);
export const CLAIM_MOVE = new Handler('claimMove', {} as Called<Move & { readonly flavor: Flavor }>);
export const RELEASE_MOVE = new Handler('releaseMove', {} as Called<Release>);
export const UPDATE_USAGE = new Handler('updateUsage', {} as Called<{ readonly copy: Copy; readonly adds: boolean }>);
export const RECOUNT = new Handler('recount', {} as { order: { readonly host: string }; reply: Returned });
export const RESUME_DELETE = new Handler('resumeDelete', {} as { order: Move; reply: Returned });

export const SUBROUTINES: readonly Handler[] = [
  FINISH_DELETE,
  UNWIND,
  REALLOCATE,
  LATE_CHECK,
  CLAIM_MOVE,
  RELEASE_MOVE,
  UPDATE_USAGE,
  RECOUNT,
  RESUME_DELETE,
];
