// Names that real Nova knows. They tell what is not modelled (a warning) from what is misspelt (an error).
import type { Settings } from './options.ts';

type Lines<Text, Found = never> = Text extends `${infer Line}\n${infer Rest}`
  ? Lines<Rest, Found | Line>
  : Found | Text;
type Split<Line, Found = never> = Line extends `${infer Word} ${infer Rest}` ? Split<Rest, Found | Word> : Found | Line;
type Words<Text> = Exclude<Split<Lines<Text>>, ''>;

const words = (text: string): readonly string[] => text.trim().split(/\s+/);

/** The compiler knows each of these too, so that it can check a `config`. */
const typedWords = <Text extends string>(text: Text): readonly Words<Text>[] => words(text) as Words<Text>[];

const SECTION_NAMES = typedWords(`
  api api_database barbican barbican_service_user cache cells cinder cloudpipe conductor console consoleauth cors
  crypto cyborg database devices ephemeral_storage_encryption glance guestfs healthcheck hyperv image_cache
  image_file_url ironic key_manager keystone keystone_authtoken libvirt manila metrics mks neutron notifications
  os_brick os_vif_linux_bridge os_vif_ovs osapi_v21 placement_database powervm privsep profiler rdp
  remote_debug serial_console service_user spice trusted_computing upgrade_levels vault vendordata_dynamic_auth
  vmware vnc wsgi xenserver xvp zvm`);

export type OtherSection = (typeof SECTION_NAMES)[number];
export const OTHER_SECTIONS: readonly string[] = SECTION_NAMES;

/** Sections of the oslo libraries, and those that operators name themselves. */
const FAMILY_NAMES = ['oslo', 'mdev', 'vgpu', 'neutron'] as const;
export type SectionOfFamily = `${(typeof FAMILY_NAMES)[number]}_${string}`;
export const SECTION_FAMILIES = new RegExp(`^(${FAMILY_NAMES.join('|')})_`);

const OPTION_NAMES = {
  DEFAULT: typedWords(`
    allow_resize_to_same_host arq_binding_timeout auth_strategy backdoor_port backdoor_socket
    bandwidth_poll_interval bindir block_device_allocate_retries block_device_allocate_retries_interval
    cell_worker_thread_pool_size cert compute_driver compute_monitors config_drive_format conn_pool_min_size
    conn_pool_ttl console_host control_exchange daemon debug default_access_ip_network_name default_ephemeral_format
    default_green_pool_size default_log_levels default_schedule_zone default_thread_pool_size enable_new_services
    enabled_apis enabled_ssl_apis executor_thread_pool_size fatal_deprecations firewall_driver flat_injected
    force_config_drive force_raw_images graceful_shutdown_timeout heal_instance_info_cache_interval host
    injected_network_template instance_build_timeout instance_delete_interval instance_format instance_name_template
    instance_usage_audit instance_usage_audit_period instance_uuid_format instances_path
    internal_service_availability_zone key live_migration_retry_count lock_path log_config_append log_date_format
    log_dir log_file log_options log_rotate_interval log_rotate_interval_type log_rotation_type
    logging_context_format_string logging_debug_format_suffix logging_default_format_string logging_exception_prefix
    logging_user_identity_format long_rpc_timeout manager_shutdown_timeout max_concurrent_live_migrations
    max_concurrent_snapshots max_local_block_devices max_logfile_count max_logfile_size_mb
    maximum_instance_delete_attempts metadata_listen metadata_listen_port metadata_workers migrate_max_retries
    mkisofs_cmd my_block_storage_ip my_ip my_shared_fs_storage_ip network_allocate_retries
    non_inheritable_image_properties osapi_compute_listen osapi_compute_listen_port
    osapi_compute_unique_server_name_scope osapi_compute_workers password_length periodic_enable
    periodic_fuzzy_delay pointer_model preallocate_images publish_errors pybasedir rate_limit_burst
    rate_limit_except_level rate_limit_interval reboot_timeout reclaim_instance_interval record
    reimage_timeout_per_gb rescue_timeout reserved_huge_pages resize_confirm_window resize_fs_using_block_device
    resume_guests_state_on_host_boot rootwrap_config rpc_backend rpc_conn_pool_size rpc_ping_enabled
    run_external_periodic_tasks
    running_deleted_instance_timeout servicegroup_driver shelved_offload_time
    shelved_poll_interval shutdown_timeout source_is_ipv6 ssl_only state_path sync_power_state_interval
    sync_power_state_pool_size syslog_log_facility tempdir thread_pool_statistic_period timeout_nbd transport_url
    use_cow_images use_eventlog use_journal use_json use_neutron use_rootwrap_daemon use_stderr use_syslog
    vcpu_pin_set verbose vif_plugging_is_fatal vif_plugging_timeout virt_mkfs volume_usage_poll_interval
    watch_log_file web`),
  scheduler: typedWords(`
    discover_hosts_in_cells_interval driver host_manager
    image_metadata_prefilter periodic_task_interval
    query_placement_for_image_type_support
    query_placement_for_routed_network_aggregates`),
  filter_scheduler: typedWords(`
    available_filters baremetal_enabled_filters cross_cell_move_weight_multiplier isolated_hosts isolated_images
    pci_in_placement restrict_isolated_hosts_to_isolated_images use_baremetal_filters`),
  compute: typedWords(`
    cpu_dedicated_set cpu_shared_set image_type_exclude_list live_migration_wait_for_vif_plug
    max_concurrent_disk_ops max_disk_devices_to_attach
    provider_config_location resource_provider_association_refresh sharing_providers_max_uuids_per_request
    shutdown_retry_interval vmdk_allowed_types`),
  workarounds: typedWords(`
    disable_compute_service_check_for_ffu disable_deep_image_inspection
    disable_libvirt_livesnapshot disable_native_luksv1 disable_rootwrap enable_consoleauth
    enable_numa_live_migration enable_qemu_monitor_announce_self ensure_libvirt_rbd_instance_dir_cleanup
    handle_virt_lifecycle_events libvirt_disable_apic never_download_image_if_on_rbd
    qemu_monitor_announce_self_count qemu_monitor_announce_self_interval rbd_volume_local_attach
    report_ironic_standard_resource_class_inventory reserve_disk_resource_for_image_cache
    skip_cpu_compare_at_startup skip_cpu_compare_on_dest skip_hypervisor_version_check_on_lm
    skip_reserve_in_use_ironic_nodes unified_limits_count_pcpu_as_vcpu wait_for_vif_plugged_event_during_hard_reboot`),
  placement: [],
  pci: typedWords('device_spec passthrough_whitelist report_in_placement'),
  quota: typedWords(`
    count_usage_from_placement driver fixed_ips floating_ips injected_file_content_bytes injected_file_path_length
    injected_files key_pairs max_age metadata_items reservation_expire security_group_rules security_groups
    unified_limits_resource_list unified_limits_resource_strategy until_refresh`),
};

