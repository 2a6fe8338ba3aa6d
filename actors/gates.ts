// What each call of each handler is in real Nova. The bridge stops Nova's threads at gates, and a step of the model
// stands for a stretch of them: from the gate that opens it to the next gate that opens a step.

import type { Machine } from '../src/kernel/statechart.ts';
import type { bootMachine } from './api/boot.ts';
import type { deleteMachine } from './api/delete.ts';
import type { setStatusMachine } from './api/set-status.ts';
import type { auditMachine } from './compute/audit.ts';
import type { buildMachine } from './compute/build.ts';
import type { terminateMachine } from './compute/terminate.ts';
import type { rescheduleMachine } from './conductor/reschedule.ts';
import type { scheduleMachine } from './conductor/schedule.ts';
import type { selectMachine } from './scheduler/select.ts';
import type { workerMachine } from './scheduler/worker.ts';

export interface GateRule {
  /** The names that the step has in a trace. */
  readonly steps: readonly string[];
  /** The gate that opens it. */
  readonly at: RegExp;
  /** That gate must name a server. A lazy load makes the same call, and names none. */
  readonly named?: true;
  /** Gates that belong to it although they could open a step. */
  readonly also?: RegExp;
  /** It takes in every gate before this one. */
  readonly until?: RegExp;
  /** The gate at which it most likely takes effect, if not the first. This only guides a search. */
  readonly effect?: RegExp;
  /** Nova may have no such gate. */
  readonly optional?: true;
  /** The model may have no such step, and then the gate is passed on the way to the next. */
  readonly silent?: true;
  /** Nova goes on to touch memory that other threads share, so it waits for the model's reply. */
  readonly waits?: true;
  /** It only reads the server's host, at any time up to the next step, and is put off until that is about to change. */
  readonly lazy?: true;
  /** Placement may draw a sample in it, which the model picks afterwards. */
  readonly draws?: true;
}

/** A call that stays within its process's memory, or that starts a handler and so is a message. */
export const NO_GATE = null;

export type Rules<M extends Machine> = Readonly<Record<M['calls'][number], GateRule | typeof NO_GATE>>;

export const rule = (step: string, at: RegExp, more: Omit<GateRule, 'steps' | 'at'> = {}): GateRule => ({
  steps: [step],
  at,
  ...more,
});

const SAVES_ERROR = /^Instance\.save .*vm_state=error/;
export const FREES = /^placement delete_allocation_for_instance/;
export const ASKS_PLACEMENT = /^placement get_allocation_candidates/;
export const TRACKER_LOCK = /^lock tracker/;

export const lockInstance: GateRule = { steps: [], at: /^lock instance/, silent: true };
export const lockTracker = rule('compute_resources', TRACKER_LOCK);
export const allocate = rule('allocate', /^placement claim_resources/, { effect: /^placement again/ });
const deleteAllocation = rule('deleteAllocations', FREES);
const deleteAllocations = rule('deleteAllocations', FREES, { also: FREES });
// Nova writes the row only if it has changed.
export const publishUsage = rule('writeNode', /^ComputeNode\.save/, { optional: true });
const saveFault = rule('fail', SAVES_ERROR);
const setHost = rule('setHost', /^Instance\.save host=/, { waits: true });

const boot: Rules<typeof bootMachine> = {
  // The members that are counted are those of the group as it was first read. A request that is cut down counts again.
  checkQuota: rule('checkQuota', /^Flavor\.|^count again/, { also: /^Flavor\./, effect: /^Quotas\./ }),
  admit: rule('admit', /^InstanceGroup\.add_members/, { also: /add_members/, optional: true }),
  recheckMembers: rule('recheckMembers', /^$/),
  withdraw: rule('withdraw', /^RequestSpec\.destroy/, { also: /./, silent: true }),
};

