# A forced boot that fails the late check keeps its allocation.
# It gets no second attempt. Its row no longer names h1, yet Placement counts it there until it is deleted.
hosts:
  - { name: h1, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
groups: { web: { policy: anti-affinity } }
steps:
  - { boot: a, flavor: small, group: web }
  - { boot: b, flavor: small, group: web, availability_zone: "nova:h1" }
  - audit: h1
expect: [no-leaked-allocation]
