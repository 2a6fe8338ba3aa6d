# A build that finds its server deleted gives up its room while the guest still runs.
# Until the delete reaches the host, b can be built beside that guest. The window is narrow, so b is forced onto the
# host, where grizzly retries it, and messages are slow. Mitaka and zed leave the guest behind too.
release: grizzly
quirks: { forced_host_limits: always, exhausted_retries_stay_in_build: false } # neither is the subject here
config: { scheduler: { max_attempts: 10 } }
latency: { rpc: 1s, database: 1ms, spawn: 1s }
hosts:
  - { name: h1, vcpus: 8, memory_mb: 2560, disk_gb: 200, ram_allocation_ratio: 1 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - parallel:
      - { boot: a, flavor: small }
      - { delete: a }
      - { boot: b, flavor: small, availability_zone: "nova:h1" }
expect: [capacity]
