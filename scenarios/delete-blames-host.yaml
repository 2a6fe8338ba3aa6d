# A host is charged with a failed build because a user deleted the server.
# The host then weighs less than any other until a build succeeds on it.
quirks: { delete_trusts_first_read: false } # shown by delete-misses-host
hosts:
  - { name: h1, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - parallel:
      - { boot: a, flavor: small }
      - { delete: a }
expect: [host-blame]
