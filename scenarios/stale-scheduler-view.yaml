# The scheduler ignores freed room until the host's next audit.
# The tracker's writes keep the old timestamp, so the scheduler trusts its own figures and refuses b on an empty host.
# Report: https://bugs.launchpad.net/nova/+bug/1194900
release: grizzly
hosts:
  - { name: h1, vcpus: 8, memory_mb: 2560, disk_gb: 200, ram_allocation_ratio: 1 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - { boot: a, flavor: small }
  - delete: a
  - { boot: b, flavor: small }
expect: [no-needless-failure]
