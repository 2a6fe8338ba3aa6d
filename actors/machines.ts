import type { AnyStateMachine } from 'xstate';
import type { Role } from '../src/kernel/roles.ts';
import type { Machine } from '../src/kernel/statechart.ts';
import { type ReleaseName, releaseOf } from '../src/nova/releases.ts';
import { bootMachine } from './api/boot.ts';
import { deleteMachine } from './api/delete.ts';
import { setStatusMachine } from './api/set-status.ts';
import { ticketMachine } from './api/ticket.ts';
import { clientMachine } from './client/client.ts';
import { auditMachine } from './compute/audit.ts';
import { buildMachine } from './compute/build.ts';
import { hypervisorMachine } from './compute/hypervisor.ts';
import { syncMachine } from './compute/sync.ts';
import { terminateMachine } from './compute/terminate.ts';
import { trackerMachine } from './compute/tracker.ts';
import { rescheduleMachine } from './conductor/reschedule.ts';
import { scheduleMachine } from './conductor/schedule.ts';
import { instanceMachine } from './database/instance.ts';
import { hookMachine } from './hooks/hook.ts';
import { legacyBootMachine } from './legacy/boot.ts';
import { dispatchMachine } from './legacy/dispatch.ts';
import { hostStateMachine } from './legacy/host-state.ts';
import { legacySelectMachine } from './legacy/select.ts';
import { periodicRecountMachine } from './moves/host/recount.ts';
import { MOVE_MACHINES } from './moves/machines.ts';
import { providerMachine } from './placement/provider.ts';
import * as roles from './roles.ts';
import { cacheMachine } from './scheduler/cache.ts';
import { scalesMachine } from './scheduler/scales.ts';
import { selectMachine } from './scheduler/select.ts';
import { workerMachine } from './scheduler/worker.ts';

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
  worker: workerMachine,
  cache: cacheMachine,
  provider: providerMachine,
  instance: instanceMachine,
  build: buildMachine,
  terminate: terminateMachine,
  audit: auditMachine,
  sync: syncMachine,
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
  return new Map(
    [...Object.values<Machine>(machines), clientMachine, hookMachine, ...more].map(({ role, chart }) => [
      role,
      chart as AnyStateMachine,
    ]),
  );
}

const LEGACY = byRole(WITHOUT_PLACEMENT, hostStateMachine, scalesMachine);

const WITHOUT_ALTERNATES = byRole({ ...WITH_PLACEMENT, reschedule: dispatchMachine(roles.RESCHEDULE) }, scalesMachine);
const WITH_LASTING_BOUNDS = byRole(WITH_PLACEMENT, scalesMachine);
const CURRENT = byRole(WITH_PLACEMENT);
const WITH_MOVES = byRole(
  { ...WITH_PLACEMENT, audit: periodicRecountMachine },
  ...Object.values<Machine>(MOVE_MACHINES),
);

/** Which machine plays each role. */
export function machinesOf(release: ReleaseName, hasMoves = false): ReadonlyMap<Role, AnyStateMachine> {
  if (hasMoves) return WITH_MOVES;
  const { has } = releaseOf(release);
  if (!has.placement) return LEGACY;
  if (!has.alternates) return WITHOUT_ALTERNATES;
  return has.freshBounds ? CURRENT : WITH_LASTING_BOUNDS;
}
