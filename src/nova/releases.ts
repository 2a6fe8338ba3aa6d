import type { Settings } from './options.ts';
import { NO_QUIRKS, type Quirks } from './quirks.ts';

/** A message flow and a way of weighing, named after the modelled release that has them. */
export type Era = 'grizzly' | 'mitaka' | 'zed';

export interface Release {
  readonly era: Era;
  readonly quirks: Quirks;
  readonly defaults: Settings;
}

const ZED_DEFAULTS: Settings = {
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
    update_resources_interval: 0,
    report_interval: 10,
    service_down_time: 60,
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
    hypervisor_version_weight_multiplier: 1,
    num_instances_weight_multiplier: 0,
    image_props_weight_multiplier: 0,
    image_props_weight_setting: [],
    max_instances_per_host: 50,
    max_io_ops_per_host: 8,
    image_properties_default_architecture: null,
    aggregate_image_properties_isolation_namespace: null,
    aggregate_image_properties_isolation_separator: '.',
  },
  compute: { consecutive_build_service_disable_threshold: 10 },
  workarounds: { disable_group_policy_check_upcall: false },
  quota: { instances: 10, cores: 20, ram: 51200, server_group_members: 10, recheck_quota: true },
};

const GAZPACHO_DEFAULTS: Settings = {
  ...ZED_DEFAULTS,
  DEFAULT: { ...ZED_DEFAULTS.DEFAULT, cpu_allocation_ratio: 4, ram_allocation_ratio: 1 },
  filter_scheduler: {
    ...ZED_DEFAULTS.filter_scheduler,
    weight_classes: [
      ...ZED_DEFAULTS.filter_scheduler.weight_classes,
      'HypervisorVersionWeigher',
      'ImagePropertiesWeigher',
      'NumInstancesWeigher',
    ].sort(),
  },
};

const MITAKA_DEFAULTS: Settings = {
  ...ZED_DEFAULTS,
  scheduler: { ...ZED_DEFAULTS.scheduler, workers: 1 },
  filter_scheduler: {
    ...ZED_DEFAULTS.filter_scheduler,
    enabled_filters: [
      'RetryFilter',
      'AvailabilityZoneFilter',
      'RamFilter',
      'DiskFilter',
      ...ZED_DEFAULTS.filter_scheduler.enabled_filters,
    ],
    weight_classes: [
      'DiskWeigher',
      'IoOpsWeigher',
      'RAMWeigher',
      'ServerGroupSoftAffinityWeigher',
      'ServerGroupSoftAntiAffinityWeigher',
    ],
  },
};

const GRIZZLY_DEFAULTS: Settings = {
  ...MITAKA_DEFAULTS,
  DEFAULT: { ...MITAKA_DEFAULTS.DEFAULT, max_concurrent_builds: 0 },
  filter_scheduler: {
    ...MITAKA_DEFAULTS.filter_scheduler,
    enabled_filters: [
      'RetryFilter',
      'AvailabilityZoneFilter',
      'RamFilter',
      'ComputeFilter',
      'ComputeCapabilitiesFilter',
      'ImagePropertiesFilter',
    ],
    weight_classes: ['RAMWeigher'],
    track_instance_changes: false,
  },
  // Grizzly has no late check at all.
  workarounds: { disable_group_policy_check_upcall: true },
  quota: { ...MITAKA_DEFAULTS.quota, server_group_members: -1 },
};

const LASTING_QUIRKS: Quirks = {
  ...NO_QUIRKS,
  scheduler_fault_hides_driver_error: true,
  reschedule_overwrites_delete: true,
  deleted_build_keeps_guest: true,
  failed_cleanup_forgets_guest: true,
  forced_host_may_be_down: true,
};

const grizzly: Release = {
  era: 'grizzly',
  defaults: GRIZZLY_DEFAULTS,
  quirks: {
    ...LASTING_QUIRKS,
    forced_host_limits: 'leftover',
    exhausted_retries_stay_in_build: true,
    tracker_keeps_old_timestamp: true,
  },
};

const mitaka: Release = {
  era: 'mitaka',
  defaults: MITAKA_DEFAULTS,
  quirks: { ...LASTING_QUIRKS, forced_host_limits: 'leftover', late_affinity_accepts_any_member: true },
};

const zed: Release = {
  era: 'zed',
  defaults: ZED_DEFAULTS,
  quirks: {
    ...LASTING_QUIRKS,
    delete_counts_as_failed_build: true,
    policy_failure_keeps_allocation: true,
    quota_failure_keeps_allocation: true,
    member_recount_uses_old_list: true,
    late_affinity_accepts_any_member: true,
    deleted_reschedule_keeps_allocation: true,
    delete_trusts_first_read: true,
  },
};

const gazpacho: Release = { ...zed, defaults: GAZPACHO_DEFAULTS };

const patched: Release = { ...zed, quirks: NO_QUIRKS };

export const RELEASES = { grizzly, mitaka, zed, '2026.1': gazpacho, patched } satisfies Record<string, Release>;
export type ReleaseName = keyof typeof RELEASES;
