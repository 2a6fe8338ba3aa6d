import { cast, type Effect } from '../src/kernel/effects.ts';
import { type Address, Handler, Resident } from '../src/kernel/roles.ts';
import type { Flavor, Resources } from '../src/nova/views.ts';
import type { Allocation, Claim } from './claims.ts';
import { API, type CloudView, computeProcess, DATABASE, PLACEMENT } from './deployment.ts';
import type {
  AllocateReply,
  AuditOrder,
  BootOrder,
  BuildOrder,
  CacheEvent,
  DeleteReply,
  DestroyReply,
  Done,
  HypervisorEvent,
  InstanceEvent,
  InstanceFault,
  ProviderEvent,
  RequestReply,
  RescheduleOrder,
  Save,
  SaveReply,
  SelectOrder,
  SelectReply,
  SpawnReply,
  StatusOrder,
  Task,
  TerminateOrder,
  TicketEvent,
  Tracked,
  TrackerEvent,
  UsageReply,
  WorkerEvent,
} from './messages.ts';
import { VM_STATES, type VmState } from './vm-states.ts';

// Machines address each other by role. Which machine plays a role is up to the release: see machines.ts.

export interface InstanceRow {
  readonly name: string;
  readonly flavor: Flavor;
  readonly host: string | null;
  readonly task: Task;
  readonly fault: InstanceFault | null;
  /** Whether the row is in cell0, among the servers that never got a host, where no compute can find it. */
  readonly buried: boolean;
  /** Whether the API has accepted a delete. This stays, even if a save overwrites the task. */
  readonly queuedForDelete: boolean;
}

export const INSTANCE = new Resident('instance', {
  durable: true,
  types: {} as {
    state: VmState;
    context: InstanceRow;
    event: InstanceEvent;
    replies: Record<Save['type'], SaveReply> & { delete: DeleteReply; checkRequest: RequestReply };
  },
});

export interface ProviderLedger {
  readonly host: string;
  /** In the order of their consumers' names. */
  readonly allocations: readonly Allocation[];
  /** Their sum, and what has leaked. */
  readonly used: Resources;
}

export const PROVIDER = new Resident('provider', {
  durable: true,
  types: {} as {
    state: 'registering' | 'enabled' | 'disabled';
    context: ProviderLedger;
    event: ProviderEvent;
    replies: { allocate: AllocateReply; disable: Done; enable: Done };
  },
});

export interface TrackerMemory {
  readonly host: string;
  readonly tracked: readonly Tracked[];
  readonly failedBuilds: number;
}

export const TRACKER = new Resident('tracker', {
  durable: false,
  types: {} as {
    state: 'inGoodStanding' | 'blamed';
    context: TrackerMemory;
    event: TrackerEvent;
    replies: {
      test: { readonly type: 'fits' } | { readonly type: 'insufficient' };
      claim: UsageReply;
      drop: UsageReply | { readonly type: 'untracked' };
      recount: UsageReply;
    };
  },
});

export interface Guests {
  readonly host: string;
  readonly guests: readonly Claim[];
}

export const HYPERVISOR = new Resident('hypervisor', {
  durable: true,
  types: {} as {
    state: 'starting' | 'healthy' | 'broken';
    context: Guests;
    event: HypervisorEvent;
    replies: { spawn: SpawnReply; destroy: DestroyReply };
  },
});

export const CACHE = new Resident('cache', {
  durable: false,
  types: {} as {
    state: 'unknown' | 'reloading' | 'untrusted' | 'trusted';
    context: { readonly instances: readonly string[] };
    event: CacheEvent;
    replies: object;
  },
});

export const WORKER = new Resident('worker', {
  durable: false,
  types: {} as { state: 'loading' | 'cold' | 'warm'; context: object; event: WorkerEvent; replies: object },
});

export const TICKET = new Resident('ticket', {
  durable: true,
  waitsIn: ['deleteWaiting'],
  types: {} as {
    state: 'unanswered' | 'deleteWaiting' | 'accepted' | 'refused';
    context: { readonly refusal: string | null };
    event: TicketEvent;
    replies: object;
  },
});

export const BOOT = new Handler('boot', {} as { order: BootOrder });
export const DELETE = new Handler('delete', {} as { order: { readonly server: string } });
export const SET_STATUS = new Handler('setStatus', {} as { order: StatusOrder });
export const SCHEDULE = new Handler('schedule', {} as { order: BootOrder });
export const RESCHEDULE = new Handler('reschedule', {} as { order: RescheduleOrder });
export const SELECT = new Handler('select', {} as { order: SelectOrder; reply: SelectReply });
export const BUILD = new Handler('build', {} as { order: BuildOrder });
export const TERMINATE = new Handler('terminate', {} as { order: TerminateOrder });
export const AUDIT = new Handler('audit', {} as { order: AuditOrder });
export const SYNC = new Handler('sync', {} as { order: { readonly host: string } });

export const instanceAt = (server: string): Address<typeof INSTANCE> => INSTANCE.at(DATABASE, server);
export const providerAt = (host: string): Address<typeof PROVIDER> => PROVIDER.at(PLACEMENT, host);
export const trackerAt = (host: string): Address<typeof TRACKER> => TRACKER.at(computeProcess(host), host);
export const hypervisorAt = (host: string): Address<typeof HYPERVISOR> => HYPERVISOR.at(computeProcess(host), host);
export const ticketAt = (server: string): Address<typeof TICKET> => TICKET.at(API, server);

/** A server's row, with what its state means. */
export function rowOf(view: CloudView, server: string): InstanceRow & (typeof VM_STATES)[VmState] & { state: VmState } {
  const { value: state, context } = view.actor(instanceAt(server));
  const { name, flavor, host, task, fault, buried, queuedForDelete } = context;
  return { name, flavor, host, task, fault, buried, queuedForDelete, state, ...VM_STATES[state] };
}

/** Each server is built in a thread of its own, whichever request it came from. */
export function castBuild(order: BuildOrder): Effect {
  const { server, host, attempt } = order;
  return cast({ role: BUILD, name: `${server}#${attempt}`, on: computeProcess(host), order, thread: server });
}

export function castTerminate(order: TerminateOrder): Effect {
  return cast({ role: TERMINATE, name: order.server, on: computeProcess(order.host), order });
}
