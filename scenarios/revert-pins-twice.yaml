# A revert, an audit and a boot leave two servers pinned to the same CPUs.
# The audit frees the CPUs of the returning server, and the boot takes them. From then on every audit of that host crashes.
# Quirk: revert_closes_migration_early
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
    memory_mb: 4096
    disk_gb: 200
    numa:
      - { dedicated: 2, shared: 0, memory_mb: 4096 }
flavors:
  pinned:
    vcpus: 2
    memory_mb: 1024
    root_gb: 10
    extra_specs: { "hw:cpu_policy": dedicated }
servers:
  - { name: a, flavor: pinned, host: h1 }
steps:
  - { migrate: a }
  - parallel:
      - { revert: a }
      - { audit: h1 }
      - { boot: b, flavor: pinned, availability_zone: "nova:h1" }
expect: [pins-exclusive, usage-tracked]
