# A full host refuses a forced boot, then accepts one after a scheduler restart.
# A forced boot skips the filters, so it is tested only against the limits that an earlier request left in the
# scheduler's memory.
# Report: https://bugs.launchpad.net/nova/+bug/1231963
release: mitaka
config:
  filter_scheduler: { enabled_filters: [RetryFilter, AvailabilityZoneFilter, RamFilter, CoreFilter, ComputeFilter] }
hosts:
  - { name: h1, vcpus: 1, memory_mb: 16384, disk_gb: 200, cpu_allocation_ratio: 1 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - { boot: a, flavor: small }
  - { boot: b, flavor: small, availability_zone: "nova:h1" }
  - restart: scheduler
  - { boot: c, flavor: small, availability_zone: "nova:h1" }
expect: [capacity, forced-host-consistent]
