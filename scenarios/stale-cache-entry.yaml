# A warm scheduler refuses a host because of a group member that was rescheduled away.
# The worker writes a member into its list for a host when it chooses that host. The build fails there and moves on,
# but the entry stays until the host's next sync, so the anti-affinity filter rejects the host.
release: zed
config:
  scheduler: { workers: 1 }
hosts:
  - { name: h1, vcpus: 32, memory_mb: 65536, disk_gb: 800 }
  - { name: h2, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
flavors:
  small: { vcpus: 1, memory_mb: 2048, root_gb: 20 }
groups:
  web: { policy: anti-affinity }
steps:
  - break: h1
  - { boot: a, flavor: small, group: web }
  - repair: h1
  - { boot: b, flavor: small, group: web }
expect: [no-needless-failure]
