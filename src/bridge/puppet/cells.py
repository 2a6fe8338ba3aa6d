"""NUMA cells of hosts and guests, between the controller's plain records and Nova's objects."""

from __future__ import annotations

import functools
import json
from typing import TypedDict

from nova import objects
from nova.virt import hardware

SMALL_PAGE_KB = 4
HUGE_PAGE_KB = {"pages_2m": 2048, "pages_1g": 1024 * 1024}
PAGE_WORDS = {hardware.MEMPAGES_SMALL: "small", hardware.MEMPAGES_LARGE: "large", hardware.MEMPAGES_ANY: "any"}


class GuestCell(TypedDict):
    dedicated: int
    shared: int
    memory_mb: int
    page_kb: int | str | None
    cell: int
    pins: list[int]


def pages_of(cell: dict[str, int]) -> list[objects.NUMAPagesTopology]:
    """libvirt lists each size that the machine knows, even if the cell has no such page."""
    counts = {size: cell.get(key, 0) for key, size in HUGE_PAGE_KB.items()}
    small_kb = cell["memory_mb"] * 1024 - sum(size * count for size, count in counts.items())
    counts = {SMALL_PAGE_KB: small_kb // SMALL_PAGE_KB, **counts}
    return [objects.NUMAPagesTopology(size_kb=size, total=count, used=0, reserved=0) for size, count in counts.items()]


def idle_topology(cells: list[dict[str, int]]) -> str:
    """What libvirt reports of a host that has a socket for each cell and no hyperthreads."""
    made, end = [], 0
    for index, cell in enumerate(cells):
        start, middle, end = end, end + cell["dedicated"], end + cell["dedicated"] + cell["shared"]
        numa = objects.NUMACell(id=index, pcpuset=set(range(start, middle)), cpuset=set(range(middle, end)))
        numa.memory, numa.mempages = cell["memory_mb"], pages_of(cell)
        numa.siblings, numa.socket = [{cpu} for cpu in range(start, end)], index
        numa.pinned_cpus, numa.cpu_usage, numa.memory_usage = set(), 0, 0
        numa.network_metadata = objects.NetworkMetadata(physnets=set(), tunneled=False)
        made.append(numa)
    return str(objects.NUMATopology(cells=made)._to_json())


@functools.cache
def usage_in(topology: str) -> list[dict[str, object]]:
    """The sums in a compute node's column."""
    found = []
    for cell in objects.NUMATopology.obj_from_db_obj(topology).cells:
        used = {pages.size_kb: pages.used for pages in cell.mempages}
        sums = {"pins": sorted(cell.pinned_cpus), "shared": cell.cpu_usage, "memory_mb": cell.memory_usage}
        found.append({**sums, **{key: used[size] for key, size in HUGE_PAGE_KB.items()}})
    return found


def cells_of(topology: objects.InstanceNUMATopology | None) -> list[GuestCell]:
    return [
        GuestCell(
            dedicated=len(cell.pcpuset),
            shared=len(cell.cpuset),
            memory_mb=cell.memory,
            page_kb=PAGE_WORDS.get(cell.pagesize, cell.pagesize),
            cell=cell.id,
            pins=sorted((cell.cpu_pinning or {}).values()),
        )
        for cell in (topology.cells if topology else [])
    ]


def topology_of(cells: list[GuestCell]) -> objects.InstanceNUMATopology | None:
    """A request for these cells, whose CPUs are numbered in their order."""
    made, end = [], 0
    sizes: dict[object, int] = {word: size for size, word in PAGE_WORDS.items()}
    for index, cell in enumerate(cells):
        start, middle, end = end, end + cell["dedicated"], end + cell["dedicated"] + cell["shared"]
        asked = objects.InstanceNUMACell(id=index, pcpuset=set(range(start, middle)), cpuset=set(range(middle, end)))
        asked.memory, asked.pagesize = cell["memory_mb"], sizes.get(cell["page_kb"], cell["page_kb"])
        asked.cpu_policy = "dedicated" if cell["dedicated"] else None
        asked.obj_set_defaults()
        made.append(asked)
    return objects.InstanceNUMATopology(cells=made, emulator_threads_policy=None) if made else None


@functools.cache
def cells_in(column: str | None) -> list[GuestCell]:
    """Those of a server's row."""
    return cells_of(objects.InstanceNUMATopology.obj_from_primitive(json.loads(column)) if column else None)


def place(topology: objects.InstanceNUMATopology, cells: list[GuestCell]) -> None:
    """Leaves a request as a claim would that had found these cells."""
    for asked, found in zip(topology.cells, cells):
        asked.id, asked.pagesize = found["cell"], found["page_kb"]
        asked.pin_vcpus(*zip(sorted(asked.pcpuset), found["pins"]))
