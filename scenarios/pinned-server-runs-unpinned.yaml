# Without the NUMA filter, a pinned server runs unpinned on a host that has no cells.
# The scheduler's second query offers that host, and its claim drops the topology.
# Quirk: cell_claim_needs_filter
release: "2025.1"
hosts:
  - name: h1
    vcpus: 0
    memory_mb: 4096
    disk_gb: 200
    numa:
      - { dedicated: 2, shared: 0, memory_mb: 4096 }
  - { name: h2, vcpus: 8, memory_mb: 8192, disk_gb: 200 }
flavors:
  pinned:
    vcpus: 2
    memory_mb: 1024
    root_gb: 10
    extra_specs: { "hw:cpu_policy": dedicated }
steps:
  - { boot: a, flavor: pinned }
expect: [capacity]
