// One row for each modelled nova.conf option. Its type, defaults, validation and import are derived from that row.

import { CHANGES } from './changes.ts';
import { FILTER_VERSIONS, WEIGHER_VERSIONS } from './classes.ts';
import type { Versions } from './versions.ts';

/** What an option of each type holds. */
interface Values {
  integer: number;
  real: number;
  flag: boolean;
  name: string;
  text: string;
  'text or none': string | null;
  list: readonly string[];
  'property weights': readonly string[];
  /** Only their names are kept. */
  aliases: readonly string[];
}

export type OptionType = keyof Values;
export type OptionValue = Values[OptionType];

interface Milestone {
  readonly name: string;
  readonly version: string;
}

const STEIN: Milestone = { name: 'Stein', version: '19.0.0' };
export const XENA: Milestone = { name: 'Xena', version: '24.0.0' };

interface Row<Type extends OptionType> {
  readonly type: Type;
  readonly min?: number;
  readonly max?: number;
  /** Nova accepts a value below `min`, which the model cannot take. */
  readonly novaHasNoMin?: true;
  readonly default: Values[Type];
  /** The versions whose default differs. The first that fits counts. */
  readonly defaultIn?: readonly (Versions & { readonly value: Values[Type] })[];
  /** What nova.conf itself holds until the option is set, where Nova works the real default out later. */
  readonly novaDefault?: Values[Type] | null;
  /** The versions in which it does something; all, if omitted. */
  readonly actsIn?: Versions;
  /** Its name in `[DEFAULT]` before it moved. */
  readonly oldName?: string;
  /** The first release that ignores the old name. */
  readonly oldUntil?: Milestone;
  /** Any other value gives an invariant up. `cause` says how, as a clause. */
  readonly safe?: { readonly value: boolean; readonly cause: string };
  readonly meaning: string;
}

export type OptionRow = { [Type in OptionType]: Row<Type> }[OptionType];

const HOST_FILTERS = ['ComputeFilter', 'ComputeCapabilitiesFilter', 'ImagePropertiesFilter'];
const COMMON_FILTERS = [...HOST_FILTERS, 'ServerGroupAntiAffinityFilter', 'ServerGroupAffinityFilter'];

