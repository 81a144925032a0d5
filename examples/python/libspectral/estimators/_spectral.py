"""SpectralClustering and SpectralEmbedding, with scikit-learn's parameters."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils.metaestimators import available_if

from .. import _inputs
from .._cluster import Prediction, cluster, embed
from .._context import whole
from .._errors import warn
from .._graph import Graph
from .._inputs import Data
from .._outputs import Labels, Reals
from ._affinity import affinities, graph_keywords, kernel_affinities
from ._base import Estimator, RandomState, precision_of, threads_of, translated

Affinity = str | Callable[..., Any]

# The affinities that the library computes from the rows, so that new rows can be placed.
_OF_ROWS: dict[Affinity, dict[str, str]] = {
    "auto": {},
    "rbf": {"graph": "full", "similarity": "gaussian", "scaling": "none"},
    "nearest_neighbors": {"graph": "knn", "similarity": "adaptive", "scaling": "none"},
    "cosine": {"graph": "full", "similarity": "cosine", "scaling": "none"},
    "linear": {"graph": "full", "similarity": "dot", "scaling": "none"},
}
_OTHER_GRAPHS = {"graph", "graph_form", "graph_precision", "sigma", "epsilon", "connect", "preset"}
_SIMILARITIES, _DISTANCES = "precomputed", "precomputed_nearest_neighbors"
# These name libraries that scikit-learn calls; the library picks the like of each by itself.
_FOREIGN_SOLVERS = ("arpack", "amg")
_KERNELS = ("rbf", "cosine", "linear")
_EMBEDDING_METHODS = (None, "auto", "spectral", "kasp", "nystrom", "chunked")


def solver_options(solver: str | None, tolerance: float | Literal["auto"]) -> dict[str, Any]:
    return {
        "solver": None if solver in _FOREIGN_SOLVERS else solver,
        "tolerance": None if tolerance in ("auto", 0) else tolerance,
    }


def warn_if_disconnected(components: int) -> None:
    if components > 1:
        warn(
            f"Graph is not fully connected: it has {components} components, and its lowest "
            "eigenvectors only tell them apart"
        )


def as_coordinates(vectors: Reals, X: Data) -> Reals:
    """In the precision of X, and with each column's largest entry positive, as in scikit-learn."""
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
    return np.where(largest < 0, -vectors, vectors).astype(precision_of(X), copy=False)


