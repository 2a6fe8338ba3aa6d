import type { z } from 'zod';
import type { Settings } from '../nova/options.ts';
import { parsePropertyWeight } from '../ranking/weighers/image-properties.ts';
import { LIMITS } from './limits.ts';
import { commaList, flag, integer, name, nonNegative, real, text } from './values.ts';

export const quota = integer(-1);
const textOrNone = text.nullable().transform((value) => value || null);
const propertyWeights = commaList.refine((entries) => entries.every(parsePropertyWeight), {
  error: ' must list property=weight pairs, such as os_distro=2.',
});

/** The modelled options, with the types and ranges that Nova gives them. */
export const OPTIONS: {
  readonly [Section in keyof Settings]: {
    readonly [Option in keyof Settings[Section]]: z.ZodType<Settings[Section][Option]>;
  };
} = {
  DEFAULT: {
    cpu_allocation_ratio: nonNegative,
    ram_allocation_ratio: nonNegative,
    disk_allocation_ratio: nonNegative,
    reserved_host_memory_mb: integer(0),
    reserved_host_disk_mb: integer(0),
    reserved_host_cpus: integer(0),
    max_concurrent_builds: integer(0),
    default_availability_zone: name,
    rpc_response_timeout: integer(1),
    update_resources_interval: integer(Number.MIN_SAFE_INTEGER),
    report_interval: integer(0),
    service_down_time: integer(1),
  },
  scheduler: { max_attempts: integer(1), workers: integer(0, LIMITS.workers), max_placement_results: integer(1) },
  filter_scheduler: {
    enabled_filters: commaList,
    weight_classes: commaList,
    host_subset_size: integer(1),
    shuffle_best_same_weighed_hosts: flag,
    track_instance_changes: flag,
    ram_weight_multiplier: real,
    cpu_weight_multiplier: real,
    disk_weight_multiplier: real,
    io_ops_weight_multiplier: real,
    soft_affinity_weight_multiplier: nonNegative,
    soft_anti_affinity_weight_multiplier: nonNegative,
    build_failure_weight_multiplier: real,
    hypervisor_version_weight_multiplier: real,
    num_instances_weight_multiplier: real,
    image_props_weight_multiplier: real,
    image_props_weight_setting: propertyWeights,
    max_instances_per_host: integer(1),
    max_io_ops_per_host: integer(0),
    image_properties_default_architecture: textOrNone,
    aggregate_image_properties_isolation_namespace: textOrNone,
    aggregate_image_properties_isolation_separator: text,
  },
  compute: { consecutive_build_service_disable_threshold: integer(Number.MIN_SAFE_INTEGER) },
  workarounds: { disable_group_policy_check_upcall: flag },
  quota: { instances: quota, cores: quota, ram: quota, server_group_members: quota, recheck_quota: flag },
};

export const RATIOS = ['cpu_allocation_ratio', 'ram_allocation_ratio', 'disk_allocation_ratio'] as const;
