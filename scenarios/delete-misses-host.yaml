# A delete that first saw no host leaves a running guest on nobody's books.
# A claim sets the host between the API's two reads, and the API destroys the row without telling that host. The
# quirk is on alone here; zed has it too.
release: patched
quirks: { delete_trusts_first_read: true }
hosts:
  - { name: h1, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
steps:
  - parallel:
      - { boot: a, flavor: small }
      - { delete: a }
expect: [guests-accounted]
