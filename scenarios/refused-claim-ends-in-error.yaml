# A cold migration that loses its cell to another leaves a running server in ERROR.
# The destination finds no alternate, and handles its own refusal like a crash.
# Quirk: refused_claim_sets_error
release: "2025.1"
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter] }
  scheduler: { max_attempts: 1 }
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
      - { dedicated: 3, shared: 0, memory_mb: 4096 }
      - { dedicated: 1, shared: 0, memory_mb: 4096 }
flavors:
  pinned:
    vcpus: 2
    memory_mb: 1024
    root_gb: 10
    extra_specs: { "hw:cpu_policy": dedicated }
servers:
  - { name: a, flavor: pinned, host: h1 }
  - { name: b, flavor: pinned, host: h1 }
steps:
  - parallel:
      - { migrate: a }
      - { migrate: b }
expect: [refusal-harmless]
