# A healthy host is charged with a failed build because two servers wanted one cell.
# Placement has room for both, and nothing holds a cell between the filter and the claim.
# Quirk: failed_claim_counts_as_failed_build
release: "2025.1"
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter] }
hosts:
  - name: h1
    vcpus: 0
    memory_mb: 16384
    disk_gb: 200
    numa:
      - { dedicated: 3, shared: 0, memory_mb: 8192 }
      - { dedicated: 1, shared: 0, memory_mb: 8192 }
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
steps:
  - { boot: p, flavor: pinned, burst: 2 }
expect: [host-blame]
