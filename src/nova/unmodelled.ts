// One row for each thing that Nova acts on when it admits, places or claims a server, and that the model does not.

import { CHANGES } from './changes.ts';
import { isCustom } from './names.ts';
import { parseInteger } from './numbers.ts';
import {
  being,
  contradictsFlavor,
  either,
  exceedsFlavor,
  groupOf,
  IF_AMOUNT,
  IF_OFF,
  IF_ON,
  IF_POSITIVE,
  IF_TRUE,
  isEncrypted,
  isPinned,
  KINDS,
  type Kind,
  lacksGroupPolicy,
  lacksResources,
  locksWithoutPages,
  outgrowsFlavor,
  realtimeMatters,
  type UnmodelledRow,
  unless,
} from './unmodelled-row.ts';

const TRAIN = CHANGES.resources.from;
const OTHER_CAPABILITY =
  /^capabilities:(aggregates|cell_uuid|host_ip|instances|limits|metrics|numa_topology|pci_stats|service|stats|updated|uuid)(:|$)/;

/** The first row that fits counts. */
export const UNMODELLED: readonly UnmodelledRow[] = [
  // What is modelled only from Train on.
  {
    names: { 'extra spec': 'hw:cpu_policy', 'image property': 'hw_cpu_policy' },
    from: '2015.1',
    until: TRAIN,
    ...unless('shared'),
    cause: 'Nova pins the guest to CPUs of its own, which is modelled only from Train on.',
  },
  {
    names: { 'extra spec': 'hw:numa_nodes hw:numa_cpus.* hw:numa_mem.*', 'image property': 'hw_numa_nodes' },
    from: '2014.2',
    until: TRAIN,
    cause: "Nova fits the guest into a host's cells, which is modelled only from Train on.",
  },
  {
    names: { 'extra spec': 'hw:mem_page_size', 'image property': 'hw_mem_page_size' },
    from: '2015.1',
    until: TRAIN,
    cause: 'Nova needs a cell with free pages of that size, which is modelled only from Train on.',
  },
  {
    names: { 'extra spec': 'pci_passthrough:alias' },
    from: '2013.2',
    until: TRAIN,
    cause: 'Nova needs a host with those devices free, which is modelled only from Train on.',
  },
  {
    names: { 'extra spec': 'resources:*' },
    from: '16.0.0',
    until: '17.0.0',
    ...IF_AMOUNT,
    cause: 'Nova asks Placement for that amount, which is modelled only from Train on.',
  },
  {
    names: { 'extra spec': 'resources*:*' },
    from: '17.0.0',
    until: TRAIN,
    ...IF_AMOUNT,
    cause: 'Nova asks Placement for that amount, which is modelled only from Train on.',
  },
  {
    names: { 'extra spec': 'trait*:*' },
    from: '17.0.0',
    until: TRAIN,
    ...being('required'),
    cause: 'Nova needs a host with that trait, which is modelled only from Train on.',
  },
  {
    names: { 'extra spec': 'trait*:*' },
    from: '18.0.0',
    until: TRAIN,
    ...being('forbidden'),
    cause: 'Nova needs a host without that trait, which is modelled only from Train on.',
  },
  {
    names: { 'image property': 'trait:*' },
    from: '18.0.0',
    until: TRAIN,
    ...being('required'),
    cause: 'Nova needs a host with that trait, which is modelled only from Train on.',
  },

  // CPUs and cells.
  {
    names: { 'extra spec': 'hw:cpu_policy', 'image property': 'hw_cpu_policy' },
    from: TRAIN,
    when: '`mixed`, unless the flavor overrules the image',
    asks: (value, asked) => value === 'mixed' && either(asked, 'cpu_policy') === value,
    cause: 'Nova pins some of the CPUs and asks for both PCPU and VCPU, or before Victoria refuses the request.',
  },
  {
    names: { 'extra spec': 'hw:cpu_dedicated_mask' },
    from: '22.0.0',
    cause: 'Nova pins only those CPUs of a mixed guest, and refuses any other guest.',
  },
  {
    names: { 'extra spec': 'hw:cpu_thread_policy', 'image property': 'hw_cpu_thread_policy' },
    from: '13.0.0',
    when: 'not `prefer` for a pinned guest',
    asks: (value, asked) => value !== 'prefer' || !isPinned(asked),
    cause: 'Nova chooses hosts and CPUs by their hyperthreads, and refuses a guest that is not pinned.',
  },
  {
    names: { 'extra spec': 'trait*:HW_CPU_HYPERTHREADING', 'image property': 'trait:HW_CPU_HYPERTHREADING' },
    from: TRAIN,
    when: 'not `forbidden` for a pinned guest',
    asks: (value, asked) =>
      value === 'required' || (value === 'forbidden' && !isPinned(asked) && asked.name in asked.specs),
    cause: 'Besides the trait, Nova takes it for a thread policy, and refuses a guest that is not pinned.',
  },
  {
    names: { 'extra spec': 'hw:emulator_threads_policy' },
    from: '16.0.0',
    ...unless('share'),
    cause: 'Nova claims one more dedicated CPU, and refuses a guest that is not pinned.',
  },
  {
    names: { 'extra spec': 'hw:cpu_realtime' },
    from: '13.0.0',
    when: 'true, unless the guest is pinned and has a sound mask',
    asks: realtimeMatters,
    cause: 'Nova refuses the request, or pins the real-time CPUs of a mixed guest.',
  },
  {
    names: { 'image property': 'hw_numa_cpus.* hw_numa_mem.*' },
    from: '2014.2',
    cause: 'Nova divides the guest among its cells as the image says.',
  },
  {
    names: { 'extra spec': 'pci_passthrough:alias' },
    from: TRAIN,
    when: 'the guest has NUMA cells',
    asks: (_, asked) => isPinned(asked) || ['numa_nodes', 'mem_page_size'].some((key) => either(asked, key)),
    opening: 'locality of the',
    cause: "Nova puts the guest in the cell of its devices, where the model counts a host's devices as one pool.",
  },
  {
    names: { 'extra spec': 'resources*:VGPU' },
    from: TRAIN,
    until: '29.0.0',
    needs: 'live migrations',
    ...IF_POSITIVE,
    opening: 'live migration with the',
    cause: 'The guest keeps the name of its old device, so libvirt fails to move it live.',
  },
  {
    names: { 'extra spec': 'hw:pci_numa_affinity_policy', 'image property': 'hw_pci_numa_affinity_policy' },
    from: '21.0.0',
    ...unless('legacy'),
    cause: "Nova ties the guest's cells to those of its PCI devices by that policy.",
  },

  // Further resources and traits that Nova asks Placement for.
  {
    names: { 'extra spec': 'hw:pmem' },
    from: '20.0.0',
    cause: 'Nova needs persistent memory on the host, and gives the guest a cell.',
  },
  {
    names: { 'extra spec': 'hw:mem_encryption', 'image property': 'hw_mem_encryption' },
    from: '20.0.0',
    ...IF_TRUE,
    cause: 'Nova needs a host with a free memory encryption context.',
  },
  {
    names: { 'extra spec': 'hw:mem_encryption_model', 'image property': 'hw_mem_encryption_model' },
    from: '32.0.0',
    when: 'memory is encrypted',
    asks: (_, asked) => isEncrypted(asked, 'mem_encryption'),
    cause: 'Nova needs a host with that kind of memory encryption.',
  },
  {
    names: { 'extra spec': 'accel:device_profile' },
    from: '21.0.0',
    cause: 'Nova asks for the accelerators of that Cyborg profile.',
  },
  {
    names: { 'extra spec': 'hw:tpm_version', 'image property': 'hw_tpm_version' },
    from: '22.0.0',
    cause: 'Nova needs a host that emulates that TPM.',
  },
  {
    names: { 'extra spec': 'hw:tpm_model', 'image property': 'hw_tpm_model' },
    from: '22.0.0',
    when: 'a TPM version is named',
    asks: (_, asked) => either(asked, 'tpm_version') !== undefined,
    cause: 'Nova checks it against the version, and from 30.0.0 needs a host with that model.',
  },
  {
    names: { 'extra spec': 'hw:tpm_secret_security' },
    from: '33.0.0',
    when: 'a TPM version is named',
    asks: (_, asked) => either(asked, 'tpm_version') !== undefined,
    cause: "Nova needs a host that keeps the TPM's secret in that way.",
  },
  {
    names: { 'extra spec': 'os:secure_boot', 'image property': 'os_secure_boot' },
    from: '23.0.0',
    ...unless('optional', 'disabled'),
    cause: 'Nova needs a host that offers secure boot.',
  },
  {
    names: { 'extra spec': 'hw:ephemeral_encryption', 'image property': 'hw_ephemeral_encryption' },
    from: '26.0.0',
    ...IF_TRUE,
    cause: 'Nova needs a host that encrypts local disks.',
  },
  {
    names: { 'extra spec': 'hw:ephemeral_encryption_format', 'image property': 'hw_ephemeral_encryption_format' },
    from: '26.0.0',
    when: 'local disks are encrypted',
    asks: (_, asked) => isEncrypted(asked, 'ephemeral_encryption'),
    cause: 'Nova needs a host that encrypts in that format.',
  },
  {
    names: { 'extra spec': 'hw:maxphysaddr_mode', 'image property': 'hw_maxphysaddr_mode' },
    from: '29.0.0',
    cause: 'Nova needs a host that sizes the address space in that way.',
  },
  {
    names: { 'extra spec': 'hw:virtio_packed_ring', 'image property': 'hw_virtio_packed_ring' },
    from: '29.0.0',
    ...IF_TRUE,
    cause: 'Nova needs a host that offers packed virtqueues.',
  },
  {
    names: { 'image property': 'hw_firmware_stateless' },
    from: '30.0.0',
    ...IF_TRUE,
    cause: 'Nova needs a host that offers stateless firmware.',
  },
  {
    names: { 'extra spec': 'hw:sound_model', 'image property': 'hw_sound_model' },
    from: '32.0.0',
    ...being('virtio'),
    cause: 'Nova needs a host that offers virtio sound.',
  },
  {
    names: { 'image property': 'hw_cdrom_bus hw_disk_bus hw_video_model hw_vif_model' },
    from: '21.0.0',
    needs: 'scheduler.image_metadata_prefilter',
    cause: 'Nova needs a host with the trait of that device.',
  },
  {
    names: { 'image property': 'hw_architecture architecture hw_emulation_architecture' },
    from: '25.0.0',
    needs: 'scheduler.image_metadata_prefilter',
    cause: 'Nova needs a host with the trait of that architecture.',
  },
  {
    names: { 'image property': 'hw_viommu_model' },
    from: '26.0.0',
    needs: 'scheduler.image_metadata_prefilter',
    cause: 'Nova needs a host with the trait of that device.',
  },

  // Request groups, which the model adds up on one provider.
  {
    names: { 'extra spec': 'group_policy' },
    from: '18.0.0',
    ...being('isolate'),
    cause: 'Placement serves each numbered group from a provider of its own.',
  },
  {
    names: { 'extra spec': 'resources*:*' },
    from: TRAIN,
    when: 'one of several numbered groups, with no `group_policy`',
    asks: lacksGroupPolicy,
    cause: 'Placement refuses the query.',
  },
  {
    names: { 'extra spec': 'trait*:*' },
    from: TRAIN,
    when: 'its numbered group has no resources',
    asks: lacksResources,
    cause: 'Placement refuses the query.',
  },
  {
    names: { 'extra spec': 'resources*:* trait*:*' },
    from: TRAIN,
    until: '21.0.0',
    when: 'the suffix is not a number',
    asks: (_, { name }) => !/^([1-9]\d*)?$/.test(groupOf(name) ?? ''),
    cause: 'Nova skips a group whose suffix is not a number, and the model counts it.',
  },
  {
    names: { 'extra spec': 'resources*:CUSTOM_*' },
    from: TRAIN,
    when: 'the class has other than capitals, digits and underscores',
    asks: (value, { name }) => parseInteger(value) > 0 && !isCustom(name.slice(name.indexOf(':') + 1)),
    cause: 'Placement knows no such class, and refuses the query.',
  },

  // What the API refuses.
  {
    names: { 'extra spec': 'hw:cpu_sockets hw:cpu_cores hw:cpu_threads hw:cpu_max_* hw:serial_port_count' },
    from: '19.0.0',
    when: 'not a whole number',
    asks: (value) => Number.isNaN(parseInteger(value)),
    cause: 'The API refuses the request.',
  },
  {
    names: { 'image property': 'hw_cpu_sockets hw_cpu_cores hw_cpu_threads hw_cpu_max_* hw_serial_port_count' },
    from: '19.0.0',
    when: "above the flavor's limit",
    asks: exceedsFlavor,
    cause: 'The API refuses the request.',
  },
  {
    names: { 'image property': 'hw_pmu' },
    from: '20.0.0',
    when: 'the flavor says the opposite',
    asks: contradictsFlavor,
    cause: 'The API refuses the request.',
  },
  {
    names: { 'image property': 'hw_vif_multiqueue_enabled' },
    from: '25.0.0',
    when: 'the flavor says the opposite',
    asks: contradictsFlavor,
    cause: 'The API refuses the request.',
  },
  {
    names: { 'image property': 'hw_locked_memory' },
    from: '26.0.0',
    when: 'the flavor says the opposite',
    asks: contradictsFlavor,
    cause: 'The API refuses the request.',
  },
  {
    names: { 'image property': 'hw_virtio_packed_ring' },
    from: '29.0.0',
    when: 'the flavor says the opposite',
    asks: contradictsFlavor,
    cause: 'The API refuses the request.',
  },
  {
    names: { 'extra spec': 'hw:locked_memory', 'image property': 'hw_locked_memory' },
    from: '26.0.0',
    when: 'true, with no page size',
    asks: locksWithoutPages,
    cause: 'The API refuses the request.',
  },
  {
    names: { 'image property': 'img_config_drive' },
    from: '13.0.0',
    ...unless('optional', 'mandatory'),
    cause: 'The API refuses the request.',
  },
  {
    names: { 'image property': 'min_ram min_disk' },
    when: 'above what the flavor has',
    asks: outgrowsFlavor,
    cause: 'The API refuses the request.',
  },

  // Filters and weighers, and what they read.
  {
    names: { 'extra spec': 'capabilities:*' },
    needs: 'ComputeCapabilitiesFilter',
    when: "it names one of the host's `aggregates`, `cell_uuid`, `host_ip`, `instances`, `limits`, `metrics`, `numa_topology`, `pci_stats`, `service`, `stats`, `updated` or `uuid`",
    asks: (_, { name }) => OTHER_CAPABILITY.test(name),
    cause: "The filter compares it with a part of the host's state that the model lacks.",
  },
  {
    names: { 'extra spec': 'cell_uuid host_ip uuid' },
    needs: 'ComputeCapabilitiesFilter',
    cause: "The filter compares it with a part of the host's state that the model lacks.",
  },
  {
    names: { filter: 'AggregateCoreFilter AggregateDiskFilter AggregateRamFilter' },
    cause: "It tests capacity by the ratios of a host's aggregates.",
  },
  {
    names: { 'aggregate key': 'cpu_allocation_ratio' },
    from: '2013.2',
    until: '22.0.0',
    needs: 'AggregateCoreFilter',
    cause: "The filter uses it in place of the host's ratio.",
  },
  {
    names: { 'aggregate key': 'ram_allocation_ratio' },
    from: '2013.2',
    until: '22.0.0',
    needs: 'AggregateRamFilter',
    cause: "The filter uses it in place of the host's ratio.",
  },
  {
    names: { 'aggregate key': 'disk_allocation_ratio' },
    from: '2014.2',
    until: '22.0.0',
    needs: 'AggregateDiskFilter',
    cause: "The filter uses it in place of the host's ratio.",
  },
  {
    names: { filter: 'ExactCoreFilter ExactDiskFilter ExactRamFilter' },
    cause: 'It passes only a host that the server fills exactly.',
  },
  { names: { filter: 'GroupAffinityFilter' }, cause: 'It keeps a group on one host.' },
  { names: { filter: 'TypeAffinityFilter' }, cause: 'It keeps different flavors off one host.' },
  { names: { filter: 'IsolatedHostsFilter' }, cause: 'It keeps some hosts for some images.' },
  {
    names: { option: 'filter_scheduler.isolated_hosts filter_scheduler.isolated_images' },
    needs: 'IsolatedHostsFilter',
    cause: 'The filter keeps those hosts for those images.',
  },
  {
    names: { option: 'filter_scheduler.restrict_isolated_hosts_to_isolated_images' },
    needs: 'IsolatedHostsFilter',
    ...IF_OFF,
    cause: 'The filter lets the isolated hosts take any image.',
  },
  { names: { filter: 'JsonFilter' }, cause: 'It tests each host against the hint `query`.' },
  { names: { hint: 'query' }, needs: 'JsonFilter', cause: 'The filter passes only the hosts that match it.' },
  { names: { filter: 'SimpleCIDRAffinityFilter' }, cause: 'It keeps a server near an address.' },
  {
    names: { hint: 'build_near_host_ip cidr' },
    needs: 'SimpleCIDRAffinityFilter',
    cause: 'The filter passes only the hosts in that network.',
  },
  { names: { filter: 'TrustedFilter' }, cause: 'It asks an attestation service about each host.' },
  {
    names: { 'extra spec': 'trust:trusted_host' },
    until: '17.0.0',
    needs: 'TrustedFilter',
    cause: 'The filter passes only the hosts with that level of trust.',
  },
  {
    names: { filter: 'MetricsFilter', weigher: 'MetricsWeigher', option: 'metrics.weight_setting' },
    cause: 'Nova refuses or weighs hosts by the metrics that they report.',
  },
  {
    names: { option: 'metrics.weight_multiplier metrics.required metrics.weight_of_unavailable' },
    needs: 'metrics.weight_setting',
    cause: 'It changes how much the metrics count.',
  },
  {
    names: { 'aggregate key': 'metrics_weight_multiplier' },
    from: '19.0.0',
    needs: 'metrics.weight_setting',
    cause: 'It changes how much the metrics count.',
  },
  {
    names: { weigher: 'CrossCellWeigher' },
    cause: "It prefers the hosts in a moving server's own cell of the deployment.",
  },
  {
    names: {
      option: 'filter_scheduler.cross_cell_move_weight_multiplier',
      'aggregate key': 'cross_cell_move_weight_multiplier',
    },
    from: '21.0.0',
    needs: 'moves',
    cause: "It changes how much a move prefers the server's own cell of the deployment.",
  },
  {
    names: { hint: '_nova_check_type' },
    from: '17.0.0',
    ...being('rebuild'),
    cause: 'The scheduler takes the boot for a rebuild, and skips Placement and most filters.',
  },

  // The scheduler.
  {
    names: { option: 'scheduler.driver' },
    until: '23.0.0',
    ...unless('filter_scheduler'),
    cause: 'Another scheduler chooses the hosts.',
  },
  {
    names: { option: 'scheduler.host_manager' },
    until: '18.0.0',
    ...unless('host_manager'),
    cause: 'The scheduler counts hosts as bare metal.',
  },
  {
    names: { option: 'filter_scheduler.use_baremetal_filters' },
    until: '18.0.0',
    ...IF_ON,
    cause: 'The scheduler runs another list of filters.',
  },
  {
    names: { option: 'cells.enable' },
    until: '20.0.0',
    ...IF_ON,
    cause: 'A further scheduler chooses a cell of the deployment first.',
  },
  {
    names: { hint: 'target_cell different_cell' },
    until: '20.0.0',
    needs: 'cells.enable',
    cause: 'That scheduler chooses the cell by it.',
  },
  { names: { option: 'DEFAULT.default_schedule_zone' }, cause: 'A boot that names no zone is kept to that one.' },
  { names: { option: 'cinder.cross_az_attach' }, ...IF_OFF, cause: 'A server is kept to the zone of its volumes.' },
  {
    names: { option: 'scheduler.query_placement_for_image_type_support' },
    from: '20.0.0',
    ...IF_ON,
    cause: "Nova needs a host that supports the image's format.",
  },
  {
    names: { option: 'compute.image_type_exclude_list' },
    from: '23.0.0',
    needs: 'scheduler.query_placement_for_image_type_support',
    cause: 'The host gets no server with an image of those formats.',
  },
  {
    names: { option: 'scheduler.image_metadata_prefilter' },
    from: '21.0.0',
    ...IF_ON,
    cause: "Nova needs a host with the traits of the image's devices.",
  },
  {
    names: { option: 'scheduler.query_placement_for_routed_network_aggregates' },
    from: '23.0.0',
    ...IF_ON,
    cause: "Nova needs a host on the segments of the server's networks.",
  },
  {
    names: { option: 'filter_scheduler.pci_in_placement' },
    from: '27.0.0',
    ...IF_ON,
    cause: 'The scheduler claims PCI devices in Placement.',
  },

  // What a host offers.
  {
    names: { option: 'pci.report_in_placement' },
    from: '26.0.0',
    ...IF_ON,
    cause: 'A host reports its PCI devices to Placement.',
  },
  {
    names: { option: 'pci.device_spec pci.passthrough_whitelist' },
    from: '2013.2',
    cause: "It chooses a host's devices. Give those as the host's `pci_devices`.",
  },
  {
    names: { option: 'pci.alias.numa_policy' },
    from: '17.0.0',
    ...unless('legacy'),
    cause: "Nova ties the guest's cells to those of the alias's devices by that policy.",
  },
  {
    names: { option: 'pci.alias.resource_class pci.alias.traits' },
    from: '27.0.0',
    needs: 'filter_scheduler.pci_in_placement',
    cause: 'Nova asks Placement for the devices by that class or those traits.',
  },
  {
    names: { option: 'pci.alias.live_migratable' },
    from: '31.0.0',
    cause: 'Nova chooses devices by it, and it decides whether their server may migrate live.',
  },
  {
    names: { option: 'on_one_host.*' },
    cause: 'The file of a single host sets it, and a scenario has one value of it for all hosts.',
  },
  {
    names: { option: 'DEFAULT.vcpu_pin_set' },
    cause: "It chooses the CPUs that a host offers. Give those as the host's `vcpus` and `numa`.",
  },
  {
    names: { option: 'compute.cpu_dedicated_set compute.cpu_shared_set' },
    from: '20.0.0',
    cause: "It chooses the CPUs that a host offers. Give those as the host's `vcpus` and `numa`.",
  },
  {
    names: { option: 'DEFAULT.reserved_huge_pages' },
    from: '14.0.0',
    cause: "Those pages are kept from guests. Leave them out of the host's `numa`.",
  },
  {
    names: { option: 'devices.enabled_vgpu_types' },
    from: '17.0.0',
    cause: "It adds to what a host offers. Give that as the host's `resources` and `traits`.",
  },
  {
    names: { option: 'libvirt.pmem_namespaces libvirt.num_memory_encrypted_guests' },
    from: '20.0.0',
    cause: "It adds to what a host offers. Give that as the host's `resources` and `traits`.",
  },
  {
    names: { option: 'compute.provider_config_location' },
    from: '22.0.0',
    cause: "It adds to what a host offers. Give that as the host's `resources` and `traits`.",
  },
  {
    names: { option: 'devices.enabled_mdev_types' },
    from: '24.0.0',
    cause: "It adds to what a host offers. Give that as the host's `resources` and `traits`.",
  },
  {
    names: { option: 'workarounds.reserve_disk_resource_for_image_cache' },
    from: '22.0.0',
    ...IF_ON,
    cause: 'A host reserves as much disk as its image cache takes.',
  },
  {
    names: { option: 'DEFAULT.compute_driver' },
    when: 'not the libvirt or the fake driver',
    sets: (value) => !/libvirt|fake/i.test(value),
    cause: 'That driver reports and claims resources in its own way.',
  },

  // How long a server holds its resources, and where it may move.
  {
    names: { option: 'DEFAULT.reclaim_instance_interval' },
    ...IF_POSITIVE,
    cause: 'A deleted server keeps its resources until it is reclaimed.',
  },
  {
    names: { option: 'DEFAULT.instance_build_timeout' },
    ...IF_POSITIVE,
    cause: 'A build that takes longer is put in ERROR.',
  },
  {
    names: { option: 'DEFAULT.shelved_offload_time' },
    needs: 'moves',
    ...unless('0'),
    cause: 'A shelved server stays on its host for that long.',
  },
  {
    names: { option: 'DEFAULT.resize_confirm_window' },
    needs: 'moves',
    ...IF_POSITIVE,
    cause: 'A host confirms a resize by itself, which frees the source.',
  },
  {
    names: { option: 'workarounds.skip_cpu_compare_on_dest workarounds.skip_hypervisor_version_check_on_lm' },
    from: '26.0.0',
    needs: 'moves',
    ...IF_ON,
    cause: 'A live migration accepts a host that it would otherwise refuse.',
  },

  // Admission.
  {
    names: { option: 'DEFAULT.max_local_block_devices' },
    when: '0, 1 or 2',
    sets: (value) => ['0', '1', '2'].includes(value),
    cause: 'The API refuses a server with more local disks than that.',
  },
  {
    names: { option: 'quota.driver' },
    ...unless('nova.quota.DbQuotaDriver'),
    cause: 'Quotas come from Keystone, or are not enforced.',
  },
  {
    names: { option: 'quota.unified_limits_resource_list quota.unified_limits_resource_strategy' },
    from: '25.0.0',
    needs: 'quota.driver',
    cause: "It changes what Keystone's limits cover.",
  },
  {
    names: { option: 'workarounds.unified_limits_count_pcpu_as_vcpu' },
    from: '25.0.0',
    needs: 'quota.driver',
    ...IF_ON,
    cause: "Keystone's limit on VCPU covers pinned CPUs too.",
  },
  {
    names: { option: 'quota.count_usage_from_placement' },
    from: '20.0.0',
    ...IF_ON,
    cause: 'Cores and memory are counted from allocations, so a server that has none is not counted.',
  },
  {
    names: { option: 'quota.max_age quota.until_refresh' },
    until: '16.0.0',
    ...IF_POSITIVE,
    cause: "A project's recorded usage is counted afresh now and then.",
  },
  {
    names: { option: 'quota.reservation_expire' },
    until: '16.0.0',
    ...unless('86400'),
    cause: 'A reservation that was left behind is freed after that long.',
  },
];

export const namesIn = (row: UnmodelledRow, kind: Kind): string[] => row.names[kind]?.split(/\s+/) ?? [];

/** Before a colon, `*` is the suffix of a request group. */
const sourceOf = (name: string): string =>
  name.replaceAll('.', '\\.').replace('*:', '[\\w-]{0,64}:').replace('*', '.*');

const PATTERNS = new Map(
  KINDS.map((kind) => [
    kind,
    UNMODELLED.filter((row) => row.names[kind]).map((row) => ({
      row,
      pattern: new RegExp(`^(${namesIn(row, kind).map(sourceOf).join('|')})$`),
    })),
  ]),
);

/** The rows that have this name, whatever their versions and conditions. */
export const rowsNaming = (kind: Kind, name: string): UnmodelledRow[] =>
  (PATTERNS.get(kind) ?? []).flatMap(({ row, pattern }) => (pattern.test(name) ? row : []));
