import { assign, emit } from 'xstate';
import { all, perform, reply } from '../../src/kernel/effects.ts';
import { defineActor, ignore, narrow } from '../../src/kernel/statechart.ts';
import type { Copy } from '../copies.ts';
import { bootOf, type Types } from '../deployment.ts';
import { note } from '../facts.ts';
import type { InstanceFault } from '../faults.ts';
import type { InstanceEvent, RequestReply } from '../messages.ts';
import { castDelete, INSTANCE, type InstanceRow, type Launched } from '../roles.ts';
import { isMoveTask, type Task, type VmState } from '../vm-states.ts';
import { dropBuildRequest, goOnBurying } from './burials.ts';
import { indexHost } from './hosts.ts';
import { deleteMigrations } from './migrations.ts';
import { countRow, sizeForQuota } from './quota.ts';

const task = (to: Task): { type: 'setTask'; params: { to: Task } } => ({ type: 'setTask', params: { to } });

function hostAfter({ host }: InstanceRow, event: InstanceEvent): string | null {
  if (event.type === 'setHost') return event.host;
  if (event.type === 'update') return event.columns.host === undefined ? host : event.columns.host;
  return (event.type === 'reschedule' || event.type === 'fail') && !event.clearsHost ? host : null;
}

/** Nova records a fault ahead of its save, so a save that arrives late does not replace the fault of its timeout. */
function faultAfter({ fault }: InstanceRow, event: InstanceEvent): InstanceFault | null {
  const isLate = event.type === 'fail' && event.isFirst && fault?.isSecond;
  return (!isLate && 'fault' in event && event.fault) || fault;
}

export const LAUNCHED: Launched = { oldFlavor: null, newFlavor: null, context: null, isOff: false, deleteWaits: false };

function afterUpdate(
  row: InstanceRow,
  event: InstanceEvent & { type: 'update' },
): Pick<InstanceRow, 'task' | 'flavor' | 'launched' | 'cells'> {
  const { columns, flavors, context = row.launched?.context ?? null, isOff = row.launched?.isOff ?? false } = event;
  const { flavor, ...stashed } = flavors ?? { flavor: row.flavor };
  const task = columns.task === undefined ? row.task : columns.task;
  const cells = event.cells === undefined ? row.cells : (event.cells ?? undefined);
  return { task, flavor, cells, launched: row.launched && { ...row.launched, ...stashed, context, isOff } };
}

const sets =
  (state: VmState) =>
  ({ event }: { event: InstanceEvent }): boolean =>
    narrow(event, 'update').columns.state === state;

const update = ['indexHost', 'setHost', 'recountRow', 'applyUpdate', 'resumeDelete', 'forgetDelete'] as const;

const deleteAtOnce = { target: 'destroyed', actions: ['acceptDelete', 'dropRequest'] } as const;

const deletion = (isResized: boolean) =>
  [
    { guard: 'waitsForMove', actions: ['deferDelete', 'answerDeferred'] },
    {
      guard: 'isLeftToHost',
      actions: [{ type: 'leaveToHost', params: { isResized } }, task('deleting'), 'queue', 'rewriteCells'],
    },
    deleteAtOnce,
  ] as const;

