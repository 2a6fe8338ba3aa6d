// The scheduling options as Nova registers them. The value of any other option is never looked at.

export type Value = string | number | boolean | null | readonly string[];

export interface Registered {
  readonly section: string;
  readonly name: string;
  readonly type: 'integer' | 'real' | 'flag' | 'text' | 'list' | 'repeated';
  readonly min?: number;
  /** Given where the modelled release has no default for the option, or has one that Nova leaves unset. */
  readonly default?: Value;
  /** Its name in `[DEFAULT]` before it moved. */
  readonly oldName?: string;
  /** The first release that ignores the old name. */
  readonly oldUntil?: 'stein' | 'xena';
}

type Entry = Omit<Registered, 'section' | 'name'>;

const moved = (oldName: string, oldUntil: Entry['oldUntil'] = 'xena'): Partial<Entry> => ({ oldName, oldUntil });
const integer = (min?: number, more?: Partial<Entry>): Entry => ({ type: 'integer', min, ...more });
const real = (min?: number, more?: Partial<Entry>): Entry => ({ type: 'real', min, ...more });

const SECTIONS: Readonly<Record<string, Readonly<Record<string, Entry>>>> = {
  DEFAULT: {
    cpu_allocation_ratio: real(0, { default: null }),
    ram_allocation_ratio: real(0, { default: null }),
    disk_allocation_ratio: real(0, { default: null }),
    initial_cpu_allocation_ratio: real(0),
    initial_ram_allocation_ratio: real(0),
    initial_disk_allocation_ratio: real(0),
    reserved_host_memory_mb: integer(0),
    reserved_host_disk_mb: integer(0),
    reserved_host_cpus: integer(0),
    max_concurrent_builds: integer(0),
    instance_build_timeout: integer(0, { default: 0 }),
    rpc_response_timeout: integer(),
    update_resources_interval: integer(),
    report_interval: integer(),
    service_down_time: integer(),
    allow_resize_to_same_host: { type: 'flag', default: false },
    default_availability_zone: { type: 'text' },
    default_schedule_zone: { type: 'text', default: null },
  },
  scheduler: {
    max_attempts: integer(1, moved('scheduler_max_attempts')),
    workers: integer(0, { default: null }),
    max_placement_results: integer(1),
    driver: { type: 'text', default: 'filter_scheduler', ...moved('scheduler_driver') },
  },
  filter_scheduler: {
    available_filters: {
      type: 'repeated',
      default: ['nova.scheduler.filters.all_filters'],
      ...moved('scheduler_available_filters'),
    },
    enabled_filters: { type: 'list', ...moved('scheduler_default_filters') },
    weight_classes: {
      type: 'list',
      default: ['nova.scheduler.weights.all_weighers'],
      ...moved('scheduler_weight_classes'),
    },
    host_subset_size: integer(1, moved('scheduler_host_subset_size')),
    shuffle_best_same_weighed_hosts: { type: 'flag' },
    track_instance_changes: { type: 'flag', ...moved('scheduler_tracks_instance_changes') },
    ram_weight_multiplier: real(undefined, moved('ram_weight_multiplier')),
    cpu_weight_multiplier: real(),
    disk_weight_multiplier: real(undefined, moved('disk_weight_multiplier')),
    io_ops_weight_multiplier: real(undefined, moved('io_ops_weight_multiplier')),
    soft_affinity_weight_multiplier: real(0, moved('soft_affinity_weight_multiplier', 'stein')),
    soft_anti_affinity_weight_multiplier: real(0, moved('soft_anti_affinity_weight_multiplier', 'stein')),
    build_failure_weight_multiplier: real(),
    num_instances_weight_multiplier: real(),
    hypervisor_version_weight_multiplier: real(),
    image_props_weight_multiplier: real(),
    image_props_weight_setting: { type: 'list' },
    pci_weight_multiplier: real(0, { default: 1 }),
    max_instances_per_host: integer(1, moved('max_instances_per_host')),
    max_io_ops_per_host: integer(0, moved('max_io_ops_per_host')),
    image_properties_default_architecture: { type: 'text' },
    aggregate_image_properties_isolation_namespace: {
      type: 'text',
      ...moved('aggregate_image_properties_isolation_namespace'),
    },
    aggregate_image_properties_isolation_separator: {
      type: 'text',
      ...moved('aggregate_image_properties_isolation_separator'),
    },
  },
  metrics: {
    weight_multiplier: real(undefined, { default: 1 }),
    weight_setting: { type: 'list', default: [] },
    required: { type: 'flag', default: true },
    weight_of_unavailable: real(undefined, { default: -10000 }),
  },
  compute: { consecutive_build_service_disable_threshold: integer() },
  conductor: { workers: integer(undefined, { default: null }) },
  workarounds: { disable_group_policy_check_upcall: { type: 'flag' } },
  quota: {
    instances: integer(-1, { oldName: 'quota_instances' }),
    cores: integer(-1, { oldName: 'quota_cores' }),
    ram: integer(-1, { oldName: 'quota_ram' }),
    server_group_members: integer(-1, { oldName: 'quota_server_group_members' }),
    recheck_quota: { type: 'flag' },
  },
};

export const REGISTRY: readonly Registered[] = Object.entries(SECTIONS).flatMap(([section, options]) =>
  Object.entries(options).map(([name, entry]) => ({ section, name, ...entry })),
);

export function registered(section: string, name: string): Registered | undefined {
  return REGISTRY.find((option) => option.section === section && option.name === name);
}

export const label = ({ section, name }: Pick<Registered, 'section' | 'name'>): string => `[${section}] ${name}`;
