# Free disk goes below zero, because no default filter looks at disk.
# Two 60 GB servers land on a 100 GB host. DiskFilter refuses the second.
release: grizzly
hosts:
  - { name: h1, vcpus: 8, memory_mb: 16384, disk_gb: 100 }
flavors: { big-disk: { vcpus: 1, memory_mb: 2048, root_gb: 60 } }
steps:
  - { boot: a, flavor: big-disk }
  - { boot: b, flavor: big-disk }
expect: [capacity]
