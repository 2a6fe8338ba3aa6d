# The host that fails every build is always chosen first.
# Only free RAM is weighed, and failures leave no mark. Retries are off here, so each
# wasted first choice shows as an ERROR beside an idle, healthy host.
release: grizzly
config: { scheduler: { max_attempts: 1 } }
hosts:
  - { name: h1, vcpus: 8, memory_mb: 65536, disk_gb: 200, spawn: fail }
  - { name: h2, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - { boot: a, flavor: small }
  - audit: h1
  - { boot: b, flavor: small }
  - audit: h1
  - { boot: c, flavor: small }
expect: [no-needless-failure]
