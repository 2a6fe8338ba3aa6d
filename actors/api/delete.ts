import { assign, emit } from 'xstate';
import { ask, call } from '../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import { type LookupReply, lookUp, lookUpAgain } from '../database/hosts.ts';
import { hostOf, type Types } from '../deployment.ts';
import type { DeleteReply, Done, SaveReply } from '../messages.ts';
import { releaseAllocations } from '../placement/allocations.ts';
import { castTerminate, DELETE, instanceAt } from '../roles.ts';

/** The API's handling of a delete. Only a server on a host that is up is left to that host. */
export const deleteMachine = defineActor({
  role: DELETE,
  types: {} as Types<
    { readonly server: string; readonly expired: boolean },
    LookupReply | DeleteReply | SaveReply | Done
  >,
  guards: {
    readsAgain: ({ context, event }) =>
      narrow(event, 'found').host === null && context.env.quirks.delete_trusts_first_read,
    hadNoHost: ({ event }) => narrow(event, 'deleting').host === null,
    hostIsDown: ({ context, event }) =>
      context.expired || !hostOf(context.env, narrow(event, 'deleting').host ?? '').up,
    wasDeletingAlready: ({ event }) => narrow(event, 'deleting').already === true,
  },
  calls: {
    lookUp: ({ context }) => ask(lookUp, context.server),
    lookUpAgain: ({ context }) => ask(lookUpAgain, context.server),
    // The row is destroyed on condition that it has no host, unless the second read has just shown one.
    markDeleting: ({ context: { server }, event }) =>
      call(instanceAt(server), {
        type: 'delete',
        ignoringHost: event.type === 'foundAgain' && event.host !== null,
      }),
    destroyRow: ({ context }) => call(instanceAt(context.server), { type: 'destroy' }),
    deleteAllocation: ({ context }) => releaseAllocations(context.env, [context.server]),
  },
  actions: {
    keepLiveness: assign(({ event }) => ({ expired: narrow(event, 'found').expired })),
    castTerminate: emit(({ context: { server }, event }) =>
      castTerminate({ server, host: narrow(event, 'deleting').host ?? '' }),
    ),
  },
}).createMachine({
  id: 'delete',
  context: ({ input: { env, order } }) => ({ env, server: order.server, expired: false }),
  initial: 'lookingUp',
  states: {
    lookingUp: {
      entry: 'lookUp',
      on: {
        found: [
          { guard: 'readsAgain', target: 'lookingUpAgain' },
          { target: 'marking', actions: 'keepLiveness' },
        ],
      },
    },
    lookingUpAgain: { entry: 'lookUpAgain', on: { foundAgain: 'marking' } },
    marking: {
      entry: 'markDeleting',
      on: {
        deleting: [
          { guard: 'hadNoHost', target: 'releasingAllocation' },
          { guard: 'hostIsDown', target: 'deletingLocally' },
          { guard: 'wasDeletingAlready', target: 'done' },
          { target: 'done', actions: 'castTerminate' },
        ],
        refused: 'done',
      },
    },
    deletingLocally: { entry: 'destroyRow', on: { saved: 'releasingAllocation', refused: 'done' } },
    releasingAllocation: { entry: 'deleteAllocation', on: { done: 'done' } },
    done: { type: 'final' },
  },
});