/** What any row accepts, whatever its `vm_state`. A save with a guard states the task that it expects. */
const saves = {
  startBuild: { guard: 'awaitsBuild', target: 'building', actions: [task(null), 'accept'] },
  setHost: { actions: ['noteHost', 'indexHost', 'setHost', 'setCells', 'accept'] },
  beginNetworking: { guard: 'hasNoTask', target: 'building', actions: [task('networking'), 'accept'] },
  beginMapping: {
    guard: 'mayMapDevices',
    target: 'building',
    actions: ['noteOverwrite', task('block_device_mapping'), 'accept'],
  },
  beginSpawn: [
    { guard: 'hasExpectedTask', target: 'building', actions: [task('spawning'), 'accept'] },
    { guard: 'isNotDeleting', actions: 'refuseOvertaken' },
  ],
  activate: [
    { guard: 'isSpawning', target: 'active', actions: [task(null), 'noteActive', 'accept'] },
    { guard: 'hasNoTask', actions: 'refuseOvertaken' },
  ],
  saveAnyway: { target: 'active', actions: ['noteSavedAnyway', task(null), 'noteActive', 'accept'] },
  reschedule: {
    guard: 'mayReschedule',
    actions: ['noteOverwrite', 'indexHost', 'setHost', task('scheduling'), 'accept'],
  },
  touch: { actions: 'accept' },
  fail: { target: 'error', actions: ['indexHost', 'setHost', 'recordFault', 'noteFault', 'accept', 'goOnBurying'] },
  delete: deletion(false),
  markTerminated: { target: 'terminated', actions: [task(null), 'powerOff', 'rewriteCells', 'acceptTermination'] },
  destroy: [
    { guard: 'hasGainedHost', actions: 'refuseDestroy' },
    { target: 'destroyed', actions: 'accept' },
  ],
  // A move's save has been tested against its guard already.
  update: [
    { guard: 'setsActive', target: 'active', actions: update },
    { guard: 'setsResized', target: 'resized', actions: update },
    { guard: 'setsShelved', target: 'shelved', actions: update },
    { guard: 'setsOffloaded', target: 'shelved_offloaded', actions: update },
    { guard: 'setsError', target: 'error', actions: update },
    { guard: 'setsTerminated', target: 'terminated', actions: update },
    { actions: update },
  ],
  recordFault: { actions: 'keepFault' },
  '*': { actions: 'refuse' },
} as const;

