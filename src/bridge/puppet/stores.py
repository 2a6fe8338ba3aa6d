"""What Nova's databases, Placement and the hypervisors hold. Reading them by SQL is cheap enough for every step."""

from __future__ import annotations

import json
import sqlite3
from typing import cast

from nova import objects
from nova.compute import power_state, resource_tracker
from placement import db_api

import cells
import gates
import hosts
import messages
from boundaries import consumer_named, migrations, names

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
    SELECT uuid, vm_state, task_state, host, deleted != 0, launched_at IS NOT NULL, (
        SELECT message || coalesce(details, '') FROM instance_faults WHERE instance_uuid = uuid ORDER BY id DESC), (
        SELECT flavor FROM instance_extra WHERE instance_uuid = uuid), (
        SELECT numa_topology FROM instance_extra WHERE instance_uuid = uuid)
    FROM instances"""
MIGRATIONS = """
    SELECT uuid, migration_type, status, source_compute, dest_compute, source_node, dest_node, old_instance_type_id,
        deleted != 0
    FROM migrations ORDER BY id"""
MEMBERS = "SELECT name, instance_uuid FROM instance_group_member JOIN instance_groups ON group_id = instance_groups.id"
ALLOCATIONS = """
    SELECT resource_providers.name, consumer_id, resource_classes.name, used FROM allocations
    JOIN resource_providers ON resource_provider_id = resource_providers.id
    JOIN resource_classes ON resource_class_id = resource_classes.id"""

faults: dict[str, str] = {}  # The class of each server's last fault, which the database does not keep.
refusals: dict[str, str] = {}
refused: list[str] = []
flavors: dict[int, str] = {}  # The scenario's name for each id.


def note_answer(verb: str, server: str, status: int) -> None:
    if status >= 400:
        refused.append(f"{verb} {server}")


def usage_of(tracker: resource_tracker.ResourceTracker) -> dict[str, object]:
    node, options = tracker.compute_nodes[tracker.host], hosts.HostOptions()
    with gates.acting(f"compute:{tracker.host}"):
        cpus, memory_mb, disk_mb = (
            cast("int", getattr(options, f"reserved_host_{name}")) for name in ("cpus", "memory_mb", "disk_mb")
        )
    return {
        "tracked": {
            "VCPU": node.vcpus_used - cpus,
            "MEMORY_MB": node.memory_mb_used - memory_mb,
            "DISK_GB": node.local_gb_used - disk_mb // 1024,
        },
        "tracked_instances": sorted(names[uuid] for uuid in tracker.tracked_instances),
        "tracked_migrations": sorted(names[uuid] for uuid in tracker.tracked_migrations),
        "cells": cells.usage_in(node.numa_topology) if node.numa_topology else None,
    }


def connection_of(engine: main_db.Engine) -> sqlite3.Connection:
    pooled = engine.raw_connection()
    connection: sqlite3.Connection = pooled.cursor().connection
    pooled.close()
    return connection


class Stores:
    def __init__(self, mappings: dict[str, objects.CellMapping]) -> None:
        self.api, self.placement = connection_of(api_engine()), connection_of(db_api.get_placement_engine())
        self.cells = {
            name: connection_of(main_db.create_context_manager(cell.database_connection).writer.get_engine())
            for name, cell in mappings.items()
        }
        self.last: object = None
        self.trackers: dict[str, resource_tracker.ResourceTracker] = {}  # A host that is starting shows its last.

    def read_if_changed(self) -> dict[str, object] | None:
        memory = {each.host["name"]: self.memory_of(process) for process, each in hosts.hypervisors.items()}
        writes = [each.total_changes for each in (self.api, self.placement, *self.cells.values())]
        if self.last == (now := (memory, writes, len(refusals), len(refused))):
            return None
        self.last = now
        return {
            "hosts": memory,
            "servers": self.servers(),
            "migrations": self.migrations(),
            "refusals": refusals,
            "refused": sorted(refused),
            "members": [(group, names.get(uuid, uuid)) for group, uuid in self.api.execute(MEMBERS)],
            "allocations": [
                (host, consumer_named(uuid), *amount) for host, uuid, *amount in self.placement.execute(ALLOCATIONS)
            ],
            "disabled": [host for (host,) in self.cells["cell1"].execute("SELECT host FROM services WHERE disabled")],
        }

    def memory_of(self, process: str) -> dict[str, object]:
        hypervisor, running = hosts.hypervisors[process], messages.services[process]
        stats = running.manager.rt.stats[hypervisor.host["name"]] if running else {}
        if running:
            self.trackers[process] = running.manager.rt
        domains = {
            names[uuid]: {
                "flavor": flavors[hypervisor.flavor_ids[uuid]],
                "running": guest.state == power_state.RUNNING,
                "cells": hypervisor.cells[uuid] or None,
            }
            for uuid, guest in hypervisor.instances.items()
        }
        return {
            "guests": sorted(domains),
            "domains": domains,
            "failed_builds": int(stats.get("failed_builds", 0)),
            "life": messages.life_of(process),
            **usage_of(self.trackers[process]),
        }

    def migrations(self) -> list[dict[str, object]]:
        found = []
        for uuid, kind, status, source, dest, *nodes, old, deleted in self.cells["cell1"].execute(MIGRATIONS):
            server, _, number = migrations[uuid].rpartition("/")
            row = {"server": server, "number": int(number), "type": kind, "status": status, "deleted": bool(deleted)}
            named = "both" if nodes[1] else "source" if nodes[0] else "none"
            found.append({**row, "source": source, "dest": dest, "nodes": named, "from": flavors.get(old)})
        return found

    def servers(self) -> list[dict[str, object]]:
        rows = {}
        for cell, connection in self.cells.items():
            for uuid, vm_state, task, host, deleted, launched, text, sizes, topology in connection.execute(ROWS):
                errors = {"driver": hosts.SPAWN_ERROR, "cleanup": hosts.DESTROY_ERROR}
                shows = next((cause for cause, error in errors.items() if error in (text or "")), None)
                fault = {"name": faults.get(uuid), "shows": shows}
                row = {"vm_state": vm_state, "task": task, "host": host, "deleted": bool(deleted), "fault": fault}
                row["cells"] = cells.cells_in(topology) or None
                flavor = flavors[json.loads(sizes)["cur"]["nova_object.data"]["id"]]
                rows[uuid] = {**row, "flavor": flavor, "launched": bool(launched), "buried": cell == "cell0"}
        queries = {"mapped": MAPPED, "requested": REQUESTED, "queued": QUEUED}
        found = {flag: {uuid for (uuid,) in self.api.execute(query)} for flag, query in queries.items()}
        return [
            {"name": name, "row": rows.get(uuid), **{flag: uuid in uuids for flag, uuids in found.items()}}
            for uuid, name in names.items()
        ]
