import { assign, emit } from 'xstate';
import { ask, call, reply } from '../../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../../src/kernel/statechart.ts';
import { NOT_FOUND, RETURNED } from '../../copies.ts';
import { createMigration, findMigration } from '../../database/migrations.ts';
import { readService, refuse } from '../../database/updates.ts';
import type { Done, SaveReply } from '../../messages.ts';
import { CONFIRM, FINISH_DELETE, type Unfinished } from '../../move-roles.ts';
import { deleteAllocations } from '../../placement/allocations.ts';
import { castTerminate, instanceAt } from '../../roles.ts';
import { branch, callTo, type Handling, handling, kept, migrationIn, type Steps, save, step } from '../handling.ts';

/** The rest of a delete where servers move, once the API has saved `deleting` on a server that has a host or ports. */
export const finishDeleteMachine = defineActor({
  role: FINISH_DELETE,
  types: {} as Steps<Handling & Unfinished, Done | SaveReply>,
  guards: {
    hasNoHost: ({ context }) => context.copy.host === null,
    hostChanged: ({ event }) => narrow(event, 'refused').hostChanged === true,
    isResized: ({ context }) => context.copy.state === 'resized',
    foundMigration: ({ context }) => context.migration !== null,
    hostIsUp: ({ context }) => context.yes,
    sawDeleting: ({ context }) => context.sawDeleting,
    isGone: ({ context }) => context.error === NOT_FOUND,
    keepsTask: ({ context }) => context.env.quirks.failed_delete_keeps_task,
    leavesNoRecord: ({ context }) => context.env.quirks.local_delete_leaves_guest,
  },
  calls: {
    findFinished: ({ context }) => ask(findMigration, { server: context.copy.server, status: 'finished' }),
    findConfirming: ({ context }) => ask(findMigration, { server: context.copy.server, status: 'confirming' }),
    callConfirm: ({ context }) => callTo(context, CONFIRM, migrationIn(context).source),
    readService: ({ context }) => ask(readService, context.copy.host ?? ''),
    recordGuest: ({ context: { copy } }) =>
      ask(createMigration, {
        server: copy.server,
        type: 'evacuation',
        status: 'done',
        source: copy.host,
        dest: null,
        nodes: 'source',
        from: null,
      }),
    deleteAllocation: ({ context }) => ask(deleteAllocations, [context.copy.server]),
    saveDeleted: ({ context }) => save(context, { state: 'terminated', task: null }),
    destroyRow: ({ context: { copy } }) =>
      call(instanceAt(copy.server), { type: 'destroy', ifHostless: copy.host === null }),
    clearTask: ({ context }) => save(context, { task: null }, { expects: ['deleting'] }),
    refuse: ({ context: { copy, error } }) =>
      ask(refuse, { server: copy.server, verb: 'delete', error: error ?? 'ObjectActionError' }),
  },
  actions: {
    keep: assign(({ event }) => kept(event)),
    castTerminate: emit(({ context: { copy } }) =>
      castTerminate({ server: copy.server, host: copy.host ?? '', flavor: copy.flavor, cells: copy.cells }),
    ),
    answer: emit(reply(RETURNED)),
  },
}).createMachine({
  id: 'finishDelete',
  context: ({ input }) => ({ ...handling(FINISH_DELETE, input), migration: null }),
  initial: 'received',
  states: {
    received: branch('hasNoHost', 'releasingAllocation', 'hosted'),
    hosted: branch('isResized', 'findingFinished', 'checkingHost'),
    findingFinished: step('findFinished', 'finishedSought'),
    finishedSought: branch('foundMigration', 'confirming', 'findingConfirming'),
    findingConfirming: step('findConfirming', 'confirmingSought'),
    confirmingSought: branch('foundMigration', 'confirming', 'checkingHost'),
    confirming: step('callConfirm', 'checkingHost'),
    checkingHost: step('readService', 'hostChecked'),
    hostChecked: branch('hostIsUp', 'leavingToHost', 'deletingLocally'),
    leavingToHost: {
      always: [
        { guard: 'sawDeleting', target: 'done' },
        { target: 'done', actions: 'castTerminate' },
      ],
    },
    deletingLocally: branch('leavesNoRecord', 'releasingAllocation', 'recordingGuest'),
    recordingGuest: step('recordGuest', 'checkingHostAgain'),
    checkingHostAgain: step('readService', 'hostCheckedAgain'),
    hostCheckedAgain: branch('hostIsUp', 'leavingToHost', 'releasingAllocation'),
    releasingAllocation: { entry: 'deleteAllocation', on: { done: 'savingDeleted' } },
    savingDeleted: step('saveDeleted', 'destroyingRow'),
    destroyingRow: {
      entry: 'destroyRow',
      on: { saved: 'done', refused: [{ guard: 'hostChanged', target: 'refusing' }, { target: 'done' }] },
    },
    failing: {
      always: [
        { guard: 'isGone', target: 'done' },
        { guard: 'keepsTask', target: 'refusing' },
        { target: 'clearingTask' },
      ],
    },
    clearingTask: { entry: 'clearTask', on: { returned: 'refusing', raised: 'refusing' } },
    refusing: { entry: 'refuse', on: { returned: 'done' } },
    done: { type: 'final', entry: 'answer' },
  },
});
