# A pinned server stays MIGRATING when the destination of its live migration goes down.
# The rollback asks that host to drop its claim, and ends when the call times out.
# Quirk: live_rollback_needs_destination
release: "2025.1"
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter] }
hosts:
  - name: h1
    vcpus: 0
    memory_mb: 8192
    disk_gb: 200
    numa:
      - { dedicated: 4, shared: 0, memory_mb: 8192 }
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
      - { down: h2 }
expect: [no-leaked-allocation, no-stuck-build]
