import type { AnyStateMachine } from 'xstate';
import type { Role } from '../src/kernel/roles.ts';
import type { Machine } from '../src/kernel/statechart.ts';
import type { Era } from '../src/nova/releases.ts';
import { bootMachine } from './api/boot.ts';
import { deleteMachine } from './api/delete.ts';
import { setStatusMachine } from './api/set-status.ts';
import { ticketMachine } from './api/ticket.ts';
import { auditMachine } from './compute/audit.ts';
import { buildMachine } from './compute/build.ts';
import { hypervisorMachine } from './compute/hypervisor.ts';
import { terminateMachine } from './compute/terminate.ts';
import { trackerMachine } from './compute/tracker.ts';
import { rescheduleMachine } from './conductor/reschedule.ts';
import { scheduleMachine } from './conductor/schedule.ts';
import { instanceMachine } from './database/instance.ts';
import { legacyBootMachine } from './legacy/boot.ts';
import { scalesMachine } from './legacy/decision.ts';
import { dispatchMachine } from './legacy/dispatch.ts';
import { hostStateMachine } from './legacy/host-state.ts';
import { legacySelectMachine } from './legacy/select.ts';
import { providerMachine } from './placement/provider.ts';
import * as roles from './roles.ts';
import { cacheMachine } from './scheduler/cache.ts';
import { selectMachine } from './scheduler/select.ts';

type Declared = Extract<(typeof roles)[keyof typeof roles], Role>;

/** A machine for every role, which must be one that was written for that role. */
type Machines = { readonly [R in Declared as R['name']]: Machine<R> };

const WITH_PLACEMENT: Machines = {
  boot: bootMachine,
  ticket: ticketMachine,
  delete: deleteMachine,
  setStatus: setStatusMachine,
  schedule: scheduleMachine,
  reschedule: rescheduleMachine,
  select: selectMachine,
  cache: cacheMachine,
  provider: providerMachine,
  instance: instanceMachine,
  build: buildMachine,
  terminate: terminateMachine,
  audit: auditMachine,
  tracker: trackerMachine,
  hypervisor: hypervisorMachine,
};

/** A release overrides whole machines, never their actions, so each chart is what runs. */
const WITHOUT_PLACEMENT: Machines = {
  ...WITH_PLACEMENT,
  boot: legacyBootMachine,
  schedule: dispatchMachine(roles.SCHEDULE),
  reschedule: dispatchMachine(roles.RESCHEDULE),
  select: legacySelectMachine,
};

function byRole(machines: Machines, ...more: readonly Machine[]): ReadonlyMap<Role, AnyStateMachine> {
  return new Map([...Object.values<Machine>(machines), ...more].map(({ role, chart }) => [role, chart]));
}

const LEGACY = byRole(WITHOUT_PLACEMENT, hostStateMachine, scalesMachine);

/** Which machine plays each role. */
export const MACHINES: Readonly<Record<Era, ReadonlyMap<Role, AnyStateMachine>>> = {
  grizzly: LEGACY,
  mitaka: LEGACY,
  zed: byRole(WITH_PLACEMENT),
};
