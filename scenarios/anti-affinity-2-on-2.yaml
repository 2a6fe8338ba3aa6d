# Two anti-affinity members race for two hosts, and the policy holds.
# The late check keeps them apart, but racers can reject each other: `outcomes` lists the ways to end, and --property
# no-needless-failure shows a server lost beside a free host. Real Nova 26.2.2 does this too.
scheduler_cache: cold
hosts:
  - { name: h1, vcpus: 8, memory_mb: 16384, disk_gb: 200, cpu_allocation_ratio: 1, ram_allocation_ratio: 1 }
  - { name: h2, vcpus: 6, memory_mb: 12288, disk_gb: 160, cpu_allocation_ratio: 1, ram_allocation_ratio: 1 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
groups: { g: { policy: anti-affinity } }
steps:
  - parallel:
      - { boot: a, flavor: small, group: g }
      - { boot: b, flavor: small, group: g }
expect: []
