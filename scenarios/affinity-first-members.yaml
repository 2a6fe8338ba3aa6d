# With no late check, the first two members of an affinity group land apart.
# Each request sees an empty group and picks at random among the best two hosts.
# Report: https://bugs.launchpad.net/nova/+bug/1423648
config:
  filter_scheduler: { host_subset_size: 2 }
  workarounds: { disable_group_policy_check_upcall: true }
hosts:
  - { name: h, count: 2, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
groups: { db: { policy: affinity } }
steps:
  - { boot: node, flavor: small, group: db, burst: 2 }
expect: [affinity]