const deletion: Rules<typeof deleteMachine> = {
  lookUp: rule('lookUp', /^InstanceMapping\.get_by_instance_uuid/, { silent: true, until: /^API\.delete/ }),
  lookUpAgain: rule('lookUpAgain', /^API\.delete/, { also: /^InstanceMapping/, silent: true, lazy: true }),
  markDeleting: rule('delete', /^(BuildRequest|Instance)\.destroy|task_state=deleting/, {
    also: /^(BuildRequest|Instance)/,
    optional: true,
  }),
  refuse: NO_GATE,
  finishDelete: NO_GATE,
  // Nova frees the allocation before it destroys the row.
  destroyRow: rule('destroy', FREES, { also: /./, optional: true }),
  deleteAllocation: rule('deleteAllocations', FREES, { also: /./, optional: true }),
};

const setStatus: Rules<typeof setStatusMachine> = {
  writeStatus: rule('writeStatus', /^Service\.save/),
  tellPlacement: { steps: ['disable', 'enable'], at: /^rpc set_host_enabled/, optional: true },
};

const schedule: Rules<typeof scheduleMachine> = {
  readGroup: rule('readGroup', /^cells/, { effect: /get_hosts/ }),
  callScheduler: NO_GATE,
  checkRequest: rule('checkRequest', /^BuildRequest\.get_by_instance_uuid/),
  createRow: rule('create', /^Instance\.create/, { optional: true }),
  deleteAllocation,
  deleteAllocations,
  recheckQuota: rule('recheckQuota', /^Quotas\.check_deltas/, { optional: true }),
  handOver: rule('handOver', /^InstanceAction\.action_start/, { effect: /^BuildRequest\.destroy/, optional: true }),
  buryRow: rule('bury', /^Instance\.create/, { also: /action_start/ }),
  leaveBuried: rule('revive', /^$/, { optional: true }),
  saveFault: rule('fail', /^Instance\.create|^Instance\.save .*vm_state=error/, {
    also: /action_start|vm_state=error/,
    optional: true,
  }),
};

const reschedule: Rules<typeof rescheduleMachine> = {
  claimAlternate: allocate,
  saveInstance: rule('touch', /^Instance\.save(?!.*vm_state=error)/),
  deleteAllocation,
  saveFault: { ...saveFault, also: /^Instance\.save/ },
};

/** A forced host is looked up first. */
const query = (step: string, at: RegExp): GateRule =>
  rule(step, new RegExp(`^cells|${at.source}`), { also: at, draws: true });

const select: Rules<typeof selectMachine> = {
  askPlacement: query('listCandidates', /^placement get_allocation_candidates$/),
  askAgain: query('listFallback', /^placement get_allocation_candidates fallback/),
  pickCandidate: NO_GATE,
  readNodes: rule('readNodes', /^cells/, { waits: true }),
  consultCache: NO_GATE,
  readInstances: {
    steps: ['readHostInstances', 'readInstances'],
    at: /^InstanceList\.get_uuids_by_host/,
    silent: true,
    waits: true,
  },
  rank: rule('rank', /^rank/),
  pickHost: NO_GATE,
  askToAdmit: NO_GATE,
  askForAlternates: NO_GATE,
  claim: { ...allocate, waits: true },
  rollBack: deleteAllocations,
};

const worker: Rules<typeof workerMachine> = {
  loadHosts: rule('loadHosts', /^InstanceList\.get_by_filters/, { also: /./, optional: true, waits: true }),
};

