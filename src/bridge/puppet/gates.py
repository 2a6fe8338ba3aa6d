"""Green threads that stop at gates, and move only when the controller releases them."""

from __future__ import annotations

import contextlib
import itertools
import sys
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Callable, TypedDict

import eventlet
import greenlet

LONGEST_SLEEP_SECONDS = 30
MOST_TURNS = 100_000
PLUMBING = ("objects", "db", "tests", "utils", "context", "scheduler.client", "exception_wrapper", "quota", "service")


class Order(TypedDict, total=False):
    """What the controller says as it releases a gate."""

    worker: str  # takes the message
    fault: str  # lost, late or unanswered
    pause: bool  # stop again when the call returns
    prefer: list[str]  # hosts, in place of random draws
    fails: bool  # the driver raises an error
    guest: bool  # the driver holds the guest afterwards


@dataclass
class Thread:
    actor: str | None = None  # A request or a message's handler. A thread without one never stops.
    process: str = "api"
    sealed: bool = False  # All threads share one connection to each database, so none may stop inside a call.
    notes: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Gate:
    shown: dict[str, object]
    thread: Thread
    is_blocked: Callable[[], bool]
    wake: Callable[[Order], None]


threads: weakref.WeakKeyDictionary[object, Thread] = weakref.WeakKeyDictionary()
parked: dict[int, Gate] = {}
killed: list[Gate] = []  # Kept, so that their `finally` blocks never run.
serial = itertools.count(1)


def me() -> Thread:
    return threads.setdefault(greenlet.getcurrent(), Thread())


def become(thread: Thread) -> None:
    threads[greenlet.getcurrent()] = thread


@contextlib.contextmanager
def acting(process: str | None = None, sealed: bool = False) -> Iterator[None]:
    before = me()
    become(replace(before, process=process or before.process, sealed=sealed or before.sealed))
    try:
        yield
    finally:
        become(before)


def spawn(thread: Thread, work: Callable[[], None]) -> None:
    def run() -> None:
        become(thread)
        work()

    eventlet.spawn_n(run)


def nova_function() -> str | None:
    """The innermost function of Nova's that does more than pass a call on."""
    frame = sys._getframe().f_back
    while frame:
        package, _, module = frame.f_globals.get("__name__", "").partition(".")
        if package == "nova" and not module.startswith(PLUMBING) and not module.endswith("rpcapi"):
            return f"nova.{module}.{frame.f_code.co_name}"
        frame = frame.f_back
    return None


def park(call: str, is_blocked: Callable[[], bool] = lambda: False, **details: object) -> Order:
    thread = me()
    if thread.actor is None or thread.sealed:
        return {}
    number, event = next(serial), eventlet.Event()
    shown = {"id": number, "actor": thread.actor, "process": thread.process, "call": call, "in": nova_function()}
    parked[number] = Gate({**shown, **details}, thread, is_blocked, event.send)
    order: Order = event.wait()
    return order


def release(number: int, order: Order) -> None:
    parked.pop(number).wake(order)


def kill(process: str) -> None:
    for number in [number for number, gate in parked.items() if gate.thread.process == process]:
        killed.append(parked.pop(number))


def settle() -> None:
    """Returns once no other thread can run."""
    switches: list[object] = []
    greenlet.settrace(lambda event, _: switches.append(event))
    quiet_turns = 0
    for _ in range(MOST_TURNS):
        switches.clear()
        eventlet.sleep(0)
        # Two switches are this thread's own way to the hub and back.
        quiet_turns = quiet_turns + 1 if len(switches) <= 2 else 0
        if quiet_turns == 2:
            greenlet.settrace(None)
            return
    raise RuntimeError("a thread keeps running, and reaches no gate")


def stop_the_clock() -> None:
    """A pause between retries takes no time, and a timeout never fires by itself."""
    hub = eventlet.hubs.get_hub()
    schedule = hub.schedule_call_global
    hub.schedule_call_global = lambda seconds, *rest, **named: schedule(
        0 if seconds < LONGEST_SLEEP_SECONDS else 10**6, *rest, **named
    )
