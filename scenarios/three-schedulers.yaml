# The top-ranked host has one slot, and each of three workers gives it away.
# With two attempts, the last boot can lose twice while two hosts stay empty. The reported remedy is more attempts and
# a larger host_subset_size.
# Report: https://github.com/crowbar/crowbar-openstack/pull/1624
release: mitaka
config: { scheduler: { workers: 3, max_attempts: 2 } }
hosts:
  - { name: best, vcpus: 8, memory_mb: 3584, disk_gb: 200, ram_allocation_ratio: 1 }
  - { name: h, count: 3, vcpus: 8, memory_mb: 2560, disk_gb: 200, ram_allocation_ratio: 1 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - { boot: node, flavor: small, burst: 3 }
expect: [no-needless-failure]
