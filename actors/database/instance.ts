import { type AnyStateMachine, assertEvent, assign, emit, setup } from 'xstate';
import { all, perform, reply } from '../../src/kernel/effects.ts';
import { bootOf, type Types } from '../deployment.ts';
import { report } from '../facts.ts';
import type { DeleteReply, InstanceEvent, SaveReply, Task } from '../messages.ts';
import type { InstanceRow } from '../roles.ts';
import { indexHost } from './hosts.ts';
import { countRow } from './quota.ts';

const task = (to: Task): { type: 'setTask'; params: { to: Task } } => ({ type: 'setTask', params: { to } });

/** What any row accepts, whatever its `vm_state`. A save with a guard states the task that it expects. */
const saves = {
  startBuild: { guard: 'awaitsBuild', target: 'building', actions: [task(null), 'accept'] },
  setHost: { actions: ['reportHost', 'indexHost', 'setHost', 'accept'] },
  beginSpawn: { guard: 'hasNoTask', target: 'building', actions: [task('spawning'), 'accept'] },
  activate: { guard: 'isSpawning', target: 'active', actions: [task(null), 'reportActive', 'accept'] },
  reschedule: { guard: 'mayReschedule', actions: ['reportOverwrite', task('scheduling'), 'accept'] },
  touch: { actions: 'accept' },
  fail: { target: 'error', actions: ['recordFault', 'reportFault', 'accept'] },
  delete: [
    { guard: 'isLeftToHost', actions: [task('deleting'), 'leaveToHost'] },
    { target: 'destroyed', actions: 'acceptDelete' },
  ],
  markTerminated: { target: 'terminated', actions: [task(null), 'accept'] },
  destroy: { target: 'destroyed', actions: 'accept' },
  '*': { actions: 'refuse' },
} as const;

/**
 * One server's records. The states are its `vm_state`, preceded by the two in which a build request stands for it:
 * `requested`, with no row yet, and `created`, with both. Releases without build requests skip those two.
 */
export const instanceMachine: AnyStateMachine = setup({
  types: {} as Types<InstanceRow, InstanceEvent>,
  guards: {
    hasHost: ({ context }) => context.host !== null,
    isLeftToHost: ({ context, event }) => context.host !== null && !('ignoringHost' in event && event.ignoringHost),
    hasNoTask: ({ context }) => context.task === null,
    awaitsBuild: ({ context }) => context.task === null || context.task === 'scheduling',
    isSpawning: ({ context }) => context.task === 'spawning',
    mayReschedule: ({ context, event }) => context.task !== 'deleting' || !('guarded' in event && event.guarded),
  },
  actions: {
    accept: emit(reply<SaveReply>({ type: 'saved' })),
    acceptDelete: emit(({ context: { name, host } }) =>
      all(report({ type: 'deletedByApi', server: name, host }), reply<DeleteReply>({ type: 'deleting', host: null })),
    ),
    leaveToHost: emit(({ context: { name, host } }) =>
      all(
        report({ type: 'deleteAccepted', server: name, host: host ?? '' }),
        reply<DeleteReply>({ type: 'deleting', host }),
      ),
    ),
    refuse: emit(({ context, event }) =>
      all(
        report({ type: 'saveRefused', server: context.name, save: event.type, gone: context.task === null }),
        reply<SaveReply>({ type: 'refused' }),
      ),
    ),
    setTask: assign((_, { to }: { to: Task }) => ({ task: to })),
    setHost: assign(({ event }) => ({ host: 'host' in event ? event.host : null })),
    indexHost: emit(({ context, event }) =>
      perform(indexHost, { server: context.name, from: context.host, to: 'host' in event ? event.host : null }),
    ),
    addRow: emit(({ context: { name } }) =>
      all(perform(countRow, { server: name, by: 1 }), report({ type: 'rowCreated', server: name })),
    ),
    dropRow: emit(({ context: { name } }) =>
      all(perform(countRow, { server: name, by: -1 }), report({ type: 'destroyed', server: name })),
    ),
    recordFault: assign(({ context, event }) => {
      assertEvent(event, 'fail');
      return { task: null, fault: event.fault ?? context.fault };
    }),
    forget: assign({ task: null, fault: null }),
    reportHost: emit(({ context, event }) => {
      assertEvent(event, 'setHost');
      const host = event.host ?? context.host;
      return all(host !== null && report({ type: event.host ? 'hostSet' : 'hostCleared', server: context.name, host }));
    }),
    reportActive: emit(({ context: { name, host } }) => report({ type: 'activated', server: name, host: host ?? '' })),
    reportFault: emit(({ context: { name, host, fault } }) => report({ type: 'failed', server: name, host, fault })),
    reportOverwrite: emit(({ context }) =>
      all(context.task === 'deleting' && report({ type: 'deleteOverwritten', server: context.name })),
    ),
  },
}).createMachine({
  id: 'instance',
  context: ({ input: { env, name } }) => {
    const host = bootOf(env, name).initial_host ?? null;
    return { env, name, host, task: null, fault: null };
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
        fail: { target: 'error', actions: ['addRow', 'recordFault', 'reportFault', 'accept'] },
        delete: { target: 'withdrawn', actions: 'acceptDelete' },
        withdraw: 'withdrawn',
      },
    },
    created: {
      on: { handOver: { target: 'building', actions: 'accept' }, fail: saves.fail, delete: saves.delete[1] },
    },
    building: { on: saves },
    active: { on: saves },
    error: { on: saves },
    terminated: { on: saves },
    destroyed: { entry: ['indexHost', 'setHost', 'forget', 'dropRow'], on: { '*': { actions: 'refuse' } } },
    withdrawn: { on: { '*': { actions: 'refuse' } } },
  },
});
