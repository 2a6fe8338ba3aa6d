"""One copy of the user's classes, which answers questions in a process of its own."""

from __future__ import annotations

import contextlib
import hashlib
import json
import math
import numbers
from typing import TypedDict

from nova import objects
from nova.scheduler import filters, host_manager, weights

import plugin_classes
import plugin_options
import plugin_views
import plugin_watch
from plugin_classes import Found, Sources


class Opening(Sources):
    options: list[tuple[str, str, object]]
    fleet: plugin_views.Fleet  # Not for a copy that only describes the classes.


class Stage(TypedDict):
    kind: str
    name: str
    hosts: list[int]
    totals: list[float]  # For a weigher, the sum of those before it.


class Decision(TypedDict):
    hosts: list[plugin_views.Host]
    servers: dict[str, plugin_views.Server]
    request: plugin_views.Request
    round: int


class Question(TypedDict):
    decision: Decision
    stages: list[Stage]  # The last is asked for. The others may have left something on the objects for it.


class UnusableError(Exception):
    """Says what the plugin did wrong, as in "returned 3"."""


def finite(value: object, what: str) -> float:
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return float(value)
    raise UnusableError(f"gave {value!r} as {what}, but it must be a finite number")


def sift(own: filters.BaseHostFilter, states: list[object], spec: objects.RequestSpec, index: int) -> list[int]:
    places = {id(state): place for place, state in enumerate(states)}
    kept = (own.filter_all(list(states), spec) if own.run_filter_for_index(index) else states) or []
    found = [places.pop(id(state), None) for state in kept]
    if None in found:
        raise UnusableError("returned from filter_all a host that it was not given, or one twice")
    return [place for place in found if place is not None]


def weigh(own: weights.BaseHostWeigher, states: list[object], spec: objects.RequestSpec, totals: list[float]) -> object:
    given = own.weigh_objects([weights.WeighedHost(*each) for each in zip(states, totals)], spec)
    values = [finite(each, "a weight") for each in given or []]
    if len(values) != len(states):
        raise UnusableError(f"returned from weigh_objects {len(values)} weights for {len(states)} hosts")
    bounds = {name: finite(value, name) for name in ("minval", "maxval") if (value := getattr(own, name)) is not None}
    multipliers = [finite(own.weight_multiplier(state), "its multiplier") for state in states]
    return {"values": values, "multipliers": multipliers, **bounds}


class Copy:
    def __init__(self, opening: Opening) -> None:
        plugin_options.provide(opening["options"])
        if "fleet" in opening:
            plugin_views.set_fleet(opening["fleet"])
        with plugin_watch.watching():
            self.found = plugin_classes.load(opening)
        self.classes = {(each.kind, each.cls.__name__): each.cls for each in self.found}
        self.instances: dict[tuple[str, str], object] = {}
        self.last: tuple[Decision, list[Stage]] | None = None
        self.states: list[host_manager.HostState] = []
        self.spec: objects.RequestSpec = None

    def describe(self) -> dict[str, object]:
        for each in self.found:
            # A class may register options as it is made. If that fails, it will fail again when it is needed.
            with contextlib.suppress(BaseException), plugin_watch.watching():
                each.cls()
        texts = plugin_classes.texts_of(self.found)
        return {
            "classes": [describe(each) for each in self.found],
            "options": plugin_options.read_by(texts),
            "digest": hashlib.sha256(json.dumps(texts).encode()).hexdigest(),
        }

    def refusal(self) -> dict[str, object]:
        """Only of the plugin's own options, since the model may give one of Nova's a value that this Nova lacks."""
        for section, name in plugin_options.refusals.keys() & plugin_options.own.keys():
            return {"unreadable": f"its option {section}.{name} is refused: {plugin_options.refusals[section, name]}"}
        return {}

    def answer(self, question: Question) -> dict[str, object]:
        decision, stages = question["decision"], question["stages"]
        goes_on, self.last = self.last == (decision, stages[:-1]), None
        if not goes_on:
            self.states = [plugin_views.state_of(each, decision["servers"]) for each in decision["hosts"]]
            self.spec = plugin_views.spec_of(decision["request"])
        for key in {(each["kind"], each["name"]): None for each in stages}:
            if key not in self.instances:
                with plugin_watch.watching():
                    self.instances[key] = self.classes[key]()
        with plugin_watch.watching() as seen:
            answers = [self.run(each, decision["round"]) for each in (stages[-1:] if goes_on else stages)]
        self.last = (decision, stages)
        return {"answer": answers[-1], "drew": seen.drew, "readClock": seen.read_clock}

    def run(self, stage: Stage, index: int) -> object:
        own, states = self.instances[stage["kind"], stage["name"]], [self.states[each] for each in stage["hosts"]]
        if stage["kind"] == "filter":
            return sift(own, states, self.spec, index)
        return weigh(own, states, self.spec, stage["totals"])


def describe(found: Found) -> dict[str, str]:
    name = found.cls.__name__
    return {"kind": found.kind, "name": name, "path": f"{found.cls.__module__}.{name}", "origin": found.origin}
