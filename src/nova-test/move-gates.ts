// The gates that a scenario with moves has besides. Most steps of a move are saves, which differ in what they change.

import type { EventObject } from 'xstate';
import type { Copy } from '../../actors/copies.ts';
import type { MigrationChanges } from '../../actors/database/migrations.ts';
import { type Deployment, isComputeProcess } from '../../actors/deployment.ts';
import type { Message, PendingKind } from '../kernel/pending.ts';
import {
  ALLOCATE,
  after,
  anonymous,
  around,
  before,
  CLAIM,
  compute,
  computeClient,
  conductor,
  driver,
  FREE,
  type Gate,
  type NovaFunction,
  object,
  report,
  SELECT,
  saveOf,
  scheduler,
  tracker,
  unheld,
} from './functions.ts';

/** By role, the method that a message starts. */
const HANDLERS: Readonly<Record<string, NovaFunction>> = {
  select: SELECT,
  coldMove: conductor('migrate_server'),
  prepareResize: compute('prep_resize'),
  leaveSource: compute('resize_instance'),
  finishResize: compute('finish_resize'),
  confirm: compute('confirm_resize'),
  revert: compute('revert_resize'),
  finishRevert: compute('finish_revert_resize'),
  liveMove: conductor('live_migrate_instance'),
  checkDestination: compute('check_can_live_migrate_destination'),
  checkSource: compute('check_can_live_migrate_source'),
  migrateLive: compute('live_migration'),
  prepareLive: compute('pre_live_migration'),
  finishLive: compute('post_live_migration_at_destination'),
  dropLiveClaim: compute('drop_move_claim_at_destination'),
  evacuate: conductor('rebuild_instance'),
  rebuild: compute('rebuild_instance'),
  shelve: compute('shelve_instance'),
  unshelve: conductor('unshelve_instance'),
  respawn: compute('unshelve_instance'),
};

const list = (owner: string, name: string): NovaFunction => anonymous(object(`${owner}List`, name));
const LIST_UUIDS = list('Instance', 'get_uuids_by_host');
const FILTER_MIGRATIONS = list('Migration', 'get_by_filters');

/** By `role step`, or else by step. */
const CALLS: Readonly<Record<string, Gate>> = {
  // A hold that looked for its server would read the new migration's UUID, which raises until it has one.
  createMigration: around(anonymous(object('Migration', 'create'))),
  findMigration: around(object('Migration', 'get_by_instance_and_status')),
  'coldMove findMigration': around(FILTER_MIGRATIONS),
  'coldMove allocate': before(ALLOCATE),
  deleteAllocations: around(FREE),
  'recount deleteAllocations': unheld(anonymous(FREE)),
  'recount readServersOn': around(list('Instance', 'get_by_host_and_node')),
  readMigrationsAt: around(list('Migration', 'get_in_progress_and_error')),
  'startUp readServersOn': around(list('Instance', 'get_by_host')),
  readEvacuations: around(FILTER_MIGRATIONS),
  readMembersOn: before(LIST_UUIDS),
  readMembersMoving: around(list('Migration', 'get_in_progress_by_host_and_node')),
  readHostInstances: unheld(LIST_UUIDS),
  readInstances: unheld(LIST_UUIDS),
  'cache listed': unheld(anonymous(scheduler('update_instance_info'))),
  markTerminated: around(saveOf('Instance', { vm_state: 'deleted', task_state: null })),
  'terminate destroy': before(object('Instance', 'destroy')),
  'finishDelete destroy': before(object('Instance', 'destroy')),
  'resumeDelete destroy': before(object('Instance', 'destroy')),
};

/** The fake driver resizes by a spawn, and confirms by a destroy. */
const DRIVER_CALLS: Readonly<Record<string, string>> = {
  startGuest: 'spawn',
  'finishRevert startGuest': 'finish_revert_migration',
  'startUp startGuest': 'finish_revert_migration',
  stopGuest: 'power_off',
  removeGuest: 'destroy',
  'terminate destroy': 'destroy',
  migrateGuest: 'live_migration',
};

