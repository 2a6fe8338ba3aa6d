# A conductor restart strands a build that already holds an allocation.
# Until Ussuri, deleting that server leaked the allocation and b found no host. Zed frees it, so what remains is the
# server stuck in BUILD until it is deleted.
# A host saves through the conductor, so a later restart can cut such a call off. The host then counts a failed build,
# and if the call was the save of ACTIVE, the guest runs on without an allocation and b is put beside it.
# Report: https://bugs.launchpad.net/nova/+bug/1859496
hosts:
  - { name: h1, vcpus: 1, memory_mb: 16384, disk_gb: 200, cpu_allocation_ratio: 1 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - parallel:
      - { boot: a, flavor: small }
      - { restart: conductor }
  - delete: a
  - { boot: b, flavor: small }
expect: [capacity, host-blame, no-stuck-build, no-leaked-allocation, guests-accounted]
