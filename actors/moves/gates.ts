// What each call of the handlers of moves is in real Nova. A call's name means the same in every handler that has it.

import { Handler } from '../../src/kernel/roles.ts';
import type { Machine } from '../../src/kernel/statechart.ts';
import type { Copy } from '../copies.ts';
import type { MigrationChanges } from '../database/migrations.ts';
import type { Saving } from '../database/updates.ts';
import {
  allocate,
  BY_ROLE,
  byRole,
  FREES,
  type GateRule,
  lockInstance,
  lockTracker,
  NO_GATE,
  publishUsage,
  rule,
  rulesIn,
  TRACKER_LOCK,
} from '../gates.ts';
import { periodicRecountMachine } from './host/recount.ts';
import { MOVE_MACHINES } from './machines.ts';

type Row = GateRule | typeof NO_GATE | readonly GateRule[];
type MoveMachine = (typeof MOVE_MACHINES)[keyof typeof MOVE_MACHINES];

const silently = (at: RegExp): GateRule => ({ steps: [], at, silent: true });

const DROPS_CONTEXT = /^Instance\.drop_migration_context/;

/** Nova also makes saves that change none of the model's columns. */
const save = [rule('saveServer', /^Instance\.save /), silently(/^Instance\.save$/), silently(DROPS_CONTEXT)];
const saveMigration = rule('saveMigration', /^Migration\.save/);
const createMigration = rule('createMigration', /^Migration\.create/);
const findMigration = rule('findMigration', /^Migration\.get_by_instance_and_status|^MigrationList\.get_by_filters/);
const recordFault = rule('recordFault', /^InstanceFault\.create/);
const readService = rule('readService', /^Service\.get_by_compute_host/, { silent: true });
const saveSpec = rule('saveSpec', /^RequestSpec\.save/, { silent: true });
const deleteAllocations = rule('deleteAllocations', FREES, { also: /^placement (again|delete_)/ });
const startGuest = rule('startGuest', /^driver (spawn|finish_migration|finish_revert_migration)/);
const stopGuest = rule('stopGuest', /^driver (power_off|migrate_disk_and_power_off)/);
const readRow = (step: string, more: Partial<GateRule> = {}): GateRule =>
  rule(step, /^Instance\.get_by_uuid/, { named: true, silent: true, ...more });

/** The calls that reach Nova's database, Placement, a lock or the driver themselves. */
const DIRECT = {
  saveActive: save,
  saveContext: save,
  saveDeleted: save,
  saveError: save,
  saveFlavor: save,
  saveHost: save,
  saveLaunch: save,
  saveMapping: save,
  saveMigrating: save,
  saveNewFlavor: save,
  saveNewHost: save,
  saveOffloaded: save,
  saveOldHost: save,
  saveRebuilding: save,
  saveResized: save,
  saveRetry: save,
  saveReverting: save,
  saveRollback: save,
  saveShelved: save,
  saveSpawning: save,
  saveTask: save,
  saveUploading: save,
  clearCells: save,
  clearFlavors: save,
  clearHost: save,
  clearTask: save,
  dropContext: save,
  endMigrating: save,
  rollBack: save,
  undoTask: save,

  createMigration,
  recordGuest: createMigration,
  cancelEvacuation: saveMigration,
  cancelMigration: saveMigration,
  claimMigration: saveMigration,
  closeMigration: saveMigration,
  commit: saveMigration,
  completeEvacuation: saveMigration,
  errorMigration: saveMigration,
  failMigration: saveMigration,
  markCompleted: saveMigration,
  markCopied: saveMigration,
  markDone: saveMigration,
  markError: saveMigration,
  markFailed: saveMigration,
  markFinished: saveMigration,
  markMigrating: saveMigration,
  markPreparing: saveMigration,
  markQueued: saveMigration,
  markRunning: saveMigration,
  nameDestination: saveMigration,
  nameHosts: saveMigration,
  findMigration,
  findConfirming: findMigration,
  findFinished: findMigration,
  findRunning: findMigration,

  recordFault,
  recordRefusal: recordFault,
  destroyRow: rule('destroy', /^Instance\.destroy/),
  loadFlavors: rule('loadFlavors', /^Instance\.get_by_uuid/, { silent: true }),
  admit: rule('admitMove', /^InstanceMapping\.get_by_instance_uuid/, {
    also: /^InstanceMapping/,
    effect: /^cells/,
    silent: true,
  }),
  readService,
  readDestination: readService,
  // Nova counts only if something grows.
  checkGrowth: rule('checkGrowth', /^Quotas\.check_deltas/, { optional: true, silent: true }),
  readSpec: rule('readSpec', /^RequestSpec\.get_by_instance_uuid/, { silent: true }),
  saveSpec,
  // Nova looks for a group even if there is none.
  readGroup: rule('readGroup', /^InstanceGroup\./, { also: /^InstanceGroup/, effect: /get_hosts/, silent: true }),
  readServer: rule('readServer', /^Instance\.(get_by_uuid|refresh)/, { named: true, silent: true }),
  readContext: rule('readContext', /^MigrationContext\.get_by_instance_uuid/, { silent: true }),

  claimAlternate: allocate,
  deleteAllocation: deleteAllocations,
  deleteAllocations: { ...deleteAllocations, also: /^placement (again|delete_)|^Instance\.get_by_uuid/ },
  checkHoldings: rule('checkHoldings', /^placement get_alloc(ation)?s_for_consumer/, { silent: true }),
  readHoldings: rule('readHoldings', /^placement (move_allocations|remove_provider_tree_from|delete_allocation_for)/),
  writeHoldings: rule('writeHoldings', /^placement again (post move_allocations|put (remove_provider|delete_alloc))/),

  lockInstance,
  lockTracker,
  publishUsage,
  takeSlot: silently(/^lock live migration/),
  lockGroup: silently(/^lock group/),
  readRows: rule('readMembersOn', /^InstanceList\.get_uuids_by_host/),
  readMigrations: rule('readMembersMoving', /^MigrationList\.get_in_progress_by_host/, { also: /^InstanceGroup/ }),

  listServers: rule('readServersOn', /^InstanceList\.get_by_host/),
  listMigrations: rule('readMigrationsAt', /^MigrationList\.get_in_progress_and_error/),
  readMover: readRow('readMover'),
  listConsumers: rule('listConsumers', /^placement get_allocations_for_resource_provider/),
  readStrangers: readRow('readRows', { also: /^Instance\.get_by_uuid/, optional: true }),
  listEvacuations: rule('readEvacuations', /^MigrationList\.get_by_filters/, { also: /^InstanceList\.get_by_filters/ }),
  failUnclaimed: rule('failUnclaimed', /^InstanceList\.get_by_filters/, { also: /^Instance\.save/, optional: true }),

  checkAbsent: rule('checkAbsent', /^driver instance_exists/),
  startGuest,
  restartGuest: startGuest,
  stopGuest,
  stopGuestAgain: stopGuest,
  // A move within one host leaves no guest to remove.
  removeGuest: [rule('removeGuest', /^driver (destroy|confirm_migration)/), silently(/^driver confirm_migration/)],
  migrateGuest: rule('migrateGuest', /^driver live_migration/),
  cleanUp: rule('cleanUp', /^driver post_live_migration/, { silent: true }),
} satisfies Record<string, Row>;

