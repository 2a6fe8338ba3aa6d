# A delete that has read its server before a live migration frees another server's CPUs.
# It carries the pins of the source to the destination, whose next boot is then pinned beside that other server.
# The same requests also have the race of live-migration-loses-pins, which a search can find first.
# Quirk: saves_rewrite_cells
release: "2025.1"
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter] }
hosts:
  - name: h1
    vcpus: 0
    memory_mb: 4096
    disk_gb: 200
    numa:
      - { dedicated: 2, shared: 0, memory_mb: 4096 }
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
  - parallel:
      - { live_migrate: a }
      - { delete: a }
      - { audit: h2 }
  - { boot: c, flavor: pinned, availability_zone: "nova:h2" }
expect: [capacity, guests-accounted, host-blame, no-leaked-allocation, pins-exclusive, single-guest, usage-tracked]
