"""Documents as sparse vectors."""

import ctypes
from collections.abc import Iterable
from typing import Any, Self

from . import _inputs, _outputs
from ._context import Context, Handle
from ._model import Model
from ._native import lib
from ._options import Job
from ._outputs import Sparse


class Vectorizer(Model):
    """A vocabulary with its weights: what the library makes of texts before it clusters them."""

    _kind = "vectorizer"

    @classmethod
    def fit_transform(cls, texts: Iterable[str], **options: Any) -> tuple[Self, Sparse]:
        """Learns the terms. Returns the vectorizer, and a row for each text."""
        vectors = Handle(ctypes.c_void_p(), "matrix")
        with Job(options) as job:
            arguments = _inputs.texts(job, texts), job.options, ctypes.byref(vectors._as_parameter_)
            fitted = cls(job.make(cls._kind, lib.vectorizer_fit, *arguments))
            return fitted, _outputs.sparse(job, vectors)

    def transform(self, texts: Iterable[str]) -> Sparse:
        """A row for each text. Unknown terms are left out."""
        with Context() as ctx:
            arguments = self._handle, _inputs.texts(ctx, texts)
            return _outputs.sparse(ctx, ctx.make("matrix", lib.vectorizer_transform, *arguments))

    @property
    def terms(self) -> list[str]:
        """The term of each column."""
        return _outputs.strings(lib.vectorizer_terms(self._handle))
