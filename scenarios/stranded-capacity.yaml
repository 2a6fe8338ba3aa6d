# A server in ERROR fills a host on which it holds nothing.
# Each host has room for one server, and fails its first. Only the host named clean gets rid of the failed guest.
# With --quirk error_servers=count, c is refused by an empty host. With ignore, d overcommits the host that still
# holds b. With release_when_clean, neither happens.
release: grizzly
config:
  scheduler: { max_attempts: 1 }
  DEFAULT: { ram_allocation_ratio: 1 }
hosts:
  - { name: clean, vcpus: 8, memory_mb: 2560, disk_gb: 200, availability_zone: east, spawn: fail }
  - { name: dirty, vcpus: 8, memory_mb: 2560, disk_gb: 200, availability_zone: west, spawn: fail_dirty }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - { boot: a, flavor: small, availability_zone: east }
  - { boot: b, flavor: small, availability_zone: west }
  - repair: clean
  - repair: dirty
  - audit: clean
  - audit: dirty
  - { boot: c, flavor: small, availability_zone: east }
  - { boot: d, flavor: small, availability_zone: west }
expect: [no-stranded-capacity]
