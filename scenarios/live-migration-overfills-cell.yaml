# A live migration packs its guest into a cell that is full.
# The filter has passed the host for its other cell, but the claim gets no limits.
# Quirk: live_claim_gets_no_limits
# Report: https://bugs.launchpad.net/nova/+bug/2153425
release: "2025.1"
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter] }
  compute: { packing_host_numa_cells_allocation_strategy: true }
hosts:
  - name: h1
    vcpus: 2
    memory_mb: 4096
    disk_gb: 200
    numa:
      - { dedicated: 0, shared: 2, memory_mb: 4096 }
  - name: h2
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
servers:
  - { name: a, flavor: one-cell, host: h1 }
  - { name: b, flavor: one-cell, host: h2 }
steps:
  - { live_migrate: a }
expect: [capacity]
