import { cast, type Effect } from '../src/kernel/effects.ts';
import { type Address, Handler, Resident } from '../src/kernel/system.ts';
import type { Resources } from '../src/nova/views.ts';
import { API, computeProcess, DATABASE, PLACEMENT } from './deployment.ts';
import type {
  AuditOrder,
  BuildOrder,
  CacheEvent,
  HypervisorEvent,
  InstanceEvent,
  InstanceFault,
  ProviderEvent,
  RescheduleOrder,
  SelectOrder,
  Task,
  TicketEvent,
  Tracked,
  TrackerEvent,
} from './messages.ts';

// Machines address each other by role. Which machine plays a role is up to the release: see casts.ts.

export interface InstanceRow {
  readonly name: string;
  readonly host: string | null;
  readonly task: Task;
  readonly fault: InstanceFault | null;
}

export interface ProviderLedger {
  readonly host: string;
  readonly consumers: readonly string[];
  readonly used: Resources;
}

export interface TrackerMemory {
  readonly host: string;
  readonly tracked: readonly Tracked[];
  readonly failedBuilds: number;
}

export interface Guests {
  readonly host: string;
  readonly guests: readonly string[];
}

export const INSTANCE = new Resident<InstanceRow, InstanceEvent>('instance', { durable: true });
export const PROVIDER = new Resident<ProviderLedger, ProviderEvent>('provider', { durable: true });
export const TRACKER = new Resident<TrackerMemory, TrackerEvent>('tracker', { durable: false });
export const HYPERVISOR = new Resident<Guests, HypervisorEvent>('hypervisor', { durable: true });
export const CACHE = new Resident<{ readonly instances: readonly string[] }, CacheEvent>('cache', { durable: false });
export const TICKET = new Resident<{ readonly refusal: string | null }, TicketEvent>('ticket', { durable: true });

export const BOOT = new Handler<{ readonly servers: readonly string[] }>('boot');
export const DELETE = new Handler<{ readonly server: string }>('delete');
export const SET_STATUS = new Handler<{ readonly host: string; readonly disabled: boolean }>('setStatus');
export const SCHEDULE = new Handler<{ readonly servers: readonly string[] }>('schedule');
export const RESCHEDULE = new Handler<RescheduleOrder>('reschedule');
export const SELECT = new Handler<SelectOrder>('select');
export const BUILD = new Handler<BuildOrder>('build');
export const TERMINATE = new Handler<{ readonly server: string; readonly host: string }>('terminate');
export const AUDIT = new Handler<AuditOrder>('audit');

export const instanceAt = (server: string): Address<typeof INSTANCE> => INSTANCE.at(DATABASE, server);
export const providerAt = (host: string): Address<typeof PROVIDER> => PROVIDER.at(PLACEMENT, host);
export const trackerAt = (host: string): Address<typeof TRACKER> => TRACKER.at(computeProcess(host), host);
export const hypervisorAt = (host: string): Address<typeof HYPERVISOR> => HYPERVISOR.at(computeProcess(host), host);
export const ticketAt = (server: string): Address<typeof TICKET> => TICKET.at(API, server);

/** Each server is built in a thread of its own, whichever request it came from. */
export function castBuild(order: BuildOrder): Effect {
  const { server, host, attempt } = order;
  return cast({ role: BUILD, name: `${server}#${attempt}`, on: computeProcess(host), order, thread: server });
}
