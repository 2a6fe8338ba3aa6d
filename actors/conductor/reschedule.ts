import { assign, emit } from 'xstate';
import { call } from '../../src/kernel/effects.ts';
import { defineActor } from '../../src/kernel/statechart.ts';
import type { Deployment, Types } from '../deployment.ts';
import { note } from '../facts.ts';
import type { AllocateReply, Done, RescheduleOrder, SaveReply } from '../messages.ts';
import { allocate, releaseAllocations } from '../placement/allocations.ts';
import { castBuild, instanceAt, RESCHEDULE } from '../roles.ts';
import { finalFault } from './rules.ts';

interface Context extends RescheduleOrder {
  /** The alternate being tried. */
  readonly host: string;
}

function isOutOfAttempts({ env, attempt }: Context & { env: Deployment }): boolean {
  return attempt >= env.settings.scheduler.max_attempts;
}

/** Moves a failed build to its next alternate. No scheduler is asked and no filter runs. */
export const rescheduleMachine = defineActor({
  role: RESCHEDULE,
  types: {} as Types<Context, AllocateReply | SaveReply | Done>,
  guards: {
    hasAnotherTry: ({ context }) => !isOutOfAttempts(context) && context.retry.alternates.length > 0,
    losesTheInstance: ({ context }) => context.env.quirks.exhausted_retries_stay_in_build,
    losesOnFullHost: ({ context }) =>
      context.env.quirks.full_alternates_stay_in_build && context.retry.alternates.length === 0,
    keepsAllocation: ({ context }) => context.env.quirks.deleted_reschedule_keeps_allocation,
  },
  calls: {
    claimAlternate: ({ context }) => allocate(context.env, context.host, context, context.retry.fallback),
    saveInstance: ({ context }) => call(instanceAt(context.server), { type: 'touch' }),
    deleteAllocation: ({ context }) => releaseAllocations(context.env, [context.server]),
    saveFault: ({ context }) => {
      // Nova quotes the last error when it runs out of attempts, but not when it runs out of hosts.
      const shown = isOutOfAttempts(context) ? context.failure : null;
      const fault = finalFault(context.env, 'MaxRetriesExceeded', context.retry, shown);
      return call(instanceAt(context.server), { type: 'fail', fault });
    },
  },
  actions: {
    takeAlternate: assign(({ context: { retry } }) => ({
      host: retry.alternates[0] as string,
      retry: { ...retry, alternates: retry.alternates.slice(1) },
    })),
    noteClaim: emit(({ context: { server, host } }) => note({ type: 'alternateClaimed', server, host })),
    castBuild: emit(({ context: { server, flavor, cells, host, attempt, retry } }) =>
      castBuild({ server, flavor, cells, host, attempt: attempt + 1, retry }),
    ),
    noteKept: emit(({ context: { server, host } }) => note({ type: 'allocationKept', server, host, after: 'delete' })),
    noteLost: emit(({ context }) => note({ type: 'retriesAbandoned', server: context.server })),
  },
}).createMachine({
  id: 'reschedule',
  context: ({ input: { env, order } }) => ({ env, ...order, host: '' }),
  initial: 'deciding',
  states: {
    deciding: {
      always: [
        { guard: 'hasAnotherTry', target: 'claimingAlternate' },
        { guard: 'losesTheInstance', target: 'done', actions: 'noteLost' },
        { target: 'givingUp' },
      ],
    },
    claimingAlternate: {
      entry: ['takeAlternate', 'claimAlternate'],
      on: {
        allocated: { target: 'saving', actions: 'noteClaim' },
        full: [{ guard: 'losesOnFullHost', target: 'done', actions: 'noteLost' }, { target: 'deciding' }],
      },
    },
    saving: {
      entry: 'saveInstance',
      on: {
        saved: { target: 'done', actions: 'castBuild' },
        refused: [{ guard: 'keepsAllocation', target: 'done', actions: 'noteKept' }, { target: 'droppingDeleted' }],
      },
    },
    droppingDeleted: { entry: 'deleteAllocation', on: { done: 'done' } },
    givingUp: { entry: 'saveFault', on: { saved: 'done', refused: 'done' } },
    done: { type: 'final' },
  },
});
