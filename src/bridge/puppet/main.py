"""Real Nova, moved one gate at a time by commands in JSON lines. This side knows nothing of the model.

`fork` hands the pipe to a copy of the process until `exit`, so Nova loads once, a scenario is deployed once, and
every run starts from the same state.
"""

from __future__ import annotations

import gc
import json
import os
import signal
import sys
import traceback
from typing import TYPE_CHECKING, TypedDict

if TYPE_CHECKING:
    from cloud import Cloud, Layout
    from gates import Order

# These are taken before Nova makes them yield to other threads.
read, write, waitpid = os.read, os.write, os.waitpid
LONGEST_COMMAND_SECONDS = 900


class Command(TypedDict):
    do: str
    layout: Layout
    actor: str
    process: str
    verb: str
    arguments: list[object]
    id: int
    order: Order


def receive() -> Command:
    """Unbuffered, so that a fork inherits nothing half read. The controller sends one line and waits."""
    signal.alarm(0)
    line = b""
    while not line.endswith(b"\n"):
        more = read(0, 1 << 16)
        if not more:
            os._exit(0)
        line += more
    # If Nova loops after its controller has died, this ends it.
    signal.alarm(LONGEST_COMMAND_SECONDS)
    command: Command = json.loads(line)
    return command


def send(pipe: int, reply: dict[str, object]) -> None:
    line = json.dumps(reply).encode() + b"\n"
    while line:
        line = line[write(pipe, line) :]


def obey(cloud: Cloud, command: Command) -> dict[str, object]:
    import gates
    import messages
    import pinning
    import plugins

    def request() -> None:
        try:
            getattr(cloud.moves if hasattr(cloud.moves, command["verb"]) else cloud, command["verb"])(
                *command["arguments"]
            )
        except Exception as error:
            problems.append(error)

    if command["do"] == "deploy":
        cloud.deploy(command["layout"])
    elif command["do"] == "request":
        gates.spawn(gates.Thread(command["actor"], command["process"]), request)
    elif command["do"] == "release":
        gates.release(command["id"], command["order"])
    gates.settle()
    if plugins.failures:
        return {"plugin": plugins.failures.pop(0)}
    if problems:
        raise problems.pop()
    raised, messages.errors[:] = list(messages.errors), []
    failures, pinning.failures[:] = list(pinning.failures), []
    parked = [{**gate.shown, "blocked": gate.is_blocked()} for gate in gates.parked.values()]
    return {"gates": parked, "state": cloud.stores.read_if_changed(), "raised": raised, "pinning": failures}


problems: list[Exception] = []


def serve(pipe: int) -> None:
    try:
        import offline  # noqa: F401, I001
        from cloud import Cloud, RefusalError
        from nova import version
    except ImportError as error:
        send(pipe, {"missing": error.name or str(error)})
        return
    cloud = Cloud("prepare")
    cloud.prepare()
    # Collecting would touch, and so copy, every page of a fork.
    gc.disable()
    send(pipe, {"version": version.version_string()})
    while (command := receive())["do"] != "exit":
        try:
            if command["do"] != "fork":
                send(pipe, obey(cloud, command))
            elif child := os.fork():
                signal.alarm(0)
                status = waitpid(child, 0)[1]
                send(pipe, {"failed": f"Nova ended with status {status}"} if status else {})
            else:
                send(pipe, {})
        except RefusalError as refusal:
            send(pipe, {"refused": str(refusal)})
        except Exception:
            send(pipe, {"failed": traceback.format_exc()})


if __name__ == "__main__":
    replies = os.dup(1)
    # What Nova prints must stay out of the protocol.
    os.dup2(2, 1)
    serve(replies)
    sys.stderr.flush()
    os._exit(0)
