# A server that runs out of attempts stays in BUILD for ever.
# Three hosts fail to spawn it. The scheduler refuses a fourth attempt, but never marks the server as failed.
# With the fix it ends in ERROR with NoValidHost, which is the defect of masked-fault.
# Report: https://bugs.launchpad.net/nova/+bug/1182056
release: grizzly
hosts:
  - { name: h, count: 3, vcpus: 8, memory_mb: 16384, disk_gb: 200, spawn: fail }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - { boot: a, flavor: small }
expect: [no-stuck-build]
