"""scikit-learn's functions beside the estimators, with its parameters and defaults."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_array

from .. import _inputs
from .._context import whole
from .._graph import Graph
from .._inputs import Data
from .._outputs import Labels, Reals
from ._base import RandomState, seed_of
from ._kmeans import KMeans
from ._spectral import SpectralClustering, as_coordinates, solver_options, warn_if_disconnected


def k_means(
    X: Data,
    n_clusters: int,
    *,
    sample_weight: ArrayLike | None = None,
    return_n_iter: bool = False,
    **parameters: Any,
) -> tuple[Reals, Labels, float] | tuple[Reals, Labels, float, int]:
    """The centres, labels and inertia of a KMeans with these parameters, and its `n_iter_`."""
    fitted = KMeans(n_clusters, **parameters).fit(X, sample_weight=sample_weight)
    result = fitted.cluster_centers_, fitted.labels_, fitted.inertia_
    return (*result, fitted.n_iter_) if return_n_iter else result


def spectral_clustering(
    affinity: Data, *, n_clusters: int | Literal["auto"] = 8, **parameters: Any
) -> Labels:
    """Labels for a square matrix of similarities. The parameters are SpectralClustering's."""
    estimator = SpectralClustering(n_clusters, affinity="precomputed", **parameters)
    return estimator.fit(affinity).labels_


def spectral_embedding(
    adjacency: Data,
    *,
    n_components: int = 8,
    eigen_solver: str | None = None,
    random_state: RandomState = None,
    eigen_tol: float | Literal["auto"] = "auto",
    norm_laplacian: bool = True,
    drop_first: bool = True,
) -> Reals:
    """The lowest eigenvectors of a graph's Laplacian, one a column.

    With `norm_laplacian` they solve (D - S) v = λ D v, and otherwise (D - S) v = λ v.
    `drop_first` leaves out the constant one.
    """
    adjacency = check_array(adjacency, accept_sparse="csr", dtype=_inputs.REALS)
    graph = Graph.from_matrix(adjacency, asymmetry="mean")
    warn_if_disconnected(int(np.max(graph.components)) + 1)
    pairs = graph.eigenpairs(
        whole(n_components, "n_components") + drop_first,
        laplacian="random-walk" if norm_laplacian else "combinatorial",
        seed=seed_of(random_state),
        **solver_options(eigen_solver, eigen_tol),
    )
    return as_coordinates(pairs.vectors[:, int(drop_first) :], adjacency)
