"""What every saved model can do."""

import ctypes
import os
from typing import Any, ClassVar, Self

from ._context import Context, Handle
from ._native import lib

Path = str | os.PathLike[str]


def _path(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("the path holds a NUL")
    return encoded


class Model:
    """A fitted model. It pickles, and its files are those of the command and of C."""

    _kind: ClassVar[str]  # the prefix of its functions

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    @classmethod
    def _of_handle(cls, handle: Handle) -> Self:
        return cls(handle)

    def _save(self, ctx: Context) -> Handle:
        return ctx.make("bytes", getattr(lib, f"{self._kind}_save"), self._handle)

    @classmethod
    def _load(cls, ctx: Context, saved: Handle) -> Handle:
        return ctx.make(cls._kind, getattr(lib, f"{cls._kind}_load"), saved)

    def save(self, path: Path) -> None:
        """Writes the model to a file, atomically."""
        with Context() as ctx:
            ctx.run(lib.bytes_write, self._save(ctx), _path(path))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads a model of this kind. Unlike a pickle, the file can run no code."""
        with Context() as ctx:
            return cls._of_handle(cls._load(ctx, ctx.make("bytes", lib.bytes_read, _path(path))))

    def __getstate__(self) -> dict[str, Any]:
        with Context() as ctx:
            saved = self._save(ctx)
        data = (ctypes.c_char * lib.bytes_size(saved)).from_address(lib.bytes_data(saved))
        return vars(self) | {"_handle": data.raw}

    def __setstate__(self, state: dict[str, Any]) -> None:
        data = state["_handle"]
        with Context() as ctx:
            saved = ctx.make("bytes", lib.bytes_view, data, len(data), keeps=data)
            vars(self).update(state, _handle=self._load(ctx, saved))