/** By section. An imported scenario lists its options in this order. */
export const OPTIONS = {
  DEFAULT: {
    cpu_allocation_ratio: {
      type: 'real',
      min: 0,
      default: 16,
      defaultIn: [{ from: '27.0.0', value: 4 }],
      novaDefault: null,
      meaning: 'The virtual CPUs that a host offers for each of its own.',
    },
    ram_allocation_ratio: {
      type: 'real',
      min: 0,
      default: 1.5,
      defaultIn: [{ from: '27.0.0', value: 1 }],
      novaDefault: null,
      meaning: 'The memory that a host offers, as a multiple of its own.',
    },
    disk_allocation_ratio: {
      type: 'real',
      min: 0,
      default: 1,
      novaDefault: null,
      meaning: 'The disk space that a host offers, as a multiple of its own.',
    },
    reserved_host_memory_mb: {
      type: 'integer',
      min: 0,
      default: 512,
      meaning: 'The memory that a host keeps for itself.',
    },
    reserved_host_disk_mb: {
      type: 'integer',
      min: 0,
      default: 0,
      meaning: 'The disk space that a host keeps for itself.',
    },
    reserved_host_cpus: {
      type: 'integer',
      min: 0,
      default: 0,
      actsIn: { from: '16.0.0' },
      meaning: 'The CPUs that a host keeps for itself.',
    },
    max_concurrent_builds: {
      type: 'integer',
      min: 0,
      default: 10,
      defaultIn: [{ until: '2015.1', value: 0 }],
      actsIn: { from: '2015.1' },
      meaning: 'The builds that a host runs at once, where 0 means no limit.',
    },
    allow_resize_to_same_host: {
      type: 'flag',
      default: false,
      meaning: "Whether a resize may choose the server's own host.",
    },
    max_concurrent_live_migrations: {
      type: 'integer',
      min: 0,
      default: 1,
      meaning: 'The live migrations that leave a host at once, where 0 means no limit.',
    },
    migrate_max_retries: {
      type: 'integer',
      min: -1,
      default: -1,
      meaning: 'How many more hosts a live migration tries after a refusal, where -1 means all.',
    },
    rpc_response_timeout: {
      type: 'integer',
      min: 1,
      novaHasNoMin: true,
      default: 60,
      meaning: 'The seconds that a caller waits for a reply.',
    },
    update_resources_interval: {
      type: 'integer',
      default: 0,
      meaning: "The seconds between a host's audits in timed runs, where 0 means 60 and a negative value means never.",
    },
    scheduler_instance_sync_interval: {
      type: 'integer',
      default: 120,
      actsIn: { from: '2015.1' },
      meaning:
        'The seconds between the lists of its servers that a host sends the schedulers in timed runs, where 0 means 60 and a negative value means never.',
    },
    running_deleted_instance_action: {
      type: 'name',
      default: 'reap',
      defaultIn: [{ until: '2014.1', value: 'log' }],
      meaning:
        'What a host does with the guest of a deleted server. Reports say that such a guest goes away only if this is `reap`.',
    },
    running_deleted_instance_poll_interval: {
      type: 'integer',
      default: 1800,
      meaning:
        'The seconds between the times that a host looks for such guests, where 0 means 60 and a negative value means never.',
    },
    report_interval: {
      type: 'integer',
      min: 0,
      novaHasNoMin: true,
      default: 10,
      meaning: "The seconds between a host's heartbeats in timed runs.",
    },
    service_down_time: {
      type: 'integer',
      min: 1,
      novaHasNoMin: true,
      default: 60,
      meaning: 'The seconds without a heartbeat after which a host counts as down in timed runs.',
    },
    default_availability_zone: {
      type: 'name',
      default: 'nova',
      meaning: 'The zone of a host that is given no other.',
    },
  },
  scheduler: {
    max_attempts: {
      type: 'integer',
      min: 1,
      default: 3,
      oldName: 'scheduler_max_attempts',
      oldUntil: XENA,
      meaning: 'The most hosts on which a build is tried.',
    },
    workers: {
      type: 'integer',
      min: 0,
      max: 256,
      default: 2,
      defaultIn: [{ until: '18.0.0', value: 1 }],
      novaDefault: null,
      meaning: 'The number of scheduler processes, each with its own view of the hosts.',
    },
    max_placement_results: {
      type: 'integer',
      min: 1,
      default: 1000,
      actsIn: CHANGES.cappedCandidates,
      meaning: 'The most candidates that the scheduler asks Placement for.',
    },
    query_placement_for_availability_zone: {
      type: 'flag',
      default: true,
      defaultIn: [{ until: '24.0.0', value: false }],
      actsIn: { from: '18.0.0', until: '28.0.0' },
      meaning:
        'Whether Placement leaves out the hosts of other zones, which is otherwise left to AvailabilityZoneFilter.',
    },
    enable_isolated_aggregate_filtering: {
      type: 'flag',
      default: false,
      actsIn: CHANGES.resources,
      meaning:
        'Whether the hosts of an aggregate with `trait:NAME=required` take only servers that require that trait.',
    },
    limit_tenants_to_placement_aggregate: {
      type: 'flag',
      default: false,
      actsIn: { from: '18.0.0' },
      meaning: 'Whether a project is kept to the aggregates that name it in a key that starts with `filter_tenant_id`.',
    },
    placement_aggregate_required_for_tenants: {
      type: 'flag',
      default: false,
      actsIn: { from: '18.0.0' },
      meaning: 'Whether that limit leaves no host to a project that no aggregate names.',
    },
  },
  filter_scheduler: {
    enabled_filters: {
      type: 'list',
      default: COMMON_FILTERS,
      defaultIn: [
        { until: '2014.1', value: ['RetryFilter', 'AvailabilityZoneFilter', 'RamFilter', ...HOST_FILTERS] },
        { until: '12.0.0', value: ['RetryFilter', 'AvailabilityZoneFilter', 'RamFilter', ...COMMON_FILTERS] },
        {
          until: '16.0.0',
          value: ['RetryFilter', 'AvailabilityZoneFilter', 'RamFilter', 'DiskFilter', ...COMMON_FILTERS],
        },
        { until: '20.0.0', value: ['RetryFilter', 'AvailabilityZoneFilter', ...COMMON_FILTERS] },
        { until: '24.0.0', value: ['AvailabilityZoneFilter', ...COMMON_FILTERS] },
      ],
      oldName: 'scheduler_default_filters',
      oldUntil: XENA,
      meaning: 'The filters that a host must pass, in the order in which they run.',
    },
    weight_classes: {
      type: 'list',
      default: Object.keys(WEIGHER_VERSIONS),
      novaDefault: ['nova.scheduler.weights.all_weighers'],
      oldName: 'scheduler_weight_classes',
      oldUntil: XENA,
      meaning: 'The weighers by class name, in the order in which their weights are summed.',
    },
    host_subset_size: {
      type: 'integer',
      min: 1,
      default: 1,
      oldName: 'scheduler_host_subset_size',
      oldUntil: XENA,
      meaning: 'The number of best hosts among which one is picked at random.',
    },
    shuffle_best_same_weighed_hosts: {
      type: 'flag',
      default: false,
      actsIn: { from: '17.0.0' },
      meaning: 'Whether the hosts that tie for the best weight are shuffled.',
    },
    track_instance_changes: {
      type: 'flag',
      default: true,
      defaultIn: [{ until: '2015.1', value: false }],
      actsIn: { from: '2015.1' },
      oldName: 'scheduler_tracks_instance_changes',
      oldUntil: XENA,
      meaning: 'Whether hosts tell the scheduler of their servers, so that it need not read them for each request.',
    },
    ram_weight_multiplier: {
      type: 'real',
      default: 1,
      oldName: 'ram_weight_multiplier',
      oldUntil: XENA,
      meaning: 'The weight of free memory, where a negative value packs servers together.',
    },
    cpu_weight_multiplier: {
      type: 'real',
      default: 1,
      actsIn: WEIGHER_VERSIONS.CPUWeigher,
      meaning: 'The weight of free virtual CPUs.',
    },
    disk_weight_multiplier: {
      type: 'real',
      default: 1,
      actsIn: WEIGHER_VERSIONS.DiskWeigher,
      oldName: 'disk_weight_multiplier',
      oldUntil: XENA,
      meaning: 'The weight of free disk space.',
    },
    io_ops_weight_multiplier: {
      type: 'real',
      default: -1,
      actsIn: WEIGHER_VERSIONS.IoOpsWeigher,
      oldName: 'io_ops_weight_multiplier',
      oldUntil: XENA,
      meaning: 'The weight of the builds that a host has under way.',
    },
    pci_weight_multiplier: {
      type: 'real',
      min: 0,
      default: 1,
      actsIn: WEIGHER_VERSIONS.PCIWeigher,
      meaning: 'The weight against a host of its free PCI devices.',
    },
    soft_affinity_weight_multiplier: {
      type: 'real',
      min: 0,
      default: 1,
      actsIn: WEIGHER_VERSIONS.ServerGroupSoftAffinityWeigher,
      oldName: 'soft_affinity_weight_multiplier',
      oldUntil: STEIN,
      meaning: "The weight for a host of each member of the server's soft-affinity group on it.",
    },
    soft_anti_affinity_weight_multiplier: {
      type: 'real',
      min: 0,
      default: 1,
      actsIn: WEIGHER_VERSIONS.ServerGroupSoftAntiAffinityWeigher,
      oldName: 'soft_anti_affinity_weight_multiplier',
      oldUntil: STEIN,
      meaning: "The weight against a host of each member of the server's soft-anti-affinity group on it.",
    },
    build_failure_weight_multiplier: {
      type: 'real',
      default: 1_000_000,
      actsIn: WEIGHER_VERSIONS.BuildFailureWeigher,
      meaning: 'The weight against a host of its recent failed builds.',
    },
    num_instances_weight_multiplier: {
      type: 'real',
      default: 0,
      actsIn: WEIGHER_VERSIONS.NumInstancesWeigher,
      meaning: 'The weight of the number of servers on a host.',
    },
    hypervisor_version_weight_multiplier: {
      type: 'real',
      default: 1,
      actsIn: WEIGHER_VERSIONS.HypervisorVersionWeigher,
      meaning: 'The weight of a newer hypervisor.',
    },
    image_props_weight_multiplier: {
      type: 'real',
      default: 0,
      actsIn: WEIGHER_VERSIONS.ImagePropertiesWeigher,
      meaning: "The weight of the image properties that a host's servers share with the new one.",
    },
    image_props_weight_setting: {
      type: 'property weights',
      default: [],
      actsIn: WEIGHER_VERSIONS.ImagePropertiesWeigher,
      meaning: 'The weight of each image property as `property=weight`, where an empty list weighs each as 1.',
    },
    max_instances_per_host: {
      type: 'integer',
      min: 1,
      default: 50,
      oldName: 'max_instances_per_host',
      oldUntil: XENA,
      meaning: 'The number of servers at which NumInstancesFilter refuses a host.',
    },
    max_io_ops_per_host: {
      type: 'integer',
      min: 0,
      default: 8,
      oldName: 'max_io_ops_per_host',
      oldUntil: XENA,
      meaning: 'The number of builds under way at which IoOpsFilter refuses a host.',
    },
    image_properties_default_architecture: {
      type: 'text or none',
      default: null,
      actsIn: { from: '17.0.5' },
      meaning: 'The architecture that ImagePropertiesFilter assumes for an image that names none.',
    },
    aggregate_image_properties_isolation_namespace: {
      type: 'text or none',
      default: null,
      actsIn: FILTER_VERSIONS.AggregateImagePropertiesIsolation,
      oldName: 'aggregate_image_properties_isolation_namespace',
      oldUntil: XENA,
      meaning: 'The prefix of the only metadata keys that AggregateImagePropertiesIsolation reads.',
    },
    aggregate_image_properties_isolation_separator: {
      type: 'text',
      default: '.',
      actsIn: FILTER_VERSIONS.AggregateImagePropertiesIsolation,
      oldName: 'aggregate_image_properties_isolation_separator',
      oldUntil: XENA,
      meaning: 'The text between the isolation namespace and the rest of a key.',
    },
  },
  compute: {
    consecutive_build_service_disable_threshold: {
      type: 'integer',
      default: 10,
      actsIn: CHANGES.failedBuilds,
      meaning: 'Any value above 0 makes a host count its failed builds.',
    },
    packing_host_numa_cells_allocation_strategy: {
      type: 'flag',
      default: false,
      defaultIn: [{ until: '26.0.0', value: true }],
      actsIn: CHANGES.sortedCells,
      meaning: "Whether a guest goes to the fullest of a host's cells that fit it, and not to the emptiest.",
    },
  },
  placement: {
    randomize_allocation_candidates: {
      type: 'flag',
      default: false,
      actsIn: CHANGES.cappedCandidates,
      meaning:
        'Whether the candidates that survive `max_placement_results` are drawn at random, and not the first ones.',
    },
  },
  pci: {
    alias: {
      type: 'aliases',
      default: [],
      actsIn: CHANGES.resources,
      oldName: 'pci_alias',
      meaning: "The PCI aliases that a flavor may name, besides those in a host's `pci_devices`.",
    },
  },
  workarounds: {
    disable_group_policy_check_upcall: {
      type: 'flag',
      default: false,
      // Before server groups there is no late check at all.
      defaultIn: [{ until: CHANGES.serverGroups.from, value: true }],
      actsIn: { from: '16.0.0' },
      safe: { value: false, cause: 'the late check is off, and nothing else looks at the group again' },
      meaning: "Whether a host skips the late check of a server's group policy.",
    },
    disable_fallback_pcpu_query: {
      type: 'flag',
      default: false,
      actsIn: CHANGES.resources,
      meaning: 'Whether the scheduler leaves out its second query for a pinned server, which asks for `VCPU`.',
    },
  },
  quota: {
    instances: {
      type: 'integer',
      min: -1,
      default: 10,
      oldName: 'quota_instances',
      meaning: 'The servers that a project may have, where -1 means no limit.',
    },
    cores: {
      type: 'integer',
      min: -1,
      default: 20,
      oldName: 'quota_cores',
      meaning: 'The virtual CPUs that a project may use, where -1 means no limit.',
    },
    ram: {
      type: 'integer',
      min: -1,
      default: 51200,
      oldName: 'quota_ram',
      meaning: 'The megabytes of memory that a project may use, where -1 means no limit.',
    },
    server_group_members: {
      type: 'integer',
      min: -1,
      default: 10,
      defaultIn: [{ until: '2014.2', value: -1 }],
      actsIn: { from: '2014.2' },
      oldName: 'quota_server_group_members',
      meaning: 'The servers that a group may have, where -1 means no limit.',
    },
    recheck_quota: {
      type: 'flag',
      default: true,
      actsIn: CHANGES.placement,
      safe: { value: true, cause: 'the recount is off, and the first count reserves nothing' },
      meaning: 'Whether usage is counted again once the servers have been created.',
    },
  },
} satisfies Record<string, Record<string, OptionRow>>;

