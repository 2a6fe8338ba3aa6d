"""Runs a user's filters and weighers for the model, by commands in lines. Each line is a copy's number and JSON.

Nova is imported once. Each copy of the code is a fork, which starts at its first command and ends at an empty one.
"""

from __future__ import annotations

import contextlib
import gc
import json
import logging
import os
import signal
import sys
import traceback
import warnings
from types import FrameType
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, NoReturn, TypedDict

import plugin_watch

if TYPE_CHECKING:
    from plugin_copy import Opening, Question

# These are taken before Nova makes them yield to other threads.
waitpid, open_file = os.waitpid, open
MARK = b"\nnovarace "  # Tells a reply from what a wrapper script has printed.
STREAMS = (1, 2)


class Command(TypedDict, total=False):
    open: Opening
    describe: bool
    question: Question
    shiftMs: float
    quiet: bool
    cpuSeconds: float
    waitSeconds: float


class Fork(NamedTuple):
    pid: int
    commands: BinaryIO
    replies: BinaryIO


def send(pipe: BinaryIO, line: bytes) -> None:
    pipe.write(line)
    pipe.flush()


def encoded(reply: dict[str, object]) -> bytes:
    return json.dumps(reply).encode() + b"\n"


def failure(error: BaseException) -> dict[str, object]:
    import plugin_classes
    from plugin_copy import UnusableError

    origin = {"origin": plugin_classes.loading}
    if isinstance(error, plugin_classes.UnreadableError):
        return {**origin, "unreadable": str(error)}
    if isinstance(error, UnusableError):
        return {**origin, "failed": str(error)}
    what = "unsupported" if isinstance(error, plugin_watch.Unsupported) else "failed"
    text = str(error) if what == "unsupported" else f"raised {type(error).__name__}: {error}".removesuffix(": ")
    return {**origin, what: text, "traceback": plugin_classes.traceback_of(error)}


def serve_copy(commands: BinaryIO, replies: BinaryIO) -> NoReturn:
    import plugin_classes
    from plugin_copy import Copy

    def overdue(number: int, frame: FrameType | None) -> None:
        seconds = command["cpuSeconds"] if number == signal.SIGPROF else command["waitSeconds"]
        frames = [each for each in traceback.extract_stack(frame) if plugin_classes.is_foreign(each.filename)]
        where = "".join(["It had come to:\n", *traceback.format_list(frames)]).rstrip()
        what = f"did not return within {seconds} s, so it seems to loop"
        # An exception could be caught.
        send(replies, encoded({"origin": plugin_classes.loading, "failed": what, "traceback": where}))
        os._exit(0)

    def set_timers(cpu_seconds: float, wait_seconds: float) -> None:
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        signal.setitimer(signal.ITIMER_REAL, wait_seconds)

    signal.signal(signal.SIGPROF, overdue)
    signal.signal(signal.SIGALRM, overdue)
    aloud, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    for line in commands:
        command: Command = json.loads(line)
        for stream in STREAMS:
            os.dup2(nowhere if command.get("quiet") else aloud, stream)
        plugin_watch.shift_seconds = command.get("shiftMs", 0) / 1000
        set_timers(command["cpuSeconds"], command["waitSeconds"])
        try:
            if "open" in command:
                copy = Copy(command["open"])
                reply = copy.describe() if command.get("describe") else copy.refusal()
            else:
                reply = copy.answer(command["question"])
        except BaseException as error:
            reply = failure(error)
        set_timers(0, 0)
        for printed in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                printed.flush()
        send(replies, encoded(reply))
    os._exit(0)


def start(others: list[BinaryIO]) -> Fork:
    (its_commands, commands), (replies, its_replies) = os.pipe(), os.pipe()
    if pid := os.fork():
        os.close(its_commands)
        os.close(its_replies)
        return Fork(pid, open_file(commands, "wb"), open_file(replies, "rb"))
    try:
        # Each must see the end of its pipe when this process's parent has gone.
        for descriptor in (commands, replies, *(each.fileno() for each in others)):
            os.close(descriptor)
        serve_copy(open_file(its_commands, "rb"), open_file(its_replies, "wb"))
    finally:
        os._exit(1)


def end(fork: Fork) -> int:
    for pipe in (fork.commands, fork.replies):
        with contextlib.suppress(OSError):
            pipe.close()
    return os.waitstatus_to_exitcode(waitpid(fork.pid, 0)[1])


def is_news(record: logging.LogRecord) -> bool:
    """A search would repeat a warning for thousands of decisions, so each line that logs is heard once."""
    place = (record.pathname, record.lineno)
    is_first = place not in logged and not record.name.startswith(("nova.", "oslo"))
    logged.add(place)
    return is_first


logged: set[tuple[str, int]] = set()


def import_nova() -> str:
    import offline  # noqa: F401, I001
    import nova.conf
    from nova import objects, version

    objects.register_all()
    nova.conf.CONF([], default_config_files=[], default_config_dirs=[])
    # Those that filters import most often are loaded once for all copies.
    from nova import availability_zones, servicegroup  # noqa: F401
    from nova.scheduler import utils  # noqa: F401

    import plugin_copy  # noqa: F401
    import plugin_lookups

    found = str(version.version_string())
    handler = logging.StreamHandler()
    handler.addFilter(is_news)
    logging.basicConfig(handlers=[handler], format="%(name)s: %(message)s", force=True)
    plugin_lookups.install()
    plugin_watch.install()
    return found


def serve(commands: BinaryIO, replies: BinaryIO) -> None:
    warnings.simplefilter("ignore")
    try:
        send(replies, MARK + encoded({"version": import_nova()}))
    except ImportError as error:
        send(replies, MARK + encoded({"missing": error.name or str(error)}))
        return
    # Collecting would touch, and so copy, every page of a fork.
    gc.freeze()
    forks: dict[bytes, Fork] = {}
    for line in commands:
        number, _, command = line.partition(b" ")
        if not command.strip():
            if number in forks:
                end(forks.pop(number))
            continue
        if number not in forks:
            forks[number] = start(
                [commands, replies, *(pipe for each in forks.values() for pipe in (each.commands, each.replies))]
            )
        with contextlib.suppress(BrokenPipeError):
            send(forks[number].commands, command)
        reply = forks[number].replies.readline()
        send(replies, MARK + (reply or encoded({"failed": f"ended Python with status {end(forks.pop(number))}"})))


if __name__ == "__main__":
    pipes = open_file(os.dup(0), "rb"), open_file(os.dup(1), "wb")
    # What a plugin reads or prints must stay out of the protocol.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    with contextlib.suppress(BrokenPipeError):
        serve(*pipes)
    os._exit(0)