/** One server's records. Releases without build requests skip the states `requested` and `created`. */
export const instanceMachine = defineActor({
  role: INSTANCE,
  types: {} as Types<InstanceRow>,
  guards: {
    setsActive: sets('active'),
    setsResized: sets('resized'),
    setsShelved: sets('shelved'),
    setsOffloaded: sets('shelved_offloaded'),
    setsError: sets('error'),
    setsTerminated: sets('terminated'),
    waitsForMove: ({ context: { env, launched, task } }) =>
      launched !== undefined && isMoveTask(task) && !env.quirks.delete_interrupts_move,
    hasHost: ({ context }) => context.host !== null,
    isLeftToHost: ({ context, event }) => {
      const { ignoringHost, mayHavePorts = false } = narrow(event, 'delete');
      return mayHavePorts || (context.host !== null && !ignoringHost);
    },
    hasGainedHost: ({ context, event }) => context.host !== null && narrow(event, 'destroy').ifHostless === true,
    sawRequest: ({ event }) => narrow(event, 'create').sawRequest,
    revivesOrphan: ({ context }) => context.env.quirks.failed_recount_revives_deleted,
    hasNoTask: ({ context }) => context.task === null,
    awaitsBuild: ({ context }) => context.task === null || context.task === 'scheduling',
    mayMapDevices: ({ context, event }) => context.task === 'networking' || !narrow(event, 'beginMapping').guarded,
    hasExpectedTask: ({ context, event }) => context.task === narrow(event, 'beginSpawn').expected,
    isNotDeleting: ({ context }) => context.task !== 'deleting',
    isSpawning: ({ context }) => context.task === 'spawning',
    mayReschedule: ({ context, event }) => context.task !== 'deleting' || !narrow(event, 'reschedule').guarded,
  },
  calls: {},
  actions: {
    accept: emit(reply({ type: 'saved' })),
    acceptTermination: emit(({ context }) => reply({ type: 'saved', host: context.host })),
    refuseDestroy: emit(({ context: { name, host } }) =>
      all(
        note({ type: 'destroyRefused', server: name, host: host ?? '' }),
        reply({ type: 'refused', hostChanged: true }),
      ),
    ),
    refuseOvertaken: emit(({ context }) =>
      all(note({ type: 'taskCleared', server: context.name }), reply({ type: 'refused', taskCleared: true })),
    ),
    refuseWithoutRow: emit(({ context }) =>
      all(
        note({ type: 'saveRefused', server: context.name, save: 'fail', gone: true }),
        reply({ type: 'refused', hadNoRow: true }),
      ),
    ),
    acceptDelete: emit(({ context: { name, host } }) =>
      all(note({ type: 'deletedByApi', server: name, host }), reply({ type: 'deleting', host: null })),
    ),
    dropRequest: emit(({ context: { name, buried }, event }) =>
      all(buried && !narrow(event, 'delete').sawFault && perform(dropBuildRequest, name)),
    ),
    goOnBurying: emit(({ context: { name: server }, event }) => {
      const { fault, buriedWith: servers } = narrow(event, 'fail');
      return all(servers !== undefined && perform(goOnBurying, { server, fault, servers }));
    }),
    leaveToHost: emit(({ context, event }, { isResized }: { isResized: boolean }) => {
      const { env, name, host, task } = context;
      const { sawFlavor: flavor = context.flavor, sawCells: cells } = narrow(event, 'delete');
      const state = isResized ? 'resized' : 'active';
      const copy: Copy = {
        server: name,
        state,
        task: 'deleting',
        host,
        flavor,
        oldFlavor: null,
        newFlavor: null,
        context: null,
        isOff: false,
        isStashed: false,
        flavorId: flavor.name,
        cells,
        changed: cells ? ['cells'] : [],
      };
      const isRestored = cells && JSON.stringify(cells) !== JSON.stringify(context.cells);
      return all(
        host === null
          ? note({ type: 'deletedByApi', server: name, host })
          : note({ type: 'deleteAccepted', server: name, host, ...(isRestored && { restored: cells }) }),
        reply({ type: 'deleting', host, already: task === 'deleting', copy: env.hasMoves ? copy : undefined }),
      );
    }),
    launch: assign(({ context: { env, launched } }) => ({
      launched: launched ?? (env.hasMoves ? LAUNCHED : undefined),
    })),
    powerOff: assign(({ context: { launched } }) => (launched ? { launched: { ...launched, isOff: true } } : {})),
    applyUpdate: assign(({ context, event }) => afterUpdate(context, narrow(event, 'update'))),
    recountRow: emit(({ context, event }) => {
      const { env, name: server } = context;
      const [before, after] = [
        sizeForQuota(env, context),
        sizeForQuota(env, afterUpdate(context, narrow(event, 'update'))),
      ];
      if (before.vcpus === after.vcpus && before.memory_mb === after.memory_mb) return all();
      return all(
        perform(countRow, { server, flavor: before, by: -1 }),
        perform(countRow, { server, flavor: after, by: 1 }),
      );
    }),
    keepFault: assign(({ event }) => ({ fault: narrow(event, 'recordFault').fault })),
    deferDelete: assign(({ context: { launched = LAUNCHED } }) => ({ launched: { ...launched, deleteWaits: true } })),
    answerDeferred: emit(({ context }) =>
      all(note({ type: 'deleteDeferred', server: context.name }), reply({ type: 'deferred' })),
    ),
    resumeDelete: emit(({ context: { name, task, launched } }) =>
      all(task === null && launched?.deleteWaits === true && castDelete(name)),
    ),
    forgetDelete: assign(({ context: { task, launched } }) => ({
      launched: launched && task === null ? { ...launched, deleteWaits: false } : launched,
    })),
    refuse: emit(({ context, event }) =>
      all(
        note({ type: 'saveRefused', server: context.name, save: event.type, gone: context.task === null }),
        reply({ type: 'refused' }),
      ),
    ),
    answerCheck: emit(({ context: { name } }, { found }: { found: boolean }) =>
      all<RequestReply>(
        note({ type: 'requestChecked', server: name, found }),
        reply({ type: found ? 'requestFound' : 'requestGone' }),
      ),
    ),
    queue: assign({ queuedForDelete: true }),
    bury: assign({ buried: true }),
    noteOrphan: emit(({ context }) => note({ type: 'orphanCreated', server: context.name })),
    noteRevival: emit(({ context }) => note({ type: 'revived', server: context.name })),
    noteSavedAnyway: emit(({ context }) => note({ type: 'savedAnyway', server: context.name })),
    setTask: assign((_, { to }: { to: Task }) => ({ task: to })),
    setHost: assign(({ context, event }) => ({ host: hostAfter(context, event) })),
    setCells: assign(({ event }) => ({ cells: narrow(event, 'setHost').cells })),
    rewriteCells: assign(({ context, event }) => ({
      cells: narrow(event, 'delete', 'markTerminated').sawCells ?? context.cells,
    })),
    indexHost: emit(({ context, event }) =>
      all(
        hostAfter(context, event) !== context.host &&
          perform(indexHost, { server: context.name, from: context.host, to: hostAfter(context, event) }),
      ),
    ),
    addRow: emit(({ context: { name, flavor } }) =>
      all(perform(countRow, { server: name, flavor, by: 1 }), note({ type: 'rowCreated', server: name })),
    ),
    dropRow: emit(({ context }) => {
      const { env, name: server } = context;
      return all(
        perform(countRow, { server, flavor: sizeForQuota(env, context), by: -1 }),
        env.hasMoves && perform(deleteMigrations, server),
        note({ type: 'destroyed', server }),
      );
    }),
    recordFault: assign(({ context, event }) => ({
      task: null,
      fault: faultAfter(context, event),
    })),
    forget: assign({ task: null, fault: null, queuedForDelete: true, cells: undefined }),
    noteHost: emit(({ context, event }) => {
      const { host: next } = narrow(event, 'setHost');
      const host = next ?? context.host;
      return all(host !== null && note({ type: next ? 'hostSet' : 'hostCleared', server: context.name, host }));
    }),
    noteActive: emit(({ context: { name, host } }) => note({ type: 'activated', server: name, host: host ?? '' })),
    noteFault: emit(({ context: { name, host, fault } }) => note({ type: 'failed', server: name, host, fault })),
    noteOverwrite: emit(({ context: { name, task }, event }) =>
      all(task === 'deleting' && note({ type: 'deleteOverwritten', server: name, save: event.type })),
    ),
  },
}).createMachine({
  id: 'instance',
  context: ({ input: { env, name } }) => {
    const { flavor, initial_host, initial_cells: cells } = bootOf(env, name);
    return {
      env,
      name,
      flavor,
      host: initial_host ?? null,
      task: null,
      fault: null,
      buried: false,
      queuedForDelete: false,
      ...(cells && { cells }),
    };
  },
  initial: 'unborn',
  states: {
    unborn: {
      always: { guard: 'hasHost', target: 'active' },
      on: {
        request: 'requested',
        create: { target: 'building', actions: [task('scheduling'), 'addRow'] },
        '*': { actions: 'refuse' },
      },
    },
    requested: {
      on: {
        create: { target: 'created', actions: [task('scheduling'), 'addRow', 'accept'] },
        checkRequest: { actions: { type: 'answerCheck', params: { found: true } } },
        bury: { target: 'created', actions: ['bury', task('scheduling'), 'addRow', 'accept'] },
        fail: { target: 'error', actions: ['bury', 'addRow', 'recordFault', 'noteFault', 'accept', 'goOnBurying'] },
        delete: { target: 'withdrawn', actions: ['acceptDelete', 'queue'] },
        withdraw: 'withdrawn',
        '*': { actions: 'refuse' },
      },
    },
    created: {
      on: {
        handOver: { target: 'building', actions: 'accept' },
        fail: saves.fail,
        delete: deleteAtOnce,
        '*': { actions: 'refuse' },
      },
    },
    orphaned: {
      on: {
        fail: [
          { guard: 'revivesOrphan', target: 'error', actions: ['recordFault', 'noteRevival', 'noteFault', 'accept'] },
          { target: 'destroyed', actions: 'accept' },
        ],
        handOver: { target: 'destroyed', actions: 'refuse' },
        '*': { actions: 'refuse' },
      },
    },
    building: { on: saves },
    active: { entry: 'launch', on: saves },
    resized: { on: { ...saves, delete: deletion(true) } },
    shelved: { on: saves },
    shelved_offloaded: { on: saves },
    error: { on: saves },
    terminated: { on: saves },
    destroyed: {
      entry: ['indexHost', 'setHost', 'forget', 'dropRow'],
      on: { recordFault: ignore, '*': { actions: 'refuse' } },
    },
    withdrawn: {
      on: {
        checkRequest: { actions: { type: 'answerCheck', params: { found: false } } },
        // The conductor buries it all the same, and destroys that row unless it is stopped first.
        bury: { actions: 'accept' },
        fail: { actions: ['refuseWithoutRow', 'goOnBurying'] },
        revive: { target: 'error', actions: ['bury', 'addRow', 'recordFault', 'noteRevival', 'noteFault', 'accept'] },
        create: { guard: 'sawRequest', target: 'orphaned', actions: ['noteOrphan', 'addRow', 'accept'] },
        '*': { actions: 'refuse' },
      },
    },
  },
});
