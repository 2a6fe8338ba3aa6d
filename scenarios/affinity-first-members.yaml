# With no late check, a new affinity group starts out on two hosts.
# Neither boot has a placed peer to follow, and host_subset_size lets each take either host.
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
