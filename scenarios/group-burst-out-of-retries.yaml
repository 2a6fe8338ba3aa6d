# An anti-affinity burst uses up its retries while a host stays empty.
# All four requests can get the same host and the same two alternates. The reported remedy is a higher max_attempts.
# Report: https://github.com/openstack/charm-nova-cloud-controller/commit/cdaa255120e1feafcde91614f70e85c92024d91b
hosts:
  - { name: h, count: 4, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
groups: { web: { policy: anti-affinity } }
steps:
  - { boot: node, flavor: small, group: web, burst: 4 }
expect: [no-needless-failure]
