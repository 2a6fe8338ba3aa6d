// A later request can cover up what a refused move did. So a server is judged at rest, and also as the next request
// takes it up. All goes by rows and guests, which real Nova shows too.

import { isOpen, type Migration, type MigrationStatus, migrationName } from '../../actors/copies.ts';
import { MIGRATIONS_OF, migrationOf, migrationsOf } from '../../actors/database/migrations.ts';
import type { CloudStore, CloudView, Deployment } from '../../actors/deployment.ts';
import { MIGRATION } from '../../actors/move-roles.ts';
import { ALLOCATED_ON } from '../../actors/placement/allocations.ts';
import { INSTANCE, type Row, rowOf } from '../../actors/roles.ts';
import { Table } from '../../src/kernel/roles.ts';
import { guestOf, isRunning } from './guests.ts';
import { A_MOVE, A_MOVE_THAT_ENDS_EARLY } from './needs.ts';
import type { Property } from './property.ts';
import { eachSettledServer } from './settled.ts';

/** How many of a server's migrations have been judged at a rest. */
const JUDGED = new Table<number, Deployment>('history: migrations judged', () => 0);
const HAD_TASK = new Table<boolean, Deployment>('history: had a task', () => false);
/** The source of a move that was refused only after a later one had begun, until its server is judged. */
const OVERTAKEN = new Table<string | null, Deployment>('history: overtaken refusal', () => null);

const NOT_BEGUN: readonly MigrationStatus[] = ['accepted', 'queued', 'preparing', 'pre-migrating'];
const SUCCEEDED: readonly MigrationStatus[] = ['finished', 'confirmed', 'completed', 'done'];

const hasFailed = ({ status }: Migration): boolean => status === 'error' || status === 'failed';

function latestUnjudged(view: CloudView, server: string): Migration | undefined {
  const { made } = view.get(MIGRATIONS_OF, server);
  return made === view.get(JUDGED, server) ? undefined : migrationOf(view, migrationName(server, made));
}

const isUntouched = (view: CloudView, { type, source, server }: Migration): boolean =>
  type !== 'evacuation' && source !== null && isRunning(view, source, server);

const harmText = (server: string, source: string | null, harm: string, move = 'move'): string =>
  `the ${move} of ${server} ended before it touched the guest on ${source}, which should leave ${server} as it was, but ${server} ${harm}`;

/** The task of the next request would show in the status. */
const stateText = ({ state, status, fault }: Row): string =>
  `is now ${state === 'error' ? 'ERROR' : status}${fault ? ` with ${fault.name}` : ''}`;

/** An evacuation that fails sets ERROR by design, and can do so beside a move that began later. */
const hasFailedEvacuation = (view: CloudView, server: string): boolean =>
  migrationsOf(view, server)
    .slice(view.get(JUDGED, server))
    .some(({ type, status }) => type === 'evacuation' && !SUCCEEDED.includes(status));

/** Any of the `holders` may have the allocation on the source. */
function harmOf(view: CloudView, migration: Migration, holders: readonly string[]): string | undefined {
  const { server, source } = migration;
  const row = rowOf(view, server);
  if (row.status === 'DELETED' || !isUntouched(view, migration)) return undefined;
  const move = migration.type === 'live-migration' ? 'live migration' : 'move';
  if (row.state === 'error' && hasFailedEvacuation(view, server)) return undefined;
  if (row.state !== 'active') return harmText(server, source, stateText(row), move);
  if (row.host !== source) return harmText(server, source, `is now on ${row.host ?? 'no host'}`, move);
  return holders.some((holder) => view.get(ALLOCATED_ON, holder).some((host) => host === source))
    ? undefined
    : harmText(server, source, 'holds no allocation there now', move);
}

function noteOvertaken(store: CloudStore, name: string): undefined {
  const migration = migrationOf(store, name);
  const { type, server, source } = migration;
  if (type === 'evacuation' || source === null || !hasFailed(migration)) return;
  if (name === migrationName(server, store.get(MIGRATIONS_OF, server).made)) return;
  const guest = guestOf(store, source, server);
  if (guest && !guest.isStopped) store.set(OVERTAKEN, server, source);
}

/** The later move has set the host and the allocation. If it went well, only an ERROR can be the earlier one's. */
function harmOfOvertaken(store: CloudStore, server: string, latest: Migration | undefined): string | undefined {
  const source = store.get(OVERTAKEN, server);
  const isUnderWay = latest && isOpen(latest.status) && latest.status !== 'finished';
  if (source === null || isUnderWay) return undefined;
  store.set(OVERTAKEN, server, null);
  const row = rowOf(store, server);
  if (!latest || !SUCCEEDED.includes(latest.status) || row.state !== 'error' || row.host === null) return undefined;
  return row.host !== source && isRunning(store, row.host, server)
    ? harmText(server, source, stateText(row))
    : undefined;
}

/** The refused move may not be quite over: its record is closed, and its allocation given back, in calls of their own. */
function asTakenUp(store: CloudStore, server: string): string | undefined {
  const { task, state } = rowOf(store, server);
  if ((task !== null) === store.get(HAD_TASK, server)) return undefined;
  store.set(HAD_TASK, server, task !== null);
  const latest = task === null ? undefined : latestUnjudged(store, server);
  if (!latest) return undefined;
  const isRefused = hasFailed(latest) || (state === 'error' && NOT_BEGUN.includes(latest.status));
  const earlier = harmOfOvertaken(store, server, latest);
  return isRefused ? harmOf(store, latest, [server, latest.name]) : earlier;
}

function atRest(store: CloudStore, server: string): string | undefined {
  const latest = latestUnjudged(store, server);
  const earlier = harmOfOvertaken(store, server, latest);
  if (!latest) return undefined;
  // One that waits for a host can still be refused in a later step.
  if (isOpen(latest.status) && isUntouched(store, latest)) return undefined;
  const harm = hasFailed(latest) ? harmOf(store, latest, [server]) : earlier;
  store.set(JUDGED, server, store.get(MIGRATIONS_OF, server).made);
  return harm;
}

export const refusalHarmless: Property = {
  name: 'refusal-harmless',
  kind: 'invariant',
  isAbout: 'moves',
  needs: [A_MOVE, A_MOVE_THAT_ENDS_EARLY],
  withMoves: {
    watches: [INSTANCE, MIGRATION],
    changed: (store, { family, name }) => (family === INSTANCE ? asTakenUp(store, name) : noteOvertaken(store, name)),
    ...eachSettledServer(atRest),
  },
};
