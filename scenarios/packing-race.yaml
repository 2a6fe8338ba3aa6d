# Filling hosts first makes the schedulers collide on each last slot.
# A boot can lose on each nearly full host in turn, and give up without trying the empty one.
# Report: https://specs.openstack.org/openstack/nova-specs/specs/abandoned/parallel-scheduler.html
release: mitaka
config:
  scheduler: { workers: 2 }
  filter_scheduler: { ram_weight_multiplier: -1, weight_classes: [RAMWeigher] }
hosts:
  - { name: tight, count: 3, vcpus: 8, memory_mb: 2560, disk_gb: 200, ram_allocation_ratio: 1 }
  - { name: empty, vcpus: 8, memory_mb: 16384, disk_gb: 200, ram_allocation_ratio: 1 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - { boot: node, flavor: small, burst: 4 }
expect: [no-needless-failure]
