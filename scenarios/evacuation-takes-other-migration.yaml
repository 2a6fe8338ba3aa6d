# An evacuation takes the record of a live migration for its own, which stays `accepted`.
# The conductor asks for the server's first accepted migration, of any type.
# Quirk: evacuation_takes_any_migration
release: "2025.1"
hosts:
  - { name: h1, vcpus: 8, memory_mb: 8192, disk_gb: 200 }
  - { name: h2, vcpus: 8, memory_mb: 8192, disk_gb: 200 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
servers:
  - { name: a, flavor: small, host: h1 }
steps:
  - { down: h1 }
  - parallel:
      - { live_migrate: a }
      - { evacuate: a }
expect: [guests-accounted, no-leaked-allocation, no-stuck-build, single-guest]
