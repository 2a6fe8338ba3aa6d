name: every-key-of-hardware
release: zed
config:
  filter_scheduler: { enabled_filters: [ComputeFilter, NUMATopologyFilter, PciPassthroughFilter] }
  quota: { instances: 5 }
hosts:
  - name: h1
    vcpus: 0
    memory_mb: 16384
    disk_gb: 100
    numa:
      - { dedicated: 4, shared: 0, memory_mb: 8192, pages_1g: 2 }
      - { dedicated: 2, shared: 0, memory_mb: 8192, pages_2m: 512 }
    pci_devices: { a100: 1 }
  - name: h2
    vcpus: 4
    memory_mb: 8192
    disk_gb: 100
    numa: [{ dedicated: 2, shared: 4, memory_mb: 8192 }]
    resources: { VGPU: 2 }
    traits: [CUSTOM_SSD]
    leaked: { VGPU: 1 }
flavors:
  pinned: { vcpus: 2, memory_mb: 1024, root_gb: 10, extra_specs: { "hw:cpu_policy": dedicated } }
  device:
    vcpus: 2
    memory_mb: 1024
    root_gb: 10
    extra_specs: { "hw:cpu_policy": dedicated, "hw:mem_page_size": 1GB, "pci_passthrough:alias": "a100:1" }
  gpu: { vcpus: 1, memory_mb: 1024, root_gb: 10, extra_specs: { "resources:VGPU": "1", "trait:CUSTOM_SSD": required } }
servers:
  - { name: old, flavor: pinned, host: h2, volume: true }
steps:
  - { boot: d, flavor: device, volume: true }
  - { boot: g, flavor: gpu }
  - { boot: full, flavor: gpu }
  - { boot: p, flavor: pinned, count: 3, min_count: 1 }
