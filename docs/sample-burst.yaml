# Terraform boots 30 anti-affinity servers on 40 empty hosts. The operator's guide simulates it.

config:
  quota: { instances: -1, cores: -1, ram: -1, server_group_members: -1 }
hosts:
  - { name: cmp, count: 40, vcpus: 32, memory_mb: 131072, disk_gb: 1000 }
flavors:
  m1.small: { vcpus: 1, memory_mb: 2048, root_gb: 20 }
groups:
  new: { policy: anti-affinity }
steps:
  - { boot: app, flavor: m1.small, group: new, burst: 30, parallelism: 10 }
