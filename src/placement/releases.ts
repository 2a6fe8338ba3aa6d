import type { Settings } from './settings.ts';

/** Named behaviours of Nova that are defects or disputed policies. */
export interface Quirks {
  readonly scheduler_fault_hides_driver_error: boolean;
  readonly late_check_counts_as_failed_build: boolean;
  readonly delete_counts_as_failed_build: boolean;
  readonly policy_failure_keeps_allocation: boolean;
  readonly quota_failure_keeps_allocation: boolean;
  readonly late_affinity_accepts_any_member: boolean;
  readonly deleted_reschedule_keeps_allocation: boolean;
  readonly reschedule_overwrites_delete: boolean;
  readonly deleted_build_keeps_guest: boolean;
  readonly failed_cleanup_forgets_guest: boolean;
}

/** The values that each quirk takes. */
export const QUIRK_VALUES: { readonly [Name in keyof Quirks]: readonly Quirks[Name][] } = {
  scheduler_fault_hides_driver_error: [true, false],
  late_check_counts_as_failed_build: [true, false],
  delete_counts_as_failed_build: [true, false],
  policy_failure_keeps_allocation: [true, false],
  quota_failure_keeps_allocation: [true, false],
  late_affinity_accepts_any_member: [true, false],
  deleted_reschedule_keeps_allocation: [true, false],
  reschedule_overwrites_delete: [true, false],
  deleted_build_keeps_guest: [true, false],
  failed_cleanup_forgets_guest: [true, false],
};

export interface Release {
  readonly quirks: Quirks;
  readonly defaults: Settings;
}

const zed: Release = {
  quirks: {
    scheduler_fault_hides_driver_error: true,
    late_check_counts_as_failed_build: false,
    delete_counts_as_failed_build: true,
    policy_failure_keeps_allocation: true,
    quota_failure_keeps_allocation: true,
    late_affinity_accepts_any_member: true,
    deleted_reschedule_keeps_allocation: true,
    reschedule_overwrites_delete: true,
    deleted_build_keeps_guest: true,
    failed_cleanup_forgets_guest: true,
  },
  defaults: {
    DEFAULT: {
      cpu_allocation_ratio: 16,
      ram_allocation_ratio: 1.5,
      disk_allocation_ratio: 1,
      reserved_host_memory_mb: 512,
      reserved_host_disk_mb: 0,
      reserved_host_cpus: 0,
      max_concurrent_builds: 10,
      default_availability_zone: 'nova',
      rpc_response_timeout: 60,
    },
    scheduler: { max_attempts: 3, workers: 2, max_placement_results: 1000 },
    filter_scheduler: {
      enabled_filters: [
        'ComputeFilter',
        'ComputeCapabilitiesFilter',
        'ImagePropertiesFilter',
        'ServerGroupAntiAffinityFilter',
        'ServerGroupAffinityFilter',
      ],
      weight_classes: [
        'BuildFailureWeigher',
        'CPUWeigher',
        'DiskWeigher',
        'IoOpsWeigher',
        'RAMWeigher',
        'ServerGroupSoftAffinityWeigher',
        'ServerGroupSoftAntiAffinityWeigher',
      ],
      host_subset_size: 1,
      shuffle_best_same_weighed_hosts: false,
      track_instance_changes: true,
      ram_weight_multiplier: 1,
      cpu_weight_multiplier: 1,
      disk_weight_multiplier: 1,
      io_ops_weight_multiplier: -1,
      soft_affinity_weight_multiplier: 1,
      soft_anti_affinity_weight_multiplier: 1,
      build_failure_weight_multiplier: 1_000_000,
      max_instances_per_host: 50,
      max_io_ops_per_host: 8,
      image_properties_default_architecture: null,
      aggregate_image_properties_isolation_namespace: null,
      aggregate_image_properties_isolation_separator: '.',
    },
    compute: { consecutive_build_service_disable_threshold: 10 },
    workarounds: { disable_group_policy_check_upcall: false },
    quota: { instances: 10, cores: 20, ram: 51200, server_group_members: 10, recheck_quota: true },
  },
};

export const RELEASES = { zed } satisfies Record<string, Release>;
export type ReleaseName = keyof typeof RELEASES;
