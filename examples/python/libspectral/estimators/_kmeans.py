"""KMeans, with scikit-learn's parameters."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_random_state

from .. import _inputs, _outputs
from .._context import Notes, whole
from .._errors import warn
from .._inputs import Data, address
from .._native import lib
from .._options import Job, topic_of
from .._outputs import Labels, Reals
from .._text import Vectorizer
from ._base import Estimator, RandomState, precision_of, threads_of, translated

_MAX_ITER, _TOL = 300, 1e-4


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


def _start(centers: Any, X: Data, count: int) -> dict[str, Any]:
    """The options of a fit from these centres."""
    shape = np.shape(centers)
    fault = f"The shape of the initial centers {shape} does not match the number of"
    if shape[:1] != (count,):
        raise ValueError(f"{fault} clusters {count}.")
    if shape[1:] != X.shape[1:]:
        raise ValueError(f"{fault} features of the data {X.shape[1]}.")
    return {"start_centers": centers, "start_order": True}


def _iterations(notes: Notes) -> int:
    """scikit-learn counts each move of the centres, and also the pass that finds a fixed point."""
    if "kmeans_moves" not in notes:
        return max(int(notes["kmeans_passes"]), 1)
    return max(int(notes["kmeans_moves"] + (notes["kmeans_stop"] == "fixed point")), 1)


class KMeans(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    ClusterMixin,  # type: ignore[misc]
    Estimator,
):
    """k-means of dense or sparse rows, or spherical k-means of texts.

    It takes the parameters of sklearn.cluster.KMeans. By default it searches for a good start, and
    then iterates on all rows. With init="random", a lower `max_iter` or a higher `tol` than the
    default, each of `n_init` runs is one seeding and Lloyd's iteration, as in scikit-learn.

    The seeding draws rows by their place. So another order of the rows, or repeats in place of
    weights, may end in another local optimum, as another seed may.

    Parameters
    ----------
    n_clusters : int
    init : "k-means++", "random", array or callable
        Clusters are numbered as the given centres, and otherwise by first appearance.
    n_init : int or "auto"
        In the search, "auto" tries up to 10 seedings, and fewer where they agree or are costly.
        Otherwise it is 10 for "random" and a callable, and 1 for the rest.
    max_iter : int
    tol : float
        A run ends once the centres' squared moves add up to this share of the columns' mean
        variance. At the default, the search ends instead when a pass gains little inertia.
    copy_x, algorithm
        X is never changed, and one method gives the results of both "lloyd" and "elkan".
    random_state, n_jobs, verbose, options
        As in SpectralClustering.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        float32 if X is. If fewer rows differ than there are clusters, the last centre repeats.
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
        max_iter: int = _MAX_ITER,
        tol: float = _TOL,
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

    def _checked_count(self, X: Data) -> int:
        count = whole(self.n_clusters, "n_clusters")
        if X.shape[0] < count:
            raise ValueError(f"n_samples={X.shape[0]} should be >= n_clusters={count}.")
        translated("algorithm", self.algorithm, dict.fromkeys(("lloyd", "elkan")))
        if self.algorithm == "elkan" and count == 1:
            warn("algorithm='elkan' doesn't make sense for a single cluster.", RuntimeWarning)
        return count

    def _seedings(self, X: Data, count: int, seed: int | None) -> Iterator[dict[str, Any]]:
        """The options of each fit to try."""
        runs = None if self.n_init == "auto" else whole(self.n_init, "n_init")
        if runs == 0:
            raise ValueError("n_init cannot be 0")
        limit = {"center_shift": self.tol}
        if isinstance(self.init, str):
            seeding = translated("init", self.init, {"k-means++": "greedy", "random": "random"})
            # The search converges before the final run begins, so it cannot be cut short.
            if seeding == "random" or self.max_iter < _MAX_ITER or self.tol > _TOL:
                yield {"restarts": runs, "seeding": seeding} | limit
            else:
                yield {"restarts": runs} | ({} if self.tol == _TOL else limit)
        elif callable(self.init):
            state = check_random_state(seed or 0)
            for _ in range(runs or 10):
                yield _start(self.init(X, count, random_state=state), X, count) | limit
        else:
            if runs not in (None, 1):
                message = "Explicit initial center position passed: performing only one init"
                warn(f"{message}, not n_init={runs}.", RuntimeWarning)
            yield _start(self.init, X, count) | limit

    def _keep_centers(self, centers: Reals, count: int, dtype: Any) -> None:
        if len(centers) < count:
            warn(
                f"Number of distinct clusters ({len(centers)}) found smaller than n_clusters "
                f"({count}). Possibly due to duplicate points in X.",
                ConvergenceWarning,
            )
            centers = np.pad(centers, ((0, count - len(centers)), (0, 0)), mode="edge")
        self.cluster_centers_ = centers.astype(dtype, copy=False)

    def _print_end(self) -> None:
        """The last of the lines that scikit-learn prints for a run."""
        print("Initialization complete")
        print(f"Iteration {self.n_iter_ - 1}, inertia {self.inertia_}.")
        stop = self.notes_.get("kmeans_stop")
        if stop == "fixed point":
            print("Converged: strict convergence.")
        elif stop == "center-shift":
            print(f"Converged: the center shift is within tolerance {self.tol}.")

    def fit(self, X: Data, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Clusters the rows of X, which may also be a list of texts. y is ignored."""
        X = self._fit_input(X)
        dtype = precision_of(X)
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

        weights = None if sample_weight is None else _weights(sample_weight, X)
        count = self._checked_count(X)
        seedings = self._seedings(X, count, keywords["seed"])
        fits = (_fit_once(X, weights, count, seeding | keywords) for seeding in seedings)
        best = min(fits, key=lambda fit: fit.inertia)
        self._keep_centers(best.centers, count, dtype)
        self.inertia_ = best.inertia
        self.n_iter_ = min(_iterations(best.notes), self.max_iter)
        # A row without a direction joins the heaviest cluster.
        self._masses = None
        if self._spherical:
            masses = np.bincount(best.labels, weights)
            self._masses = np.pad(masses, (0, count - len(masses)), mode="minimum")
        self.labels_: Labels = best.labels
        self.notes_ = best.notes
        if self.verbose:
            self._print_notes()
            self._print_end()
        return self

    def fit_predict(
        self, X: Data, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Labels:
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(
        self, X: Data, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Reals:
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def _rows(self, X: Data) -> Data:
        X = self._new_input(X)
        return self.vectorizer_.transform(X) if hasattr(self, "vectorizer_") else X

    def _assign(self, X: Data, distances: Reals | None = None) -> Labels:
        # The centres are the whole model, so it pickles as an array and may be edited.
        with Job({"spherical": self._spherical or None, "threads": threads_of(self.n_jobs)}) as job:
            centers = _inputs.matrix(job, self.cluster_centers_, self._masses)
            model = job.make("kmeans", lib.kmeans_from_centers, centers, job.options)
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
        # They also cancel near a centre, so the least of each row comes from the library.
        nearest = np.empty(len(distances))
        distances[np.arange(len(distances)), self._assign(X, nearest)] = nearest
        return distances

    def score(self, X: Data, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """The negative of the rows' inertia."""
        X = self._rows(X)
        distances = np.empty(X.shape[0])
        self._assign(X, distances)
        weights = 1.0 if sample_weight is None else _weights(sample_weight, X)
        return -float(np.sum(weights * distances**2))
