# A delete during a failed quota recount leaves the rest of a multi-create in BUILD.
# The clean-up sends the servers to ERROR one by one, and an exception at the deleted one ends it. The quirk is on
# alone here; zed has it too.
release: patched
quirks: { failed_recount_stops_at_deleted: true }
config:
  quota: { instances: 2 }
hosts:
  - { name: h1, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - parallel:
      - { boot: a, flavor: small }
      - { boot: m, flavor: small, count: 2 }
      - { delete: m-1 }
expect: [no-stuck-build]