/** The calls that stay within a process's memory, or that are messages. */
const UNGATED = [
  ...(['addUsage', 'count', 'countUsage', 'dropUsage', 'refreshUsage', 'resetTracker', 'syncStatus'] as const),
  ...(['checkOwn', 'fitClaim', 'handOver', 'pickTimeout', 'refuse', 'tellSchedulers'] as const),
  ...([
    'giveWay',
    'missCells',
    'missContext',
    'missGuest',
    'missMigration',
    'missSource',
    'objectToHost',
    'runOut',
  ] as const),
  ...(['callConductor', 'callConfirm', 'callDestination', 'callFinish', 'callPrepare', 'callScheduler'] as const),
  ...(['callDrop', 'callTakeOver', 'callSource', 'castToDestination', 'castToSource', 'handOn'] as const),
] as const;

type Subroutine =
  'reallocate' | 'unwind' | 'updateUsage' | 'claimMove' | 'releaseMove' | 'lateCheck' | 'recount' | 'resumeDelete';

/** The calls that are a subroutine, whose gates are then those of its caller too. */
const THROUGH = {
  swapAllocation: 'reallocate',
  restoreAllocation: 'reallocate',
  giveBackAllocation: 'reallocate',
  dropAllocation: 'reallocate',
  trimAllocation: 'reallocate',
  trimSource: 'reallocate',
  trimDestination: 'reallocate',
  unwind: 'unwind',
  unwindLate: 'unwind',
  unwindUnqueued: 'unwind',
  unwindUnread: 'unwind',
  updateUsage: 'updateUsage',
  countArrival: 'updateUsage',
  claim: 'claimMove',
  dropClaim: 'releaseMove',
  checkPolicy: 'lateCheck',
  recount: 'recount',
  resumeDelete: 'resumeDelete',
} as const satisfies Record<string, Subroutine>;

/** The compiler refuses a call that is in none of the three tables. */
type Known = keyof typeof DIRECT | keyof typeof THROUGH | (typeof UNGATED)[number];

function rowsOf({ role, calls }: Pick<Machine, 'role'> & { readonly calls: readonly Known[] }): Record<string, Row> {
  const direct: Partial<Record<Known, Row>> = DIRECT;
  const through: Partial<Record<Known, Subroutine>> = THROUGH;
  const rowOf = (call: Known): Row => {
    const subroutine = through[call];
    return subroutine && subroutine !== role.name
      ? rulesIn(rowsOf(MOVE_MACHINES[subroutine]))
      : (direct[call] ?? NO_GATE);
  };
  return { ...Object.fromEntries(calls.map((call) => [call, rowOf(call)])), ...OWN_ROWS[role.name] };
}

