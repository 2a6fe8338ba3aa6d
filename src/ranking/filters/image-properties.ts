function prefixed(prefix: string, names: string): string[] {
  return names.split(/\s+/).map((name) => prefix + name);
}

/** The image properties with a single value that Nova defines. It drops any other. */
const DEFINED = new Set([
  ...prefixed(
    'hw_',
    `architecture auto_disk_config boot_menu cdrom_bus cpu_cores cpu_max_cores cpu_max_sockets cpu_max_threads
    cpu_policy cpu_realtime_mask cpu_sockets cpu_thread_policy cpu_threads device_id disk_bus disk_type
    emulation_architecture ephemeral_encryption ephemeral_encryption_format firmware_type floppy_bus input_bus
    ipxe_boot locked_memory machine_type mem_encryption mem_page_size numa_nodes pci_numa_affinity_policy pmu
    pointer_model qemu_guest_agent rescue_bus rescue_device rng_model scsi_model serial_port_count time_hpet
    tpm_model tpm_version video_model video_ram vif_model vif_multiqueue_enabled viommu_model vm_mode
    watchdog_action`,
  ),
  ...prefixed(
    'img_',
    `bdm_v2 bittorrent cache_in_nova compression_level config_drive hide_hypervisor_id hv_requested_version hv_type
    linked_clone owner_id root_device_name signature signature_certificate_uuid signature_hash_method
    signature_key_type use_agent version`,
  ),
  ...prefixed(
    'os_',
    `admin_user command_line distro require_quiesce secure_boot skip_agent_inject_files_at_boot
    skip_agent_inject_ssh type`,
  ),
]);

const OLD_NAMES = new Map([
  ['architecture', 'hw_architecture'],
  ['hypervisor_type', 'img_hv_type'],
  ['hypervisor_version_requires', 'img_hv_requested_version'],
  ['vm_mode', 'hw_vm_mode'],
]);

/** The properties whose values ignore case, each with its aliases. */
const ALIASES = new Map<string, ReadonlyMap<string, string>>([
  [
    'hw_architecture',
    new Map([
      ['amd64', 'x86_64'],
      ...['i386', 'i486', 'i586', 'x86_32', 'x86_32p'].map((alias) => [alias, 'i686'] as const),
    ]),
  ],
  ['img_hv_type', new Map([['xapi', 'xen']])],
  ['hw_vm_mode', new Map(Object.entries({ pv: 'xen', hv: 'hvm', baremetal: 'hvm' }))],
  ['os_type', new Map()],
]);

export function canonicalValue(property: string, value: string): string {
  const aliases = ALIASES.get(property);
  if (!aliases) return value;
  const lowered = value.toLowerCase();
  return aliases.get(lowered) ?? lowered;
}

/** The properties that Nova keeps, under their current names. A current name wins over an old one. */
export function definedProperties(properties: Readonly<Record<string, string>>): ReadonlyMap<string, string> {
  const defined = new Map<string, string>();
  for (const [key, value] of Object.entries(properties)) {
    const name = OLD_NAMES.get(key) ?? key;
    const isOutranked = name !== key && Object.hasOwn(properties, name);
    if (DEFINED.has(name) && value !== '' && !isOutranked) defined.set(name, canonicalValue(name, value));
  }
  return defined;
}
