# Pinned servers collide on the same alternates, and one fails beside a host that fits it.
# Each host has room for all three in Placement, and a cell for only one.
release: "2025.1"
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter] }
  scheduler: { max_attempts: 2 }
hosts:
  - name: h1
    vcpus: 0
    memory_mb: 32768
    disk_gb: 200
    numa:
      - { dedicated: 3, shared: 0, memory_mb: 8192 }
      - { dedicated: 1, shared: 0, memory_mb: 8192 }
      - { dedicated: 1, shared: 0, memory_mb: 8192 }
      - { dedicated: 1, shared: 0, memory_mb: 8192 }
  - name: h2
    vcpus: 0
    memory_mb: 24576
    disk_gb: 200
    numa:
      - { dedicated: 3, shared: 0, memory_mb: 6144 }
      - { dedicated: 1, shared: 0, memory_mb: 6144 }
      - { dedicated: 1, shared: 0, memory_mb: 6144 }
      - { dedicated: 1, shared: 0, memory_mb: 6144 }
  - name: h3
    vcpus: 0
    memory_mb: 16384
    disk_gb: 200
    numa:
      - { dedicated: 3, shared: 0, memory_mb: 4096 }
      - { dedicated: 1, shared: 0, memory_mb: 4096 }
      - { dedicated: 1, shared: 0, memory_mb: 4096 }
      - { dedicated: 1, shared: 0, memory_mb: 4096 }
flavors:
  pinned:
    vcpus: 2
    memory_mb: 1024
    root_gb: 10
    extra_specs: { "hw:cpu_policy": dedicated }
steps:
  - { boot: p, flavor: pinned, burst: 3 }
expect: [host-blame, no-needless-failure]
