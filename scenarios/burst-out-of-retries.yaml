# A burst of plain boots uses up its retries on claim conflicts.
# Reported with 100 boots on 64 hosts. Here four boots meet four hosts of one slot each, and one loses three rounds
# running. The reported remedy is max_attempts = 10.
# Report: https://bugs.launchpad.net/bugs/1563664
release: mitaka
config: { scheduler: { workers: 4 } }
hosts:
  - { name: h, count: 4, vcpus: 8, memory_mb: 2560, disk_gb: 200, ram_allocation_ratio: 1 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - { boot: node, flavor: small, burst: 4 }
expect: [no-needless-failure]
