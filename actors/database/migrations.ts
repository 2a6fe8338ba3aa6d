// The queries and writes of migration records.

import { isDeepStrictEqual } from 'node:util';
import { Procedure, send } from '../../src/kernel/effects.ts';
import { Table } from '../../src/kernel/roles.ts';
import {
  isOpen,
  type Migration,
  type MigrationFields,
  type MigrationKind,
  type MigrationStatus,
  migrationName,
  type Result,
  type Returned,
} from '../copies.ts';
import { type CloudStore, type CloudView, DATABASE, type Deployment } from '../deployment.ts';
import { note } from '../facts.ts';
import { migrationAt } from '../move-roles.ts';
import { including } from '../names.ts';

/** How many migrations a server has had, and how many of the first were deleted with it. */
export const MIGRATIONS_OF = new Table<{ made: number; deleted: number }, Deployment>('migrations of', () => ({
  made: 0,
  deleted: 0,
}));

/** By server, the names of its migrations in the order of their last change. It is empty while that is their own order. */
const CHANGE_ORDER = new Table<readonly string[], Deployment>('change order', () => []);

/** By host, the servers of which a migration has named its node. */
export const MOVERS_AT = new Table<readonly string[], Deployment>('movers at', () => []);

export function migrationOf(view: CloudView, name: string): Migration {
  const { value: status, context } = view.actor(migrationAt(name));
  if (status === 'absent' || !context.fields) throw new Error(`there is no migration "${name}"`);
  return { name, status, ...context.fields };
}

/** Oldest first, deleted ones included. */
export function migrationsOf(view: CloudView, server: string): Migration[] {
  const length = view.get(MIGRATIONS_OF, server).made;
  return Array.from({ length }, (_, index) => migrationOf(view, migrationName(server, index + 1)));
}

export function visibleMigrationsOf(view: CloudView, server: string): Migration[] {
  return migrationsOf(view, server).slice(view.get(MIGRATIONS_OF, server).deleted);
}

export const leaves = ({ source, nodes }: MigrationFields, host: string): boolean =>
  source === host && nodes !== 'none';
export const reaches = ({ dest, nodes }: MigrationFields, host: string): boolean => dest === host && nodes === 'both';

/** Those of a server that lead from or to a host's node. */
export function migrationsAt(view: CloudView, host: string, server: string): Migration[] {
  return visibleMigrationsOf(view, server).filter((each) => leaves(each, host) || reaches(each, host));
}

/** Of these migrations of one server, the one that changed last. */
export function changedLast(view: CloudView, migrations: readonly Migration[]): Migration | undefined {
  const [first, second] = migrations;
  if (!first || !second) return first;
  const order = view.get(CHANGE_ORDER, first.server);
  return migrations.toSorted((a, b) => order.indexOf(a.name) - order.indexOf(b.name)).at(-1);
}

function noteChange(store: CloudStore, { server, name }: Migration): void {
  const natural = Array.from({ length: store.get(MIGRATIONS_OF, server).made }, (_, at) =>
    migrationName(server, at + 1),
  );
  const before = store.get(CHANGE_ORDER, server);
  const order = [...(before.length > 0 ? before : natural).filter((each) => each !== name), name];
  const after = isDeepStrictEqual(order, natural) ? [] : order;
  if (!isDeepStrictEqual(after, before)) store.set(CHANGE_ORDER, server, after);
}

export function isMovingAt(view: CloudView, host: string, server: string): boolean {
  return migrationsAt(view, host, server).some(({ status }) => isOpen(status));
}

export const deleteMigrations = new Procedure('deleteMigrations', DATABASE, (store: CloudStore, server: string) => {
  const { made } = store.get(MIGRATIONS_OF, server);
  if (made > 0) store.set(MIGRATIONS_OF, server, { made, deleted: made });
  return undefined;
});

function write(store: CloudStore, migration: Migration, fact: 'migrationCreated' | 'migrationSaved'): Returned {
  const { name, status, ...fields } = migration;
  const { server, source, dest } = fields;
  store.emit(send(migrationAt(name), { type: status, fields }));
  for (const host of [source, dest]) {
    if (host === null || !(leaves(fields, host) || reaches(fields, host))) continue;
    const movers = store.get(MOVERS_AT, host);
    if (!movers.includes(server)) store.set(MOVERS_AT, host, including(movers, server));
  }
  store.emit(note({ type: fact, server, migration }));
  return { type: 'returned', migration };
}

export const createMigration = new Procedure(
  'createMigration',
  DATABASE,
  (store: CloudStore, fields: Omit<Migration, 'name'>): Result => {
    const { made, deleted } = store.get(MIGRATIONS_OF, fields.server);
    store.set(MIGRATIONS_OF, fields.server, { made: made + 1, deleted });
    const migration = { name: migrationName(fields.server, made + 1), ...fields };
    noteChange(store, migration);
    return write(store, migration, 'migrationCreated');
  },
);

export interface MigrationChanges extends Partial<Pick<Migration, 'status' | 'dest' | 'nodes'>> {
  /** Only fixes guard a write. The answer is whether it was made. */
  readonly ifAmong?: readonly MigrationStatus[];
}

export const saveMigration = new Procedure(
  'saveMigration',
  DATABASE,
  (store: CloudStore, { name, ifAmong, ...changes }: MigrationChanges & { name: string }): Result => {
    const migration = migrationOf(store, name);
    if (ifAmong && !ifAmong.includes(migration.status)) return { type: 'returned', migration, yes: false };
    const saved = { ...migration, ...changes };
    if (!isDeepStrictEqual(saved, migration)) noteChange(store, saved);
    return { ...write(store, saved, 'migrationSaved'), yes: true };
  },
);

/** A server's first migration with this status, deleted or not. With a type, its last that is not deleted. */
export const findMigration = new Procedure(
  'findMigration',
  DATABASE,
  (store: CloudStore, query: { server: string; status: MigrationStatus; type?: MigrationKind }): Result => {
    const { server, status, type } = query;
    const migration = type
      ? visibleMigrationsOf(store, server).findLast((each) => each.status === status && each.type === type)
      : migrationsOf(store, server).find((each) => each.status === status);
    store.emit(note({ type: 'migrationSought', server, status, found: migration !== undefined }));
    return { type: 'returned', migration: migration ?? null };
  },
);
