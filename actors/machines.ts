import type { AnyStateMachine } from 'xstate';
import type { Role } from '../src/kernel/system.ts';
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
import { GRIZZLY_RECAST, MITAKA_RECAST } from './legacy/casts.ts';
import { providerMachine } from './placement/provider.ts';
import * as role from './roles.ts';
import { cacheMachine } from './scheduler/cache.ts';
import { selectMachine } from './scheduler/select.ts';

const ZED = new Map<Role, AnyStateMachine>([
  [role.BOOT, bootMachine],
  [role.TICKET, ticketMachine],
  [role.DELETE, deleteMachine],
  [role.SET_STATUS, setStatusMachine],
  [role.SCHEDULE, scheduleMachine],
  [role.RESCHEDULE, rescheduleMachine],
  [role.SELECT, selectMachine],
  [role.CACHE, cacheMachine],
  [role.PROVIDER, providerMachine],
  [role.INSTANCE, instanceMachine],
  [role.BUILD, buildMachine],
  [role.TERMINATE, terminateMachine],
  [role.AUDIT, auditMachine],
  [role.TRACKER, trackerMachine],
  [role.HYPERVISOR, hypervisorMachine],
]);

/** Which machine plays each role. */
export const MACHINES: Record<Era, ReadonlyMap<Role, AnyStateMachine>> = {
  grizzly: new Map([...ZED, ...GRIZZLY_RECAST]),
  mitaka: new Map([...ZED, ...MITAKA_RECAST]),
  zed: ZED,
};
