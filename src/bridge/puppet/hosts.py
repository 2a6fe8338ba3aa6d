"""Each compute host's fake hypervisor, and the options that differ from host to host."""

from __future__ import annotations

import json
from typing import TypedDict

import nova.conf
from nova import context, objects
from nova.compute import resource_tracker
from nova.virt import driver, fake

from gates import me, park

SPAWN_ERROR = "the driver could not spawn the guest"
DESTROY_ERROR = "the driver could not destroy the guest"


class Host(TypedDict):
    name: str
    vcpus: int
    memory_mb: int
    disk_gb: int
    up: bool
    disabled: bool
    options: dict[str, float]
    reports: dict[str, object]
    leaked: dict[str, int]


class Hypervisor(fake.FakeDriver):
    def __init__(self, host: Host) -> None:
        self.vcpus, self.memory_mb, self.local_gb = host["vcpus"], host["memory_mb"], host["disk_gb"]
        super().__init__(None)
        self.host = host

    def get_available_nodes(self, refresh: bool = False) -> list[str]:
        return [self.host["name"]]

    def get_available_resource(self, nodename: str) -> dict[str, object]:
        reports = {**self.host["reports"], "cpu_info": json.dumps(self.host["reports"]["cpu_info"])}
        # The stock driver reports no disk available, which would blind the disk weigher.
        return {**super().get_available_resource(nodename), **reports, "disk_available_least": None}

    def spawn(self, caller: context.RequestContext, instance: objects.Instance, *args: object, **more: object) -> None:
        order = park("driver spawn")
        if order.get("guest", True):
            super().spawn(caller, instance, *args, **more)
        if order.get("fails"):
            raise RuntimeError(SPAWN_ERROR)

    def destroy(self, *args: object, **more: object) -> None:
        if park("driver destroy").get("fails"):
            raise RuntimeError(DESTROY_ERROR)
        super().destroy(*args, **more)


hypervisors: dict[str, Hypervisor] = {}  # By process. They outlive a restart.


class HostOptions:
    """Nova's options, as the running process has them."""

    def __getattr__(self, name: str) -> object:
        own = hypervisors[me().process].host["options"] if me().process in hypervisors else {}
        return own[name] if name in own else getattr(nova.conf.CONF, name)


def install() -> None:
    for module in (resource_tracker, driver, fake):
        module.CONF = HostOptions()
    driver.load_compute_driver = lambda *_: hypervisors[me().process]
    try:
        from nova.virt import node
    except ImportError:  # Before 2023.1, a host keeps no file that says who it is.
        return
    node.read_local_node_uuid = node.get_local_node_uuid = own_node


def own_node() -> str:
    return str(next(iter(hypervisors[me().process].get_nodenames_by_uuid())))
