# A server keeps the page size of a host that failed it, and its alternate refuses it.
# The filter has passed the alternate for any large page.
# Quirk: page_size_settles_early
release: "2025.1"
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter] }
hosts:
  - name: h1
    vcpus: 2
    memory_mb: 8192
    disk_gb: 200
    spawn: fail
    numa:
      - { dedicated: 0, shared: 2, memory_mb: 8192, pages_1g: 2 }
  - name: h2
    vcpus: 2
    memory_mb: 4096
    disk_gb: 200
    numa:
      - { dedicated: 0, shared: 2, memory_mb: 4096, pages_2m: 1024 }
flavors:
  huge:
    vcpus: 2
    memory_mb: 1024
    root_gb: 10
    extra_specs: { "hw:mem_page_size": large }
steps:
  - { boot: a, flavor: huge }
expect: [fault-names-cause, host-blame, no-needless-failure]
