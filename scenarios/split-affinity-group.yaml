# A hard affinity group ends up on two hosts, with the late check on.
# Three members boot at once. h1 weighs most but has room for one of them, so they start on different hosts, and the
# late check lets the group stay split.
hosts:
  - { name: h1, vcpus: 1, memory_mb: 65536, disk_gb: 800, cpu_allocation_ratio: 1 }
  - { name: h2, vcpus: 4, memory_mb: 10240, disk_gb: 120, cpu_allocation_ratio: 1 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
groups: { db: { policy: affinity } }
steps:
  - parallel:
      - { boot: a, flavor: small, group: db }
      - { boot: b, flavor: small, group: db }
      - { boot: c, flavor: small, group: db }
expect: [affinity]
