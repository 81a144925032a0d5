"""Keywords as the library's options, by way of its own table."""

import functools
import itertools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _inputs
from ._context import Context, Handle
from ._native import CONSTANTS, lib

_KIND = CONSTANTS["option"]
_LIMITS = ("threads", "memory_limit")  # the keywords that set the context


class Option(NamedTuple):
    """A row of the library's table of options. `default` is None where the data decides."""

    topic: str
    kind: str
    choices: tuple[str, ...]
    default: float | str | None
    help: str


def choices_of(key: int) -> tuple[str, ...]:
    names = (lib.option_choice(key, value) for value in itertools.count(1))
    return tuple(name.decode() for name in itertools.takewhile(bool, names))


def _describe(key: int) -> Option:
    kind = next(name for name, value in _KIND.items() if value == lib.option_type(key))
    choices, number = choices_of(key), lib.option_default(key)
    default: float | str | None = None
    if not math.isnan(number) and kind not in ("matrix", "texts"):
        default = choices[int(number) - 1] if choices else number
        default = {"int": int(number), "flag": bool(number)}.get(kind, default)
    topic, meaning = lib.option_topic(key).decode(), lib.option_help(key).decode()
    return Option(topic, kind, choices, default, meaning)


def options() -> dict[str, Option]:
    """Every option of the library, by the keyword that sets it."""
    keys = itertools.takewhile(bool, map(lib.option_at, itertools.count()))
    return {lib.option_name(key).decode().replace("-", "_"): _describe(key) for key in keys}


@functools.cache
def key_of(keyword: str) -> int:
    """A last underscore is dropped, for `lambda_`."""
    key: int = lib.option_find(keyword.removesuffix("_").replace("_", "-").encode())
    if not key:
        import difflib

        close = difflib.get_close_matches(keyword, options(), 1)
        advice = f"did you mean {close[0]!r}?" if close else "libspectral.options() lists them"
        raise TypeError(f"there is no option {keyword!r}; {advice}")
    return key


def topic_of(keyword: str) -> str | None:
    return None if keyword in _LIMITS else str(lib.option_topic(key_of(keyword)).decode())


def _set(ctx: Context, handle: Handle, keyword: str, value: Any, keeps: list[Handle]) -> None:
    key = key_of(keyword)
    if isinstance(value, str) and value == "auto":
        return
    kind = lib.option_type(key)
    if kind == _KIND["matrix"]:
        keeps.append(_inputs.matrix(ctx, value))
        ctx.run(lib.options_set_matrix, handle, key, keeps[-1])
    elif kind == _KIND["texts"]:
        ctx.run(lib.options_set_texts, handle, key, _inputs.texts(ctx, value))
    else:
        if kind == _KIND["flag"] and isinstance(value, bool | np.bool_):
            value = "yes" if value else "no"
        ctx.run(lib.options_parse, handle, lib.option_name(key), str(value).encode())


class Job(Context):
    """A context, and the options of a function's keywords. A value of None sets nothing."""

    __slots__ = ("options",)

    def __init__(self, keywords: Mapping[str, Any]) -> None:
        given = {name: value for name, value in keywords.items() if value is not None}
        super().__init__(given.pop("threads", None), given.pop("memory_limit", None))
        self.options: Handle | None = None
        if given:
            keeps: list[Handle] = []
            self.options = self.make("options", lib.options_create, keeps=keeps)
            for keyword, value in given.items():
                _set(self, self.options, keyword, value, keeps)
