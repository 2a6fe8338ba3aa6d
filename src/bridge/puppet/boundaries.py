"""A gate wherever a service reaches the database, Placement, a lock, or memory that its other threads share."""

from __future__ import annotations

import contextlib
import functools
import inspect
import random
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import cast

import oslo_messaging
from nova import context, loadables, objects, utils
from nova.compute import api, resource_tracker
from nova.compute import utils as compute_utils
from nova.objects import base
from nova.scheduler import host_manager
from nova.scheduler.client import report
from oslo_concurrency import lockutils
from oslo_db.sqlalchemy import enginefacade

import gates
from gates import me, park
from patching import Call, Function, around

HTTP_VERBS = ("get", "put", "post", "delete")
QUERY = "get_allocation_candidates"

# The scenario's name for each UUID.
names: dict[str, str] = {}
migrations: dict[str, str] = {}  # Such as `a/2`, for the second of the server `a`.
providers: dict[str, str] = {}
groups: list[str] = []
host_order: list[str] = []
restarts: dict[str, int] = {}
held_locks: set[str] = set()


def server_among(values: Sequence[object]) -> str | None:
    return next((names[value] for value in values if isinstance(value, str) and value in names), None)


def uuid_of(name: str) -> str:
    return next(key for key, known in reversed(names.items()) if known == name)


def consumer_named(uuid: str) -> str | None:
    return names.get(uuid) or migrations.get(uuid)


def name_migration(call: Call) -> object:
    result, made = call.proceed(), cast("objects.Migration", call.args[0])
    server = names[made.instance_uuid]
    earlier = sum(name.rpartition("/")[0] == server for name in migrations.values())
    migrations[made.uuid] = f"{server}/{earlier + 1}"
    return result


def sealed(call: Call, order: gates.Order) -> object:
    try:
        with gates.acting(sealed=True):
            return call.proceed()
    finally:
        if order.get("pause"):
            park("return")


def time_out(call: Call, name: str, fault: str) -> None:
    """A compute's call through the conductor works on a copy, so the caller's object keeps its unsaved fields."""
    target = call.args[0]
    copy = target.obj_clone() if isinstance(target, base.NovaObject) else target
    remote = Call(call.original, (copy, *call.args[1:]), call.kwargs)

    def arrive() -> None:
        order = park(f"late {name}", sender=sender) if fault == "late" else gates.Order()
        with contextlib.suppress(Exception):
            sealed(remote, order)

    sender = me().actor
    if fault != "lost":
        gates.spawn(gates.Thread(f"late {next(gates.serial)}", "network"), arrive)
    park("timeout")
    raise oslo_messaging.MessagingTimeout(f"no answer to {name}")


def object_call(method: str, call: Call) -> object:
    target = cast("base.NovaObject", call.args[0])
    name = f"{target.obj_name()}.{method}"
    details: dict[str, object] = {}
    if name == "BuildRequest.create":
        names[target.instance_uuid] = me().notes["booting"].pop(0)
    elif name == "Instance.save":
        changed = target.obj_what_changed() & {"host", "task_state", "vm_state"}
        details["sets"] = {field: getattr(target, field) for field in changed}
    elif name in ("Migration.create", "Migration.save"):
        details["sets"] = {field: getattr(target, field) for field in target.obj_what_changed() & {"status"}}
        details["migration"] = migrations.get(target.uuid) if "uuid" in target else None
    elif name == "InstanceList.get_uuids_by_host":
        details["host"] = call.args[2]
    own = [
        getattr(target, key)
        for key in ("uuid", "instance_uuid")
        if isinstance(target, base.NovaObject) and key in target
    ]
    order = park(name, lambda: False, server=server_among([*own, *call.args]), **details)
    if "fault" in order:
        time_out(call, name, order["fault"])
    return sealed(call, order)


@contextlib.contextmanager
def transaction(call: Call) -> Iterator[object]:
    park("transaction")
    with gates.acting(sealed=True), cast("AbstractContextManager[object]", call.proceed()) as session:
        yield session


def gate_database() -> None:
    around(objects.Migration, "create", name_migration)
    registered = {each for versions in base.NovaObjectRegistry.obj_classes().values() for each in versions}
    for owner in registered:
        for method, member in list(vars(owner).items()):
            if getattr(getattr(member, "__func__", member), "remotable", False):
                around(owner, method, functools.partial(object_call, method))
    around(context, "scatter_gather_cells", lambda call: sealed(call, park("cells")))
    around(enginefacade._TransactionContextManager, "_transaction_scope", transaction)


