import { assign, emit } from 'xstate';
import { ask, call } from '../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import { type LookupReply, lookUp } from '../database/hosts.ts';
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
    hadNoHost: ({ event }) => narrow(event, 'deleting').host === null,
    hostIsUp: ({ context, event }) => !context.expired && hostOf(context.env, narrow(event, 'deleting').host ?? '').up,
  },
  calls: {
    lookUp: ({ context }) => ask(lookUp, context.server),
    markDeleting: ({ context: { env, server }, event }) =>
      call(instanceAt(server), {
        type: 'delete',
        ignoringHost: narrow(event, 'found').host === null && env.quirks.delete_trusts_first_read,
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
    lookingUp: { entry: 'lookUp', on: { found: { target: 'marking', actions: 'keepLiveness' } } },
    marking: {
      entry: 'markDeleting',
      on: {
        deleting: [
          { guard: 'hadNoHost', target: 'releasingAllocation' },
          { guard: 'hostIsUp', target: 'done', actions: 'castTerminate' },
          { target: 'deletingLocally' },
        ],
        refused: 'done',
      },
    },
    deletingLocally: { entry: 'destroyRow', on: { saved: 'releasingAllocation', refused: 'done' } },
    releasingAllocation: { entry: 'deleteAllocation', on: { done: 'done' } },
    done: { type: 'final' },
  },
});
