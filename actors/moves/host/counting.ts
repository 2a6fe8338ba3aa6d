// What an audit reads and counts where servers move.

import { Procedure } from '../../../src/kernel/effects.ts';
import type { Flavor } from '../../../src/nova/views.ts';
import { type Claim, holds } from '../../claims.ts';
import { auditCounts } from '../../compute/accounting.ts';
import { type Copy, isOpen, type Migration } from '../../copies.ts';
import { changedLast, leaves, MOVERS_AT, migrationsAt, reaches } from '../../database/migrations.ts';
import { SERVERS_ON } from '../../database/tables.ts';
import { copyOf } from '../../database/updates.ts';
import { type CloudStore, type CloudView, DATABASE } from '../../deployment.ts';
import { note } from '../../facts.ts';
import type { Tracked } from '../../messages.ts';
import { isRebuilding } from '../../vm-states.ts';
import { holdsNothing, isBusy } from '../tracking.ts';

export type CopiesReply = { readonly type: 'copies'; readonly copies: readonly Copy[] };
export type MigrationsReply = { readonly type: 'migrations'; readonly migrations: readonly Migration[] };

export const readServersOn = new Procedure(
  'readServersOn',
  DATABASE,
  (store: CloudStore, host: string): CopiesReply => {
    const servers = store.get(SERVERS_ON, host);
    store.emit(note({ type: 'serversRead', host, servers }));
    return { type: 'copies', copies: servers.map((server) => copyOf(store, server)) };
  },
);

/** It finds a deleted server too. */
export const readMover = new Procedure(
  'readMover',
  DATABASE,
  (store: CloudStore, server: string): CopiesReply => ({ type: 'copies', copies: [copyOf(store, server)] }),
);

/** Of each server, the one that changed last among those that are open or in `error`. */
export const readMigrationsAt = new Procedure(
  'readMigrationsAt',
  DATABASE,
  (store: CloudStore, host: string): MigrationsReply => {
    const migrations = store.get(MOVERS_AT, host).flatMap(
      (server) =>
        changedLast(
          store,
          migrationsAt(store, host, server).filter(({ status }) => isOpen(status) || status === 'error'),
        ) ?? [],
    );
    store.emit(note({ type: 'migrationsRead', host, servers: migrations.map(({ server }) => server) }));
    return { type: 'migrations', migrations };
  },
);

/** A migration counts only while its server shows that it is under way. */
export function showsMove({ state, task }: Copy): boolean {
  const isResizing = ['resize_prep', 'resize_migrating', 'resize_migrated', 'resize_finish'].includes(task ?? '');
  return state === 'resized' || (state === 'active' && (isResizing || isRebuilding(task) || task === 'migrating'));
}

/** What a migration adds, if anything. A move within one host adds the flavor that the row does not have. */
function flavorOfMove(host: string, migration: Migration, copy: Copy, isTracked: boolean): Flavor | null {
  const [oldFlavor, newFlavor] =
    migration.type === 'resize' ? [copy.oldFlavor, copy.newFlavor] : [copy.flavor, copy.flavor];
  if (leaves(migration, host) && reaches(migration, host))
    return copy.flavor.name === migration.from ? newFlavor : oldFlavor;
  if (isTracked) return null;
  return reaches(migration, host) ? newFlavor : oldFlavor;
}

export interface Readings {
  readonly host: string;
  readonly residents: readonly Copy[];
  /** The migrations that count, each with its server. */
  readonly moves: readonly (readonly [Migration, Copy])[];
}

export function countOf(
  view: CloudView,
  { host, residents, moves }: Readings,
): { tracked: Tracked[]; moving: Claim[] } {
  const tracked = residents
    .filter((copy) => !holdsNothing(view.env, copy) && auditCounts(view, host, copy.server, copy.state))
    .map((copy) => ({ server: copy.server, flavor: copy.flavor, building: isBusy(copy) }));
  const moving = moves.flatMap(([migration, copy]) => {
    const flavor = flavorOfMove(host, migration, copy, holds(tracked, copy.server));
    return flavor ? { server: copy.server, flavor } : [];
  });
  return { tracked, moving };
}
