# Three soft anti-affinity servers on unequal hosts. The operator's guide simulates it.

config: { scheduler: { workers: 8 }, filter_scheduler: { soft_anti_affinity_weight_multiplier: 100 } }
hosts:
  - { name: h-1, vcpus: 64, memory_mb: 131072, disk_gb: 2000 }
  - { name: h-2, vcpus: 32, memory_mb: 65536, disk_gb: 1000 }
  - { name: h-3, vcpus: 16, memory_mb: 32768, disk_gb: 500 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
groups: { web: { policy: soft-anti-affinity } }
steps:
  - { boot: control, flavor: small, group: web, burst: 3 }
