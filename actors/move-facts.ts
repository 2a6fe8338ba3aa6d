import type { GuestCell } from '../src/nova/views.ts';
import type { Columns, Migration, MigrationStatus, MoveRequest } from './copies.ts';
import type { Task } from './vm-states.ts';

interface Where {
  readonly server: string;
  readonly host: string;
}

/** What the actors of moves note. */
export type MoveFact =
  | ({ readonly type: 'moveRequested' | 'moveAccepted'; readonly server: string } & MoveRequest)
  | { readonly type: 'requestRefused'; readonly server: string; readonly verb: string; readonly error: string }
  | { readonly type: 'rowRead'; readonly server: string; readonly found: Columns | null }
  | {
      readonly type: 'rowUpdated';
      readonly server: string;
      readonly columns: Partial<Columns>;
      /** The flavor that the row has from now on, if that is another. */
      readonly flavor: string | null;
      /** The cells that the row has from now on, if those are others. */
      readonly cells?: readonly GuestCell[];
      readonly dropsContext?: true;
      /** The task that an unguarded save replaced, if its copy did not have it. */
      readonly overwrote: Task;
    }
  | { readonly type: 'updateRefused'; readonly server: string; readonly error: string; readonly task: Task }
  | { readonly type: 'faultRecorded'; readonly server: string; readonly error: string }
  | { readonly type: 'deleteDeferred'; readonly server: string }
  | { readonly type: 'migrationCreated' | 'migrationSaved'; readonly server: string; readonly migration: Migration }
  | {
      readonly type: 'migrationSought';
      readonly server: string;
      readonly status: MigrationStatus;
      readonly found: boolean;
    }
  | { readonly type: 'serversRead' | 'migrationsRead'; readonly host: string; readonly servers: readonly string[] }
  | { readonly type: 'evacuationsRead'; readonly host: string; readonly servers: readonly string[] }
  | ({
      readonly type: 'membersRead';
      readonly among: 'rows' | 'migrations';
      readonly others: readonly string[];
    } & Where)
  | { readonly type: 'serviceRead'; readonly host: string; readonly isUp: boolean }
  | {
      readonly type: 'allocationsRewritten';
      readonly server: string;
      readonly migration: string;
      readonly how: 'swap' | 'restore' | 'drop' | 'trim';
      readonly hosts: readonly string[];
      readonly conflicted: boolean;
    }
  | ({ readonly type: 'hostTried' } & Where)
  | ({ readonly type: 'moveClaimed' | 'moveClaimDropped' } & Where)
  | ({ readonly type: 'guestStarted' | 'guestStopped' | 'guestFailed' | 'cleanupFailed' } & Where)
  | ({ readonly type: 'guestMissed' | 'guestInTheWay' } & Where)
  | { readonly type: 'objected'; readonly error: string }
  | ({ readonly type: 'guestHandedOver'; readonly to: string } & Where)
  | { readonly type: 'hostChanged'; readonly host: string; readonly to: 'down' | 'starting' | 'restarting' | 'up' }
  | ({ readonly type: 'castHeld' } & Where);
