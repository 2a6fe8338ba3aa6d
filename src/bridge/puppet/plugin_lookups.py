"""Answers a plugin's questions about aggregates, zones and traits from the model, and refuses Nova's other ways out."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from typing import NoReturn, cast
from urllib.parse import urlsplit

import requests
from keystoneauth1 import session
from nova import context, exception, objects, rpc
from nova.objects import base
from nova.scheduler import host_manager
from nova.scheduler.client import report
from oslo_context import context as oslo_context
from oslo_db.sqlalchemy import enginefacade

from patching import Call, around
from plugin_views import Aggregate, fleet, fresh, make_aggregate, uuid_of
from plugin_watch import refuse


def aggregates(wanted: Callable[[Aggregate], bool]) -> objects.AggregateList:
    found = [fresh(make_aggregate, each) for each in enumerate(fleet["aggregates"]) if wanted(each[1])]
    return objects.AggregateList(objects=found)


def get_all(context: object) -> objects.AggregateList:
    return aggregates(lambda _: True)


def get_by_host(context: object, host: str, key: str | None = None) -> objects.AggregateList:
    return aggregates(lambda each: host in each["hosts"] and (not key or key in each["metadata"]))


def get_by_metadata(context: object, key: str | None = None, value: str | None = None) -> objects.AggregateList:
    """Nova's query loads only the metadata that matches."""

    def matching(metadata: dict[str, str]) -> dict[str, str]:
        return {name: text for name, text in metadata.items() if key in (None, name) and value in (None, text)}

    found = aggregates(lambda each: bool(matching(each["metadata"])))
    for each in found:
        each.metadata = matching(each.metadata)
    return found


def get_by_metadata_key(context: object, key: str, hosts: list[str] | None = None) -> objects.AggregateList:
    found = [each for each in get_by_metadata(context, key) if hosts is None or set(hosts) & set(each.hosts)]
    return objects.AggregateList(objects=found)


def aggregate_with(field: str, value: object) -> objects.Aggregate:
    for each in get_all(None):
        if str(getattr(each, field)) == str(value):
            return each
    raise exception.AggregateNotFound(aggregate_id=value)


def get_by_id(context: object, aggregate_id: int) -> objects.Aggregate:
    return aggregate_with("id", aggregate_id)


def get_by_uuid(context: object, aggregate_uuid: str) -> objects.Aggregate:
    return aggregate_with("uuid", aggregate_uuid)


class Placement:
    """Stands in for the HTTP client within Nova's own client of Placement."""

    def get(self, url: str, **_: object) -> requests.Response:
        reply = requests.Response()
        reply.status_code, reply._content = 200, json.dumps(self.body_of(url)).encode()
        return reply

    def body_of(self, url: str) -> dict[str, object]:
        for name, host in fleet["hosts"].items():
            key = uuid_of("host", name)
            if url == f"/resource_providers/{key}/traits":
                return {"traits": host["traits"], "resource_provider_generation": 0}
            if url == f"/resource_providers/{key}/aggregates":
                found = [uuid_of("aggregate", fleet["aggregates"][index]["name"]) for index in host["aggregates"]]
                return {"aggregates": found, "resource_provider_generation": 0}
            if url in (f"/resource_providers?name={name}", f"/resource_providers?uuid={key}"):
                provider = {"uuid": key, "name": name, "generation": 0, "root_provider_uuid": key}
                return {"resource_providers": [{**provider, "parent_provider_uuid": None}]}
        refuse(f"asked Placement for {url}")

    def __getattr__(self, verb: str) -> Callable[..., NoReturn]:
        return lambda url, **_: refuse(f"sent Placement {verb.upper()} {url}")


class Messenger:
    """A client or a notifier, which a plugin may hold for as long as it sends nothing."""

    def prepare(self, *_: object, **__: object) -> Messenger:
        return self

    def can_send_version(self, *_: object) -> bool:
        return True

    def __getattr__(self, verb: str) -> Callable[..., NoReturn]:
        if verb.startswith("_"):
            raise AttributeError(verb)
        return lambda _, method, *__, **___: refuse(f"sent the RPC message {method}")


def refusing(what: str, _: Call) -> NoReturn:
    refuse(what)


def refuse_http(call: Call) -> NoReturn:
    url = getattr(call.args[1], "url", call.args[1]) if call.args[1:] else call.kwargs.get("url")
    address = urlsplit(cast("str", url))
    # Without the user and the query, which may hold a secret.
    refuse(f"made an HTTP request to {address.hostname or ''}{address.path}")


def install() -> None:
    for owner in {each for versions in base.NovaObjectRegistry.obj_classes().values() for each in versions}:
        for method, member in list(vars(owner).items()):
            if getattr(getattr(member, "__func__", member), "remotable", False):
                around(
                    owner, method, functools.partial(refusing, f"made the database call {owner.obj_name()}.{method}")
                )
    for lookup in (get_all, get_by_host, get_by_metadata, get_by_metadata_key):
        setattr(objects.AggregateList, lookup.__name__, staticmethod(lookup))
    objects.Aggregate.get_by_id, objects.Aggregate.get_by_uuid = staticmethod(get_by_id), staticmethod(get_by_uuid)
    objects.Instance.obj_load_attr = lambda _, name: refuse(f"read Instance.{name}, which needs the database")
    # The servers of a host come with their metadata.
    objects.InstanceList.fill_metadata = lambda _: None
    for owner, method in (
        (enginefacade._TransactionContextManager, "_transaction_scope"),
        (context, "set_target_cell"),
    ):
        around(owner, method, functools.partial(refusing, "made a database call"))
    around(requests.Session, "send", refuse_http)
    around(session.Session, "request", refuse_http)
    report.SchedulerReportClient._create_client = lambda _: Placement()
    rpc.get_client = rpc.get_notifier = rpc.get_versioned_notifier = lambda *_, **__: Messenger()
    # A context would draw its id at random, and a set of hosts would be in the order of their addresses.
    oslo_context.generate_request_id = lambda: f"req-{uuid_of('request', '')}"
    host_manager.HostState.__hash__ = lambda state: hash(state.host)
