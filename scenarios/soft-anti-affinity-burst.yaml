# Parallel boots of a soft anti-affinity group share a host.
# All three are weighed before any has a host, and nothing checks a soft policy afterwards. OpenShift's installer met
# this with its control plane, and now boots it in sequence.
# Report: https://github.com/openshift/installer/pull/4522
hosts:
  - { name: h, count: 3, vcpus: 8, memory_mb: 16384, disk_gb: 200 }
flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } }
groups: { web: { policy: soft-anti-affinity } }
steps:
  - { boot: control, flavor: small, group: web, burst: 3 }
expect: [soft-policy-honoured]
