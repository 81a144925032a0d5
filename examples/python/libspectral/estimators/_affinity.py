"""The matrix of similarities between a fit's rows, which the fit itself need never form."""

from typing import Any

import numpy as np

from .. import _inputs, _tables
from .._features import features
from .._graph import Graph
from .._inputs import Data
from .._options import topic_of
from .._outputs import Reals, Sparse

_OF_FEATURES = ("scaling", "svd")
_SHARED = ("seed", "threads", "memory_limit")


def graph_keywords(keywords: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value for name, value in keywords.items() if topic_of(name) in ("graph", "neighbors")
    }


def _graph_affinities(rows: Data, keywords: dict[str, Any]) -> Sparse:
    """The library's graph of the rows, with one vertex a row."""
    shared = {name: keywords.get(name) for name in _SHARED}
    of_graph = graph_keywords(keywords)
    if of_graph.get("distances"):
        return Graph.from_matrix(rows, **{"asymmetry": "mean"} | shared | of_graph).to_sparse()
    of_features = {
        name: value
        for name, value in keywords.items()
        if name in _OF_FEATURES or topic_of(name) == "text"
    }
    found = features(rows, **shared, **of_features)
    graph = Graph.from_points(found.points, weights=found.weights, **shared, **of_graph)
    return graph.to_sparse()[found.row_points][:, found.row_points]


def kernel_affinities(rows: Data, kernel: Any, **parameters: Any) -> Reals:
    """A kernel of scikit-learn's, with its diagonal."""
    from sklearn.metrics.pairwise import pairwise_kernels

    rows = rows if _inputs.is_sparse(rows) else _inputs.reals(rows)
    values: Reals = pairwise_kernels(rows, metric=kernel, filter_params=True, **parameters)
    return values


def affinities(
    rows: Data, keywords: dict[str, Any], kernel: Any, gamma: float | None
) -> Reals | Sparse:
    """Dense for a kernel, as in scikit-learn, unless the library had to fill gaps."""
    if kernel and _tables.is_table(rows):
        rows = (rows if isinstance(rows, _tables.Table) else _tables.Table(rows)).encode()[1]
    if kernel and not np.isnan(rows.data if _inputs.is_sparse(rows) else _inputs.reals(rows)).any():
        return kernel_affinities(rows, kernel, gamma=gamma)
    return _graph_affinities(rows, keywords)
