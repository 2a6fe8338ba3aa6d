"""Finds the filters and weighers in a user's files and dotted names, for the model and for real Nova alike."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import inspect
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, TypedDict

from nova.scheduler import filters, weights

OURS = str(Path(__file__).parent)
BASES = {"filter": filters.BaseHostFilter, "weigher": weights.BaseHostWeigher}


class Sources(TypedDict):
    folder: str  # The user's working directory.
    files: list[str]
    classes: list[str]  # Dotted. One may name a function that lists classes.
    taken: list[str]  # Of the dotted ones, those with these names have a stand-in already.


class Found(NamedTuple):
    kind: str
    cls: type
    origin: str  # The file or the dotted name.


class UnreadableError(Exception):
    """The code could not be found or parsed, rather than failed as it ran."""


loading = ""  # The file or dotted name that is being imported.
modules: list[ModuleType] = []  # Those that the user's code has brought in.


def traceback_of(error: BaseException) -> str:
    frames = [each for each in traceback.extract_tb(error.__traceback__) if is_foreign(each.filename)]
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    earlier = f"{traceback_of(cause)}\n\nThat led to:\n\n" if cause else ""
    last = traceback.format_exception_only(type(error), error)
    return "".join([earlier, "Traceback (most recent call last):\n", *traceback.format_list(frames), *last]).rstrip()


def is_foreign(file: str) -> bool:
    return os.path.dirname(file) != OURS and not file.startswith("<frozen importlib")


def file_of(module: object) -> str:
    return str(vars(module).get("__file__") or "") if isinstance(module, ModuleType) else ""


@contextlib.contextmanager
def as_the_user(folder: str) -> Iterator[None]:
    """Our modules step aside meanwhile, since the user's may have the same names."""
    ours = {name: each for name, each in sys.modules.items() if os.path.dirname(file_of(each)) == OURS}
    for name in ours.keys() - {"__main__"}:
        del sys.modules[name]
    known = set(sys.modules)
    sys.path[:] = [*(each for each in sys.path if each != OURS), folder]
    os.chdir(folder)
    importlib.invalidate_caches()
    try:
        yield
    finally:
        modules.extend(sys.modules[name] for name in sorted(sys.modules.keys() - known))
        sys.modules.update(ours)


def import_file(file: Path) -> ModuleType:
    """A file in a package is imported as a part of it, so that it finds the rest."""
    root = file.parent
    while (root / "__init__.py").exists() and root != root.parent:
        root = root.parent
    parts = file.relative_to(root).with_suffix("").parts
    name = ".".join(parts[:-1] if parts[-1] == "__init__" else parts)
    sys.path.insert(0, str(root))
    if package := name.rpartition(".")[0]:
        importlib.import_module(package)
    while name in sys.modules:
        if file_of(sys.modules[name]) == str(file):
            return sys.modules[name]
        name += "_"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    # Not from byte-code, which takes a file for unchanged if it was edited within the second.
    exec(compile(file.read_bytes(), str(file), "exec", dont_inherit=True), vars(module))
    return module


def kind_of(value: object) -> str | None:
    return next((kind for kind, base in BASES.items() if isinstance(value, type) and issubclass(value, base)), None)


def is_complete(cls: type) -> bool:
    base = filters.BaseHostFilter
    entries = ("host_passes", "filter_all", "_filter_one")
    return not inspect.isabstract(cls) and any(getattr(cls, each, None) is not getattr(base, each) for each in entries)


def defined_in(file: str) -> list[type]:
    """Like Nova, it passes over a name that starts with an underscore. An incomplete class may be a base for others."""
    module = import_file(Path(file))
    modules.append(module)
    own = dict.fromkeys(each for each in vars(module).values() if kind_of(each) and each.__module__ == module.__name__)
    public = [each for each in own if not each.__name__.startswith("_")]
    found = [each for each in public if is_complete(each) or not each.__subclasses__()]
    if not found:
        raise UnreadableError("it defines no public subclass of Nova's BaseHostFilter or BaseHostWeigher")
    return found


def named(dotted: str) -> list[type]:
    module, _, name = dotted.rpartition(".")
    value = getattr(importlib.import_module(module), name, None)
    if value is None:
        raise UnreadableError(f"{module} has no {name}")
    takes_nothing = inspect.isfunction(value) and not inspect.signature(value).parameters
    classes = list(value()) if takes_nothing else [value]
    if not all(map(kind_of, classes)):
        raise UnreadableError(
            "it is no subclass of Nova's BaseHostFilter or BaseHostWeigher, nor a function that lists such"
        )
    return classes


def load(sources: Sources) -> list[Found]:
    global loading
    found: list[Found] = []
    with as_the_user(sources["folder"]):
        try:
            for loading in sources["files"]:
                found += [Found(str(kind_of(each)), each, loading) for each in defined_in(loading)]
            taken = {*sources["taken"], *(each.cls.__name__ for each in found)}
            for loading in sources["classes"]:
                classes = [] if loading.rpartition(".")[2] in taken else named(loading)
                fresh = [each for each in classes if each.__name__ not in taken]
                found += [
                    Found(str(kind_of(each)), each, loading)
                    for each in fresh
                    if all(each is not old.cls for old in found)
                ]
        except (SyntaxError, ImportError, OSError) as error:
            if isinstance(error, OSError) and error.filename != loading:
                raise
            raise UnreadableError(f"{type(error).__name__}: {error}") from error
    return found


def texts_of(found: list[Found]) -> list[str]:
    """The source of the classes, of what they inherit, and of the other modules in their packages."""
    homes = [sys.modules.get(base.__module__) for each in found for base in each.cls.__mro__]
    packages = {each.cls.__module__.partition(".")[0] for each in found} - {"nova"}
    folders = {os.path.dirname(each.origin) for each in found if os.path.isabs(each.origin)}
    beside = [
        each
        for each in modules
        if os.path.dirname(file_of(each)) in folders or str(getattr(each, "__name__", "")).partition(".")[0] in packages
    ]
    files = dict.fromkeys(file_of(each) for each in (*homes, *beside))
    return [Path(each).read_text("utf-8", "replace") for each in files if each.endswith(".py") and os.path.isfile(each)]