/** Where a handler has a row of its own. */
const OWN_ROWS: Readonly<Record<string, Record<string, Row>>> = {
  // Nova reads a soft group too, and then checks nothing.
  lateCheck: {
    checkPolicy: rule('checkPolicy', /^lock group|^InstanceGroup\.get_by_(instance_)?uuid/, {
      also: /^lock group|^InstanceGroup|^InstanceList\.get_uuids|^MigrationList\.get_in_progress_by/,
      effect: /get_uuids_by_host|get_hosts/,
      silent: true,
    }),
  },
  // Nova takes the lock twice, and counts under the second.
  recount: { lockTracker: silently(TRACKER_LOCK) },
  startUp: { end: rule('end', /^up$/, { optional: true }) },
};

const machines: readonly MoveMachine[] = Object.values(MOVE_MACHINES);
const handlers = machines.filter(({ role }) => role instanceof Handler);

/** By the name of a role, in a scenario with moves. */
export const MOVE_RULES = byRole({
  ...BY_ROLE,
  ...Object.fromEntries(handlers.map((machine) => [machine.role.name, rowsOf(machine)])),
  audit: rowsOf(periodicRecountMachine),
  build: { ...BY_ROLE.build, subroutine: rulesIn(rowsOf(MOVE_MACHINES.lateCheck)) },
  delete: { ...BY_ROLE.delete, subroutine: rulesIn(rowsOf(MOVE_MACHINES.finishDelete)) },
  shelve: { ...rowsOf(MOVE_MACHINES.shelve), dropUsage: rulesIn(rowsOf(MOVE_MACHINES.updateUsage)) },
});

const exactly = (label: string): RegExp => new RegExp(`^${label.replace(/[^\w =]/g, '\\$&')}$`);

function columnsOf({ changed, host, task, state }: Copy): string[] {
  const columns = {
    host: `host=${host}`,
    task: `task_state=${task}`,
    state: `vm_state=${state === 'terminated' ? 'deleted' : state}`,
  };
  return (['host', 'task', 'state'] as const).flatMap((each) => (changed.includes(each) ? columns[each] : []));
}

function narrowedSave(general: GateRule, { copy, context, touches }: Saving): GateRule {
  const columns = columnsOf(copy);
  if (context !== null) return { ...general, at: exactly(['Instance.save', ...columns].join(' ')) };
  // Nova drops the context in a call of its own, just before or after the save.
  const at = columns.length > 0 || touches ? exactly(['Instance.save', ...columns].join(' ')) : DROPS_CONTEXT;
  return { ...general, at, also: DROPS_CONTEXT };
}

/** The rule for one step. A write must set on Nova what it sets in the model, so the mapping checks itself. */
export function narrowed(general: GateRule, step: string, args: unknown): GateRule {
  if (step === 'saveServer') return narrowedSave(general, args as Saving);
  if (step !== 'saveMigration' && step !== 'createMigration') return general;
  const { status } = args as MigrationChanges;
  const call = step === 'saveMigration' ? 'Migration.save' : 'Migration.create';
  // A live migration goes on to join its host's queue.
  return {
    ...general,
    at: exactly(status ? `${call} status=${status}` : call),
    ...(status === 'queued' && { waits: true }),
  };
}

/** The pick that has a call time out although its callee has answered. */
export const SOURCE_TIMEOUT = { role: 'checkDestination', callerFirst: 'conductor' } as const;

/** A server on a volume needs no image, so its shelve is cast with this method. */
export const OFFLOAD_METHOD = 'shelve_offload_instance';

/** The method behind each message of a move. */
export const MOVE_METHODS = {
  coldMove: 'migrate_server',
  prepareResize: 'prep_resize',
  leaveSource: 'resize_instance',
  finishResize: 'finish_resize',
  confirm: 'confirm_resize',
  revert: 'revert_resize',
  finishRevert: 'finish_revert_resize',
  liveMove: 'live_migrate_instance',
  checkDestination: 'check_can_live_migrate_destination',
  checkSource: 'check_can_live_migrate_source',
  migrateLive: 'live_migration',
  prepareLive: 'pre_live_migration',
  finishLive: 'post_live_migration_at_destination',
  dropLiveClaim: 'drop_move_claim_at_destination',
  evacuate: 'rebuild_instance',
  rebuild: 'rebuild_instance',
  shelve: 'shelve_instance',
  unshelve: 'unshelve_instance',
  respawn: 'unshelve_instance',
} as const satisfies { readonly [Role in keyof typeof MOVE_MACHINES]?: string };
