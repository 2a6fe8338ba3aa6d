"""Import this before Nova. It keeps the process off the network."""

from __future__ import annotations

import os
import sys
from pathlib import Path

NETWORK_CALLS = ("bind", "connect", "getaddrinfo", "gethostbyaddr", "gethostbyname", "getnameinfo", "sendmsg", "sendto")
FORBIDDEN = frozenset(f"socket.{call}" for call in NETWORK_CALLS)


def guard(event: str, arguments: tuple[object, ...]) -> None:
    if event in FORBIDDEN:
        raise RuntimeError(f"novarace keeps Nova off the network, and refused {event}")


def go_offline() -> None:
    sys.addaudithook(guard)
    # The fixtures serve HTTP within the process, and refuse to start if a proxy is set.
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    # The default hub, epoll, is a kernel object that forks would share.
    os.environ.update(EVENTLET_HUB="poll", EVENTLET_NO_GREENDNS="yes")
    # Loading Nova's tests patches the standard library for green threads, and nothing may load before that.
    import nova.tests.functional  # noqa: F401
    from oslo_utils import netutils

    # Nova's options ask for this as they load, and it finds out by opening a socket.
    netutils.get_my_ipv4 = lambda: "127.0.0.1"


def paste_config() -> str:
    """The API's pipeline, from a checkout, a virtual environment or Debian's package."""
    import nova

    checkout, prefix = Path(nova.__file__).parents[1], Path(sys.prefix)
    folders = [checkout / "etc/nova", prefix / "etc/nova", prefix / "share/nova-common"]
    for folder in folders:
        if (folder / "api-paste.ini").exists():
            return str(folder / "api-paste.ini")
    raise FileNotFoundError(f"api-paste.ini is in none of {', '.join(map(str, folders))}")


go_offline()
