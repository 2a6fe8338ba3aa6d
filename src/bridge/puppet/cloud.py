"""A cloud on Nova's own test fixtures, and the requests that can be made of it."""

from __future__ import annotations

import contextlib
import copy
import itertools
import logging
import random
import uuid
import warnings
from typing import TypedDict, cast

from nova import test  # isort: skip  # It must load before the modules whose locks it wraps.

import nova.conf
import oslo_messaging
from nova import context, exception, objects, service
from nova.compute import api, utils
from nova.tests import fixtures
from nova.tests.functional import fixtures as functional_fixtures
from oslo_db.sqlalchemy import engines

import boundaries
import candidates
import devices
import gates
import hosts
import messages
import metrics
import moves
import offline
import pinning
import plugins
import residents
import slots
import stores
import volumes
from boundaries import uuid_of
from gates import me
from patching import Call, around
from residents import Resident, Server

try:
    from nova.db.main import api as main_db
    from nova.tests.fixtures import RealPolicyFixture
except ImportError:  # Before Xena.
    from nova.db.sqlalchemy import api as main_db
    from nova.tests.unit.policy_fixture import RealPolicyFixture

CONF = nova.conf.CONF
MICROVERSION = "2.87"  # The newest that Victoria has.
USER = "admin"
TARGET_CELL = context.target_cell
NOT_CREATED = "NOT_CREATED"


class Named(TypedDict):
    name: str
    body: dict[str, object]
    extra: dict[str, str]
    hosts: list[str]


class Layout(TypedDict):
    options: list[tuple[str, str, object]]
    placement_options: dict[str, object]
    plugins: plugins.Plugins | None
    aliases: list[str]
    workers: list[str]
    warm: bool
    moves: bool
    hosts: list[hosts.Host]
    aggregates: list[Named]
    flavors: list[Named]
    groups: list[Named]
    residents: list[Resident]


class RefusalError(Exception):
    """This Nova does not accept the scenario."""


def note_fault(call: Call) -> object:
    result = call.proceed()
    stores.faults[cast("objects.Instance", call.args[1]).uuid] = type(call.args[2]).__name__.removesuffix("_Remote")
    return result


def note_refusal(call: Call) -> object:
    servers = list(me().notes["booting"])
    try:
        result = call.proceed()
    except Exception as error:
        stores.refusals.update(dict.fromkeys(servers, type(error).__name__))
        raise
    # Each server that was made has taken its name from the list.
    stores.refusals.update(dict.fromkeys(me().notes["booting"], NOT_CREATED))
    return result


