import { assign, emit } from 'xstate';
import { ask, call, callLocally } from '../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import type { GuestCell } from '../../src/nova/views.ts';
import type { Copy, Result } from '../copies.ts';
import { type LookupReply, lookUp, lookUpAgain } from '../database/hosts.ts';
import { refuse } from '../database/updates.ts';
import { API, hostOf, type Types } from '../deployment.ts';
import type { DeleteReply, Done, SaveReply } from '../messages.ts';
import { FINISH_DELETE } from '../move-roles.ts';
import { releaseAllocations } from '../placement/allocations.ts';
import { castTerminate, DELETE, instanceAt } from '../roles.ts';

/** The API's handling of a delete. Only a server on a host that is up is left to that host. */
export const deleteMachine = defineActor({
  role: DELETE,
  types: {} as Types<
    {
      readonly server: string;
      readonly expired: boolean;
      readonly sawDeleting?: boolean;
      readonly self?: string;
      readonly sawFault?: true;
      readonly sawCells?: readonly GuestCell[];
      /** Where a delete can miss, whether its first read found a server that has no host and can have no ports. */
      readonly sawNoHost?: boolean;
    },
    LookupReply | DeleteReply | SaveReply | Done | Result
  >,
  guards: {
    readsAgain: ({ context, event }) =>
      narrow(event, 'found').host === null &&
      !narrow(event, 'found').mayHavePorts &&
      context.env.quirks.delete_trusts_first_read,
    isUnknown: ({ event }) => narrow(event, 'found').isGone === true,
    hasMoves: ({ context }) => context.env.hasMoves,
    sawNoHost: ({ context }) => context.sawNoHost === true,
    hadNoHost: ({ event }) => narrow(event, 'deleting').host === null && !narrow(event, 'deleting').copy,
    hostIsDown: ({ context, event }) =>
      context.expired || !hostOf(context.env, narrow(event, 'deleting').host ?? '').up,
    wasDeletingAlready: ({ context, event }) => context.sawDeleting ?? narrow(event, 'deleting').already === true,
  },
  calls: {
    lookUp: ({ context }) => ask(lookUp, context.server),
    lookUpAgain: ({ context }) => ask(lookUpAgain, context.server),
    // The row is destroyed on condition that it has no host, unless the second read has just shown one.
    markDeleting: ({ context: { server, sawFault, sawCells }, event }) =>
      call(instanceAt(server), {
        type: 'delete',
        ignoringHost: event.type === 'foundAgain' && event.host !== null,
        ...(event.type === 'found' && event.mayHavePorts && { mayHavePorts: true }),
        ...(sawFault && { sawFault }),
        sawCells,
        sawFlavor: narrow(event, 'found', 'foundAgain').flavor,
      }),
    refuse: ({ context: { server } }) => ask(refuse, { server, verb: 'delete', error: 'InstanceNotFound' }),
    finishDelete: ({ context: { server, self = server, sawDeleting = false }, event }) =>
      callLocally({
        role: FINISH_DELETE,
        name: `delete(${self})`,
        on: API,
        order: { copy: narrow(event, 'deleting').copy as Copy, sawDeleting },
      }),
    destroyRow: ({ context }) => call(instanceAt(context.server), { type: 'destroy' }),
    deleteAllocation: ({ context }) => releaseAllocations(context.env, [context.server]),
  },
  actions: {
    keepFirstRead: assign(({ context, event }) => {
      const { sawFault, host, mayHavePorts } = narrow(event, 'found');
      return {
        ...(sawFault && { sawFault }),
        ...(context.env.deletesCanMiss && { sawNoHost: host === null && !mayHavePorts }),
      };
    }),
    keepLiveness: assign(({ event }) => {
      const { expired, isDeleting, cells } = narrow(event, 'found');
      return { expired, sawDeleting: isDeleting, sawCells: cells };
    }),
    keepSecondRead: assign(({ event }) => ({ sawDeleting: narrow(event, 'foundAgain').isDeleting })),
    castTerminate: emit(({ context: { server, sawCells: cells }, event }) =>
      castTerminate({ server, host: narrow(event, 'deleting').host ?? '', cells }),
    ),
  },
}).createMachine({
  id: 'delete',
  context: ({ input: { env, name, order } }) => ({
    env,
    server: order.server,
    expired: false,
    ...(env.hasMoves && { self: name }),
  }),
  initial: 'lookingUp',
  states: {
    lookingUp: {
      entry: 'lookUp',
      on: {
        found: [
          { guard: 'isUnknown', target: 'unknown' },
          { guard: 'readsAgain', target: 'lookingUpAgain', actions: 'keepFirstRead' },
          { target: 'marking', actions: ['keepLiveness', 'keepFirstRead'] },
        ],
      },
    },
    lookingUpAgain: { entry: 'lookUpAgain', on: { foundAgain: { target: 'marking', actions: 'keepSecondRead' } } },
    marking: {
      entry: 'markDeleting',
      on: {
        deleting: [
          { guard: 'hadNoHost', target: 'releasingAllocation' },
          { guard: 'hasMoves', target: 'finishing' },
          { guard: 'hostIsDown', target: 'deletingLocally' },
          { guard: 'wasDeletingAlready', target: 'done' },
          { target: 'done', actions: 'castTerminate' },
        ],
        deferred: 'done',
        // Such a delete frees the allocation even if another has destroyed the row meanwhile.
        refused: [{ guard: 'sawNoHost', target: 'releasingAllocation' }, { target: 'done' }],
      },
    },
    // Only the outcome of a scenario with moves lists what was refused.
    unknown: { always: [{ guard: 'hasMoves', target: 'refusing' }, { target: 'done' }] },
    refusing: { entry: 'refuse', on: { returned: 'done' } },
    finishing: { entry: 'finishDelete', on: { returned: 'done' } },
    deletingLocally: { entry: 'destroyRow', on: { saved: 'releasingAllocation', refused: 'done' } },
    releasingAllocation: { entry: 'deleteAllocation', on: { done: 'done' } },
    done: { type: 'final' },
  },
});
