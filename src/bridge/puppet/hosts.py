"""Each compute host's fake hypervisor, and the options that differ from host to host."""

from __future__ import annotations

import json
from typing import TypedDict

import nova.conf
from nova import exception, objects
from nova.compute import claims, power_state, provider_tree, resource_tracker
from nova.context import RequestContext as Caller
from nova.objects.migrate_data import LiveMigrateData
from nova.virt import driver, fake

import cells
import devices
from boundaries import names
from gates import Order, acting, me, park
from patching import Function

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
    numa: list[dict[str, int]]
    totals: dict[str, int]  # Of the classes beyond CPUs, memory and disk.
    traits: list[str]
    metrics: dict[str, int]
    pci_devices: dict[str, int]


def gate(call: str, instance: objects.Instance, host: str | None = None) -> Order:
    return park(f"driver {call}", server=names[instance.uuid], host=host)


class Hypervisor(fake.FakeDriver):
    def __init__(self, host: Host) -> None:
        self.vcpus, self.memory_mb, self.local_gb = host["vcpus"], host["memory_mb"], host["disk_gb"]
        super().__init__(None)
        self.host = host
        self.flavor_ids: dict[str, int] = {}  # What each guest was defined with.
        self.cells: dict[str, list[cells.GuestCell]] = {}
        self.claimed: dict[str, list[cells.GuestCell]] = {}  # By live migration.

    def get_available_nodes(self, refresh: bool = False) -> list[str]:
        return [self.host["name"]]

    def get_available_resource(self, nodename: str) -> dict[str, object]:
        reports = {**self.host["reports"], "cpu_info": json.dumps(self.host["reports"]["cpu_info"])}
        if self.host["numa"]:
            reports["numa_topology"] = cells.idle_topology(self.host["numa"])
        if self.host["pci_devices"]:
            reports["pci_passthrough_devices"] = devices.reported(self.host["pci_devices"])
        # The stock driver reports no disk available, which would blind the disk weigher.
        return {**super().get_available_resource(nodename), **reports, "disk_available_least": None}

    def update_provider_tree(self, tree: provider_tree.ProviderTree, nodename: str, allocations: object = None) -> None:
        super().update_provider_tree(tree, nodename, allocations)
        inventory = {name: each for name, each in tree.data(nodename).inventory.items() if each["total"] > 0}
        for name, total in self.host["totals"].items():
            units = {"min_unit": 1, "max_unit": total, "step_size": 1}
            inventory[name] = {"total": total, "reserved": 0, "allocation_ratio": 1.0, **units}
        tree.update_inventory(nodename, inventory)
        tree.add_traits(nodename, *self.host["traits"])

    def capabilities_as_traits(self) -> dict[str, bool]:
        """A host has the traits that the scenario gives it, whatever the stock driver can do."""
        return {}

    def define(self, instance: objects.Instance, is_running: bool = True) -> None:
        state = power_state.RUNNING if is_running else power_state.SHUTDOWN
        self.instances[instance.uuid] = fake.FakeInstance(instance.name, state, instance.uuid)
        self.flavor_ids[instance.uuid] = instance.flavor.id
        with acting(sealed=True):
            self.cells[instance.uuid] = cells.cells_of(instance.numa_topology)

    def start(self, call: str, instance: objects.Instance, is_running: bool = True) -> None:
        order = gate(call, instance)
        if order.get("guest", not order.get("fails")):
            self.define(instance, is_running)
        if order.get("fails"):
            raise RuntimeError(SPAWN_ERROR)

    def instance_exists(self, instance: objects.Instance) -> bool:
        gate("instance_exists", instance)
        return instance.uuid in self.instances

    def spawn(self, caller: Caller, instance: objects.Instance, *args: object, **more: object) -> None:
        self.start("spawn", instance, bool(more.get("power_on", True)))

    def destroy(self, caller: Caller, instance: objects.Instance, *args: object, **more: object) -> None:
        if gate("destroy", instance).get("fails"):
            raise RuntimeError(DESTROY_ERROR)
        self.instances.pop(instance.uuid, None)

    def power_off(self, instance: objects.Instance, *args: object, **more: object) -> None:
        gate("power_off", instance)
        super().power_off(instance)

    def power_on(self, caller: Caller, instance: objects.Instance, *args: object, **more: object) -> None:
        gate("power_on", instance)
        super().power_on(caller, instance, *args, **more)

    def migrate_disk_and_power_off(
        self, caller: Caller, instance: objects.Instance, *args: object, **more: object
    ) -> None:
        """As with libvirt, the guest stays defined on its source until the move is confirmed."""
        gate("migrate_disk_and_power_off", instance)
        super().power_off(instance)

    def finish_migration(
        self,
        caller: Caller,
        migration: objects.Migration,
        instance: objects.Instance,
        disk_info: object,
        network_info: object,
        image_meta: object,
        resize_instance: bool,
        allocations: object,
        block_device_info: object = None,
        power_on: bool = True,
    ) -> None:
        self.start("finish_migration", instance, power_on)

    def confirm_migration(
        self, caller: Caller, migration: objects.Migration, instance: objects.Instance, network_info: object
    ) -> None:
        gate("confirm_migration", instance)
        if migration.source_compute != migration.dest_compute:
            self.instances.pop(instance.uuid, None)

    def finish_revert_migration(
        self,
        caller: Caller,
        instance: objects.Instance,
        network_info: object,
        migration: objects.Migration,
        block_device_info: object = None,
        power_on: bool = True,
    ) -> None:
        self.start("finish_revert_migration", instance, power_on)

    def check_can_live_migrate_destination(
        self, caller: Caller, instance: objects.Instance, *args: object, **more: object
    ) -> LiveMigrateData:
        """As with libvirt, each side says that it can move a guest that has cells. Only then does Nova claim them."""
        data = super().check_can_live_migrate_destination(caller, instance, *args, **more)
        if instance.numa_topology:
            data.dst_supports_numa_live_migration = True
        return data

    def check_can_live_migrate_source(
        self, caller: Caller, instance: objects.Instance, data: LiveMigrateData, block_device_info: object = None
    ) -> LiveMigrateData:
        if instance.numa_topology:
            data.src_supports_numa_live_migration = True
        return data

    def post_claim_migrate_data(
        self, caller: Caller, instance: objects.Instance, data: LiveMigrateData, claim: claims.MoveClaim
    ) -> LiveMigrateData:
        self.claimed[claim.migration.uuid] = cells.cells_of(claim.claimed_numa_topology)
        return data

    def live_migration(
        self,
        caller: Caller,
        instance: objects.Instance,
        dest: str,
        post_method: Function,
        recover_method: Function,
        block_migration: bool,
        migrate_data: LiveMigrateData,
    ) -> None:
        order = gate("live_migration", instance, host=dest)
        if instance.uuid not in self.instances:
            raise exception.InstanceNotFound(instance_id=instance.uuid)
        if order.get("fails"):
            recover_method(caller, instance, dest, migrate_data)
            return
        del self.instances[instance.uuid]
        there = hypervisors[f"compute:{dest}"]
        there.define(instance)
        there.cells[instance.uuid] = there.claimed.pop(migrate_data.migration.uuid, self.cells[instance.uuid])
        post_method(caller, instance, dest, block_migration, migrate_data)

    def post_live_migration(self, caller: Caller, instance: objects.Instance, *args: object, **more: object) -> None:
        if gate("post_live_migration", instance).get("fails"):
            raise RuntimeError(SPAWN_ERROR)

    def post_live_migration_at_destination(self, *args: object, **more: object) -> None:
        """The stock driver starts the guest only now."""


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
