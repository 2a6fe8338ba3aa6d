import { type AnyStateMachine, assign, emit, setup } from 'xstate';
import { ask, call } from '../../src/kernel/effects.ts';
import type { Deployment, Types } from '../deployment.ts';
import { report } from '../facts.ts';
import type { AllocateReply, Done, RescheduleOrder, SaveReply } from '../messages.ts';
import { deleteAllocations } from '../placement/allocations.ts';
import { castBuild, instanceAt, providerAt } from '../roles.ts';
import { finalFault } from './rules.ts';

interface Context extends RescheduleOrder {
  /** The alternate being tried. */
  readonly host: string;
}

function isOutOfAttempts({ env, attempt }: Context & { env: Deployment }): boolean {
  return attempt >= env.settings.scheduler.max_attempts;
}

/** Moves a failed build to its next alternate. No scheduler is asked and no filter runs. */
export const rescheduleMachine: AnyStateMachine = setup({
  types: {} as Types<Context, AllocateReply | SaveReply | Done, RescheduleOrder>,
  guards: {
    hasAnotherTry: ({ context }) => !isOutOfAttempts(context) && context.retry.alternates.length > 0,
    losesTheInstance: ({ context }) => context.env.quirks.exhausted_retries_stay_in_build,
    keepsAllocation: ({ context }) => context.env.quirks.deleted_reschedule_keeps_allocation,
  },
  actions: {
    takeAlternate: assign(({ context: { retry } }) => ({
      host: retry.alternates[0] as string,
      retry: { ...retry, alternates: retry.alternates.slice(1) },
    })),
    claimAlternate: emit(({ context: { server, host } }) => call(providerAt(host), { type: 'allocate', server })),
    reportClaim: emit(({ context: { server, host } }) => report({ type: 'alternateClaimed', server, host })),
    saveInstance: emit(({ context }) => call(instanceAt(context.server), { type: 'touch' })),
    castBuild: emit(({ context: { server, host, attempt, retry } }) =>
      castBuild({ server, host, attempt: attempt + 1, retry }),
    ),
    reportKept: emit(({ context: { server, host } }) =>
      report({ type: 'allocationKept', server, host, after: 'delete' }),
    ),
    reportLost: emit(({ context }) => report({ type: 'retriesAbandoned', server: context.server })),
    deleteAllocation: emit(({ context }) => ask(deleteAllocations, [context.server])),
    saveFault: emit(({ context }) => {
      // Nova quotes the last error when it runs out of attempts, but not when it runs out of hosts.
      const shown = isOutOfAttempts(context) ? context.failure : null;
      const fault = finalFault(context.env, 'MaxRetriesExceeded', context.retry, shown);
      return call(instanceAt(context.server), { type: 'fail', fault });
    }),
  },
}).createMachine({
  id: 'reschedule',
  context: ({ input: { env, order } }) => ({ env, ...order, host: '' }),
  initial: 'deciding',
  states: {
    deciding: {
      always: [
        { guard: 'hasAnotherTry', target: 'claimingAlternate' },
        { guard: 'losesTheInstance', target: 'done', actions: 'reportLost' },
        { target: 'givingUp' },
      ],
    },
    claimingAlternate: {
      entry: ['takeAlternate', 'claimAlternate'],
      on: { allocated: { target: 'saving', actions: 'reportClaim' }, full: 'deciding' },
    },
    saving: {
      entry: 'saveInstance',
      on: {
        saved: { target: 'done', actions: 'castBuild' },
        refused: [{ guard: 'keepsAllocation', target: 'done', actions: 'reportKept' }, { target: 'droppingDeleted' }],
      },
    },
    droppingDeleted: { entry: 'deleteAllocation', on: { done: 'done' } },
    givingUp: { entry: 'saveFault', on: { saved: 'done', refused: 'done' } },
    done: { type: 'final' },
  },
});
