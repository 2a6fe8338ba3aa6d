# A guest that could not be cleaned up is dropped from the books.
# The spawn fails and so does the cleanup, but the build gives up its resources all the same. The quirk is on alone
# here; zed has it too.
release: patched
quirks: { failed_cleanup_forgets_guest: true }
hosts:
  - { name: h1, vcpus: 8, memory_mb: 16384, disk_gb: 200, spawn: fail_dirty }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - { boot: a, flavor: small }
expect: [guests-accounted]
