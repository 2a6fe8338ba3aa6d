// One row for each modelled nova.conf option. Its type, defaults, validation and import are derived from that row.

import { type Era, FROM_MITAKA, type ReleaseName, WITH_PLACEMENT } from './eras.ts';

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
}

export type OptionType = keyof Values;
export type OptionValue = Values[OptionType];

interface Row<Type extends OptionType> {
  readonly type: Type;
  readonly min?: number;
  readonly max?: number;
  /** Nova accepts a value below `min`, which the model cannot take. */
  readonly novaHasNoMin?: true;
  readonly default: Values[Type];
  /** The releases whose default differs. */
  readonly defaultIn?: Readonly<Partial<Record<ReleaseName, Values[Type]>>>;
  /** What nova.conf itself holds until the option is set, where Nova works the real default out later. */
  readonly novaDefault?: Values[Type] | null;
  /** The eras in which it does something; all, if omitted. */
  readonly eras?: readonly Era[];
  /** It came after Zed, and acts in a release that has this weigher. */
  readonly weigher?: string;
  /** Its name in `[DEFAULT]` before it moved. */
  readonly oldName?: string;
  /** The first release that ignores the old name. */
  readonly oldUntil?: 'stein' | 'xena';
  /** Any other value gives an invariant up. `cause` says how, as a clause. */
  readonly safe?: { readonly value: boolean; readonly cause: string };
  readonly meaning: string;
}

export type OptionRow = { [Type in OptionType]: Row<Type> }[OptionType];

const ZED_FILTERS = [
  'ComputeFilter',
  'ComputeCapabilitiesFilter',
  'ImagePropertiesFilter',
  'ServerGroupAntiAffinityFilter',
  'ServerGroupAffinityFilter',
];
const MITAKA_WEIGHERS = [
  'DiskWeigher',
  'IoOpsWeigher',
  'RAMWeigher',
  'ServerGroupSoftAffinityWeigher',
  'ServerGroupSoftAntiAffinityWeigher',
];
const ZED_WEIGHERS = ['BuildFailureWeigher', 'CPUWeigher', ...MITAKA_WEIGHERS];

