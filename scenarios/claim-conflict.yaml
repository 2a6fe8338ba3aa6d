# Two workers give away the same last slot, and the compute refuses one claim.
# Neither worker learns what the other has consumed. Retries are off here, so the loser fails although h2 is free.
# With --set scheduler.max_attempts=3 it moves there.
release: mitaka
config: { scheduler: { workers: 2, max_attempts: 1 } }
hosts:
  - { name: h1, vcpus: 8, memory_mb: 3584, disk_gb: 200, ram_allocation_ratio: 1 }
  - { name: h2, vcpus: 8, memory_mb: 2560, disk_gb: 200, ram_allocation_ratio: 1 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - parallel:
      - { boot: a, flavor: small }
      - { boot: b, flavor: small }
expect: [no-needless-failure]
