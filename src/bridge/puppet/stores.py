"""What Nova's databases, Placement and the hypervisors hold. Reading them by SQL is cheap enough for every step."""

from __future__ import annotations

import sqlite3

from nova import objects
from placement import db_api

import hosts
import messages
from boundaries import names

try:
    from nova.db.api.api import get_engine as api_engine
    from nova.db.main import api as main_db
except ImportError:  # Before Xena.
    from nova.db.sqlalchemy import api as main_db
    from nova.db.sqlalchemy.api import get_api_engine as api_engine

MAPPED = "SELECT instance_uuid FROM instance_mappings WHERE cell_id IS NOT NULL"
QUEUED = "SELECT instance_uuid FROM instance_mappings WHERE queued_for_delete"
REQUESTED = "SELECT instance_uuid FROM build_requests"
ROWS = """
    SELECT uuid, vm_state, task_state, host, deleted != 0, (
        SELECT message || coalesce(details, '') FROM instance_faults WHERE instance_uuid = uuid ORDER BY id DESC)
    FROM instances"""
MEMBERS = "SELECT name, instance_uuid FROM instance_group_member JOIN instance_groups ON group_id = instance_groups.id"
ALLOCATIONS = """
    SELECT resource_providers.name, consumer_id, resource_classes.name, used FROM allocations
    JOIN resource_providers ON resource_provider_id = resource_providers.id
    JOIN resource_classes ON resource_class_id = resource_classes.id"""

faults: dict[str, str] = {}  # The class of each server's last fault, which the database does not keep.
refusals: dict[str, str] = {}


def connection_of(engine: main_db.Engine) -> sqlite3.Connection:
    pooled = engine.raw_connection()
    connection: sqlite3.Connection = pooled.cursor().connection
    pooled.close()
    return connection


class Stores:
    def __init__(self, cells: dict[str, objects.CellMapping]) -> None:
        self.api, self.placement = connection_of(api_engine()), connection_of(db_api.get_placement_engine())
        self.cells = {
            name: connection_of(main_db.create_context_manager(cell.database_connection).writer.get_engine())
            for name, cell in cells.items()
        }
        self.last: object = None

    def read_if_changed(self) -> dict[str, object] | None:
        memory = {each.host["name"]: self.memory_of(process) for process, each in hosts.hypervisors.items()}
        writes = [each.total_changes for each in (self.api, self.placement, *self.cells.values())]
        if self.last == (now := (memory, writes, len(refusals))):
            return None
        self.last = now
        return {
            "hosts": memory,
            "servers": self.servers(),
            "refusals": refusals,
            "members": [(group, names.get(uuid, uuid)) for group, uuid in self.api.execute(MEMBERS)],
            "allocations": [
                (host, names.get(uuid), *amount) for host, uuid, *amount in self.placement.execute(ALLOCATIONS)
            ],
            "disabled": [host for (host,) in self.cells["cell1"].execute("SELECT host FROM services WHERE disabled")],
        }

    def memory_of(self, process: str) -> dict[str, object]:
        hypervisor, running = hosts.hypervisors[process], messages.services[process]
        stats = running.manager.rt.stats[hypervisor.host["name"]] if running else {}
        guests = sorted(names[uuid] for uuid in hypervisor.instances)
        return {"guests": guests, "failed_builds": int(stats.get("failed_builds", 0))}

    def servers(self) -> list[dict[str, object]]:
        rows = {}
        for cell, connection in self.cells.items():
            for uuid, vm_state, task, host, deleted, text in connection.execute(ROWS):
                errors = {"driver": hosts.SPAWN_ERROR, "cleanup": hosts.DESTROY_ERROR}
                shows = next((cause for cause, error in errors.items() if error in (text or "")), None)
                fault = {"name": faults.get(uuid), "shows": shows}
                row = {"vm_state": vm_state, "task": task, "host": host, "deleted": bool(deleted), "fault": fault}
                rows[uuid] = {**row, "buried": cell == "cell0"}
        queries = {"mapped": MAPPED, "requested": REQUESTED, "queued": QUEUED}
        found = {flag: {uuid for (uuid,) in self.api.execute(query)} for flag, query in queries.items()}
        return [
            {"name": name, "row": rows.get(uuid), **{flag: uuid in uuids for flag, uuids in found.items()}}
            for uuid, name in names.items()
        ]
