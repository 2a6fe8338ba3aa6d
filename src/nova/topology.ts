import type { Settings } from './options.ts';
import type { Quirks } from './quirks.ts';
import type { ReleaseName } from './releases.ts';
import type { Aggregate, Flavor, GuestCell, HostSpec, MoveView, Policy, Resources, SchedulerHints } from './views.ts';

export type SpawnBehaviour = 'ok' | 'fail' | 'fail_dirty';

/** `warm` is a cloud that has run for a few minutes, and `cold` one whose scheduler has just started. */
export type SchedulerCache = 'warm' | 'cold';

/** A host as declared. A zone other than the default one is also among its aggregates, as in Nova. */
export interface Host extends HostSpec {
  readonly reserved_host_memory_mb: number;
  readonly reserved_host_disk_mb: number;
  readonly reserved_host_cpus: number;
  readonly availability_zone: string;
  /** Whether the service starts out disabled. */
  readonly disabled: boolean;
  readonly spawn: SpawnBehaviour;
  /** Allocations in Placement that no server owns, with a key for each class that the host has. */
  readonly leaked: Resources;
  /** What its driver reports as stats, and its monitors as metrics. Only plugins read these. */
  readonly stats?: Readonly<Record<string, string>>;
  readonly metrics?: Readonly<Record<string, number>>;
}

export interface Group {
  readonly name: string;
  readonly policy: Policy;
  readonly max_server_per_host: number;
}

/** The size that a request asks for. After a resize, its cells or its devices can still be those of another flavor. */
export interface Requested {
  readonly flavor: Flavor;
  readonly cellsOf?: Flavor;
  readonly devicesOf?: Flavor;
}

/** What a host is to be chosen for. */
export interface RequestSpec extends Requested {
  readonly group?: Group;
  readonly project_id: string;
  readonly availability_zone?: string;
  readonly forced_host?: string;
  readonly image_properties: Readonly<Record<string, string>>;
  readonly scheduler_hints: SchedulerHints;
  /** The root disk is a volume. */
  readonly volume?: true;
  readonly ignore_hosts?: readonly string[];
  /** The only candidate of a move. Unlike a forced host, it must pass the filters. */
  readonly requested_host?: string;
  readonly move?: Omit<MoveView, 'requested_host'>;
}

/** What was asked for when a server was booted. Its row says what it is now. */
export interface BootSpec extends RequestSpec {
  readonly name: string;
  /** Set for a server that is ACTIVE there before the first step. */
  readonly initial_host?: string;
  /** Its place among that host's cells. */
  readonly initial_cells?: readonly GuestCell[];
  /** The fewest servers with which its multi-create is content, if that is not all. */
  readonly min_count?: number;
  /** How many servers its multi-create asks for. */
  readonly siblings?: number;
}

/** The value of a plugin's option. */
export type ConfValue = string | number | boolean | readonly string[] | Readonly<Record<string, string>>;

/** By section and name. */
export type PluginConfig = Readonly<Record<string, Readonly<Record<string, ConfValue>>>>;

/** Everything about a cloud that no run changes, with defaults filled in. Maps keep the declared order. */
export interface Topology {
  readonly release: ReleaseName;
  readonly quirks: Quirks;
  readonly settings: Settings;
  readonly plugin_config?: PluginConfig;
  readonly scheduler_cache: SchedulerCache;
  readonly hosts: ReadonlyMap<string, Host>;
  readonly aggregates: ReadonlyMap<string, Aggregate & { readonly hosts: readonly string[] }>;
  readonly flavors: ReadonlyMap<string, Flavor>;
  readonly groups: ReadonlyMap<string, Group>;
  /** Those there at the start, then those that the steps boot. */
  readonly servers: ReadonlyMap<string, BootSpec>;
  /** Whether servers can move and hosts go down. Otherwise no step is spent on migrations. */
  readonly hasMoves: boolean;
  /** Whether any host has NUMA cells. */
  readonly hasCells: boolean;
  readonly resizes: readonly { readonly server: string; readonly flavor: string }[];
}

/** By the map of servers, which copies of a topology share. */
const revisions = new WeakMap<Topology['servers'], number>();

/** A live cloud gains hosts and servers, and forgets servers. What was derived from an earlier revision is stale. */
export const revisionOf = ({ servers }: Topology): number => revisions.get(servers) ?? 0;

export function revise(topology: Topology): void {
  revisions.set(topology.servers, revisionOf(topology) + 1);
}
