"""Notes whose CPUs a tracker could not pin or free. Nova's exception names only the CPUs."""

from __future__ import annotations

from typing import cast

import greenlet
from nova import exception, objects
from nova.compute.resource_tracker import ResourceTracker

from boundaries import names
from cells import cells_of
from gates import me
from patching import Call, around

ERRORS = (
    exception.CPUPinningInvalid,
    exception.CPUPinningUnknown,
    exception.CPUUnpinningInvalid,
    exception.CPUUnpinningUnknown,
)

failures: list[dict[str, object]] = []
audits: dict[object, list[tuple[str, list[int]]]] = {}  # By thread, the servers and CPUs that it has counted so far.


def audit(call: Call) -> object:
    audits[greenlet.getcurrent()] = []
    try:
        return call.proceed()
    finally:
        del audits[greenlet.getcurrent()]


def measure(call: Call) -> object:
    me().notes["measured"] = [names[cast("objects.Instance", call.args[2]).uuid]]
    return call.proceed()


def count(call: Call) -> object:
    tracker, usage = cast("tuple[ResourceTracker, dict[str, objects.InstanceNUMATopology]]", call.args[:2])
    (server,), counted = me().notes["measured"], audits.get(greenlet.getcurrent())
    pins = sorted(cpu for cell in cells_of(usage.get("numa_topology")) for cpu in cell["pins"])
    try:
        result = call.proceed()
    except ERRORS as error:
        others = [other for other, taken in counted or [] if other != server and set(taken) & set(pins)]
        where = {"host": tracker.host, "server": server, "pins": pins}
        failures.append({**where, "error": type(error).__name__, "others": others, "inAudit": counted is not None})
        raise
    if counted is not None:
        counted.append((server, pins))
    return result


def install() -> None:
    around(ResourceTracker, "update_available_resource", audit)
    around(ResourceTracker, "_get_usage_dict", measure)
    around(ResourceTracker, "_update_usage", count)
