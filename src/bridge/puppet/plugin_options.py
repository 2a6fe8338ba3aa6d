"""Gives a plugin's options their values as it registers them, since it may read one before it has finished loading."""

from __future__ import annotations

import re
import sys
from typing import TypedDict, cast

from oslo_config import cfg

from patching import Call, around

CONF = cfg.CONF
MENTION = re.compile(r"\bCONF\.(\w+)(?:\.(\w+))?")
LIBRARIES = ("oslo", "keystone", "castellan", "os_")


class Option(TypedDict):
    section: str
    name: str
    secret: bool
    multi: bool
    refused: str | None  # Why its value was not taken.


values: dict[tuple[str, str], object] = {}
refusals: dict[tuple[str, str], str] = {}
own: dict[tuple[str, str], cfg.Opt] = {}


def section_of(group: str | None) -> str:
    """As in nova.conf, where the case of a heading does not matter."""
    return "DEFAULT" if group in (None, "DEFAULT") else str(group).lower()


def registered(group: str | None, name: str) -> cfg.Opt | None:
    try:
        return CONF._get_opt_info(name, group)["opt"]
    except (cfg.NoSuchOptError, cfg.NoSuchGroupError):
        return None


def apply(group: str | None, option: cfg.Opt) -> None:
    key = (section_of(group), option.dest)
    if key not in values:
        return
    value = values[key]
    if option.multi and not isinstance(value, list):
        value = [value]
    elif isinstance(value, list) and not option.multi:
        value = ",".join(map(str, value))
    try:
        CONF.set_override(option.dest, value, group)
    except (TypeError, ValueError) as error:
        refusals[key] = str(error)


def registrar() -> str:
    frame = sys._getframe(3)
    while frame.f_back and frame.f_globals.get("__name__") in ("oslo_config.cfg", "patching"):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__"))


def register(call: Call) -> object:
    result = call.proceed()
    given = {**dict(zip(("conf", "opt", "group"), call.args)), **call.kwargs}
    if given["conf"] is CONF:
        option = cast("cfg.Opt", given["opt"])
        group = cast("str | None", getattr(given.get("group"), "name", given.get("group")))
        apply(group, option)
        if not registrar().startswith(LIBRARIES):
            own[section_of(group), option.dest] = option
    return result


def provide(options: list[tuple[str, str, object]]) -> None:
    values.update({(section, name): value for section, name, value in options})
    for section, name in values:
        group = None if section == "DEFAULT" else section
        if option := registered(group, name):
            apply(group, option)
    around(cfg.ConfigOpts, "register_opt", register)


def read_by(texts: list[str]) -> list[Option]:
    """Those that the plugin has registered, and those of Nova's that its source names."""
    found = dict(own)
    for first, second in {each for text in texts for each in MENTION.findall(text)}:
        for group, name in ((None, first), (first, second)):
            if option := registered(group, name):
                found[section_of(group), option.dest] = option
    return [
        Option(
            section=section,
            name=name,
            secret=bool(option.secret),
            multi=option.multi,
            refused=refusals.get((section, name)),
        )
        for (section, name), option in sorted(found.items())
    ]
