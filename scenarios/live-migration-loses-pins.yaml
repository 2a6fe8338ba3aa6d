# An audit at the end of a live migration frees the guest's CPUs for the next boot.
# The destination has dropped the context that held them, and has not saved its name yet.
# Quirk: live_migration_ends_outside_lock
release: "2025.1"
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter] }
hosts:
  - name: h1
    vcpus: 0
    memory_mb: 4096
    disk_gb: 200
    numa:
      - { dedicated: 2, shared: 0, memory_mb: 4096 }
  - name: h2
    vcpus: 0
    memory_mb: 8192
    disk_gb: 200
    numa:
      - { dedicated: 4, shared: 0, memory_mb: 8192 }
flavors:
  pinned:
    vcpus: 2
    memory_mb: 1024
    root_gb: 10
    extra_specs: { "hw:cpu_policy": dedicated }
servers:
  - { name: a, flavor: pinned, host: h1 }
steps:
  - parallel:
      - { live_migrate: a }
      - { audit: h2 }
  - { boot: b, flavor: pinned, availability_zone: "nova:h2" }
expect: [pins-exclusive]
