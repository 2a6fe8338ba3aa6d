"""Puts a function of ours around one of Nova's."""

from __future__ import annotations

import functools
from typing import Protocol, cast


class Function(Protocol):
    def __call__(self, *args: object, **kwargs: object) -> object: ...


class Call:
    """One call of the original, which has not been made yet."""

    def __init__(self, original: Function, args: tuple[object, ...], kwargs: dict[str, object]) -> None:
        self.original, self.args, self.kwargs = original, args, kwargs

    def proceed(self) -> object:
        return self.original(*self.args, **self.kwargs)


class Advice(Protocol):
    def __call__(self, call: Call, /) -> object: ...


def around(owner: object, name: str, advice: Advice) -> None:
    member = vars(owner).get(name)
    original = cast("Function", member.__func__ if isinstance(member, classmethod) else getattr(owner, name))

    @functools.wraps(original)
    def advised(*args: object, **kwargs: object) -> object:
        return advice(Call(original, args, kwargs))

    setattr(owner, name, classmethod(advised) if isinstance(member, classmethod) else advised)
