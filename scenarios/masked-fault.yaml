# A failed spawn is reported as NoValidHost, with no word of the driver.
# The only host fails to spawn and the retry finds no other. The user sees only the newer fault, which suggests a full
# cloud. Mitaka and zed hide the cause too.
# Report: https://bugs.launchpad.net/nova/+bug/1161661
release: grizzly
hosts:
  - { name: h1, vcpus: 8, memory_mb: 16384, disk_gb: 200, spawn: fail }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - { boot: a, flavor: small }
expect: [fault-names-cause]