type Table = typeof OPTIONS;
type ValueOf<Option> = Option extends { type: infer Type extends OptionType } ? Values[Type] : never;

export type Section = keyof Table;

/** The modelled nova.conf options, by section, each with a value. */
export type Settings = {
  readonly [Name in Section]: { readonly [Option in keyof Table[Name]]: ValueOf<Table[Name][Option]> };
};

export type FilterSchedulerSettings = Settings['filter_scheduler'];

export const SECTIONS = Object.keys(OPTIONS) as readonly Section[];

export const OPTION_ROWS: readonly (OptionRow & { readonly section: Section; readonly name: string })[] =
  SECTIONS.flatMap((section) =>
    Object.entries<OptionRow>(OPTIONS[section]).map(([name, row]) => ({ ...row, section, name })),
  );

/** Each also has an `initial_` form, which counts only where the ratio itself is unset. */
export const RATIOS = ['cpu_allocation_ratio', 'ram_allocation_ratio', 'disk_allocation_ratio'] as const;

type ByOption<Value> = { readonly [Name in Section]: Readonly<Record<keyof Table[Name], Value>> };

/** The table, with each row replaced by what is derived from it. */
export function mapOptions<Value>(derive: (row: OptionRow) => Value): ByOption<Value> {
  const derived = (section: Section): object =>
    Object.fromEntries(Object.entries<OptionRow>(OPTIONS[section]).map(([name, row]) => [name, derive(row)]));
  return Object.fromEntries(SECTIONS.map((section) => [section, derived(section)])) as ByOption<Value>;
}
