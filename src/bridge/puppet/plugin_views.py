"""Nova's own HostState and RequestSpec, made from what the controller says that a worker sees."""

from __future__ import annotations

import datetime
import functools
import json
import pickle
import uuid
from collections.abc import Callable, ItemsView, Iterator, KeysView
from typing import TypedDict, TypeVar, cast

import nova.conf
from nova import objects, utils
from nova.scheduler import host_manager

import cells
import devices
import metrics
import plugin_watch

Made = TypeVar("Made")
USER = "admin"
COUNTED_STATES = ("num_vm_active", "num_vm_building")


class CellUsage(TypedDict):
    pins: list[int]
    shared: int
    memory_mb: int
    pages_2m: int
    pages_1g: int


class Node(TypedDict):
    name: str
    columns: dict[str, object]
    supported_instances: list[list[str]]
    cpu_info: dict[str, object]
    stats: dict[str, str]
    numa: list[dict[str, int]]
    numa_used: list[CellUsage]
    pools: list[tuple[str, int]]  # The free devices of each product.


class Host(TypedDict):
    node: Node
    up: bool
    disabled: bool
    instances: list[str]


class Group(TypedDict):
    name: str
    policy: str
    max_server_per_host: int
    members: list[str]
    hosts: list[str]


class Devices(TypedDict):
    alias: str
    product: str
    count: int


class Server(TypedDict):
    project_id: str
    flavor: dict[str, object] | None  # Not known of one that is resized.
    image_properties: dict[str, str]


class Wish(Server):
    """The part of a request that many decisions share."""

    availability_zone: str | None
    numa: list[cells.GuestCell]
    devices: list[Devices]
    volume: bool
    count: int


class Request(TypedDict):
    wish: Wish
    server: str
    hints: dict[str, list[str]]
    force_hosts: list[str]
    ignore_hosts: list[str]
    retry_hosts: list[str] | None
    group: Group | None
    is_move: bool
    requested_host: str | None


class Aggregate(TypedDict):
    name: str
    hosts: list[str]
    metadata: dict[str, str]


class Machine(TypedDict):
    traits: list[str]
    metrics: dict[str, int]
    aggregates: list[int]


class Fleet(TypedDict):
    """What no run changes."""

    aggregates: list[Aggregate]
    hosts: dict[str, Machine]


fleet = Fleet(aggregates=[], hosts={})
shared_aggregates: list[objects.Aggregate] = []  # As in Nova, all requests get the same objects.


