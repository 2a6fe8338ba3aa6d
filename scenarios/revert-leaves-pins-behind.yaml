# An audit of a revert's destination counts the server on the CPUs of its source, and crashes.
# The destination has saved the old pins while the row still names it.
# Quirk: dropped_claim_keeps_cells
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
  - { name: b, flavor: pinned, host: h2 }
steps:
  - { migrate: a }
  - parallel:
      - { revert: a }
      - { audit: h2 }
expect: [pins-exclusive, usage-tracked]
