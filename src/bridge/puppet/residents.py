"""What a boot leaves behind, for the servers that a cloud starts with."""

from __future__ import annotations

import contextlib
from typing import TypedDict

from nova import availability_zones, context, exception, objects
from nova.compute import resource_tracker
from nova.pci import request as pci_request
from nova.virt import hardware
from oslo_utils import timeutils

import cells
import volumes


class Server(TypedDict):
    names: list[str]
    min_count: int
    flavor: str
    group: str | None
    project: str
    zone: str | None
    image_properties: dict[str, str]
    hints: dict[str, str | list[str]]
    volume: bool


class Resident(TypedDict):
    server: Server
    host: str
    resources: dict[str, int]
    cells: list[cells.GuestCell]


def topology_for(flavor: objects.Flavor, image: dict[str, object]) -> objects.InstanceNUMATopology | None:
    """A server that is there already may have a flavor that the API would refuse."""
    with contextlib.suppress(exception.NovaException, ValueError):
        return hardware.numa_get_constraints(flavor, objects.ImageMeta.from_dict(image))
    return None


def devices_for(flavor: objects.Flavor, key: str) -> objects.InstancePCIRequests:
    requests = []
    with contextlib.suppress(exception.PciRequestAliasNotDefined, ValueError):
        requests = pci_request.get_pci_requests_from_flavor(flavor).requests
    return objects.InstancePCIRequests(instance_uuid=key, requests=requests)


def create(
    instance: objects.Instance, resident: Resident, image: dict[str, object], tracker: resource_tracker.ResourceTracker
) -> None:
    """The host's next audit counts the server, and allocates the devices that are claimed here."""
    server, node = resident["server"], tracker.compute_nodes[tracker.host]
    instance.update({size: instance.flavor[size] for size in ("vcpus", "memory_mb", "root_gb", "ephemeral_gb")})
    instance.update({"vm_state": "active", "power_state": 1, "instance_type_id": instance.flavor.id})
    instance.update({"host": node.host, "node": node.host, "launched_on": node.host})
    instance.update({"compute_id": node.id} if "compute_id" in instance.fields else {})
    instance.system_metadata = {f"image_{name}": value for name, value in server["image_properties"].items()}
    instance.image_ref = "" if server["volume"] else image["id"]
    instance.info_cache = objects.InstanceInfoCache(network_info="[]")
    instance.pci_requests = devices_for(instance.flavor, instance.uuid)
    instance.numa_topology = topology_for(instance.flavor, image) if resident["cells"] else None
    if instance.numa_topology:
        cells.place(instance.numa_topology, resident["cells"])
    instance.create()
    volumes.add_root_disk(instance, str(image["id"]), server["volume"])
    with contextlib.suppress(exception.PciDeviceRequestFailed):
        tracker.pci_tracker.claim_instance(context.get_admin_context(), instance.pci_requests, None)


def make_movable(key: str, image: dict[str, object], zone: str | None, hints: dict[str, str | list[str]]) -> None:
    """Adds what only a move reads."""
    admin = context.get_admin_context()
    instance = objects.Instance.get_by_uuid(admin, key, expected_attrs=["flavor", "system_metadata", "pci_requests"])
    instance.update({"launched_at": timeutils.utcnow(), "display_name": "server", "hostname": "server"})
    instance.update({"root_device_name": volumes.DEVICE, "launch_index": 0, "progress": 0})
    instance.availability_zone = availability_zones.get_host_availability_zone(admin, instance.host)
    instance.system_metadata.update(
        {f"image_{field}": str(image[field]) for field in ("disk_format", "container_format")}
    )
    instance.system_metadata.update(image_base_image_ref=instance.image_ref, image_min_disk=str(instance.root_gb))
    instance.save()
    spec = objects.RequestSpec.from_components(
        admin,
        key,
        image,
        instance.flavor,
        numa_topology=topology_for(instance.flavor, image),
        pci_requests=instance.pci_requests,
        filter_properties={"scheduler_hints": hints},
        instance_group=objects.InstanceGroup.get_by_uuid(admin, hints["group"]) if "group" in hints else None,
        availability_zone=zone,
        project_id=instance.project_id,
        user_id=instance.user_id,
    )
    spec.is_bfv = not instance.image_ref
    spec.create()
