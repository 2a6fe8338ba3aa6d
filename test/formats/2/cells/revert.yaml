name: revert
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter] }
hosts:
  - { name: h1, vcpus: 0, memory_mb: 4096, disk_gb: 100, numa: [{ dedicated: 4, shared: 0, memory_mb: 4096 }] }
  - { name: h2, vcpus: 0, memory_mb: 4096, disk_gb: 100, numa: [{ dedicated: 2, shared: 0, memory_mb: 4096 }] }
flavors:
  pinned: { vcpus: 2, memory_mb: 1024, root_gb: 10, extra_specs: { "hw:cpu_policy": dedicated } }
servers:
  - { name: a, flavor: pinned, host: h1 }
steps:
  - { migrate: a }
  - parallel: [{ revert: a }, { audit: h1 }, { boot: b, flavor: pinned, availability_zone: "nova:h1" }]