class _Spectral(Estimator):
    affinity: Affinity
    gamma: float | None
    n_neighbors: int | None
    eigen_solver: str | None
    eigen_tol: float | Literal["auto"]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.affinity in (_SIMILARITIES, _DISTANCES)
        tags.input_tags.allow_nan = self._is_of_rows()
        return tags

    def _is_of_rows(self) -> bool:
        return isinstance(self.affinity, str) and self.affinity in _OF_ROWS

    def _graph_options(self, is_gamma_rbf: bool) -> dict[str, Any]:
        """`is_gamma_rbf`: whether a gamma with no affinity means "rbf", as in scikit-learn."""
        affinity = self.affinity
        if affinity == "auto" and self.gamma is not None and is_gamma_rbf:
            affinity = "rbf"
        options: dict[str, Any] = dict(_OF_ROWS[affinity]) if self._is_of_rows() else {}
        if affinity == "rbf" and self.gamma is not None:
            if not self.gamma > 0:
                raise ValueError(f"gamma must be positive, not {self.gamma}")
            options["sigma"] = (2 * self.gamma) ** -0.5
        if affinity == _DISTANCES:
            options |= {"distances": True, "graph": "knn"}
        if self.n_neighbors is not None and affinity in ("auto", "nearest_neighbors", _DISTANCES):
            # scikit-learn counts a point among its own neighbours.
            count = whole(self.n_neighbors, "n_neighbors")
            options["neighbors"] = count - 1 if count > 1 else count
        return options

    def _keywords(self, **implied: Any) -> dict[str, Any]:
        keywords = super()._keywords(**implied)
        # The adaptive similarity is for the plain knn graph, and `options` may describe another.
        given = super()._keywords()
        if implied.get("similarity") == "adaptive" and given.keys() & _OTHER_GRAPHS:
            keywords["similarity"] = given.get("similarity", "local")
        return keywords

    def _graph_of(self, matrix: Data, keywords: dict[str, Any]) -> Graph:
        """Takes the options that concern the graph out of `keywords`."""
        ours = {name: keywords.pop(name) for name in graph_keywords(keywords)}
        limits = {name: keywords.get(name) for name in ("threads", "memory_limit")}
        return Graph.from_matrix(matrix, **{"asymmetry": "mean"} | limits | ours)

    def _forget(self) -> None:
        super()._forget()
        self.__dict__.pop("_affinities", None)

    def _defer_affinities(self, X: Data, keywords: dict[str, Any]) -> None:
        """Notes how to get `affinity_matrix_`, which may be far larger than the fit."""
        kernel = "rbf" if "sigma" in keywords else self.affinity
        is_plain = not graph_keywords(dict(self.options or {})) and not _inputs.is_texts(X)
        is_kernel = kernel in _KERNELS and is_plain and keywords.get("scaling") == "none"
        self._affinities = functools.partial(
            affinities, X, keywords, kernel if is_kernel else None, self._gamma()
        )

    def _gamma(self) -> float | None:
        sigma = self.notes_.get("sigma")
        return self.gamma if self.gamma is not None or not sigma else 0.5 / sigma**2

    @functools.cached_property
    def affinity_matrix_(self) -> Any:
        if "_affinities" not in vars(self):
            raise AttributeError("affinity_matrix_ needs a fit, and is pickled only once read")
        return self._affinities()

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out the training rows."""
        state = super().__getstate__()
        return {name: value for name, value in state.items() if name != "_affinities"}


class SpectralClustering(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    ClusterMixin,  # type: ignore[misc]
    _Spectral,
):
    """Spectral clustering of points, texts, or a matrix of similarities.

    It takes the parameters of sklearn.cluster.SpectralClustering. Those left at None or "auto"
    are chosen from the data, and `notes_` names each choice.

    Parameters
    ----------
    n_clusters : int or "auto"
    affinity : str or callable
        "auto", "nearest_neighbors", "rbf", "cosine", "linear", "precomputed",
        "precomputed_nearest_neighbors", or any other kernel of sklearn's pairwise_kernels.
    gamma : float
        Of the kernel. With affinity="auto", it selects "rbf".
    n_neighbors : int
        Counts the point itself.
    n_components : int
        How many eigenvectors the labels come from.
    n_init : int
        How many seedings k-means tries.
    assign_labels : {"kmeans", "cluster_qr", "discretize"}
        "discretize" is served by "cluster_qr".
    eigen_solver : str
        A choice of the option `solver`. "arpack" and "amg" leave the choice to the library.
    eigen_tol : float or "auto"
        The largest residual, as a share of the eigenvalue gap.
    degree, coef0, kernel_params
        For the kernels that scikit-learn computes.
    random_state : int, RandomState or Generator
        None is the seed 0.
    n_jobs : int
        The most threads; None allows all.
    verbose : bool
        Print the notes.
    resolution : float
        With n_clusters="auto", choose about this many times as many clusters as stand out.
    keep_hierarchy : bool
        Keep the hierarchy, for `levels_` and `cut`.
    options : dict
        Any of libspectral.options(), such as "scaling", "weighting" and "similarity".

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    n_clusters_ : int
    eigenvalues_ : ndarray
    strays_ : ndarray of shape (n_samples,)
        True for outliers, and for rows that are barely joined to the rest.
    confidences_ : ndarray of shape (n_samples,)
        How sure each label is, from 0 to 1. None if the method has no confidences.
    affinity_matrix_ : ndarray or sparse array of shape (n_samples, n_samples)
        Computed when it is first read, from X, which must not have changed.
    levels_ : dict
        With `keep_hierarchy`, the most distinct counts and the evidence for each.
    notes_ : dict
    result_ : Clustering
        All that the library returned, with the model that `predict` uses.
    """

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = "auto",
        *,
        eigen_solver: str | None = None,
        n_components: int | None = None,
        random_state: RandomState = None,
        n_init: int | None = None,
        gamma: float | None = None,
        affinity: Affinity = "auto",
        n_neighbors: int | None = None,
        eigen_tol: float | Literal["auto"] = "auto",
        assign_labels: str = "kmeans",
        degree: float = 3,
        coef0: float = 1,
        kernel_params: Mapping[str, Any] | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        resolution: float | None = None,
        keep_hierarchy: bool = False,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.eigen_solver = eigen_solver
        self.n_components = n_components
        self.random_state = random_state
        self.n_init = n_init
        self.gamma = gamma
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.eigen_tol = eigen_tol
        self.assign_labels = assign_labels
        self.degree = degree
        self.coef0 = coef0
        self.kernel_params = kernel_params
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.resolution = resolution
        self.keep_hierarchy = keep_hierarchy
        self.options = options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        if not self._has_embedding():
            tags.transformer_tags = None
        return tags

    def _kernel(self, X: Data) -> Reals:
        parameters = dict(self.kernel_params or {})
        if not callable(self.affinity):
            gamma = 1.0 if self.gamma is None else self.gamma
            parameters |= {"gamma": gamma, "degree": self.degree, "coef0": self.coef0}
        return kernel_affinities(X, self.affinity, **parameters)

    def _has_model(self) -> bool:
        return self._is_of_rows() and bool((self.options or {}).get("keep_model", True))

    def _has_embedding(self) -> bool:
        return self._has_model() and (self.options or {}).get("method") in _EMBEDDING_METHODS

    def fit(self, X: Data, y: object = None) -> Self:
        """Clusters the rows of X, which may also be a list of texts. y is ignored."""
        X = self._fit_input(X, least_rows=2)
        assignments = {"kmeans": None, "cluster_qr": "qr", "discretize": "qr"}
        assign = translated("assign_labels", self.assign_labels, assignments)
        keywords = self._keywords(
            **self._graph_options(is_gamma_rbf=True),
            **solver_options(self.eigen_solver, self.eigen_tol),
            vectors=self.n_components,
            assign=assign,
            restarts=None if assign else self.n_init,
            keep_model=self._is_of_rows() or None,
            resolution=self.resolution,
            keep_hierarchy=self.keep_hierarchy or None,
        )
        if not self._is_of_rows() and self.affinity != _DISTANCES:
            self.affinity_matrix_ = X if self.affinity == _SIMILARITIES else self._kernel(X)
            X = self._graph_of(self.affinity_matrix_, keywords)

        self.result_ = result = cluster(X, self.n_clusters, **keywords)
        self.labels_, self.n_clusters_ = result.labels, result.n_clusters
        self.eigenvalues_, self.strays_ = result.eigenvalues, result.strays
        self.confidences_, self.notes_ = result.confidences, result.notes
        if result.hierarchy:
            self.levels_ = result.hierarchy.levels
        if result.graph:
            self.affinity_matrix_ = result.graph.to_sparse()[result.vertices][:, result.vertices]
        elif not isinstance(X, Graph):
            self._defer_affinities(X, keywords)
        if self.affinity == "nearest_neighbors":
            warn_if_disconnected(self.notes_.get("components", 1))
        if self.verbose:
            self._print_notes()
        return self

    def cut(self, n_clusters: int) -> Labels:
        """The training rows' labels among that many clusters, without another fit."""
        self._check_fitted()
        if self.result_.hierarchy is None:
            raise ValueError("the fit kept no hierarchy: fit with keep_hierarchy=True")
        return self.result_.hierarchy.cut(n_clusters)

    @property
    def _n_features_out(self) -> int:
        return int(self.notes_.get("embedding_columns", 0))

    def _place(self, X: Data) -> Prediction:
        X = self._new_input(X)
        if self.result_.model is None:
            raise ValueError("the fit kept no model: fit again")
        return self.result_.model.predict(X, threads=threads_of(self.n_jobs))

    @available_if(_has_model)  # type: ignore[untyped-decorator]
    def predict(self, X: Data) -> Labels:
        """The cluster of each new row. `result_.model.predict` also gives confidences."""
        return self._place(X).labels

    def transform(self, X: Data) -> Reals:
        """New rows in the embedding that was clustered."""
        embedding = self._place(X).embedding
        if embedding is None:
            raise ValueError(f"the method {self.notes_['method']} has no embedding")
        return embedding.astype(precision_of(X), copy=False)


