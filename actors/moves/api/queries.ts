// The reads with which the API admits a move.

import { Procedure } from '../../../src/kernel/effects.ts';
import type { Flavor } from '../../../src/nova/views.ts';
import { decidingQuota, isOverLimit } from '../../../src/resources/quota.ts';
import {
  type Copy,
  cellChange,
  type MoveRequest,
  type MoveVerb,
  NOT_FOUND,
  RETURNED,
  type Result,
  raised,
  withChanges,
} from '../../copies.ts';
import { isSeenUp } from '../../database/liveness.ts';
import { ROWS } from '../../database/quota.ts';
import { hasLooseParts, REQUESTED } from '../../database/specs.ts';
import { DISABLED } from '../../database/tables.ts';
import { copyOf } from '../../database/updates.ts';
import { bootOf, type CloudStore, type CloudView, DATABASE } from '../../deployment.ts';
import { note } from '../../facts.ts';
import { rowOf } from '../../roles.ts';
import { objectionTo } from './admission.ts';

function passesForUp(view: CloudView, host: string): boolean {
  return isSeenUp(view, host) || (view.env.quirks.disabled_dead_host_takes_resize && view.get(DISABLED, host));
}

/** The requests for which the API loads a server's cells with the rest of its row. */
const LOAD_CELLS: readonly MoveVerb[] = ['resize', 'revert', 'live_migrate'];

/** Reads the server, and for a cold move its host's service and its spec too, and tests the request against what it finds. */
export const admitMove = new Procedure(
  'admitMove',
  DATABASE,
  (store: CloudStore, { server, ...request }: MoveRequest & { server: string }): Result => {
    const { isGone, launched, state, task, host } = rowOf(store, server);
    store.emit(note({ type: 'rowRead', server, found: isGone ? null : { state, task, host } }));
    if (isGone) return raised(NOT_FOUND);
    if (!launched) return raised('InstanceInvalidState');
    const found = copyOf(store, server);
    const loadsCells = store.env.quirks.saves_rewrite_cells && LOAD_CELLS.includes(request.verb);
    const copy = loadsCells ? withChanges(found, cellChange(found, found.cells)) : found;
    const objection = objectionTo(store.env, request, copy);
    if (objection) return raised(objection);
    const isCold = request.verb === 'resize' || request.verb === 'migrate';
    if (isCold && !passesForUp(store, host ?? '')) return raised('ServiceUnavailable');
    return {
      type: 'returned',
      copy,
      ...(isCold && hasLooseParts(store.env) && { spec: store.get(REQUESTED, server) }),
    };
  },
);

/** A flavor that is loaded after the rest of the row leaves all three marked as changed, so the next save writes them. */
export const loadFlavors = new Procedure('loadFlavors', DATABASE, (store: CloudStore, copy: Copy): Result => {
  if (rowOf(store, copy.server).isGone) return raised(NOT_FOUND);
  const { flavor, oldFlavor, newFlavor } = copyOf(store, copy.server);
  return { type: 'returned', copy: withChanges(copy, { flavor, oldFlavor, newFlavor }) };
});

/** Tests only what grows, and reserves nothing. With `isCounted`, the rows include the growth already. */
export const checkGrowth = new Procedure(
  'checkGrowth',
  DATABASE,
  (store: CloudStore, query: { server: string; from: Flavor; to: Flavor; isCounted: boolean }): Result => {
    const { server, from, to, isCounted } = query;
    if (!store.env.canReach.quota) return RETURNED;
    const rows = store.get(ROWS, bootOf(store.env, server).project_id);
    const growth = { cores: to.vcpus - from.vcpus, ram: to.memory_mb - from.memory_mb };
    const grown = (each: 'cores' | 'ram'): number => rows[each] + (isCounted ? 0 : Math.max(growth[each], 0));
    const tested = (each: 'cores' | 'ram'): number => (growth[each] > 0 ? store.env.settings.quota[each] : -1);
    const limits = { ...store.env.settings.quota, instances: -1, cores: tested('cores'), ram: tested('ram') };
    const count = decidingQuota(rows, { ...rows, cores: grown('cores'), ram: grown('ram') }, limits);
    const over = isOverLimit(count.used + count.wanted, count.limit);
    store.emit(note({ type: 'quotaCounted', servers: [server], recheck: false, count, over }));
    return over ? raised('TooManyInstances') : RETURNED;
  },
);
