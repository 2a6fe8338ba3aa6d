"""Root disks, which are local or are volumes of Nova's own stand-in for Cinder."""

from __future__ import annotations

import json
import uuid

from nova import context, objects
from nova.volume import cinder

DEVICE = "/dev/sda"


def request_for(image: str) -> dict[str, object]:
    return {"boot_index": 0, "uuid": image, "source_type": "image", "destination_type": "volume", "volume_size": 1}


def attached(server: str, host: str) -> dict[str, object]:
    admin, api, volume = context.get_admin_context(), cinder.API(), str(uuid.uuid4())
    attachment = api.attachment_create(admin, volume, server, connector={"host": host})
    ids = {"volume_id": volume, "attachment_id": attachment["id"]}
    return {**ids, "volume_size": 1, "connection_info": json.dumps({**attachment["connection_info"], "serial": volume})}


def add_root_disk(instance: objects.Instance, image: str, is_volume: bool) -> None:
    disk = objects.BlockDeviceMapping(context.get_admin_context(), instance_uuid=instance.uuid, boot_index=0)
    disk.update({"source_type": "image", "image_id": image, "device_type": "disk", "device_name": DEVICE})
    disk.update({"destination_type": "volume" if is_volume else "local", "delete_on_termination": not is_volume})
    disk.update(attached(instance.uuid, instance.host) if is_volume else {})
    disk.create()


def install() -> None:
    """The fixture knows a volume of any id, but cannot make one."""
    cinder.API.create = lambda *_, **__: {"id": str(uuid.uuid4())}
