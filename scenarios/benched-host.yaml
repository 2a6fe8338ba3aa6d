# One failed build benches a healthy host, and outweighs soft anti-affinity.
# Only a success clears the count, and h1 gets no chance of one. The reported remedy is --set
# filter_scheduler.build_failure_weight_multiplier=0.
# Report: https://bugs.launchpad.net/bugs/1818239
config: { scheduler: { max_attempts: 1 } }
hosts:
  - { name: h1, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
  - { name: h2, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
groups: { web: { policy: soft-anti-affinity } }
steps:
  - break: h1
  - { boot: bad-image, flavor: small }
  - repair: h1
  - audit: h1
  - { boot: a, flavor: small, group: web }
  - { boot: b, flavor: small, group: web }
expect: [soft-policy-honoured]
