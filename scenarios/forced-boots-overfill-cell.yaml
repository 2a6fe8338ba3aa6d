# Packing puts forced boots on one cell, however full it is.
# A forced boot skips the filter, so its claim gets no limits.
# Quirk: cell_claim_needs_filter
release: "2025.1"
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter] }
  compute: { packing_host_numa_cells_allocation_strategy: true }
hosts:
  - name: h1
    vcpus: 4
    memory_mb: 8192
    disk_gb: 200
    cpu_allocation_ratio: 1
    numa:
      - { dedicated: 0, shared: 2, memory_mb: 4096 }
      - { dedicated: 0, shared: 2, memory_mb: 4096 }
flavors:
  one-cell:
    vcpus: 2
    memory_mb: 1024
    root_gb: 10
    extra_specs: { "hw:numa_nodes": "1" }
steps:
  - { boot: a, flavor: one-cell, availability_zone: "nova:h1" }
  - { boot: b, flavor: one-cell, availability_zone: "nova:h1" }
expect: [capacity]
