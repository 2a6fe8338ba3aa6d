# An audit of the destination counts a migrating server on the CPUs that it had on its source.
# The row names the new host before it has the new pins. Another server has those CPUs here, so the audit crashes.
# Quirk: audit_counts_foreign_cells
# Report: https://bugs.launchpad.net/nova/+bug/1953359
release: victoria
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter] }
hosts:
  - name: h1
    vcpus: 0
    memory_mb: 8192
    disk_gb: 200
    numa:
      - { dedicated: 4, shared: 0, memory_mb: 8192 }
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
      - { migrate: a }
      - { audit: h2 }
expect: [pins-exclusive, usage-tracked]
