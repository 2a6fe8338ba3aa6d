# A pinned server holds VCPU in Placement, which then shows its CPUs as free.
# One boot has the last PCPU but has not reached the host, so the cells look free. The scheduler's second query finds
# the host for the other boot, which overtakes the first.
# Quirk: fallback_query_claims_vcpu
release: "2025.1"
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter] }
hosts:
  - name: h1
    vcpus: 2
    memory_mb: 8192
    disk_gb: 200
    numa:
      - { dedicated: 2, shared: 2, memory_mb: 8192 }
flavors:
  pinned:
    vcpus: 2
    memory_mb: 1024
    root_gb: 10
    extra_specs: { "hw:cpu_policy": dedicated }
steps:
  - { boot: p, flavor: pinned, burst: 2 }
expect: [guests-accounted, host-blame]