const build: Rules<typeof buildMachine> & { readonly end: GateRule } = {
  awaitHost: NO_GATE,
  lockInstance,
  takeSlot: NO_GATE,
  lockTracker,
  saveStart: rule('startBuild', /^Instance\.save .*task_state=null vm_state=building/),
  saveHost: setHost,
  clearHost: setHost,
  saveNetworking: rule('beginNetworking', /^Instance\.save .*task_state=networking/, { silent: true }),
  saveMapping: rule('beginMapping', /^Instance\.save .*task_state=block_device_mapping/, { silent: true }),
  saveSpawning: rule('beginSpawn', /^Instance\.save .*task_state=spawning/),
  saveActive: rule('activate', /^Instance\.save .*vm_state=active/),
  saveScheduling: rule('reschedule', /^Instance\.save .*task_state=scheduling/),
  saveAnyway: rule('saveAnyway', /^Instance\.save .*vm_state=active/),
  saveFault,
  saveFaultAgain: saveFault,
  saveFaultInPlace: saveFault,
  testClaim: NO_GATE,
  fitClaim: NO_GATE,
  addUsage: NO_GATE,
  dropUsage: NO_GATE,
  publishUsage,
  publishDropped: publishUsage,
  // Nova reads a soft group too, and then checks nothing.
  checkPolicy: rule('checkPolicy', /^lock group|^InstanceGroup[.]get_by_uuid/, {
    also: /^lock group|^InstanceGroup/,
    effect: /get_uuids_by_host|get_hosts/,
    silent: true,
  }),
  checkPolicyWithMoves: NO_GATE,
  checkOwn: NO_GATE,
  spawnGuest: rule('spawn', /^driver spawn/),
  destroyGuest: rule('destroy', /^driver destroy/, { silent: true }),
  deleteAllocation,
  pause: NO_GATE,
  end: rule('end', /^build_(failed|succeeded)/, { optional: true }),
};

const terminate: Rules<typeof terminateMachine> = {
  awaitHost: NO_GATE,
  lockInstance,
  destroyGuest: rule('destroyGuest', /^driver destroy/),
  saveTerminated: rule('markTerminated', /^Instance\.save .*vm_state=deleted/),
  // Nova goes on to count the server in its tracker again, which the model leaves to the next audit.
  saveFault: { ...saveFault, also: /^lock tracker|^ComputeNode/ },
  lockTracker,
  dropUsage: NO_GATE,
  publishUsage,
  deleteAllocation,
  destroyRow: rule('destroy', /^Instance\.destroy/),
};

const audit: Rules<typeof auditMachine> = {
  closeHost: NO_GATE,
  lockTracker: { steps: [], at: TRACKER_LOCK, silent: true },
  listConsumers: rule('listConsumers', /^placement get_allocations_for_resource_provider/, { optional: true }),
  // This is the host's whole start, with the deletes that it resumes.
  abandonBuilds: rule('abandonBuilds', /^InstanceList\.get_by_host$/, { until: /^ComputeNodeList\.get_all_by_host/ }),
  listServers: rule('readRowsOn', /^InstanceList\.get_by_host_and_node/),
  countRows: NO_GATE,
  resetTracker: NO_GATE,
  readUncounted: rule('readRows', /^Instance\.get_by_uuid/, {
    also: /^Instance\.get_by_uuid/,
    optional: true,
    silent: true,
  }),
  deleteAllocations: rule('deleteAllocations', FREES, { also: /^placement delete_|^Instance\.get_by_uuid/ }),
  publishUsage,
};

export const BY_ROLE = {
  boot,
  delete: deletion,
  setStatus,
  schedule,
  reschedule,
  select,
  worker,
  build,
  terminate,
  audit,
};

/** By the name of a role. A cache's steps are those of the message that it handles. */
export type RulesByRole = ReadonlyMap<string, readonly GateRule[]>;

type Rows = Readonly<Record<string, GateRule | typeof NO_GATE | readonly GateRule[]>>;

export const rulesIn = (rows: Rows): GateRule[] => [...new Set(Object.values(rows).flatMap((each) => each ?? []))];

export const byRole = (roles: Readonly<Record<string, Rows>>): RulesByRole =>
  new Map(Object.entries(roles).map(([role, rows]) => [role, rulesIn(rows)]));

export const GATE_RULES = byRole(BY_ROLE);

/** The method behind each message. */
export const RPC_METHODS: Readonly<Record<string, string>> = {
  schedule: 'schedule_and_build_instances',
  select: 'select_destinations',
  build: 'build_and_run_instance',
  reschedule: 'build_instances',
  terminate: 'terminate_instance',
  arrived: 'update_instance_info',
  listed: 'update_instance_info',
  left: 'delete_instance_info',
};
