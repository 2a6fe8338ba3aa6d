# A healthy host is charged with a failed build for enforcing anti-affinity.
# Both members pick the larger host, whose late check turns one away. That counts as a failure, so the host then
# weighs less than any other. Nova did this from 18.0.0 to 26.2.0.
# Report: https://bugs.launchpad.net/nova/+bug/1996732
quirks: { late_check_counts_as_failed_build: true }
hosts:
  - { name: h1, vcpus: 32, memory_mb: 65536, disk_gb: 800 }
  - { name: h2, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
groups: { web: { policy: anti-affinity } }
steps:
  - parallel:
      - { boot: a, flavor: small, group: web }
      - { boot: b, flavor: small, group: web }
  - audit: h1
  - { boot: c, flavor: small }
expect: [host-blame]
