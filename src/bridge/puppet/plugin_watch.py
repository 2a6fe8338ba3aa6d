"""Notes what a plugin reaches for besides its arguments: the clock, chance, and anything outside the process.

Import this before `offline`, so that a socket is noted before it is refused.
"""

from __future__ import annotations

import contextlib
import datetime
import os
import random
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn, cast

from patching import Call, around

NOON = 1_704_110_400  # Of 1 January 2024, at which the clock stands.
DATETIME = datetime.datetime
# These stamp what they make with the time, and never decide by it.
STAMPERS = ("logging", "nova.context", "oslo_context", "oslo_concurrency", "eventlet")
STARTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty")
REACHES = ("bind", "connect", "getaddrinfo", "gethostbyaddr", "gethostbyname", "getnameinfo", "sendmsg", "sendto")
OUTSIDE = {
    **dict.fromkeys(STARTS, "started a process"),
    **{f"socket.{call}": "used a socket" for call in REACHES},
    "urllib.Request": "made an HTTP request",
    "http.client.connect": "made an HTTP request",
    "sqlite3.connect": "opened a database",
}


class Unsupported(BaseException):
    """Not an Exception, which a plugin would take for a passing failure."""


@dataclass
class Seen:
    read_clock: bool = False
    drew: bool = False
    # It is kept, since even this may be caught.
    refused: Unsupported | None = None


seen: Seen | None = None
shift_seconds = 0.0
unseeded: list[random.Random] = []


OWN_MODULES = ("copy", "copyreg", "pickle", "json.encoder", "plugin_copy", "plugin_views", "plugin_lookups")


def refuse(what: str) -> NoReturn:
    error = Unsupported(what)
    if seen:
        seen.refused = seen.refused or error
    raise error


def refuse_to_plugins(what: str) -> None:
    """For what the libraries also do, as they copy or print an object, and where only a plugin would be misled."""
    frame = sys._getframe(2)
    if frame.f_code.co_name == "__contains__" and frame.f_back:
        frame = frame.f_back
    module = str(frame.f_globals.get("__name__"))
    if module not in OWN_MODULES and not module.startswith(("nova.objects.", "nova.scheduler.host_manager", "oslo_")):
        refuse(what)


def audit(event: str, _: tuple[object, ...]) -> None:
    if seen and event in OUTSIDE:
        refuse(f"{OUTSIDE[event]} ({event})")


def now() -> datetime.datetime:
    return DATETIME.fromtimestamp(NOON + shift_seconds, datetime.timezone.utc)


def read_clock() -> float:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__") in (__name__, "patching", "oslo_utils.timeutils"):
        frame = frame.f_back
    if seen and not frame.f_globals.get("__name__", "").startswith(STAMPERS):
        seen.read_clock = True
    return NOON + shift_seconds


class AnyDatetime(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, DATETIME)


class Datetime(datetime.datetime, metaclass=AnyDatetime):
    @classmethod
    def now(cls, tz: datetime.tzinfo | None = None) -> Datetime:
        return cls.fromtimestamp(read_clock(), tz)

    @classmethod
    def utcnow(cls) -> Datetime:
        return cls.now(datetime.timezone.utc).replace(tzinfo=None)


def note_draw(call: Call) -> object:
    if seen:
        seen.drew = True
    return call.proceed()


def note_seed(call: Call) -> object:
    generator, seed = cast("random.Random", call.args[0]), (*call.args[1:], call.kwargs.get("a"))[0]
    if seed is None and seen:
        seen.drew = True
        unseeded.append(generator)
    return call.proceed()


def states() -> list[object]:
    return [random.getstate(), *(each.getstate() for each in unseeded)]


@contextlib.contextmanager
def watching() -> Iterator[Seen]:
    global seen
    before, result = states(), Seen()
    seen = result
    try:
        yield result
    finally:
        seen = None
        result.drew = result.drew or states()[: len(before)] != before
        if result.refused:
            raise result.refused


def install() -> None:
    """Call this once Nova has been imported."""
    for name in ("time", "monotonic", "perf_counter", "process_time"):
        setattr(time, name, read_clock)
        setattr(time, f"{name}_ns", lambda: int(read_clock() * 1e9))
    for name in ("gmtime", "localtime", "ctime"):
        around(time, name, lambda call: call.original(read_clock()) if call.args in ((), (None,)) else call.proceed())
    around(time, "asctime", lambda call: call.proceed() if call.args else call.original(time.localtime()))
    around(
        time, "strftime", lambda call: call.proceed() if call.args[1:] else call.original(*call.args, time.localtime())
    )
    setattr(datetime, "datetime", Datetime)  # noqa: B010
    around(os, "urandom", note_draw)
    around(random, "_urandom", note_draw)
    around(random.Random, "seed", note_seed)


sys.addaudithook(audit)
