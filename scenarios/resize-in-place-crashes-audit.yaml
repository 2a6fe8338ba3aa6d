# An audit during a resize within one host counts the new CPUs twice, and crashes.
# It applies the context to the server, and then adds the same context for the migration.
# Quirk: audit_counts_foreign_cells
release: "2025.1"
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter] }
  DEFAULT: { allow_resize_to_same_host: true }
hosts:
  - name: h1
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
  larger:
    vcpus: 2
    memory_mb: 2048
    root_gb: 10
    extra_specs: { "hw:cpu_policy": dedicated }
servers:
  - { name: a, flavor: pinned, host: h1 }
steps:
  - parallel:
      - { resize: a, flavor: larger }
      - { audit: h1 }
expect: [usage-tracked]
