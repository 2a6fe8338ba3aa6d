# A flavor that forbids a custom trait finds no host until some host has that trait.
# Placement refuses a query with a name that it does not know.
# Quirk: unknown_forbidden_trait_fails
release: "2025.1"
hosts:
  - { name: h1, vcpus: 8, memory_mb: 8192, disk_gb: 200 }
flavors:
  ordinary:
    vcpus: 1
    memory_mb: 1024
    root_gb: 10
    extra_specs: { "trait:CUSTOM_GPU": forbidden }
steps:
  - { boot: a, flavor: ordinary }
expect: [no-needless-failure]