/** By section. An imported scenario lists its options in this order. */
export const OPTIONS = {
  DEFAULT: {
    cpu_allocation_ratio: {
      type: 'real',
      min: 0,
      default: 16,
      defaultIn: { '2026.1': 4 },
      novaDefault: null,
      meaning: 'The virtual CPUs that a host offers for each of its own.',
    },
    ram_allocation_ratio: {
      type: 'real',
      min: 0,
      default: 1.5,
      defaultIn: { '2026.1': 1 },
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
      eras: WITH_PLACEMENT,
      meaning: 'The CPUs that a host keeps for itself.',
    },
    max_concurrent_builds: {
      type: 'integer',
      min: 0,
      default: 10,
      defaultIn: { grizzly: 0 },
      eras: FROM_MITAKA,
      meaning: 'The builds that a host runs at once, where 0 means no limit.',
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
      oldUntil: 'xena',
      meaning: 'The most hosts on which a build is tried.',
    },
    workers: {
      type: 'integer',
      min: 0,
      max: 256,
      default: 2,
      defaultIn: { grizzly: 1, mitaka: 1 },
      novaDefault: null,
      meaning: 'The number of scheduler processes, each with its own view of the hosts.',
    },
    max_placement_results: {
      type: 'integer',
      min: 1,
      default: 1000,
      eras: WITH_PLACEMENT,
      meaning: 'The most candidates that the scheduler asks Placement for.',
    },
  },
  filter_scheduler: {
    enabled_filters: {
      type: 'list',
      default: ZED_FILTERS,
      defaultIn: {
        grizzly: [
          'RetryFilter',
          'AvailabilityZoneFilter',
          'RamFilter',
          'ComputeFilter',
          'ComputeCapabilitiesFilter',
          'ImagePropertiesFilter',
        ],
        mitaka: ['RetryFilter', 'AvailabilityZoneFilter', 'RamFilter', 'DiskFilter', ...ZED_FILTERS],
      },
      oldName: 'scheduler_default_filters',
      oldUntil: 'xena',
      meaning: 'The filters that a host must pass, in the order in which they run.',
    },
    weight_classes: {
      type: 'list',
      default: ZED_WEIGHERS,
      defaultIn: {
        grizzly: ['RAMWeigher'],
        mitaka: MITAKA_WEIGHERS,
        '2026.1': [...ZED_WEIGHERS, 'HypervisorVersionWeigher', 'ImagePropertiesWeigher', 'NumInstancesWeigher'].sort(),
      },
      novaDefault: ['nova.scheduler.weights.all_weighers'],
      oldName: 'scheduler_weight_classes',
      oldUntil: 'xena',
      meaning: 'The weighers by class name, in the order in which their weights are summed.',
    },
    host_subset_size: {
      type: 'integer',
      min: 1,
      default: 1,
      oldName: 'scheduler_host_subset_size',
      oldUntil: 'xena',
      meaning: 'The number of best hosts among which one is picked at random.',
    },
    shuffle_best_same_weighed_hosts: {
      type: 'flag',
      default: false,
      eras: WITH_PLACEMENT,
      meaning: 'Whether the hosts that tie for the best weight are shuffled.',
    },
    track_instance_changes: {
      type: 'flag',
      default: true,
      defaultIn: { grizzly: false },
      eras: FROM_MITAKA,
      oldName: 'scheduler_tracks_instance_changes',
      oldUntil: 'xena',
      meaning: 'Whether hosts tell the scheduler of their servers, so that it need not read them for each request.',
    },
    ram_weight_multiplier: {
      type: 'real',
      default: 1,
      oldName: 'ram_weight_multiplier',
      oldUntil: 'xena',
      meaning: 'The weight of free memory, where a negative value packs servers together.',
    },
    cpu_weight_multiplier: {
      type: 'real',
      default: 1,
      eras: WITH_PLACEMENT,
      meaning: 'The weight of free virtual CPUs.',
    },
    disk_weight_multiplier: {
      type: 'real',
      default: 1,
      eras: FROM_MITAKA,
      oldName: 'disk_weight_multiplier',
      oldUntil: 'xena',
      meaning: 'The weight of free disk space.',
    },
    io_ops_weight_multiplier: {
      type: 'real',
      default: -1,
      eras: FROM_MITAKA,
      oldName: 'io_ops_weight_multiplier',
      oldUntil: 'xena',
      meaning: 'The weight of the builds that a host has under way.',
    },
    soft_affinity_weight_multiplier: {
      type: 'real',
      min: 0,
      default: 1,
      eras: FROM_MITAKA,
      oldName: 'soft_affinity_weight_multiplier',
      oldUntil: 'stein',
      meaning: "The weight for a host of each member of the server's soft-affinity group on it.",
    },
    soft_anti_affinity_weight_multiplier: {
      type: 'real',
      min: 0,
      default: 1,
      eras: FROM_MITAKA,
      oldName: 'soft_anti_affinity_weight_multiplier',
      oldUntil: 'stein',
      meaning: "The weight against a host of each member of the server's soft-anti-affinity group on it.",
    },
    build_failure_weight_multiplier: {
      type: 'real',
      default: 1_000_000,
      eras: WITH_PLACEMENT,
      meaning: 'The weight against a host of its recent failed builds.',
    },
    num_instances_weight_multiplier: {
      type: 'real',
      default: 0,
      weigher: 'NumInstancesWeigher',
      meaning: 'The weight of the number of servers on a host.',
    },
    hypervisor_version_weight_multiplier: {
      type: 'real',
      default: 1,
      weigher: 'HypervisorVersionWeigher',
      meaning: 'The weight of a newer hypervisor.',
    },
    image_props_weight_multiplier: {
      type: 'real',
      default: 0,
      weigher: 'ImagePropertiesWeigher',
      meaning: "The weight of the image properties that a host's servers share with the new one.",
    },
    image_props_weight_setting: {
      type: 'property weights',
      default: [],
      weigher: 'ImagePropertiesWeigher',
      meaning: 'The weight of each image property as `property=weight`, where an empty list weighs each as 1.',
    },
    max_instances_per_host: {
      type: 'integer',
      min: 1,
      default: 50,
      oldName: 'max_instances_per_host',
      oldUntil: 'xena',
      meaning: 'The number of servers at which NumInstancesFilter refuses a host.',
    },
    max_io_ops_per_host: {
      type: 'integer',
      min: 0,
      default: 8,
      oldName: 'max_io_ops_per_host',
      oldUntil: 'xena',
      meaning: 'The number of builds under way at which IoOpsFilter refuses a host.',
    },
    image_properties_default_architecture: {
      type: 'text or none',
      default: null,
      eras: WITH_PLACEMENT,
      meaning: 'The architecture that ImagePropertiesFilter assumes for an image that names none.',
    },
    aggregate_image_properties_isolation_namespace: {
      type: 'text or none',
      default: null,
      oldName: 'aggregate_image_properties_isolation_namespace',
      oldUntil: 'xena',
      meaning: 'The prefix of the only metadata keys that AggregateImagePropertiesIsolation reads.',
    },
    aggregate_image_properties_isolation_separator: {
      type: 'text',
      default: '.',
      oldName: 'aggregate_image_properties_isolation_separator',
      oldUntil: 'xena',
      meaning: 'The text between the isolation namespace and the rest of a key.',
    },
  },
  compute: {
    consecutive_build_service_disable_threshold: {
      type: 'integer',
      default: 10,
      eras: WITH_PLACEMENT,
      meaning: 'Any value above 0 makes a host count its failed builds.',
    },
  },
  workarounds: {
    disable_group_policy_check_upcall: {
      type: 'flag',
      default: false,
      // Grizzly has no late check at all.
      defaultIn: { grizzly: true },
      eras: WITH_PLACEMENT,
      safe: { value: false, cause: 'the late check is off, and nothing else looks at the group again' },
      meaning: "Whether a host skips the late check of a server's group policy.",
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
      defaultIn: { grizzly: -1 },
      eras: FROM_MITAKA,
      oldName: 'quota_server_group_members',
      meaning: 'The servers that a group may have, where -1 means no limit.',
    },
    recheck_quota: {
      type: 'flag',
      default: true,
      eras: WITH_PLACEMENT,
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
