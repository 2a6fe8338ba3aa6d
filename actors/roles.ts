import { cast, type Effect } from '../src/kernel/effects.ts';
import { type Address, Handler, Resident } from '../src/kernel/roles.ts';
import type { CellUsage, Flavor, GuestCell, Resources, StandardResources } from '../src/nova/views.ts';
import type { Allocation, Claim, Guest } from './claims.ts';
import type { Copy, Raised, Result, Returned } from './copies.ts';
import { API, type CloudView, computeProcess, DATABASE, PLACEMENT } from './deployment.ts';
import type { InstanceFault } from './faults.ts';
import type {
  AllocateReply,
  AuditOrder,
  BootOrder,
  BuildOrder,
  CacheEvent,
  DeleteReply,
  DestroyReply,
  Done,
  FitReply,
  HypervisorEvent,
  InstanceEvent,
  ProviderEvent,
  RequestReply,
  RescheduleOrder,
  Save,
  SaveReply,
  SelectOrder,
  SelectReply,
  SpawnReply,
  StatusOrder,
  TerminateOrder,
  TicketEvent,
  Tracked,
  TrackerEvent,
  UsageReply,
  WorkerEvent,
} from './messages.ts';
import { type Meaning, statusOf, type Task, VM_STATES, type VmState } from './vm-states.ts';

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
  /** Only with moves, and only once the server has been ACTIVE. */
  readonly launched?: Launched;
  /** Its NUMA topology, as of the last claim that was saved. */
  readonly cells?: readonly GuestCell[];
}

export interface Launched extends Pick<Copy, 'oldFlavor' | 'newFlavor' | 'context' | 'isOff'> {
  /** Whether a delete waits for the end of a move. */
  readonly deleteWaits: boolean;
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
  /** Only once a move, or the rounding of swap, has touched the tracker. */
  readonly moves?: MoveBooks;
  /** The running sums for each of the host's cells, if it has any. */
  readonly cells?: readonly CellUsage[];
}

/** Nova's tracker keeps running sums, which moves let drift from its lists. */
export interface MoveBooks {
  /** The servers that are counted for a migration. */
  readonly moving: readonly Claim[];
  /** What the sums hold beyond `tracked`. */
  readonly extra: StandardResources;
  /** Servers that have left the sums, and that the statistics still count. */
  readonly inStatistics: readonly Tracked[];
}

export const TRACKER = new Resident('tracker', {
  durable: false,
  watchedState: 'blamed',
  types: {} as {
    state: 'inGoodStanding' | 'blamed';
    context: TrackerMemory;
    event: TrackerEvent;
    replies: {
      test: { readonly type: 'fits' } | { readonly type: 'insufficient' };
      fit: FitReply;
      claim: UsageReply | Raised;
      drop: UsageReply | Raised | { readonly type: 'untracked' };
      recount: UsageReply | Raised;
      count: UsageReply;
      refresh: UsageReply | { readonly type: 'untracked' };
      claimMove: UsageReply | Raised;
      dropMove: UsageReply | Raised;
    };
  },
});

export interface Guests {
  readonly host: string;
  readonly guests: readonly Guest[];
}

export const HYPERVISOR = new Resident('hypervisor', {
  durable: true,
  types: {} as {
    state: 'starting' | 'healthy' | 'broken';
    context: Guests;
    event: HypervisorEvent;
    replies: { spawn: SpawnReply; destroy: DestroyReply } & Record<
      'startGuest' | 'stopGuest' | 'removeGuest' | 'migrateGuest' | 'cleanUp' | 'checkAbsent',
      Result
    >;
  },
});

export const CACHE = new Resident('cache', {
  durable: false,
  forgets: 'instances',
  watchedState: 'trusted',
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
  waitsIn: ['requestsWaiting'],
  types: {} as {
    state: 'unanswered' | 'queued' | 'requestsWaiting' | 'accepted' | 'refused';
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
export const TERMINATE = new Handler('terminate', {} as { order: TerminateOrder; reply: Returned });
export const AUDIT = new Handler('audit', {} as { order: AuditOrder });
export const SYNC = new Handler('sync', {} as { order: { readonly host: string } });

export const instanceAt = (server: string): Address<typeof INSTANCE> => INSTANCE.at(DATABASE, server);
export const providerAt = (host: string): Address<typeof PROVIDER> => PROVIDER.at(PLACEMENT, host);
export const trackerAt = (host: string): Address<typeof TRACKER> => TRACKER.at(computeProcess(host), host);
export const hypervisorAt = (host: string): Address<typeof HYPERVISOR> => HYPERVISOR.at(computeProcess(host), host);
export const ticketAt = (server: string): Address<typeof TICKET> => TICKET.at(API, server);

export type Row = InstanceRow & Meaning & { readonly state: VmState };

/** A server's row, with what its state means. */
export function rowOf(view: CloudView, server: string): Row {
  const { value: state, context } = view.actor(instanceAt(server));
  const { name, flavor, host, task, fault, buried, queuedForDelete, launched, cells } = context;
  const { isBuilt, isGone } = VM_STATES[state];
  return {
    name,
    flavor,
    host,
    task,
    fault,
    buried,
    queuedForDelete,
    launched,
    cells,
    state,
    isBuilt,
    isGone,
    status: statusOf(state, task),
  };
}

/** Each server is built in a thread of its own, whichever request it came from. */
export function castBuild(order: BuildOrder): Effect {
  const { server, host, attempt } = order;
  return cast({ role: BUILD, name: `${server}#${attempt}`, on: computeProcess(host), order, thread: server });
}

export function castDelete(server: string): Effect {
  return cast({ role: DELETE, name: server, on: API, order: { server }, thread: `delete ${server}` });
}

export function castTerminate(order: TerminateOrder): Effect {
  return cast({ role: TERMINATE, name: order.server, on: computeProcess(order.host), order });
}