@functools.lru_cache(maxsize=1 << 16)
def uuid_of(kind: str, name: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{kind} {name}"))


@functools.lru_cache(maxsize=1 << 14)
def pickled(make: Callable[..., object], text: str) -> bytes:
    return pickle.dumps(make(json.loads(text)))


def fresh(make: Callable[..., Made], record: object) -> Made:
    """Nova's objects are slow to make, and a plugin may write on those that it gets."""
    return cast("Made", pickle.loads(pickled(make, json.dumps(record))))


def make_aggregate(numbered: tuple[int, Aggregate]) -> objects.Aggregate:
    index, aggregate = numbered
    times = dict.fromkeys(("created_at", "updated_at", "deleted_at"))
    key = uuid_of("aggregate", aggregate["name"])
    return objects.Aggregate(id=index + 1, uuid=key, deleted=False, **times, **aggregate)


def set_fleet(given: Fleet) -> None:
    fleet.update(given)
    shared_aggregates[:] = [fresh(make_aggregate, each) for each in enumerate(given["aggregates"])]


ALL_STATS = "went through all of a host's stats"


class Stats(dict[str, str]):
    """An absent count would pass for 0, so those that the model does not keep are refused."""

    def __contains__(self, key: object) -> bool:
        if (
            not super().__contains__(key)
            and str(key).startswith(("num_vm_", "num_task_"))
            and key not in COUNTED_STATES
        ):
            plugin_watch.refuse(f"read the host stat {key}")
        return super().__contains__(key)

    def __missing__(self, key: str) -> str:
        assert key not in self
        raise KeyError(key)

    def get(self, key: str, default: object = None) -> object:  # type: ignore[override]
        return self[key] if key in self else default

    def __iter__(self) -> Iterator[str]:
        plugin_watch.refuse_to_plugins(ALL_STATS)
        return super().__iter__()

    def keys(self) -> KeysView[str]:  # type: ignore[override]
        plugin_watch.refuse_to_plugins(ALL_STATS)
        return super().keys()

    def items(self) -> ItemsView[str, str]:  # type: ignore[override]
        plugin_watch.refuse_to_plugins(ALL_STATS)
        return super().items()


def numa_column(node: Node) -> str:
    topology = objects.NUMATopology.obj_from_db_obj(cells.idle_topology(node["numa"]))
    for cell, used in zip(topology.cells, node["numa_used"]):
        cell.pinned_cpus, cell.cpu_usage, cell.memory_usage = set(used["pins"]), used["shared"], used["memory_mb"]
        taken = {cells.HUGE_PAGE_KB["pages_2m"]: used["pages_2m"], cells.HUGE_PAGE_KB["pages_1g"]: used["pages_1g"]}
        small_kb = used["memory_mb"] * 1024 - sum(size * count for size, count in taken.items())
        for pages in cell.mempages:
            pages.used = taken.get(pages.size_kb, max(small_kb, 0) // cells.SMALL_PAGE_KB)
    return json.dumps(topology.obj_to_primitive())


def make_state(node: Node) -> host_manager.HostState:
    name, counts = node["name"], {key: node["columns"].pop(key) for key in ("num_instances", "num_io_ops")}
    kind = {"vendor_id": devices.VENDOR, "numa_node": None, "tags": {"dev_type": "type-PCI"}}
    pools = [objects.PciDevicePool(product_id=key, count=count, **kind) for key, count in node["pools"]]
    compute = objects.ComputeNode(
        uuid=uuid_of("host", name),
        host=name,
        hypervisor_hostname=name,
        host_ip="127.0.0.1",
        updated_at=None,
        disk_available_least=None,
        supported_hv_specs=[objects.HVSpec.from_list(each) for each in node["supported_instances"]],
        cpu_info=json.dumps(node["cpu_info"]),
        numa_topology=numa_column(node) if node["numa"] else None,
        pci_device_pools=objects.PciDevicePoolList(objects=pools),
        metrics=None,
        stats=node["stats"],
        **node["columns"],
    )
    state = host_manager.HostState(name, name, uuid_of("cell", "cell1"))
    state.update(compute)
    # Within a multi-create these run ahead of the stats.
    vars(state).update(counts, stats=Stats(state.stats))
    if hasattr(state, "allocation_candidates"):
        state.allocation_candidates = [{"allocations": {state.uuid: {"resources": {}}}, "mappings": {"": [state.uuid]}}]
    return state


def flavor_of(record: dict[str, object]) -> objects.Flavor:
    usual = {"rxtx_factor": 1.0, "vcpu_weight": 0, "disabled": False, "is_public": True, "description": None}
    number = uuid.UUID(uuid_of("flavor", str(record["name"]))).int % 2**31
    return objects.Flavor(id=number, flavorid=record["name"], **usual, **record)


def image_of(properties: dict[str, str]) -> dict[str, object]:
    usual = {"name": "image", "status": "active", "size": 1, "container_format": "bare", "disk_format": "raw"}
    key = uuid_of("image", json.dumps(properties, sort_keys=True))
    return {**usual, "id": key, "min_ram": 0, "min_disk": 0, "properties": properties}


@functools.lru_cache(maxsize=1 << 16)
def instance_of(name: str, host: str, text: str) -> objects.Instance:
    """As in Nova, all requests get the same object. Any further field would have to be loaded, which is refused."""
    made = objects.Instance(uuid=uuid_of("server", name), display_name=name, host=host, node=host, deleted=False)
    server: Server | None = json.loads(text)
    if server:
        image = image_of(server["image_properties"])
        made.project_id, made.user_id, made.image_ref, made.metadata = server["project_id"], USER, image["id"], {}
        made.system_metadata = utils.get_system_metadata_from_image(image)
        made.os_type = server["image_properties"].get("os_type")
    if server and server["flavor"]:
        made.flavor = flavor_of(server["flavor"])
        for key in ("vcpus", "memory_mb", "root_gb", "ephemeral_gb"):
            setattr(made, key, getattr(made.flavor, key))
        made.instance_type_id = made.flavor.id
    made.obj_attr_is_set = functools.partial(is_set, made)
    return made


def is_set(instance: objects.Instance, field: str) -> bool:
    """In Nova the field may well be set, so "no" would be a wrong answer."""
    if objects.Instance.obj_attr_is_set(instance, field):
        return True
    plugin_watch.refuse_to_plugins(f"asked whether a server has its {field}")
    return False


def state_of(host: Host, servers: dict[str, Server]) -> host_manager.HostState:
    name, now = host["node"]["name"], plugin_watch.now()
    state, machine = fresh(make_state, host["node"]), fleet["hosts"][name]
    silence = datetime.timedelta(seconds=0 if host["up"] else nova.conf.CONF.service_down_time + 60)
    service = {"uuid": uuid_of("service", name), "host": name, "binary": "nova-compute", "topic": "compute"}
    status = {"disabled": host["disabled"], "disabled_reason": None, "forced_down": False, "deleted": False}
    times = dict.fromkeys(("last_seen_up", "updated_at", "created_at"), now - silence)
    state.service, state.updated = host_manager.ReadOnlyDict({**service, **status, **times}), now
    state.aggregates = [shared_aggregates[index] for index in machine["aggregates"]]
    instances = [instance_of(each, name, json.dumps(servers.get(each))) for each in host["instances"]]
    state.instances = {each.uuid: each for each in instances}
    if machine["metrics"]:
        # By way of the node's column, which can round a percentage down.
        state.metrics = objects.MonitorMetricList.from_json(
            json.dumps(metrics.listed(machine["metrics"], now).to_list())
        )
    return state


def make_spec(wish: Wish) -> objects.RequestSpec:
    flavor = flavor_of(cast("dict[str, object]", wish["flavor"]))
    image = objects.ImageMeta.from_dict(image_of(wish["image_properties"]))
    requests = [
        objects.InstancePCIRequest(
            count=each["count"],
            spec=[{"vendor_id": devices.VENDOR, "product_id": each["product"]}],
            alias_name=each["alias"],
            request_id=uuid_of("devices", each["alias"]),
            numa_policy="legacy",
            requester_id=None,
        )
        for each in wish["devices"]
    ]
    spec = objects.RequestSpec(
        flavor=flavor,
        image=image,
        numa_topology=cells.topology_of(wish["numa"]),
        pci_requests=objects.InstancePCIRequests(requests=requests),
        project_id=wish["project_id"],
        user_id=USER,
        availability_zone=wish["availability_zone"],
        num_instances=wish["count"],
        is_bfv=wish["volume"],
        limits=objects.SchedulerLimits.from_dict({}),
        requested_resources=[],
        **dict.fromkeys(("ignore_hosts", "force_hosts", "force_nodes", "retry", "instance_group")),
    )
    spec.obj_set_defaults()
    return spec


def group_of(group: Group, project: str) -> objects.InstanceGroup:
    most = group["max_server_per_host"]
    return objects.InstanceGroup(
        uuid=uuid_of("group", group["name"]),
        name=group["name"],
        project_id=project,
        user_id=USER,
        policy=group["policy"],
        policies=[group["policy"]],
        rules={"max_server_per_host": str(most)} if most > 1 else {},
        members=[uuid_of("server", each) for each in group["members"]],
        hosts=group["hosts"],
    )


def spec_of(request: Request) -> objects.RequestSpec:
    spec, hints, host = fresh(make_spec, request["wish"]), dict(request["hints"]), request["requested_host"]
    spec.instance_uuid = uuid_of("server", request["server"])
    for hint in {"same_host", "different_host"} & set(hints):
        hints[hint] = [uuid_of("server", name) for name in hints[hint]]
    if request["group"]:
        spec.instance_group = group_of(request["group"], spec.project_id)
        hints["group"] = [spec.instance_group.uuid]
    spec.scheduler_hints = hints
    spec.force_hosts, spec.ignore_hosts = request["force_hosts"] or None, request["ignore_hosts"] or None
    if request["retry_hosts"] is not None:
        tried = [[name, name] for name in request["retry_hosts"]]
        spec.retry = objects.SchedulerRetries.from_dict(None, {"num_attempts": len(tried) + 1, "hosts": tried})
    if request["is_move"]:
        cell = objects.CellMapping(uuid=uuid_of("cell", "cell1"), name="cell1")
        named = {"host": host, "node": host} if host else {}
        spec.requested_destination = objects.Destination(cell=cell, allow_cross_cell_move=False, **named)
    return spec
