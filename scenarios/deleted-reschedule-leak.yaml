# A server deleted during its reschedule keeps an allocation on the alternate.
# The conductor claims h2, finds the server gone and leaves the allocation to the next audit. The quirk is on alone
# here; zed has it too.
release: patched
quirks: { deleted_reschedule_keeps_allocation: true }
hosts:
  - { name: h1, vcpus: 8, memory_mb: 65536, disk_gb: 200, spawn: fail }
  - { name: h2, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - parallel:
      - { boot: a, flavor: small }
      - { delete: a }
expect: [no-leaked-allocation]
