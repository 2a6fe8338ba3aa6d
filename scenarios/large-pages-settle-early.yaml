# A cell with 1 GB pages and too few CPUs hides the next cell, which has 2 MB pages.
# The first cell turns the request for large pages into one for 1 GB pages before it fails.
# Quirk: page_size_settles_early
release: "2025.1"
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter] }
  compute: { packing_host_numa_cells_allocation_strategy: true }
hosts:
  - name: h1
    vcpus: 0
    memory_mb: 8192
    disk_gb: 200
    numa:
      - { dedicated: 1, shared: 0, memory_mb: 4096, pages_1g: 2 }
      - { dedicated: 2, shared: 0, memory_mb: 4096, pages_2m: 1024 }
flavors:
  huge:
    vcpus: 2
    memory_mb: 1024
    root_gb: 10
    extra_specs: { "hw:cpu_policy": dedicated, "hw:mem_page_size": large }
steps:
  - { boot: a, flavor: huge }
expect: [no-needless-failure]
