import { type AnyStateMachine, assign, emit, setup } from 'xstate';
import { ask, call, cast } from '../../src/kernel/effects.ts';
import { type LookupReply, lookUp } from '../database/hosts.ts';
import { computeProcess, hostOf, type Types } from '../deployment.ts';
import type { DeleteReply, Done, SaveReply } from '../messages.ts';
import { deleteAllocations } from '../placement/allocations.ts';
import { instanceAt, TERMINATE } from '../roles.ts';

function hostIn(event: object): string | null {
  return (event as { host: string | null }).host;
}

/** The API's handling of a delete. Only a server on a host that is up is left to that host. */
export const deleteMachine: AnyStateMachine = setup({
  types: {} as Types<
    { readonly server: string; readonly expired: boolean },
    LookupReply | DeleteReply | SaveReply | Done,
    { server: string }
  >,
  guards: {
    hadNoHost: ({ event }) => hostIn(event) === null,
    hostIsUp: ({ context, event }) => !context.expired && hostOf(context.env, hostIn(event) ?? '').up,
  },
  actions: {
    lookUp: emit(({ context }) => ask(lookUp, context.server)),
    keepLiveness: assign(({ event }) => ({ expired: event.type === 'found' && event.expired })),
    markDeleting: emit(({ context: { env, server }, event }) =>
      call(instanceAt(server), {
        type: 'delete',
        ignoringHost: hostIn(event) === null && env.quirks.delete_trusts_first_read,
      }),
    ),
    destroyRow: emit(({ context }) => call(instanceAt(context.server), { type: 'destroy' })),
    deleteAllocation: emit(({ context }) => ask(deleteAllocations, [context.server])),
    castTerminate: emit(({ context: { server }, event }) => {
      const host = hostIn(event) ?? '';
      return cast({ role: TERMINATE, name: server, on: computeProcess(host), order: { server, host } });
    }),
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
