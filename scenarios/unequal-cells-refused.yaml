# A guest with cells of one and two CPUs is refused by a host that fits it.
# The fit remembers that a pair has failed, and takes another pair for that one.
# Quirk: fit_confuses_guest_cells
release: "2025.1"
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter] }
hosts:
  - name: h1
    vcpus: 0
    memory_mb: 12288
    disk_gb: 200
    numa:
      - { dedicated: 1, shared: 0, memory_mb: 4096 }
      - { dedicated: 2, shared: 0, memory_mb: 4096 }
      - { dedicated: 1, shared: 0, memory_mb: 4096 }
flavors:
  uneven:
    vcpus: 3
    memory_mb: 1024
    root_gb: 10
    extra_specs:
      "hw:cpu_policy": "dedicated"
      "hw:numa_nodes": "2"
      "hw:numa_cpus.0": "0"
      "hw:numa_cpus.1": "1-2"
      "hw:numa_mem.0": "512"
      "hw:numa_mem.1": "512"
steps:
  - { boot: a, flavor: uneven }
expect: [no-needless-failure]
