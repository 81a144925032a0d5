"""Nearest neighbours, linkage and scores."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _inputs, _outputs
from ._context import Context, whole
from ._inputs import Data, address
from ._native import constant, lib
from ._options import Job
from ._outputs import Labels, Reals


def nearest_neighbors(
    points: Data,
    count: int = 10,
    *,
    queries: Data | None = None,
    metric: str = "euclidean",
    **options: Any,
) -> tuple[Reals, Labels]:
    """The distances to the `count` nearest points, and their rows, nearest first.

    Each query gets a list; without queries each point does, and is not its own neighbour. The
    metric is "euclidean", "cosine" or "dot". Large inputs in many dimensions are searched
    approximately, unless `search="exact"`.
    """
    with Job({"neighbors": whole(count, "count")} | options) as job:
        asked = None if queries is None else _inputs.matrix(job, queries)
        arguments = _inputs.matrix(job, points), asked, constant("metric", metric), job.options
        lists = job.make("neighbors", lib.neighbors_find, *arguments)
    shape = lib.neighbors_rows(lists), lib.neighbors_count(lists, 0)
    return (
        _outputs.array(lib.neighbors_distances(lists, 0), np.float64, *shape),
        _outputs.array(lib.neighbors_indices(lists, 0), np.int32, *shape),
    )


def linkage(
    data: Data,
    method: str = "single",
    metric: str | None = None,
    *,
    weights: ArrayLike | None = None,
    **options: Any,
) -> Reals:
    """Agglomerative clustering, with the result that scipy.cluster.hierarchy takes.

    The method is "single", "complete", "average" or "ward". The metric is "euclidean", "cosine", or
    "given" for a square matrix of distances. A flat array is a condensed matrix of distances.
    """
    if not _inputs.is_sparse(data) and np.ndim(data) == 1:
        data, metric = _inputs.reals(data)[np.newaxis], "given"
    with Job({"linkage_distance": metric} | options) as job:
        arguments = _inputs.matrix(job, data, weights), constant("linkage", method), job.options
        dendrogram = job.make("dendrogram", lib.dendrogram_create, *arguments)
        return _outputs.dense(job, lib.dendrogram_merges(dendrogram))


def _fits_int32(labels: Any) -> bool:
    if labels.dtype.kind not in "iu" or not labels.size:
        return False
    return np.can_cast(labels.dtype, np.int32) or -(2**31) <= labels.min() <= labels.max() < 2**31


def score(truth: ArrayLike, labels: ArrayLike, kind: str = "ari") -> float:
    """Scores labels of any type: "ari", "nmi", "matched_accuracy", "error_rate" or "macro_f1"."""
    first, second = np.asarray(truth), np.asarray(labels)
    if first.ndim != 1 or first.shape != second.shape:
        raise ValueError(f"expected two lists of one length, not {first.shape} and {second.shape}")
    if not (_fits_int32(first) and _fits_int32(second)):
        first_values, first = _inputs.numbered(first, "the truth")
        second_values, second = _inputs.numbered(second, "the labels")
        # A label that is on both sides gets one number.
        place_of = {value: place for place, value in enumerate(first_values.tolist())}
        places = [place_of.setdefault(value, len(place_of)) for value in second_values.tolist()]
        second = np.array(places, np.int32)[second]
    first, second = _inputs.packed(first, np.int32), _inputs.packed(second, np.int32)
    with Context() as ctx:
        arguments = len(first), address(first), address(second), constant("score", kind)
        return ctx.real(lib.labels_score, *arguments)


def silhouette(data: Data, labels: ArrayLike, metric: str = "euclidean", **options: Any) -> float:
    """The mean silhouette, by "euclidean", "cosine" or "given" distances.

    Past 10,000 rows it is estimated from a sample.
    """
    with Job(options) as job:
        matrix = _inputs.matrix(job, data)
        rows = lib.matrix_rows(matrix)
        if metric == "given" and rows != lib.matrix_columns(matrix):
            raise ValueError("given distances must be a square matrix")
        codes = _inputs.label_codes(labels, rows)
        arguments = matrix, constant("metric", metric), address(codes), job.options
        return job.real(lib.labels_silhouette, *arguments)
