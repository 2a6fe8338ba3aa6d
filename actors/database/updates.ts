// How moves read and save a server's row.

import { Procedure, send } from '../../src/kernel/effects.ts';
import { Table } from '../../src/kernel/roles.ts';
import {
  BEING_DELETED,
  type Columns,
  type Copy,
  type MoveContext,
  NOT_FOUND,
  RETURNED,
  type Result,
  type Returned,
  raised,
  unchanged,
  WRONG_TASK,
  withContext,
} from '../copies.ts';
import { type CloudStore, type CloudView, DATABASE, type Deployment } from '../deployment.ts';
import { note } from '../facts.ts';
import { instanceAt, rowOf } from '../roles.ts';
import type { Task } from '../vm-states.ts';
import { isSeenUp } from './liveness.ts';

export function copyOf(view: CloudView, server: string): Copy {
  const { state, task, host, flavor, launched, cells } = rowOf(view, server);
  const { oldFlavor = null, newFlavor = null, context = null, isOff = false } = launched ?? {};
  return {
    server,
    state,
    task,
    host,
    flavor,
    oldFlavor,
    newFlavor,
    context,
    isOff,
    isStashed: newFlavor !== null,
    flavorId: flavor.name,
    ...(cells && { cells }),
    changed: [],
  };
}

function read(store: CloudStore, server: string): Result {
  if (rowOf(store, server).isGone) {
    store.emit(note({ type: 'rowRead', server, found: null }));
    return raised(NOT_FOUND);
  }
  const copy = copyOf(store, server);
  store.emit(note({ type: 'rowRead', server, found: { state: copy.state, task: copy.task, host: copy.host } }));
  return { type: 'returned', copy };
}

export const readServer = new Procedure('readServer', DATABASE, read);

/** Loads the context into the copy. The answer is whether there is one. */
export const readContext = new Procedure('readContext', DATABASE, (store: CloudStore, copy: Copy): Result => {
  const { context } = copyOf(store, copy.server);
  return { type: 'returned', copy: withContext(copy, context), yes: context !== null };
});

export const readService = new Procedure('readService', DATABASE, (store: CloudStore, host: string): Result => {
  const isUp = isSeenUp(store, host);
  store.emit(note({ type: 'serviceRead', host, isUp }));
  return { type: 'returned', yes: isUp };
});

export interface SaveOptions {
  /** The guard: the tasks of which the row must have one. */
  readonly expects?: readonly Task[];
  /** A stricter guard: the row must still be as this copy has it. */
  readonly unchangedSince?: Copy;
  readonly context?: MoveContext | null;
  /** It also changes a column that the model does not have, so it fails on a deleted server and refreshes the copy. */
  readonly touches?: true;
}

const COLUMNS = ['state', 'task', 'host'] as const;

function objection(row: Copy, isGone: boolean, { expects, unchangedSince: before }: SaveOptions): string | undefined {
  if (isGone) return NOT_FOUND;
  if (expects && !expects.includes(row.task)) return row.task === 'deleting' ? BEING_DELETED : WRONG_TASK;
  const isSame = (copy: Copy): boolean =>
    COLUMNS.every((column) => copy[column] === row[column]) &&
    copy.flavor.name === row.flavor.name &&
    copy.context?.migration === row.context?.migration;
  return before && !isSame(before) ? 'InstanceUpdateConflict' : undefined;
}

export interface Saving extends SaveOptions {
  readonly copy: Copy;
  /** The task that the copy had before this save's changes. */
  readonly knownTask: Task;
}

/** Flavors, cells and the context are written before the guard is tested, and without a column it is never tested. */
export const saveServer = new Procedure('saveServer', DATABASE, (store: CloudStore, saving: Saving): Result => {
  const { knownTask } = saving;
  const copy = saving.context === undefined ? saving.copy : withContext(saving.copy, saving.context);
  const context = copy.changed.includes('context') ? copy.context : saving.context;
  const { server, flavor, oldFlavor, newFlavor, changed } = copy;
  const [row, { isGone }] = [copyOf(store, server), rowOf(store, server)];
  const written = COLUMNS.filter((column) => changed.includes(column));
  const hasColumns = written.length > 0 || saving.touches === true;
  const error = hasColumns ? objection(row, isGone, saving) : undefined;
  const columns: Partial<Columns> = error ? {} : Object.fromEntries(written.map((column) => [column, copy[column]]));
  const flavors =
    changed.includes('flavors') && !(error && saving.unchangedSince) ? { flavor, oldFlavor, newFlavor } : undefined;
  const isOff = changed.includes('isOff') && !error ? copy.isOff : undefined;
  const cells = changed.includes('cells') && !(error && saving.unchangedSince) ? (copy.cells ?? null) : undefined;
  if (!isGone) store.emit(send(instanceAt(server), { type: 'update', columns, flavors, context, cells, isOff }));
  if (error) {
    store.emit(note({ type: 'updateRefused', server, error, task: row.task }));
    return { ...raised(error), copy: { ...copy, changed: changed.filter((each) => each !== 'flavors') } };
  }
  const overwrote = 'task' in columns && row.task !== knownTask && row.task !== copy.task ? row.task : null;
  const resized = flavors && flavor.name !== row.flavor.name ? flavor.name : null;
  const moved = cells && JSON.stringify(cells) !== JSON.stringify(row.cells) && { cells };
  const dropped = context === null && row.context !== null && { dropsContext: true as const };
  store.emit(note({ type: 'rowUpdated', server, columns, flavor: resized, overwrote, ...moved, ...dropped }));
  const saved = unchanged(copy, store.env.quirks.saves_rewrite_cells);
  if (!hasColumns) return { type: 'returned', copy: saved };
  const { state, task, host } = { ...row, ...columns };
  const flavorId = flavor.name === copy.flavorId || !flavors ? row.flavorId : flavor.name;
  const isStashed = (flavors && saving.touches ? flavors : row).newFlavor !== null;
  return {
    type: 'returned',
    copy: { ...saved, state, task, host, isOff: isOff ?? row.isOff, isStashed, flavorId },
  };
});

export const recordFault = new Procedure(
  'recordFault',
  DATABASE,
  (store: CloudStore, { server, error, shows }: { server: string; error: string; shows: 'driver' | null }): Result => {
    store.emit(send(instanceAt(server), { type: 'recordFault', fault: { name: error, shows } }));
    store.emit(note({ type: 'faultRecorded', server, error }));
    return RETURNED;
  },
);

/** By server, the verbs of the requests that the API answered with an error. */
export const REFUSED = new Table<readonly string[], Deployment>('refused', () => []);

export const refuse = new Procedure(
  'refuse',
  null,
  (store: CloudStore, refusal: { server: string; verb: string; error: string }): Returned => {
    store.set(REFUSED, refusal.server, [...store.get(REFUSED, refusal.server), refusal.verb].sort());
    store.emit(note({ type: 'requestRefused', ...refusal }));
    return RETURNED;
  },
);
