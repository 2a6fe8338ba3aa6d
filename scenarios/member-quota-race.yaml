# Two racing boots both join a group whose quota allows one member.
# The API's recount uses the member list that it read before the first count.
config: { quota: { server_group_members: 1 } }
hosts: [{ name: h1, vcpus: 8, memory_mb: 16384, disk_gb: 200 }]
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
groups: { web: { policy: soft-affinity } }
steps:
  - { boot: web, burst: 2, flavor: small, group: web }
expect: [quota]
