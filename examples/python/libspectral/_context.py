"""Handles, and the context that turns the library's statuses and callbacks into Python's ways."""

import ctypes
import operator
import threading
from collections.abc import Iterator
from typing import Any, Self

from ._errors import EXCEPTIONS, warn
from ._native import CONSTANTS, callback, lib

Notes = dict[str, Any]


class Handle:
    """A handle of the library's, with whatever must outlive it.

    It is freed as its `kind`. Without a kind it is borrowed from one of those that it keeps.
    """

    __slots__ = ("_as_parameter_", "_free", "keeps")

    def __init__(self, pointer: ctypes.c_void_p, kind: str | None, keeps: object = None) -> None:
        self._as_parameter_ = pointer
        self._free = kind and getattr(lib, f"{kind}_free")
        self.keeps = keeps

    def __del__(self) -> None:
        if free := getattr(self, "_free", None):
            free(self._as_parameter_)


def _watch_signals(raised: list[BaseException]) -> Iterator[int]:
    """Answers the library's question whether to stop.

    Python runs signal handlers when it next runs code, which is here, and ctypes would drop an
    exception that left a callback. A function can be interrupted before it reaches its `try`;
    a generator resumes inside it.
    """
    try:
        yield 0
        while True:
            yield 0
    except GeneratorExit:
        return
    except BaseException as error:
        raised.append(error)
    while True:
        yield 1


# Both are built-in functions, in which no signal handler can run.
_CANCEL = callback("cancel_fn", next)
_WARNING = callback("warning_fn", list.append)
_NOTE = CONSTANTS["note"]


class Context:
    """Serves one operation of the user's, which may take several calls, in a `with` block."""

    __slots__ = ("_pointer", "_warnings", "_watcher", "raised")

    def __init__(self, threads: int | None = None, memory_limit: int | None = None) -> None:
        self._pointer = pointer = ctypes.c_void_p()
        if lib.context_create(ctypes.byref(pointer)):
            raise MemoryError("no memory for a context")
        self.raised: list[BaseException] = []  # by a callback
        self._warnings: list[bytes] = []
        lib.context_set_warning(pointer, _WARNING, self._warnings)
        if threading.current_thread() is threading.main_thread():
            self._watcher = _watch_signals(self.raised)
            next(self._watcher)
            lib.context_set_cancel(pointer, _CANCEL, self._watcher)
        if threads is not None:
            self.run(lib.context_set_threads, whole(threads, "threads", bits=32))
        if memory_limit is not None:
            self.run(lib.context_set_memory_limit, whole(memory_limit, "memory_limit"))

    def __del__(self) -> None:
        # A signal can end __init__ before its first line.
        lib.context_free(getattr(self, "_pointer", None))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        if not failure:
            for message in self._warnings:
                warn(message.decode(errors="replace"))

    def run(self, function: Any, *arguments: object) -> None:
        status = function(self._pointer, *arguments)
        if self.raised:
            raise self.raised.pop()
        if status:
            message = lib.context_error(self._pointer).decode(errors="replace")
            raise EXCEPTIONS.get(status, RuntimeError)(message)

    def make(self, kind: str, function: Any, *arguments: object, keeps: object = None) -> Handle:
        """Runs a function whose last argument receives a handle."""
        handle = Handle(ctypes.c_void_p(), kind, keeps)
        self.run(function, *arguments, ctypes.byref(handle._as_parameter_))
        return handle

    def real(self, function: Any, *arguments: object) -> float:
        """Runs a function whose last argument receives a double."""
        value = ctypes.c_double()
        self.run(function, *arguments, ctypes.byref(value))
        return value.value

    def notes(self) -> Notes:
        """What the last call chose, with its stage times and all warnings so far."""
        notes = lib.context_notes(self._pointer)
        seconds: dict[str, float] = {}
        found: Notes = {}
        for index in range(lib.notes_count(notes)):
            kind, name = lib.notes_kind(notes, index), lib.notes_name(notes, index).decode()
            if kind == _NOTE["text"]:
                found[name] = lib.notes_text(notes, index).decode(errors="replace")
            elif kind == _NOTE["number"]:
                number = lib.notes_number(notes, index)
                found[name] = int(number) if number.is_integer() else number
            elif kind == _NOTE["seconds"]:
                seconds[name] = lib.notes_number(notes, index)
        found["seconds"] = seconds
        found["warnings"] = [message.decode(errors="replace") for message in self._warnings]
        return found


def whole(value: Any, name: str, bits: int = 64) -> int:
    """An integer argument. ctypes would wrap one that is too large."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not 0 <= number < 1 << bits - 1:
        raise ValueError(f"{name} cannot be {number}")
    return number


def count_or_auto(value: Any, name: str) -> int:
    return CONSTANTS[""]["auto"] if value is None or value == "auto" else whole(value, name)
