"""KMeans, with scikit-learn's parameters."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_random_state

from .. import _inputs, _outputs
from .._context import Notes, whole
from .._inputs import Data, address
from .._native import lib
from .._options import Job, topic_of
from .._outputs import Labels, Reals
from .._text import Vectorizer
from ._base import Estimator, RandomState, threads_of, translated


def _weights(sample_weight: ArrayLike, X: Data) -> Reals:
    if np.isscalar(sample_weight):
        sample_weight = np.full(X.shape[0], sample_weight)
    weights = _inputs.vector(sample_weight, np.float64, X.shape[0], "sample_weight")
    if not weights.any():
        raise ValueError("sample_weight must not be all zero")
    return weights


class _Fit(NamedTuple):
    inertia: float
    centers: Reals
    labels: Labels
    notes: Notes


def _fit_once(rows: Data, weights: Reals | None, count: int, keywords: dict[str, Any]) -> _Fit:
    with Job(keywords) as job:
        matrix = _inputs.matrix(job, rows, weights)
        fitted = job.make("kmeans", lib.kmeans_fit, matrix, count, job.options)
        notes, centers = job.notes(), _outputs.dense(job, lib.kmeans_centers(fitted))
    labels = _outputs.array(lib.kmeans_labels(fitted), np.int32, rows.shape[0])
    return _Fit(lib.kmeans_inertia(fitted), centers, labels, notes)


class KMeans(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    ClusterMixin,  # type: ignore[misc]
    Estimator,
):
    """k-means of dense or sparse rows, or spherical k-means of texts.

    It takes the parameters of sklearn.cluster.KMeans. Clusters are numbered by first appearance.
    The seeding draws rows by their place. So another order of the rows, or repeats in place of
    weights, may end in another local optimum, as another seed may.

    Parameters
    ----------
    n_clusters : int
    init : "k-means++", "random", array or callable
        Both names mean greedy k-means++.
    n_init : int or "auto"
        "auto" tries up to 10 seedings, and fewer where they agree or are costly. A callable
        `init` is called this many times, 10 for "auto", and the least inertia wins.
    max_iter : int
    tol, copy_x, algorithm
        Without effect.
    random_state, n_jobs, verbose, options
        As in SpectralClustering.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    labels_ : ndarray of shape (n_samples,)
    inertia_ : float
    n_iter_ : int
    notes_ : dict
    vectorizer_ : Vectorizer
        For texts; its terms are the centres' columns.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: str | ArrayLike | Callable[..., ArrayLike] = "k-means++",
        n_init: int | Literal["auto"] = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: RandomState = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
        n_jobs: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm
        self.n_jobs = n_jobs
        self.options = options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _seedings(self, X: Data, seed: int | None) -> Iterator[dict[str, Any]]:
        """The options of each fit to try."""
        if isinstance(self.init, str):
            translated("init", self.init, dict.fromkeys(("k-means++", "random")))
            yield {"restarts": None if self.n_init == "auto" else self.n_init}
        elif callable(self.init):
            calls = 10 if self.n_init == "auto" else whole(self.n_init, "n_init")
            if calls == 0:
                raise ValueError("n_init cannot be 0")
            state = check_random_state(seed or 0)
            for _ in range(calls):
                yield {"start_centers": self.init(X, self.n_clusters, random_state=state)}
        else:
            yield {"start_centers": self.init}

    def fit(self, X: Data, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Clusters the rows of X, which may also be a list of texts. y is ignored."""
        X = self._fit_input(X)
        keywords = self._keywords(kmeans_passes=self.max_iter)
        if not hasattr(self, "n_features_in_"):
            of_text = {
                name: keywords.pop(name) for name in list(keywords) if topic_of(name) == "text"
            }
            self.vectorizer_, X = Vectorizer.fit_transform(
                X, threads=keywords["threads"], **of_text
            )
            keywords.setdefault("spherical", True)
        self._spherical = keywords.get("spherical") in (True, "yes")

        # The library takes positive weights only.
        rows, weights = X, None if sample_weight is None else _weights(sample_weight, X)
        if weights is not None and not weights.all():
            rows = (X.tocsr() if _inputs.is_sparse(X) else _inputs.reals(X))[weights != 0]
            weights = weights[weights != 0]
        count = whole(self.n_clusters, "n_clusters")
        seedings = self._seedings(X, keywords["seed"])
        fits = (_fit_once(rows, weights, count, seeding | keywords) for seeding in seedings)
        best = min(fits, key=lambda fit: fit.inertia)
        self.cluster_centers_ = best.centers
        self.inertia_ = best.inertia
        self.n_iter_: int = max(best.notes["kmeans_passes"], 1)
        # A row without a direction joins the heaviest cluster.
        self._masses = np.bincount(best.labels, weights) if self._spherical else None
        self.labels_: Labels = best.labels if rows is X else self._assign(X)
        self.notes_ = best.notes
        if self.verbose:
            self._print_notes()
        return self

    def _rows(self, X: Data) -> Data:
        X = self._new_input(X)
        return self.vectorizer_.transform(X) if hasattr(self, "vectorizer_") else X

    def _assign(self, X: Data, distances: Reals | None = None) -> Labels:
        # The centres are the whole model, so it pickles as an array and may be edited.
        # A fit of the centres that starts from them gives the library's handle back.
        keywords = {"start_centers": self.cluster_centers_, "spherical": self._spherical or None}
        with Job(keywords | {"threads": threads_of(self.n_jobs)}) as job:
            centers = _inputs.matrix(job, self.cluster_centers_, self._masses)
            count = len(self.cluster_centers_)
            model = job.make("kmeans", lib.kmeans_fit, centers, count, job.options)
            labels = np.empty(X.shape[0], np.int32)
            outputs = address(labels), address(distances), None
            job.run(lib.kmeans_assign, model, _inputs.matrix(job, X), *outputs)
        return labels

    def predict(self, X: Data) -> Labels:
        """The nearest centre to each row."""
        return self._assign(self._rows(X))

    def transform(self, X: Data) -> Reals:
        """The distance from each row to each centre."""
        from sklearn.metrics import euclidean_distances
        from sklearn.preprocessing import normalize

        X = self._rows(X)
        rows = X if _inputs.is_sparse(X) else _inputs.reals(X)
        rows = normalize(rows) if self._spherical else rows
        centers = self.cluster_centers_
        if not _inputs.is_sparse(rows):
            # Those distances come from dot products, which cancel far from the origin.
            middle = centers.mean(axis=0).astype(rows.dtype)
            rows, centers = rows - middle, centers - middle
        distances: Reals = euclidean_distances(rows, centers.astype(rows.dtype))
        return distances

    def score(self, X: Data, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """The negative of the rows' inertia."""
        X = self._rows(X)
        distances = np.empty(X.shape[0])
        self._assign(X, distances)
        weights = 1.0 if sample_weight is None else _weights(sample_weight, X)
        return -float(np.sum(weights * distances**2))
