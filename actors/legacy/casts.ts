import { type AnyStateMachine, emit, enqueueActions, raise } from 'xstate';
import { call } from '../../src/kernel/effects.ts';
import type { Role } from '../../src/kernel/system.ts';
import { deleteMachine } from '../api/delete.ts';
import { setStatusMachine } from '../api/set-status.ts';
import { auditMachine } from '../compute/audit.ts';
import { type Attempt, buildMachine, faultOf, handBack } from '../compute/build.ts';
import { destroyGuest } from '../compute/services.ts';
import { terminateMachine } from '../compute/terminate.ts';
import { canBeRescheduled, isPolicySupported } from '../conductor/rules.ts';
import { CONDUCTOR } from '../deployment.ts';
import type { Failure } from '../messages.ts';
import type { ConsumersReply } from '../placement/allocations.ts';
import * as role from '../roles.ts';
import { legacyBootMachine } from './boot.ts';
import { SCALES, scalesMachine } from './decision.ts';
import { dispatchMachine } from './dispatch.ts';
import { HOST_STATE, hostStateMachine } from './host-state.ts';
import { legacySelectMachine } from './select.ts';

type Recast = readonly (readonly [Role, AnyStateMachine])[];
type Building = { context: Attempt };

// Where a protocol is zed's but for Placement, zed's statechart is used, with those calls answered on the spot.
const withoutPlacement = { actions: { deleteAllocation: raise({ type: 'done' }) } };
const nobody: ConsumersReply = { type: 'consumers', servers: [] };
const noConsumers = raise(nobody);

function saveFaultAs(names: Record<Failure, string>): ReturnType<typeof emit> {
  return emit(({ context }: Building) => {
    const fault = { ...faultOf(context), name: names[context.failure ?? 'driver'] };
    return call(role.instanceAt(context.server), { type: 'fail', fault });
  }) as ReturnType<typeof emit>;
}

const mitakaBuild = buildMachine.provide({
  guards: { keepsAllocation: () => false },
  actions: {
    ...withoutPlacement.actions,
    blameHost: () => {},
    saveFault: saveFaultAs({
      claim: 'RescheduledException',
      policy: 'RescheduledException',
      driver: 'RescheduledException',
      cleanup: 'BuildAbortException',
    }),
  },
});

const mitakaDispatch = dispatchMachine({
  schedulers: (env) => env.workers,
  isSupported: isPolicySupported,
  canRetry: canBeRescheduled,
  saveBeforeCast: { type: 'touch' },
  outOfAttempts: { fault: 'MaxRetriesExceeded', quotesLastError: true },
});

/** The roles that mitaka casts otherwise than zed. */
export const MITAKA_RECAST: Recast = [
  [role.BOOT, legacyBootMachine(() => CONDUCTOR)],
  [role.DELETE, deleteMachine.provide(withoutPlacement)],
  [role.SET_STATUS, setStatusMachine.provide({ actions: { tellPlacement: raise({ type: 'done' }) } })],
  [role.SCHEDULE, mitakaDispatch],
  [role.RESCHEDULE, mitakaDispatch],
  [role.SELECT, legacySelectMachine],
  [HOST_STATE, hostStateMachine],
  [SCALES, scalesMachine],
  [role.BUILD, mitakaBuild],
  [role.TERMINATE, terminateMachine.provide(withoutPlacement)],
  [role.AUDIT, auditMachine.provide({ actions: { listConsumers: noConsumers } })],
];

/** An abort leaves `host` set, and the final save is within the claim. */
const grizzlyBuild = mitakaBuild.provide({
  guards: { leavesGuestToTerminate: () => false },
  actions: {
    clearHost: raise({ type: 'saved' }),
    destroyGuest: enqueueActions(({ context, enqueue }) => {
      const { env, host, server } = context as Attempt;
      if (env.quirks.deleted_build_keeps_guest) enqueue.raise({ type: 'destroyed' });
      else enqueue.emit(destroyGuest(host, server));
    }),
    castReschedule: emit(({ context }: Building) => handBack(context, context.env.workers)),
    saveFault: saveFaultAs({
      claim: 'ComputeResourcesUnavailable',
      policy: 'RescheduledException',
      driver: 'RuntimeError',
      cleanup: 'RuntimeError',
    }),
  },
});

/** No conductor takes part: the scheduler dispatches, and even a forced host is tried again. */
const grizzlyDispatch = dispatchMachine({
  schedulers: (_env, process) => process,
  isSupported: () => true,
  canRetry: (env) => env.settings.scheduler.max_attempts > 1,
  saveBeforeCast: { type: 'setHost', host: null },
  outOfAttempts: { fault: 'NoValidHost', quotesLastError: false },
});

export const GRIZZLY_RECAST: Recast = [
  ...MITAKA_RECAST,
  [role.BOOT, legacyBootMachine((env) => env.workers)],
  [role.SCHEDULE, grizzlyDispatch],
  [role.RESCHEDULE, grizzlyDispatch],
  [role.SELECT, legacySelectMachine.provide({ guards: { settlesForSome: () => true } })],
  [role.BUILD, grizzlyBuild],
  [
    role.AUDIT,
    auditMachine.provide({ guards: { recoversBuilds: () => false }, actions: { listConsumers: noConsumers } }),
  ],
];
