name: every-key
release: zed
scheduler_cache: warm
quirks:
  scheduler_fault_hides_driver_error: true
  error_servers: count
  late_check_counts_as_failed_build: true
config:
  DEFAULT: { cpu_allocation_ratio: 4, max_concurrent_builds: 2 }
  scheduler: { max_attempts: 3, workers: 2 }
  filter_scheduler: { host_subset_size: 2, ram_weight_multiplier: 2 }
  compute: { consecutive_build_service_disable_threshold: 5 }
  workarounds: { disable_group_policy_check_upcall: false }
  quota: { instances: 20, recheck_quota: true }
hosts:
  - name: big
    vcpus: 32
    memory_mb: 65536
    disk_gb: 1000
    cpu_allocation_ratio: 2
    ram_allocation_ratio: 1.5
    disk_allocation_ratio: 1
    reserved_host_memory_mb: 1024
    reserved_host_disk_mb: 2048
    reserved_host_cpus: 1
    availability_zone: east
    disabled: false
    up: true
    spawn: ok
    supported_instances: [[x86_64, kvm, hvm]]
    hypervisor_type: QEMU
    hypervisor_version: 7002000
    cpu_info: { vendor: Intel, features: [avx2], topology: { cores: 16 } }
  - { name: edge, count: 2, vcpus: 4, memory_mb: 8192, disk_gb: 100 }
aggregates:
  fast: { hosts: [big], metadata: { nvme: "true" } }
flavors:
  small: { vcpus: 1, memory_mb: 2048, root_gb: 20 }
  large: { vcpus: 4, memory_mb: 8192, root_gb: 40, ephemeral_gb: 10, swap: 512, extra_specs: { "hw:cpu_policy": shared } }
groups:
  web: { policy: anti-affinity, max_server_per_host: 2 }
servers:
  - { name: old, flavor: small, host: edge-1, group: web, project_id: alpha }
steps:
  - { boot: web, burst: 2, flavor: small, group: web }
  - boot: db
    count: 2
    flavor: large
    availability_zone: east
    project_id: beta
    image_properties: { hw_architecture: x86_64 }
    scheduler_hints: { different_host: [old] }
  - parallel:
      - delete: old
      - audit: edge-1
  - disable: edge-2
  - enable: edge-2
  - break: big
  - repair: big
  - restart: scheduler
faults: { spawn_failures: 1, restarts: 1, lost_messages: 1, timeouts: 1, audits: 1 }
latency:
  rpc: { min: 1ms, mean: 4ms }
  database: 2ms
  placement: 15ms
  spawn: 5s
plugins: [./plugin.mjs]
expect: [host-blame]
