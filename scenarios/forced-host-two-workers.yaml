# Whether a full host takes a forced boot depends on which worker hears of it.
# As forced-host-limits, with no restart: only the worker that placed a remembers the limits of h1.
release: mitaka
config:
  scheduler: { workers: 2 }
  filter_scheduler: { enabled_filters: [RetryFilter, AvailabilityZoneFilter, RamFilter, CoreFilter, ComputeFilter] }
hosts:
  - { name: h1, vcpus: 1, memory_mb: 16384, disk_gb: 200, cpu_allocation_ratio: 1 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - { boot: a, flavor: small }
  - { boot: b, flavor: small, availability_zone: "nova:h1" }
  - { boot: c, flavor: small, availability_zone: "nova:h1" }
expect: [capacity, forced-host-consistent]
