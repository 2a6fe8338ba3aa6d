import { assign } from 'xstate';
import { acquire, ask, type Granted } from '../../../src/kernel/effects.ts';
import { defineActor } from '../../../src/kernel/statechart.ts';
import { instanceLock } from '../../compute/services.ts';
import { bootOf } from '../../deployment.ts';
import type { Done } from '../../messages.ts';
import { SHELVE, UPDATE_USAGE } from '../../move-roles.ts';
import { deleteAllocations } from '../../placement/allocations.ts';
import {
  announce,
  branch,
  FINAL,
  type Handling,
  handling,
  kept,
  removeGuest,
  type Steps,
  save,
  step,
  stopGuest,
  subroutine,
  unwind,
  updateUsage,
} from '../handling.ts';

/** A host's shelving of a server, which it offloads at once. It clears the task before it gives up the row's host. */
export const shelveMachine = defineActor({
  role: SHELVE,
  types: {} as Steps<Handling, Granted | Done>,
  guards: {
    clearsHostLate: ({ context }) => context.env.quirks.offload_clears_host_late,
    // The API sends such a server straight to be offloaded, since there is no image to make.
    isOnVolume: ({ context }) => bootOf(context.env, context.copy.server).volume === true,
  },
  calls: {
    lockInstance: ({ context }) => acquire(instanceLock(context.copy.server)),
    stopGuestAgain: ({ context }) => stopGuest(context, context.copy.server, 'rpc'),
    stopGuest: ({ context }) => stopGuest(context, context.copy.server),
    saveUploading: ({ context }) => save(context, { task: 'shelving_image_uploading' }, { expects: ['shelving'] }),
    saveShelved: ({ context }) =>
      save(
        context,
        { state: 'shelved', task: 'shelving_offloading', isOff: true },
        { expects: ['shelving', 'shelving_image_uploading'] },
      ),
    removeGuest: ({ context }) => removeGuest(context, context.copy.server),
    deleteAllocation: ({ context }) => ask(deleteAllocations, [context.copy.server]),
    saveOffloaded: ({ context }) => {
      const noHost = !context.env.quirks.offload_clears_host_late && { host: null };
      return save(
        context,
        { state: 'shelved_offloaded', task: null, ...(!context.copy.isOff && { isOff: true }), ...noHost },
        { expects: ['shelving', 'shelving_offloading'] },
      );
    },
    dropUsage: ({ context }) =>
      context.env.quirks.offload_clears_host_late
        ? updateUsage(context)
        : subroutine(context, UPDATE_USAGE, { copy: context.copy, adds: false }),
    clearHost: ({ context }) => save(context, { host: null }),
    tellSchedulers: ({ context }) => announce(context, 'left'),
    unwind: ({ context }) => unwind(context, ['recordFault', 'clearTask']),
  },
  actions: { keep: assign(({ event }) => kept(event)) },
}).createMachine({
  id: 'shelve',
  context: ({ input }) => handling(SHELVE, input),
  initial: 'waitingForInstance',
  states: {
    waitingForInstance: {
      entry: 'lockInstance',
      on: { granted: [{ guard: 'isOnVolume', target: 'stoppingAgain' }, { target: 'stoppingGuest' }] },
    },
    stoppingGuest: step('stopGuest', 'uploading'),
    uploading: step('saveUploading', 'savingShelved'),
    savingShelved: step('saveShelved', 'stoppingAgain'),
    stoppingAgain: step('stopGuestAgain', 'removingGuest'),
    removingGuest: step('removeGuest', 'releasingAllocation'),
    releasingAllocation: { entry: 'deleteAllocation', on: { done: 'savingOffloaded' } },
    savingOffloaded: step('saveOffloaded', 'droppingUsage'),
    droppingUsage: step('dropUsage', 'usageDropped'),
    usageDropped: branch('clearsHostLate', 'clearingHost', 'announcing'),
    clearingHost: step('clearHost', 'announcing'),
    announcing: step('tellSchedulers', 'done'),
    failing: step('unwind', 'done', 'done'),
    done: FINAL,
  },
});
