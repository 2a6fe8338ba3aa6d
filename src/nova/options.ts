export interface FilterSchedulerSettings {
  readonly enabled_filters: readonly string[];
  /** Class names without their module, in the order their weights are summed. */
  readonly weight_classes: readonly string[];
  readonly host_subset_size: number;
  readonly shuffle_best_same_weighed_hosts: boolean;
  readonly track_instance_changes: boolean;
  readonly ram_weight_multiplier: number;
  readonly cpu_weight_multiplier: number;
  readonly disk_weight_multiplier: number;
  readonly io_ops_weight_multiplier: number;
  readonly soft_affinity_weight_multiplier: number;
  readonly soft_anti_affinity_weight_multiplier: number;
  readonly build_failure_weight_multiplier: number;
  readonly hypervisor_version_weight_multiplier: number;
  readonly num_instances_weight_multiplier: number;
  readonly image_props_weight_multiplier: number;
  /** Each is `property=weight`. If there is none, every property weighs 1. */
  readonly image_props_weight_setting: readonly string[];
  readonly max_instances_per_host: number;
  readonly max_io_ops_per_host: number;
  readonly image_properties_default_architecture: string | null;
  readonly aggregate_image_properties_isolation_namespace: string | null;
  readonly aggregate_image_properties_isolation_separator: string;
}

/** The modelled nova.conf options, by section, each with a value. A negative quota means no limit. */
export interface Settings {
  readonly DEFAULT: {
    readonly cpu_allocation_ratio: number;
    readonly ram_allocation_ratio: number;
    readonly disk_allocation_ratio: number;
    readonly reserved_host_memory_mb: number;
    readonly reserved_host_disk_mb: number;
    readonly reserved_host_cpus: number;
    /** 0 means no limit. */
    readonly max_concurrent_builds: number;
    readonly default_availability_zone: string;
    /** In seconds. */
    readonly rpc_response_timeout: number;
    /** Seconds between a host's audits, in timed runs. 0 means 60, and a negative value means never. */
    readonly update_resources_interval: number;
    /** Seconds between a host's heartbeats, in timed runs. */
    readonly report_interval: number;
    /** Seconds without a heartbeat after which a host counts as down, in timed runs. */
    readonly service_down_time: number;
  };
  readonly scheduler: {
    readonly max_attempts: number;
    readonly workers: number;
    readonly max_placement_results: number;
  };
  readonly filter_scheduler: FilterSchedulerSettings;
  readonly compute: { readonly consecutive_build_service_disable_threshold: number };
  readonly workarounds: { readonly disable_group_policy_check_upcall: boolean };
  readonly quota: {
    readonly instances: number;
    readonly cores: number;
    readonly ram: number;
    readonly server_group_members: number;
    readonly recheck_quota: boolean;
  };
}