function gateOfSave(role: string, { changed, state, task, host, oldFlavor, newFlavor }: Copy): Gate | undefined {
  const fields = {
    ...(changed.includes('state') && { vm_state: state === 'terminated' ? 'deleted' : state }),
    ...(changed.includes('task') && { task_state: task }),
    ...(changed.includes('host') && { host }),
  };
  if (Object.keys(fields).length > 0) return around(saveOf('Instance', fields));
  if (!changed.includes('flavors')) return undefined;
  if (role === 'prepareResize') return { ...unheld(saveOf('Instance', {})), next: before(tracker('resize_claim')) };
  return oldFlavor === null && newFlavor === null ? around(saveOf('Instance', { old_flavor: null })) : undefined;
}

/** Of two consumers, one gives its allocations to the other. A migration alone is freed, and a server alone trimmed. */
function gateOfReallocation({ servers }: Deployment, [consumer = '', other]: readonly string[]): Gate {
  if (other !== undefined) return before(report('move_allocations'));
  return before(servers.has(consumer) ? report('remove_provider_tree_from_instance_allocation') : anonymous(FREE));
}

interface Sent {
  readonly env: Deployment;
  readonly kind: PendingKind;
  readonly role: string | undefined;
  readonly step: string;
  /** The handler's last call. */
  readonly previous: string | undefined;
  readonly message: Exclude<Message, { type: 'request' }>;
}

export function gateOfMove({ env, kind, role = '', step, previous, message }: Sent): Gate | undefined {
  const found = <T>(table: Readonly<Record<string, T>>): T | undefined => table[`${role} ${step}`] ?? table[step];
  if (message.type === 'start') {
    const isOffload = role === 'shelve' && env.servers.get(serverIn(message) ?? '')?.volume;
    const method = isOffload ? compute('shelve_offload_instance') : HANDLERS[role];
    // A call is held in its sender, since its host may go down before it arrives.
    return (
      method && around(message.caller && isComputeProcess(message.to.process) ? computeClient(method.name) : method)
    );
  }
  if (kind === 'driver') {
    const name = found(DRIVER_CALLS);
    return name === undefined ? undefined : before(driver(name));
  }
  if (step === 'delete' && previous === 'lookUp') return around(saveOf('Instance', { task_state: 'deleting' }));
  if (step === 'checkPolicy' && message.caller?.name.startsWith('build(')) return after(CLAIM);
  if (message.type !== 'run') return found(CALLS);
  const { args } = message;
  if (step === 'saveServer') return gateOfSave(role, (args as { copy: Copy }).copy);
  if (step === 'saveMigration') {
    const { status, dest = null } = args as MigrationChanges;
    return around(saveOf('Migration', status ? { status } : { dest_compute: dest }));
  }
  if (step === 'readHoldings') return gateOfReallocation(env, args as string[]);
  if (step === 'writeHoldings' && (args as { read: unknown[] }).read.length === 2)
    return before(anonymous(report('post')));
  return found(CALLS);
}

export function gateOfReply(call: Gate | undefined, reply: EventObject): Gate | undefined {
  // A call that raised leads to no next function, and the model deletes a server with no host in one step.
  const isCutShort =
    (call?.next?.side === 'before' && reply.type === 'raised') ||
    (reply.type === 'deleting' && 'host' in reply && reply.host === null);
  return isCutShort ? undefined : call?.next;
}

interface Naming {
  readonly server?: unknown;
  readonly copy?: Naming;
  readonly guest?: Naming;
}

/** The one server that a message names, if it names one. */
export function serverIn(message: Exclude<Message, { type: 'request' }>): string | undefined {
  const payload = message.type === 'run' ? message.args : message.type === 'start' ? message.order : message.event;
  const { copy, guest, ...own } = Object(payload) as Naming;
  const { server } = copy ?? guest ?? own;
  return typeof server === 'string' ? server : undefined;
}
