// A move's handlers pass copies of a server and of its migration from one to the next, as Nova passes its objects.
// A copy is as old as its last save, which is where many of the races come from.

import type { Requested } from '../src/nova/topology.ts';
import type { Flavor, GuestCell } from '../src/nova/views.ts';
import type { Task, VmState } from './vm-states.ts';

export interface Columns {
  readonly state: VmState;
  readonly task: Task;
  readonly host: string | null;
}

/** Nova stores the three as one value, so saving one writes them all. No save reads them back. */
export interface Flavors {
  readonly flavor: Flavor;
  readonly oldFlavor: Flavor | null;
  readonly newFlavor: Flavor | null;
}

/** What a destination's claim records on the server. */
export interface MoveContext {
  readonly migration: string;
  /** The cells that the server had then, and those that were claimed. */
  readonly from?: readonly GuestCell[];
  readonly to?: readonly GuestCell[];
  /** The host of the claim, if it has cells. Only a fix reads this. */
  readonly host?: string;
}

export interface Copy extends Columns, Flavors {
  readonly server: string;
  /** That of the migration that claimed last and has not been cleared up, as of the last read. */
  readonly context: MoveContext | null;
  readonly cells?: readonly GuestCell[];
  /** Whether its power state is other than running. Nova saves that with some steps, and never compares it. */
  readonly isOff: boolean;
  /** Whether its metadata has the state from before a cold move. Unlike the flavors, a save reads that back. */
  readonly isStashed: boolean;
  /** The name of the flavor that the row's own column has. A save reads that back too. */
  readonly flavorId: string;
  /**
   * What the next save will write. A save that fails leaves its columns here, so a later one writes them after all.
   * A context or cells that the copy has loaded count as changed for good, so each of its saves writes them back.
   */
  readonly changed: readonly (keyof Columns | 'flavors' | 'isOff' | 'context' | 'cells')[];
}

export type Changes = Partial<Columns & Flavors & Pick<Copy, 'isOff' | 'cells'>>;

export function withChanges(copy: Copy, changes: Changes): Copy {
  const fields = Object.keys(changes).map((key) => (/flavor/i.test(key) ? 'flavors' : (key as keyof Columns)));
  return { ...copy, ...changes, changed: [...new Set([...copy.changed, ...fields])].sort() };
}

/** The change that gives the copy these cells. There is none for a server that has no topology before or after. */
export const cellChange = (copy: Copy, cells: Copy['cells']): Changes => (copy.cells || cells ? { cells } : {});

/** The change that takes over one side of the copy's context, if it has one. */
export const applying = (copy: Copy, side: 'from' | 'to'): Changes =>
  copy.context ? cellChange(copy, copy.context[side]) : {};

/** The copy once it has loaded, set or dropped its context. */
export function withContext(copy: Copy, context: MoveContext | null): Copy {
  const others = copy.changed.filter((each) => each !== 'context');
  return { ...copy, context, changed: context === null ? others : [...others, 'context' as const].sort() };
}

/** The copy with nothing left to save but what every save writes. */
export const unchanged = (copy: Copy, rewritesCells: boolean): Copy => ({
  ...copy,
  changed: copy.changed.filter((each) => each === 'context' || (each === 'cells' && rewritesCells && copy.cells)),
});

export type MigrationKind = 'resize' | 'migration' | 'live-migration' | 'evacuation';

const OPEN_STATUSES = [
  'accepted',
  'queued',
  'preparing',
  'running',
  'pre-migrating',
  'migrating',
  'post-migrating',
  'finished',
  'confirming',
  'reverting',
] as const;

export type MigrationStatus =
  (typeof OPEN_STATUSES)[number] | 'confirmed' | 'reverted' | 'completed' | 'done' | 'failed' | 'cancelled' | 'error';

export const isOpen = (status: MigrationStatus): boolean => OPEN_STATUSES.some((open) => open === status);

export interface MigrationFields {
  readonly server: string;
  readonly type: MigrationKind;
  readonly source: string | null;
  readonly dest: string | null;
  /** Which of its hosts' nodes it names. A host finds only the migrations that name its node. */
  readonly nodes: 'none' | 'source' | 'both';
  /** The name of the flavor that a resize started from. */
  readonly from: string | null;
}

export interface Migration extends MigrationFields {
  /** `SERVER/N` for a server's Nth. It is also its name as a consumer in Placement. */
  readonly name: string;
  readonly status: MigrationStatus;
}

export const migrationName = (server: string, number: number): string => `${server}/${number}`;
export const serverOfMigration = (name: string): string => name.slice(0, name.lastIndexOf('/'));
export const numberOfMigration = (name: string): number => Number(name.slice(name.lastIndexOf('/') + 1));

/** What a call brings back for its caller to keep. */
export interface Brought {
  readonly copy?: Copy;
  readonly migration?: Migration | null;
  /** The answer to a question. */
  readonly yes?: boolean;
  readonly spec?: Requested;
  /** What the destination of a live migration has claimed. */
  readonly claimed?: MoveContext | null;
}

export type Returned = Brought & { readonly type: 'returned' };
/** `error` is the class of Nova's exception. */
export type Raised = Brought & { readonly type: 'raised'; readonly error: string };
export type Result = Returned | Raised;

export const RETURNED: Returned = { type: 'returned' };
export const raised = (error: string): Raised => ({ type: 'raised', error });

export const DRIVER_ERROR = 'RuntimeError';
export const TIMED_OUT = 'MessagingTimeout';
export const NOT_FOUND = 'InstanceNotFound';
export const BEING_DELETED = 'UnexpectedDeletingTaskStateError';
export const WRONG_TASK = 'UnexpectedTaskStateError';

export type MoveVerb =
  'resize' | 'migrate' | 'confirm' | 'revert' | 'live_migrate' | 'evacuate' | 'shelve' | 'unshelve';

export interface MoveRequest {
  readonly verb: MoveVerb;
  readonly flavor?: string;
  readonly host?: string;
}

export interface Drain {
  readonly host: string;
  readonly how: Extract<MoveVerb, 'live_migrate' | 'migrate' | 'evacuate'>;
}
