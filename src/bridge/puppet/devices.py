"""PCI pools. Each alias names a product of its own, whose devices belong to no NUMA cell."""

from __future__ import annotations

import json

import nova.conf

VENDOR = "1af4"

products: dict[str, str] = {}  # By alias.


def configure(aliases: list[str]) -> None:
    products.update({alias: f"{index:04x}" for index, alias in enumerate(aliases)})
    conf = nova.conf.CONF
    specs = [{"name": alias, "vendor_id": VENDOR, "product_id": product} for alias, product in products.items()]
    conf.set_override("alias", [json.dumps(spec) for spec in specs], "pci")
    option = "device_spec" if "device_spec" in conf.pci else "passthrough_whitelist"  # Renamed in Zed.
    conf.set_override(option, [json.dumps({"vendor_id": VENDOR})], "pci")


def reported(pools: dict[str, int]) -> str:
    kinds = [products[alias] for alias, count in pools.items() for _ in range(count)]
    common = {"vendor_id": VENDOR, "dev_type": "type-PCI", "label": "device", "numa_node": None, "parent_addr": None}
    return json.dumps(
        [
            {**common, "product_id": product, "address": f"{index // 256:04x}:{index % 256:02x}:00.0"}
            for index, product in enumerate(kinds)
        ]
    )
