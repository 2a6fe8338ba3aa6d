# Among equally good hosts, only the first few are ever chosen.
# No property is violated, so use `outcomes`: the server never lands on h-4. With --set
# filter_scheduler.shuffle_best_same_weighed_hosts=true it can.
# Report: https://github.com/bloomberg/chef-bcpc/pull/2247
config: { filter_scheduler: { host_subset_size: 3 } }
hosts:
  - { name: h, count: 4, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
  - { name: smaller, vcpus: 8, memory_mb: 12288, disk_gb: 200 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - { boot: a, flavor: small }
expect: []
