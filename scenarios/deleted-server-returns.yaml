# A server that was deleted while it was being scheduled comes back in ERROR.
# The conductor checks that the build request is still there, and then creates the row. A delete between the two
# succeeds, since it finds only the request. If the quota recount then fails, its clean-up publishes the row.
# The quirk is on alone here; zed has it too.
release: patched
quirks: { failed_recount_revives_deleted: true }
config:
  quota: { instances: 1 }
hosts:
  - { name: h1, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
flavors:
  small: { vcpus: 1, memory_mb: 2048, root_gb: 20 }
steps:
  - parallel:
      - { boot: a, flavor: small }
      - { boot: b, flavor: small }
      - delete: b
expect: [stays-deleted]
