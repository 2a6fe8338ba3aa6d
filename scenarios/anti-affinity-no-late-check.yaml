# With the late check off, parallel boots break hard anti-affinity.
# Terraform's count sends separate requests, all filtered before any lands. One request with `count: 2` is safe.
# Report: https://github.com/terraform-provider-openstack/terraform-provider-openstack/issues/1165
config:
  workarounds: { disable_group_policy_check_upcall: true }
hosts:
  - { name: h, count: 2, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
groups: { web: { policy: anti-affinity } }
steps:
  - { boot: node, flavor: small, group: web, burst: 2 }
expect: [anti-affinity]