export type OtherOptions = { [Section in keyof Settings]: (typeof OPTION_NAMES)[Section][number] };
export const OTHER_OPTIONS: Readonly<Record<keyof Settings, readonly string[]>> = OPTION_NAMES;

/** The options of these vary with the client library and the release, so no name in them is taken for misspelt. */
const OPEN_NAMES = ['placement', 'pci'] as const;
export type OpenSection = (typeof OPEN_NAMES)[number];
export const OPEN_SECTIONS: readonly string[] = OPEN_NAMES;

/** The resource classes that Placement defines. Any other must start with `CUSTOM_`. */
const STANDARD_CLASSES = words(`
  VCPU MEMORY_MB DISK_GB PCPU FPGA IPV4_ADDRESS MEM_ENCRYPTION_CONTEXT NET_BW_EGR_KILOBIT_PER_SEC
  NET_BW_IGR_KILOBIT_PER_SEC NET_PACKET_RATE_EGR_KILOPACKET_PER_SEC NET_PACKET_RATE_IGR_KILOPACKET_PER_SEC
  NET_PACKET_RATE_KILOPACKET_PER_SEC NUMA_CORE NUMA_MEMORY_MB NUMA_SOCKET NUMA_THREAD PCI_DEVICE PGPU SRIOV_NET_VF
  VGPU VGPU_DISPLAY_HEAD`);

export const isCustom = (name: string): boolean => /^CUSTOM_[A-Z0-9_]+$/.test(name);

export const isResourceClass = (name: string): boolean => STANDARD_CLASSES.includes(name) || isCustom(name);

/** Placement's own traits grow with each release, so they are known here only by their families. */
export const isStandardTrait = (name: string): boolean => /^(COMPUTE|HW|MISC|OWNER|STORAGE)_[A-Z0-9_]+$/.test(name);

/** All that a monitor can report as one number. */
export const METRICS = words(`
  cpu.frequency cpu.user.time cpu.kernel.time cpu.idle.time cpu.iowait.time cpu.user.percent cpu.kernel.percent
  cpu.idle.percent cpu.iowait.percent cpu.percent`);

export const NOVA_FILTERS = words(`
  AggregateCoreFilter AggregateDiskFilter AggregateRamFilter ExactCoreFilter ExactDiskFilter ExactRamFilter
  GroupAffinityFilter IsolatedHostsFilter JsonFilter MetricsFilter
  SimpleCIDRAffinityFilter TrustedFilter TypeAffinityFilter`);

/** In `weight_classes`, stands for the release's own weighers. */
export const ALL_WEIGHERS = 'all_weighers';

export const NOVA_WEIGHERS = words('CrossCellWeigher MetricsWeigher');
