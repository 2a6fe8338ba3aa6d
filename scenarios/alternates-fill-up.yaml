# The alternate fills up before the reschedule, and the server stays in BUILD.
# Alternates are not reserved, so b can take h2 while a is failing on h1. From Queens until Train that left a with no
# fault and no ERROR.
# Report: https://bugs.launchpad.net/nova/+bug/1837955
quirks: { exhausted_retries_stay_in_build: true }
hosts:
  - { name: h1, vcpus: 1, memory_mb: 65536, disk_gb: 200, cpu_allocation_ratio: 1, spawn: fail }
  - { name: h2, vcpus: 1, memory_mb: 16384, disk_gb: 200, cpu_allocation_ratio: 1 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - parallel:
      - { boot: a, flavor: small }
      - { boot: b, flavor: small, availability_zone: "nova:h2" }
expect: [no-stuck-build]
