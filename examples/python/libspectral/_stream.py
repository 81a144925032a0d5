"""Clustering rows that arrive a chunk at a time."""

import ctypes
import threading
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _inputs, _tables
from ._cluster import ClusterModel, _subject
from ._context import Context, Handle, count_or_auto
from ._inputs import Data, address
from ._model import Model
from ._native import lib
from ._options import Job
from ._outputs import Labels


class Stream(Model):
    """Clusters points or texts in memory that does not grow with their number.

    A cluster keeps its number from chunk to chunk. A stream can be saved or pickled, and then goes
    on where it stopped. It holds a sample of the rows, so treat its file as the data itself.
    """

    _kind = "chunked"

    def __init__(self, n_clusters: int | Literal["auto"] = "auto", **options: Any) -> None:
        """Takes the options of `cluster`. `threads` and `memory_limit` are not saved to a file."""
        count = count_or_auto(n_clusters, "n_clusters")
        with Job(options) as job:
            # The options may borrow an array.
            self._handle = job.make(
                self._kind, lib.chunked_create, count, job.options, keeps=job.options
            )
        self._limits = options.get("threads"), options.get("memory_limit")
        self._lock = threading.Lock()

    @classmethod
    def _of_handle(cls, handle: Handle) -> Self:
        stream = cls()
        stream._handle = handle
        return stream

    def _save(self, ctx: Context) -> Handle:
        with self._lock:
            return super()._save(ctx)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._lock = threading.Lock()

    def _subject(self, ctx: Context, chunk: Data, weights: ArrayLike | None) -> tuple[str, Handle]:
        """The first table settles what the columns of all are."""
        if not _tables.is_table(chunk):
            return _subject(ctx, chunk, weights)
        model = lib.chunked_model(self._handle)
        like = model and lib.cluster_model_column_names(model)
        return "points", _inputs.weighted(ctx, _tables.points(ctx, chunk, like=like), weights)

    def feed(self, chunk: Data, *, weights: ArrayLike | None = None) -> Labels:
        """Labels the next rows. A call that fails leaves the stream as it was."""
        with self._lock, Context(*self._limits) as ctx:
            kind, subject = self._subject(ctx, chunk, weights)
            if kind == "graph":
                raise TypeError("a stream takes points or texts, not a graph")
            rows = lib.texts_count(subject) if kind == "texts" else lib.matrix_rows(subject)
            labels = np.empty(rows, np.int32)
            feed = getattr(lib, f"chunked_feed_{kind}")
            ctx.run(feed, self._handle, subject, address(labels), None)
        return labels

    def flush(self) -> None:
        """Clusters the rows of small chunks that are still waiting; call it after the last."""
        with self._lock, Context(*self._limits) as ctx:
            ctx.run(lib.chunked_flush, self._handle)

    def _read(self, getter: Any) -> int:
        with self._lock:
            return int(getter(self._handle))

    @property
    def rows(self) -> int:
        """How many rows have been fed."""
        return self._read(lib.chunked_rows)

    @property
    def n_clusters(self) -> int:
        return self._read(lib.chunked_count)

    @property
    def is_stale(self) -> bool:
        """Whether many earlier labels no longer hold; `model()` then labels those rows again."""
        return bool(self._read(lib.chunked_is_stale))

    def model(self) -> ClusterModel | None:
        """A copy of the clusters as they now stand. None before any row, and without features."""
        with self._lock, Context(*self._limits) as ctx:
            if not (pointer := lib.chunked_model(self._handle)):
                return None
            saved = ctx.make("bytes", lib.cluster_model_save, ctypes.c_void_p(pointer))
            return ClusterModel(ClusterModel._load(ctx, saved))
