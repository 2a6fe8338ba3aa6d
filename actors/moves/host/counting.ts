// What an audit reads and counts where servers move.

import { Procedure } from '../../../src/kernel/effects.ts';
import { type Claim, holds } from '../../claims.ts';
import { auditCounts } from '../../compute/accounting.ts';
import { type Copy, isOpen, type Migration } from '../../copies.ts';
import { changedLast, leaves, MOVERS_AT, migrationsAt, reaches } from '../../database/migrations.ts';
import { SERVERS_ON } from '../../database/tables.ts';
import { copyOf } from '../../database/updates.ts';
import { type CloudStore, type CloudView, DATABASE, type Deployment, hostOf } from '../../deployment.ts';
import { note } from '../../facts.ts';
import type { Tracked } from '../../messages.ts';
import { isRebuilding } from '../../vm-states.ts';
import { holdsNothing, isBusy } from '../tracking.ts';

export type CopiesReply = { readonly type: 'copies'; readonly copies: readonly Copy[] };
export type MigrationsReply = { readonly type: 'migrations'; readonly migrations: readonly Migration[] } & Pick<
  Readings,
  'due'
>;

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
    const listed = store
      .get(MOVERS_AT, host)
      .map((server) => migrationsAt(store, host, server).filter(({ status }) => isOpen(status) || status === 'error'));
    const migrations = listed.flatMap((ofServer) => changedLast(store, ofServer) ?? []);
    const due =
      hostOf(store.env, host).numa && listed.flatMap((each) => each.find((one) => reaches(one, host))?.server ?? []);
    store.emit(note({ type: 'migrationsRead', host, servers: migrations.map(({ server }) => server) }));
    return { type: 'migrations', migrations, due };
  },
);

/** A migration counts only while its server shows that it is under way. */
export function showsMove({ quirks }: Deployment, { state, task }: Copy): boolean {
  // Only this fix reverts a move that has not reached `resized`.
  if (state === 'active' && task === 'resize_reverting') return !quirks.failed_finish_strands_guest;
  const isResizing = ['resize_prep', 'resize_migrating', 'resize_migrated', 'resize_finish'].includes(task ?? '');
  return state === 'resized' || (state === 'active' && (isResizing || isRebuilding(task) || task === 'migrating'));
}

/** The side of its move that a migration adds, if any. A move within one host adds the one that the row does not have. */
function sideOf(host: string, migration: Migration, copy: Copy, isTracked: boolean): 'from' | 'to' | undefined {
  if (leaves(migration, host) && reaches(migration, host)) return copy.flavor.name === migration.from ? 'to' : 'from';
  if (isTracked) return undefined;
  return reaches(migration, host) ? 'to' : 'from';
}

function claimOfMove(env: Deployment, host: string, { type }: Migration, copy: Copy, side: 'from' | 'to'): Claim[] {
  const flavor = type === 'resize' ? copy[side === 'to' ? 'newFlavor' : 'oldFlavor'] : copy.flavor;
  const isForeign = side === 'to' && copy.context?.host !== host && env.quirks.audit_counts_foreign_cells === 'never';
  return flavor ? [{ server: copy.server, flavor, cells: isForeign ? undefined : copy.context?.[side] }] : [];
}

const isWithinHost = (host: string, { server }: Copy, moves: Readings['moves']): boolean =>
  moves.some(([migration]) => migration.server === server && leaves(migration, host) && reaches(migration, host));

/** A cold move names its destination in the row some time before it saves the cells that it has there. */
function cellsOfResident({ quirks }: Deployment, { host, moves, due = [] }: Readings, copy: Copy): Copy['cells'] {
  const appliesContext = {
    of_source: false,
    of_any_claim: due.includes(copy.server),
    never: copy.task === 'resize_migrated' && !isWithinHost(host, copy, moves),
  }[quirks.audit_counts_foreign_cells];
  return appliesContext && copy.context ? copy.context.to : copy.cells;
}

export interface Readings {
  readonly host: string;
  readonly residents: readonly Copy[];
  /** The migrations that count, each with its server. */
  readonly moves: readonly (readonly [Migration, Copy])[];
  /** On a host with cells, the servers of all migrations to it that are open or in `error`. */
  readonly due?: readonly string[];
}

export function countOf(view: CloudView, readings: Readings): { tracked: Tracked[]; moving: Claim[] } {
  const { host, residents, moves } = readings;
  const tracked = residents
    .filter((copy) => !holdsNothing(view.env, copy) && auditCounts(view, host, copy.server, copy.state))
    .map((copy) => ({
      server: copy.server,
      flavor: copy.flavor,
      cells: cellsOfResident(view.env, readings, copy),
      building: isBusy(copy),
    }));
  const moving = moves.flatMap(([migration, copy]) => {
    const side = sideOf(host, migration, copy, holds(tracked, copy.server));
    return side ? claimOfMove(view.env, host, migration, copy, side) : [];
  });
  return { tracked, moving };
}