class Cloud(test.TestCase):
    REQUIRES_LOCKING = True
    STUB_COMPUTE_ID = False

    def prepare(self) -> None:
        """Does what all scenarios share, before the first fork."""
        # oslo.db would connect anew after a fork, to an empty database.
        engines._add_process_guards = lambda _: None
        objects.register_all()
        self.setUp()
        warnings.simplefilter("ignore")
        logging.disable()
        self.flags(report_interval=0, service_down_time=10**6)
        self.flags(api_paste_config=offline.paste_config(), group="wsgi")
        # The test suite sets these two otherwise than production does.
        self.flags(notification_format="unversioned", group="notifications")
        CONF.clear_override("build_failure_weight_multiplier", "filter_scheduler")
        self.useFixture(RealPolicyFixture())
        self.useFixture(fixtures.NeutronFixture(self))
        self.glance = self.useFixture(fixtures.GlanceFixture(self))
        self.useFixture(fixtures.CinderFixture(self))
        placement = self.useFixture(functional_fixtures.PlacementFixture())
        self.placement, self.placement_conf = placement.api, placement.conf_fixture
        self.admin = self.useFixture(fixtures.OSAPIFixture(api_version="v2.1")).admin_api
        self.admin.microversion = MICROVERSION
        self.moves = moves.Moves(self)
        self.stores = stores.Stores(self.cell_mappings)
        # The stock fixture picks a cell under a global lock, which a thread would take with it to its gate.
        cell = main_db.create_context_manager(self.cell_mappings["cell1"].database_connection)
        context.target_cell = TARGET_CELL
        main_db.get_context_manager = lambda caller: getattr(caller, "db_connection", None) or cell
        for module in (boundaries, messages, hosts, slots, pinning, candidates, volumes):
            module.install()
        around(utils, "add_instance_fault_from_exc", note_fault)
        around(api.API, "create", note_refusal)
        gates.stop_the_clock()

    def deploy(self, layout: Layout) -> None:
        serial = itertools.count(1)  # Rows come back in the order of their UUIDs.
        uuid.uuid4 = lambda: uuid.UUID(int=next(serial), version=4)
        random.seed(0)
        for section, option, value in layout["options"]:
            try:
                CONF.set_override(option, value, None if section == "DEFAULT" else section)
            except (AttributeError, ValueError) as error:
                raise RefusalError(f"the option {section}.{option} ({error})") from error
        if layout.get("plugins"):
            plugins.install(cast("plugins.Plugins", layout["plugins"]))
        self.placement_conf.config(group="placement", **layout["placement_options"])
        devices.configure(layout["aliases"])
        # The fixtures have flavors of their own, whose names a scenario may use too.
        for stock in objects.FlavorList.get_all(context.get_admin_context()):
            stock.destroy()
        self.flavors = {each["name"]: self.add_flavor(each) for each in layout["flavors"]}
        self.groups = {each["name"]: self.add_group(each) for each in layout["groups"]}
        self.start("conductor")
        for host in layout["hosts"]:
            self.add_host(host)
        for resident in layout["residents"]:
            self.add_resident(resident)
        for host in layout["hosts"]:
            self.fill(host, [each for each in layout["residents"] if each["host"] == host["name"]])
        for aggregate in layout["aggregates"]:
            self.add_aggregate(aggregate)
        for host in layout["hosts"]:
            if host["disabled"]:
                self.set_service(host["name"], {"status": "disabled"})
            if not host["up"]:
                self.set_service(host["name"], {"forced_down": True})
                if layout["moves"]:
                    messages.down.add(f"compute:{host['name']}")
        for resident in layout["residents"] if layout["moves"] else []:
            self.make_movable(resident["server"])
        for worker in layout["workers"]:
            self.start(worker)
        # A worker trusts its list of a host's servers once a sync has found it right.
        for host in layout["hosts"] * 2 if layout["warm"] else []:
            gates.settle()
            if host["up"]:
                self.sync(host["name"])

    def add_flavor(self, flavor: Named) -> objects.Flavor:
        # Through the object, since the API refuses extra specs that only a custom filter knows.
        made = objects.Flavor(context.get_admin_context(), extra_specs=flavor["extra"], **flavor["body"])
        made.create()
        stores.flavors[made.id] = flavor["name"]
        return made

    def add_group(self, group: Named) -> str:
        made = objects.InstanceGroup(context.get_admin_context(), project_id=USER, user_id=USER, **group["body"])
        made.create()
        boundaries.groups.append(made.uuid)
        return str(made.uuid)

    def add_aggregate(self, aggregate: Named) -> None:
        made = objects.Aggregate(context.get_admin_context(), name=aggregate["name"], metadata=aggregate["extra"])
        made.create()
        for host in aggregate["hosts"]:
            made.add_host(host)
            api.AggregateAPI().placement_client.aggregate_add_host(context.get_admin_context(), made.uuid, host)

    def add_host(self, host: hosts.Host) -> None:
        name, process, admin = host["name"], f"compute:{host['name']}", context.get_admin_context()
        boundaries.host_order.append(name)
        hosts.hypervisors[process] = hosts.Hypervisor(host)
        objects.HostMapping(admin, host=name, cell_mapping=self.cell_mappings["cell1"]).create()
        node = self.start(process).manager.rt.compute_nodes[name]
        boundaries.providers[node.uuid] = name

    def fill(self, host: hosts.Host, servers: list[Resident]) -> None:
        name = host["name"]
        holders = {uuid_of(each["server"]["names"][0]): each["resources"] for each in servers if each["resources"]}
        if host["leaked"]:
            holders[str(uuid.uuid4())] = host["leaked"]
        if holders:
            self.allocate(self.manager_of(name).rt.compute_nodes[name].uuid, holders)
        # Until an audit, the node's row also shows the initial allocation ratios instead of the host's.
        self.audit(name)

    def allocate(self, provider: str, holders: dict[str, dict[str, int]]) -> None:
        """A cloud may start out overcommitted, so the limits are lifted meanwhile."""
        url = f"/resource_providers/{provider}/inventories"
        limits = self.placement.get(url).body
        unlimited = {name: {"total": 2**31 - 1} for name in limits["inventories"]}
        self.placement.put(url, {**limits, "inventories": unlimited})
        for consumer, resources in holders.items():
            if missing := resources.keys() - unlimited.keys():
                raise RefusalError(
                    f"an allocation of {min(missing)} on {boundaries.providers[provider]}, which has none"
                )
            body = {"allocations": {provider: {"resources": resources}}, "project_id": USER, "user_id": USER}
            self.placement.put(f"/allocations/{consumer}", body, version="1.12")
        self.placement.put(url, {**self.placement.get(url).body, "inventories": limits["inventories"]})

    def add_resident(self, resident: Resident) -> None:
        admin, server, key = context.get_admin_context(), resident["server"], str(uuid.uuid4())
        boundaries.names[key] = server["names"][0]
        owner = {"project_id": server["project"], "user_id": USER}
        instance = objects.Instance(admin, uuid=key, flavor=self.flavors[server["flavor"]], **owner)
        image = self.glance.show(None, self.image_with(server["image_properties"]))
        residents.create(instance, resident, image, self.manager_of(resident["host"]).rt)
        objects.InstanceMapping(admin, instance_uuid=key, cell_mapping=self.cell_mappings["cell1"], **owner).create()
        if server["group"]:
            objects.InstanceGroup.add_members(admin, self.groups[server["group"]], [key])
        hosts.hypervisors[f"compute:{resident['host']}"].define(instance)

    def make_movable(self, server: Server) -> None:
        image = self.glance.show(None, self.image_with(server["image_properties"]))
        # Nova does not keep the host that a boot forced.
        zone = (server["zone"] or "").partition(":")[0] or None
        residents.make_movable(uuid_of(server["names"][0]), image, zone, self.hints_of(server))

    def image_with(self, properties: dict[str, str]) -> str:
        image = {"name": "image", "status": "active", "size": 1, "container_format": "bare", "disk_format": "raw"}
        return str(self.glance.create(None, {**image, "id": str(uuid.uuid4()), "properties": properties})["id"])

    def start(self, process: str) -> service.Service:
        started = messages.services[process] = self.launch(process)
        return started

    def launch(self, process: str) -> service.Service:
        """A new service that takes no messages yet. If one was running, its threads and its memory are lost."""
        topic, _, host = process.partition("-" if process.startswith("scheduler") else ":")
        gates.kill(process)
        boundaries.restarts[process] = boundaries.restarts.get(process, -1) + 1
        messages.services[process] = None
        with gates.acting(process):
            while True:
                started = service.Service.create(host=host or topic, binary=f"nova-{topic}", periodic_enable=False)
                if topic == "compute":
                    started.manager.rt.monitors = [metrics.Monitor(hosts.hypervisors[process].host["metrics"])]
                # A service whose call fails as it starts exits, and its supervisor starts it again.
                failures = (oslo_messaging.MessagingTimeout, exception.NotFound, exception.UnexpectedTaskStateError)
                with contextlib.suppress(*failures):
                    started.start()
                    return started

    def manager_of(self, host: str) -> service.Service:
        return cast("service.Service", messages.services[f"compute:{host}"]).manager

    def audit(self, host: str) -> None:
        with gates.acting(f"compute:{host}"):
            self.manager_of(host).update_available_resource(context.get_admin_context())

    def sync(self, host: str) -> None:
        admin = context.get_admin_context()
        servers = objects.InstanceList.get_uuids_by_host(admin, host)
        self.manager_of(host).query_client.sync_instance_info(admin, host, servers)

    def set_service(self, host: str, change: dict[str, object]) -> None:
        with gates.acting(sealed=True):
            key = objects.Service.get_by_compute_host(context.get_admin_context(), host).uuid
        self.admin.put_service(key, change)

    def hints_of(self, server: Server) -> dict[str, str | list[str]]:
        hints = dict(server["hints"])
        for hint in {"same_host", "different_host"} & set(hints):
            known = boundaries.names.values()
            hints[hint] = [uuid_of(name) if name in known else str(uuid.uuid4()) for name in hints[hint]]
        hints.update({"group": self.groups[server["group"]]} if server["group"] else {})
        return hints

    def boot(self, server: Server) -> None:
        me().notes["booting"] = list(server["names"])
        counts = {"min_count": server["min_count"], "max_count": len(server["names"])}
        body = {"name": "server", "flavorRef": self.flavors[server["flavor"]].flavorid, "networks": "none", **counts}
        image = self.image_with(server["image_properties"])
        body.update(
            {"block_device_mapping_v2": [volumes.request_for(image)]} if server["volume"] else {"imageRef": image}
        )
        body.update({"availability_zone": server["zone"]} if server["zone"] else {})
        hints, user = self.hints_of(server), copy.copy(self.admin)
        user.project_id = server["project"]
        reply = user.api_post("/servers", {"server": body, "os:scheduler_hints": hints}, check_response_status=[])
        if reply.status >= 400 and server["names"][0] not in stores.refusals:
            raise RefusalError(f"the boot of {server['names'][0]} ({reply.content.decode()})")
        for name in server["names"]:
            stores.note_answer("boot", name, reply.status)

    def delete(self, server: str) -> None:
        if server not in stores.refusals:
            reply = self.admin.api_request(f"/servers/{uuid_of(server)}", method="DELETE", check_response_status=[])
            stores.note_answer("delete", server, reply.status_code)
