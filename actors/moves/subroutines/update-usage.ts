import { assign, emit } from 'xstate';
import { acquire, call, reply } from '../../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../../src/kernel/statechart.ts';
import { TRACKER_LOCK } from '../../compute/services.ts';
import { UPDATE_USAGE } from '../../move-roles.ts';
import { trackerAt } from '../../roles.ts';
import { answerOf, claimIn, type Handling, handling, kept, type Steps } from '../handling.ts';
import { holdsNothing, isBusy, publish, type TrackerAnswer } from '../tracking.ts';

/** Tells the tracker how one of its servers now stands. Only a fix has it add a server that it does not know. */
export const updateUsageMachine = defineActor({
  role: UPDATE_USAGE,
  types: {} as Steps<Omit<Handling, 'migration'> & { readonly adds: boolean }, TrackerAnswer>,
  guards: {
    holdsNothing: ({ context }) => holdsNothing(context.env, context.copy),
    adds: ({ context }) => context.adds,
  },
  calls: {
    lockTracker: () => acquire(TRACKER_LOCK),
    dropUsage: ({ context: { host, copy } }) =>
      call(trackerAt(host), { type: 'drop', server: copy.server, flavor: copy.flavor, cells: copy.cells ?? null }),
    countUsage: ({ context: { host, copy } }) =>
      call(trackerAt(host), {
        type: 'count',
        server: { ...claimIn(copy), building: isBusy(copy) },
      }),
    refreshUsage: ({ context: { host, copy } }) =>
      call(trackerAt(host), { type: 'refresh', server: copy.server, building: isBusy(copy) }),
    publishUsage: ({ context, event }) => publish(context, narrow(event, 'usage')),
  },
  actions: {
    keep: assign(({ event }) => kept(event)),
    answer: emit(({ context }) => reply(answerOf(context))),
  },
}).createMachine({
  id: 'updateUsage',
  context: ({ input }) => handling(UPDATE_USAGE, input),
  initial: 'waitingForTracker',
  states: {
    waitingForTracker: {
      entry: 'lockTracker',
      on: {
        granted: [
          { guard: 'holdsNothing', target: 'dropping' },
          { guard: 'adds', target: 'counting' },
          { target: 'refreshing' },
        ],
      },
    },
    dropping: {
      entry: 'dropUsage',
      on: { usage: 'publishing', untracked: 'done', raised: { target: 'done', actions: 'keep' } },
    },
    counting: { entry: 'countUsage', on: { usage: 'publishing' } },
    refreshing: { entry: 'refreshUsage', on: { usage: 'publishing', untracked: 'done' } },
    publishing: { entry: 'publishUsage', exit: 'keep', on: { done: 'done', raised: 'done' } },
    done: { type: 'final', entry: 'answer' },
  },
});