def placement_call(method: str, call: Call) -> object:
    """The gate of the client's method stands for its first request, and each further request has one of its own."""
    notes = me().notes
    if method in HTTP_VERBS:
        sent = notes.setdefault("requests", [])
        label = " ".join(["placement again", method, *notes.get("method", [])])
        order = park(label, server=next(iter(notes.get("consumer", [])), None)) if sent else gates.Order()
        sent.append(method)
        return sealed(call, order)
    if me().sealed or "requests" in notes:
        return call.proceed()
    claims = [each["allocations"] for each in call.args if isinstance(each, dict) and "allocations" in each]
    uuids = [each for each in (*call.args, *call.kwargs.values()) if isinstance(each, str)]
    consumer = next(filter(None, map(consumer_named, uuids)), None)
    # A call about one consumer may name the host that it is to gain or lose.
    named = [*(uuid for each in claims for uuid in each), *(uuids if consumer else [])]
    label = f"placement {method} fallback" if method == QUERY and "keep" in notes else f"placement {method}"
    order = park(label, host=next(filter(None, map(providers.get, named)), None), server=consumer)
    if method == QUERY:
        notes["keep"] = order.get("prefer", [])
    notes["requests"], notes["method"], notes["consumer"] = [], [method], [consumer] if consumer else []
    try:
        return call.proceed()
    finally:
        del notes["requests"], notes["method"], notes["consumer"]
        if order.get("pause"):
            park("return")


def gate_placement() -> None:
    for method, member in list(vars(report.SchedulerReportClient).items()):
        if inspect.isfunction(member) and not method.startswith("_"):
            around(report.SchedulerReportClient, method, functools.partial(placement_call, method))
    # Each process has a client, and with it a cache, of its own.
    client = functools.cache(lambda _: report.SchedulerReportClient())
    report.report_client_singleton = lambda: client(scoped("client"))


def scoped(name: object) -> str:
    return f"{me().process} {restarts.get(me().process, 0)} {name}"


@contextlib.contextmanager
def lock(call: Call) -> Iterator[object]:
    name = call.args[0]
    key = scoped(name)
    kinds = {"tracker": [resource_tracker.COMPUTE_RESOURCE_SEMAPHORE], "instance": list(names), "group": groups}
    for kind, known in kinds.items():
        if me().process.startswith("compute:") and name in known:
            park(f"lock {kind}", lambda: key in held_locks)
    with cast("AbstractContextManager[object]", call.original(key, *call.args[1:], **call.kwargs)) as held:
        held_locks.add(key)
        try:
            yield held
        finally:
            held_locks.discard(key)


def child_thread(call: Call) -> object:
    work, thread = Call(cast("Function", call.args[0]), call.args[1:], call.kwargs), replace(me(), notes={})

    def run() -> object:
        gates.become(thread)
        return work.proceed()

    return call.original(run)


def rank(call: Call) -> object:
    me().notes["prefer"] = park("rank").get("prefer", [])
    manager, states, spec, index = call.args
    if index == 0:
        # They come out of a set, and their order decides ties.
        states = sorted(cast("Sequence[host_manager.HostState]", states), key=lambda each: host_order.index(each.host))
    return call.original(manager, states, spec, index)


def preference(candidate: host_manager.HostState) -> int:
    ranking = [*me().notes["prefer"], *host_order]
    return ranking.index(getattr(candidate, "obj", candidate).host)


def draw(call: Call, shuffles: bool) -> object:
    candidates = cast("list[host_manager.HostState]", call.args[0])
    if "prefer" not in me().notes or not all(hasattr(getattr(each, "obj", each), "host") for each in candidates):
        return call.proceed()
    return candidates.sort(key=preference) if shuffles else min(candidates, key=preference)


def classes_by_name(call: Call) -> object:
    """Nova takes its weighers in a folder's order, which differs between machines and rounds their sum differently."""
    return sorted(cast("list[type]", call.proceed()), key=lambda each: each.__name__)


def announced(name: str, call: Call) -> object:
    park(name)
    return call.proceed()


def count_quota(call: Call) -> object:
    """The function calls itself for a request that it has cut down."""
    notes = me().notes
    if "counting" in notes:
        park("count again")
    notes["counting"] = []
    try:
        return call.proceed()
    finally:
        notes.pop("counting", None)


def install() -> None:
    gate_database()
    gate_placement()
    around(lockutils, "lock", lock)
    for spawner in {"spawn", "spawn_n"} & set(vars(utils)):
        around(utils, spawner, child_thread)
    around(host_manager.HostManager, "get_filtered_hosts", rank)
    around(loadables.BaseLoader, "get_all_classes", classes_by_name)
    around(random, "choice", lambda call: draw(call, shuffles=False))
    around(random, "shuffle", lambda call: draw(call, shuffles=True))
    around(compute_utils, "check_num_instances_quota", count_quota)
    around(api.API, "delete", functools.partial(announced, "API.delete"))
    for method in ("build_failed", "build_succeeded"):
        around(resource_tracker.ResourceTracker, method, functools.partial(announced, method))