# set_output wraps `transform` while the class is made, which would undo a decorator there.
for _name in ("transform", "fit_transform", "get_feature_names_out", "set_output"):
    _method = getattr(SpectralClustering, _name)
    setattr(SpectralClustering, _name, available_if(SpectralClustering._has_embedding)(_method))


class SpectralEmbedding(_Spectral):
    """Laplacian eigenmaps of points, texts, or a matrix of similarities.

    It takes the parameters of sklearn.manifold.SpectralEmbedding, with the meanings that they have
    in SpectralClustering, but a callable `affinity` takes X and returns the whole matrix.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        float32 if X is.
    eigenvalues_ : ndarray of shape (n_components,)
    affinity_matrix_ : ndarray or sparse array of shape (n_samples, n_samples)
        Computed when it is first read, from X, which must not have changed.
    n_neighbors_ : int
        For a graph of neighbours: the most that a point has, with itself.
    gamma_ : float
        For affinity="rbf".
    notes_ : dict
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        affinity: Affinity = "auto",
        gamma: float | None = None,
        random_state: RandomState = None,
        eigen_solver: str | None = None,
        eigen_tol: float | Literal["auto"] = "auto",
        n_neighbors: int | None = None,
        n_jobs: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.n_components = n_components
        self.affinity = affinity
        self.gamma = gamma
        self.random_state = random_state
        self.eigen_solver = eigen_solver
        self.eigen_tol = eigen_tol
        self.n_neighbors = n_neighbors
        self.n_jobs = n_jobs
        self.options = options

    def fit(self, X: Data, y: object = None) -> Self:
        """Embeds the rows of X, which may also be a list of texts. y is ignored."""
        X = self._fit_input(X, least_rows=2)
        keywords = self._keywords(
            **self._graph_options(is_gamma_rbf=False),
            **solver_options(self.eigen_solver, self.eigen_tol),
        )
        # The eigenmap is the random walk's. Documents keep the library's regularization.
        if not _inputs.is_texts(X) and not keywords.keys() & {"regularization", "kernel", "preset"}:
            keywords.setdefault("laplacian", "random-walk")
        subject, of_solver = X, dict(keywords)
        is_given = callable(self.affinity) or self.affinity == _SIMILARITIES
        if is_given:
            self.affinity_matrix_ = self.affinity(X) if callable(self.affinity) else X
            subject = self._graph_of(self.affinity_matrix_, of_solver)
        elif self.affinity == _DISTANCES:
            subject = self._graph_of(X, of_solver)
        else:
            translated("affinity", self.affinity, _OF_ROWS | {_SIMILARITIES: {}, _DISTANCES: {}})

        pairs = embed(subject, self.n_components, **of_solver)
        self.embedding_ = as_coordinates(pairs.vectors, X)
        self.eigenvalues_, self.notes_ = pairs.values, pairs.notes
        if not is_given:
            self._defer_affinities(X, keywords)
        if self.affinity == "rbf":
            self.gamma_ = self._gamma()
        elif neighbors := self.notes_.get("neighbors", keywords.get("neighbors")):
            self.n_neighbors_ = neighbors + 1
        if self.affinity != "auto":
            is_graph = isinstance(subject, Graph)
            components = subject.components.max() + 1 if is_graph else self.notes_["components"]
            warn_if_disconnected(int(components))
        return self

    def fit_transform(self, X: Data, y: object = None) -> Reals:
        return self.fit(X).embedding_
