# The quota recheck turns a server away, but Placement still holds its room.
# Two boots pass the first count with room for one. The recheck fails one or both, after Placement has allocated for
# them.
config: { quota: { instances: 1 } }
hosts:
  - { name: h1, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - parallel:
      - { boot: a, flavor: small }
      - { boot: b, flavor: small }
expect: [no-leaked-allocation]
