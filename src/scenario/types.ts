import type { Settings } from '../nova/options.ts';
import type { Quirks } from '../nova/quirks.ts';
import type { ReleaseName } from '../nova/releases.ts';
import type { PluginConfig, SchedulerCache, SpawnBehaviour } from '../nova/topology.ts';
import type { Amounts, HostSpec, Policy } from '../nova/views.ts';
import type { ConfigInput } from './config-input.ts';
import type { EntryOf, Verb } from './verbs.ts';

export interface HostEntry extends Partial<Omit<HostSpec, 'aggregates'>> {
  readonly name: string;
  readonly vcpus: number;
  readonly memory_mb: number;
  readonly disk_gb: number;
  readonly reserved_host_memory_mb?: number;
  readonly reserved_host_disk_mb?: number;
  readonly reserved_host_cpus?: number;
  readonly availability_zone?: string;
  readonly disabled?: boolean;
  readonly spawn?: SpawnBehaviour;
  /** Allocations in Placement that no server owns. */
  readonly leaked?: Partial<Amounts>;
  /** What its driver reports as stats, and its monitors as metrics. Only plugins read these. */
  readonly stats?: Readonly<Record<string, string>>;
  readonly metrics?: Amounts;
}

export interface FlavorEntry {
  readonly vcpus: number;
  readonly memory_mb: number;
  readonly root_gb: number;
  readonly ephemeral_gb?: number;
  readonly swap?: number;
  readonly extra_specs?: Readonly<Record<string, string>>;
}

export interface GroupEntry {
  readonly policy: Policy;
  readonly max_server_per_host?: number;
}

export interface AggregateEntry {
  readonly hosts: readonly string[];
  readonly metadata?: Readonly<Record<string, string>>;
}

export interface ServerEntry {
  readonly name: string;
  readonly flavor: string;
  readonly host: string;
  readonly group?: string;
  readonly project_id?: string;
  /** The zone that its boot asked for, which it cannot leave. */
  readonly availability_zone?: string;
  readonly image_properties?: Readonly<Record<string, string>>;
  /** Its root disk is a volume. */
  readonly volume?: boolean;
}

export type Boot = EntryOf<'boot'>;
export type RequestEntry = EntryOf<Verb>;

export type Drain = EntryOf<'drain'>;

/** Requests that a client sends in order, with at most `parallelism` of them in flight. */
export interface Batch {
  readonly parallel: readonly RequestEntry[];
  readonly parallelism: number;
}

export interface Together {
  readonly parallel: readonly (RequestEntry | Batch)[];
  readonly parallelism?: undefined;
}

export type Phase = RequestEntry | Batch | Together;

export type FaultBudget = 'spawn_failures' | 'restarts' | 'lost_messages' | 'timeouts' | 'audits' | 'cleanup_failures';
export type LatencyClass = 'rpc' | 'database' | 'placement' | 'spawn' | 'transfer';

/** A duration with its unit, such as `5ms`. */
type Duration = string;

/**
 * A validated scenario in its canonical spelling: a host's `count` and a boot's `burst` are written out, and
 * what was omitted stays omitted, so another release can fill it in. It is plain JSON and valid input itself.
 */
export interface Scenario {
  readonly name: string;
  readonly release: ReleaseName;
  readonly quirks: Partial<Quirks>;
  readonly config: { readonly [Section in keyof Settings]?: Partial<Settings[Section]> };
  /** The options that are plugins' own. They may also be written under `config`, and are then moved here. */
  readonly plugin_config?: PluginConfig;
  /** The options, filters and weighers that were dropped from `config` although Nova would act on them. */
  readonly ignored?: readonly string[];
  /** `warm` by default. */
  readonly scheduler_cache?: SchedulerCache;
  /** Makes it a scenario with moves although no step moves anything, as for a live cloud that will be asked to. */
  readonly moves?: true;
  readonly hosts: readonly HostEntry[];
  readonly aggregates: Readonly<Record<string, AggregateEntry>>;
  readonly flavors: Readonly<Record<string, FlavorEntry>>;
  readonly groups: Readonly<Record<string, GroupEntry>>;
  readonly servers: readonly ServerEntry[];
  readonly steps: readonly Phase[];
  readonly faults: Readonly<Partial<Record<FaultBudget, number>>>;
  readonly latency: Readonly<
    Partial<Record<LatencyClass, Duration | { readonly min: Duration; readonly mean: Duration }>>
  >;
  /** Absolute paths. Loading a scenario never opens them. */
  readonly plugins: readonly string[];
  readonly expect: readonly string[];
}

interface BootInput extends Omit<Boot, 'scheduler_hints'> {
  /** That many separate requests, issued together. */
  readonly burst?: number;
  /** How many of the burst may be in flight. */
  readonly parallelism?: number;
  readonly scheduler_hints?: Readonly<Record<string, string | readonly string[] | undefined>>;
}

type RequestInput = Exclude<RequestEntry, Boot> | BootInput;

interface ParallelInput {
  readonly parallel: readonly (RequestInput | ParallelInput)[];
  readonly parallelism?: number;
}

/** A scenario as users may write it. Every `Scenario` is one too. */
export interface ScenarioInput extends Partial<Omit<Scenario, 'release' | 'config' | 'moves' | 'hosts' | 'steps'>> {
  readonly moves?: boolean;
  /** Any OpenStack release, by name or number. */
  readonly release?: string | number;
  readonly config?: ConfigInput;
  readonly hosts: readonly (HostEntry & { readonly count?: number })[];
  readonly steps?: readonly (RequestInput | ParallelInput)[];
}
