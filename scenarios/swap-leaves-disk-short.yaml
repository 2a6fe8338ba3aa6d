# A server with half a GB of swap takes one GB too many out of its host's usage as it leaves.
# The weighers see the host as emptier than it is until its next audit.
# Quirk: swap_rounds_up_on_removal
release: "2025.1"
hosts:
  - { name: h1, vcpus: 8, memory_mb: 8192, disk_gb: 200 }
flavors:
  small: { vcpus: 1, memory_mb: 1024, root_gb: 10, swap: 512 }
servers:
  - { name: a, flavor: small, host: h1 }
  - { name: b, flavor: small, host: h1 }
steps:
  - { shelve: a }
expect: [usage-tracked]
