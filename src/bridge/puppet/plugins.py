"""Puts a user's filters and weighers into real Nova's scheduler, in the places that the model gives them."""

from __future__ import annotations

import functools
import sys
import types
from collections.abc import Iterable
from typing import cast

import nova.conf
from nova.scheduler import weights

import gates
import plugin_classes
import plugin_options
from patching import Call, around

CONF = nova.conf.CONF
# Nova wants a dotted name for each class.
HOME = "novarace_plugins"
ENTRIES = {"filter": ("filter_all",), "weigher": ("weigh_objects", "weight_multiplier")}

MOST_CHARACTERS = 1500

failures: list[str] = []


class Plugins(plugin_classes.Sources):
    options: list[tuple[str, str, object]]


def atomic(label: str, call: Call) -> object:
    """Its lookups are part of the decision, as in the model. Nova would take an exception for a failed request."""
    try:
        with gates.acting(sealed=True):
            result = call.proceed()
            return list(cast("Iterable[object]", result)) if isinstance(result, Iterable) else result
    except (Exception, SystemExit) as error:
        inputs = [f"  {each!r}"[:MOST_CHARACTERS] for each in call.args[1:]]
        lines = [f"{label} raised {type(error).__name__} inside Nova.", plugin_classes.traceback_of(error)]
        failures.append("\n".join([*lines, "Its input:", *inputs]))
        raise RuntimeError(label) from error


def install(plugins: Plugins) -> None:
    plugin_options.provide(plugins["options"])
    home = sys.modules[HOME] = types.ModuleType(HOME)
    section = CONF.filter_scheduler
    available, enabled = list(section.available_filters), list(section.enabled_filters)
    found = plugin_classes.load(plugins)
    for kind, cls, _ in found:
        # A subclass, so that one which others inherit from is wrapped only for itself.
        setattr(home, cls.__name__, own := type(cls)(cls.__name__, (cls,), {"__module__": HOME}))
        for entry in ENTRIES[kind]:
            around(own, entry, functools.partial(atomic, f'The {kind} "{cls.__name__}"'))
    listed = weights.HostWeightHandler().get_matching_classes(section.weight_classes)
    weighers = {each.__name__: f"{each.__module__}.{each.__name__}" for each in listed}
    for kind, cls, origin in found:
        name, is_appended = cls.__name__, origin in plugins["files"]
        if kind == "filter":
            available.append(f"{HOME}.{name}")
            enabled += [name] if is_appended and name not in enabled else []
        elif is_appended or name in weighers:
            weighers[name] = f"{HOME}.{name}"
    for option, value in (("available_filters", available), ("enabled_filters", enabled)):
        CONF.set_override(option, value, "filter_scheduler")
    CONF.set_override("weight_classes", list(weighers.values()), "filter_scheduler")
