"""Graphs, their Laplacians and their spectra."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _inputs, _outputs
from ._context import Context, Handle, Notes, whole
from ._inputs import Data, address
from ._native import CONSTANTS, constant, lib
from ._options import Job
from ._outputs import Labels, Reals, Sparse


@dataclass(frozen=True, eq=False)
class Eigenpairs:
    """Eigenvalues in ascending order, with one column of `vectors` and one residual each."""

    values: Reals
    vectors: Reals
    residuals: Reals
    converged: bool
    notes: Notes


def read_eigenpairs(ctx: Context, pairs: Handle) -> Eigenpairs:
    count = lib.eigenpairs_count(pairs)
    return Eigenpairs(
        notes=ctx.notes(),
        values=_outputs.array(lib.eigenpairs_values(pairs), np.float64, count),
        vectors=_outputs.dense(ctx, lib.eigenpairs_vectors(pairs)),
        residuals=_outputs.array(lib.eigenpairs_residuals(pairs), np.float64, count),
        converged=bool(lib.eigenpairs_converged(pairs)),
    )


class Graph:
    """An undirected graph with positive weights; `len()` counts its vertices.

    It may share the array that it was made from, which must then stay unchanged.
    """

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self.ids: NDArray[np.integer[Any]] | None = None

    @classmethod
    def from_points(cls, points: Data, *, weights: ArrayLike | None = None, **options: Any) -> Self:
        """By default the adaptive neighbours of dense rows, or the cosine of sparse ones."""
        with Job(options) as job:
            rows = _inputs.matrix(job, points, weights, gaps=True)
            return cls(job.make("graph", lib.graph_from_points, rows, job.options, keeps=rows))

    @classmethod
    def from_matrix(cls, matrix: Data, **options: Any) -> Self:
        """From a square matrix of similarities or, with `distances=True`, of distances."""
        with Job(options) as job:
            square = _inputs.matrix(job, matrix)
            return cls(job.make("graph", lib.graph_from_matrix, square, job.options, keeps=square))

    @classmethod
    def from_edges(
        cls,
        edges: ArrayLike,
        weights: ArrayLike | None = None,
        vertices: int | Literal["ids"] | None = None,
        **options: Any,
    ) -> Self:
        """From pairs of vertex numbers, listed in one direction or in both.

        With `vertices="ids"` the pairs hold any integers, and `ids` gives each vertex's.
        """
        pairs = np.asarray(edges)
        if pairs.dtype.kind not in "iu" or pairs.ndim != 2 or pairs.shape[1] != 2:
            raise ValueError(f"edges must be pairs of integers, not {pairs.dtype} {pairs.shape}")
        id_type = pairs.dtype
        pairs = _inputs.packed(pairs, np.int32 if pairs.dtype == np.int32 else np.int64)
        by_id = vertices == "ids"
        count = CONSTANTS[""]["vertices_by_id"] if by_id else whole(vertices or 0, "vertices")
        values = None if weights is None else _inputs.vector(weights, float, len(pairs), "weights")
        sizes = count, len(pairs), _inputs.type_of(pairs)
        ends = address(pairs), address(pairs[:, 1]), 2
        with Job(options) as job:
            arguments = *sizes, *ends, address(values), job.options
            graph = cls(job.make("graph", lib.graph_from_edges, *arguments))
        if by_id:
            ids = _outputs.array(lib.graph_vertex_ids(graph._handle), np.int64, len(graph))
            graph.ids = ids.astype(id_type)
        return graph

    def __len__(self) -> int:
        return int(lib.graph_vertices(self._handle))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_matrix, (self.to_sparse(),), {"ids": self.ids}

    @property
    def degrees(self) -> Reals:
        return _outputs.array(lib.graph_degrees(self._handle), np.float64, len(self))

    @property
    def components(self) -> Labels:
        """Each vertex's connected component."""
        return _outputs.array(lib.graph_components(self._handle), np.int32, len(self))

    def to_sparse(self) -> Sparse:
        """The weights, as a symmetric sparse array."""
        with Context() as ctx:
            return _outputs.sparse(ctx, ctx.make("matrix", lib.graph_to_matrix, self._handle))

    def cut(self, labels: ArrayLike, kind: str = "normalized") -> float:
        """Scores a partition: "weight", "ratio", "normalized", "modularity" or "conductance"."""
        codes = _inputs.label_codes(labels, len(self))
        with Context() as ctx:
            return ctx.real(lib.graph_score, self._handle, address(codes), constant("cut", kind))

    def _laplacian(self, job: Job) -> Handle:
        return job.make("laplacian", lib.laplacian_create, self._handle, job.options)

    def laplacian(self, **options: Any) -> Sparse | Reals:
        """The entries of the Laplacian, normalized by default; sparse if the graph is."""
        with Job(options) as job:
            entries = job.make("matrix", lib.laplacian_to_matrix, self._laplacian(job))
            return _outputs.matrix(job, entries)

    def eigenvalues(self, count: int | None = None, **options: Any) -> Reals:
        """The Laplacian's `count` lowest eigenvalues, or all of them, ascending."""
        count = len(self) if count is None else whole(count, "count")
        values = np.empty(min(count, len(self)))  # the library refuses a greater count
        with Job(options) as job:
            laplacian = self._laplacian(job)
            operator = lib.laplacian_operator(laplacian)
            job.run(lib.eigenvalues, operator, count, job.options, address(values))
        return values

    def eigenpairs(self, count: int, **options: Any) -> Eigenpairs:
        """The Laplacian's `count` lowest eigenpairs."""
        with Job(options) as job:
            laplacian = self._laplacian(job)
            arguments = lib.laplacian_operator(laplacian), whole(count, "count"), job.options
            return read_eigenpairs(job, job.make("eigenpairs", lib.eigenpairs_solve, *arguments))
