"""SpectrumClassifier."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from .. import _inputs
from .._collections import is_graph_object
from .._groups import GroupClassifier, Verdicts, is_groups, length
from .._inputs import Data
from .._options import topic_of
from .._outputs import Reals
from ._base import Estimator, RandomState


class SpectrumClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """Assigns a whole group of texts, points or vertices to a class, by its spectrum or its mean.

    X is either rows (a matrix, or a list of texts), or a list of groups, each of which is a
    matrix of points, a list of texts or a graph. A graph is a Graph, a NetworkX graph or a
    symmetric matrix of weights. Labels and predictions have one entry for each entry of X.

    Parameters
    ----------
    method : {"auto", "calibrated", "centroid", "clrl", "clssal", "clmxl", "nll"}
        "auto" takes, for each group, the method that erred least on held-out training rows.
    random_state, n_jobs, options
        As in SpectralClustering.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    model_ : GroupClassifier
    notes_ : dict
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.method = method
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.options = options

    def fit(self, X: Data, y: ArrayLike) -> Self:
        """Learns each class from all the rows, or all the graphs, that have its label."""
        if y is None:
            raise ValueError("SpectrumClassifier requires y to be passed, but the target y is None")
        if is_groups(X):
            self._forget()
        else:
            X = self._fit_input(X, least_rows=2)
        labels = column_or_1d(y, warn=True)
        if labels.dtype.kind not in "iubU":
            check_classification_targets(labels)
        self.model_ = GroupClassifier.train(X, labels, **self._keywords(classifier=self.method))
        self.classes_, self.notes_ = self.model_.classes, self.model_.notes
        return self

    def classify(self, X: Data, groups: ArrayLike | None = None) -> Verdicts:
        """A verdict for each group, with its doubts. Rows without `groups` are all one group."""
        self._check_fitted()
        # The spectral methods compare groups whatever their columns.
        keywords = self._keywords(classifier=self.method)
        asked = {
            name: value
            for name, value in keywords.items()
            if topic_of(name) is None or name in ("seed", "classifier", "curves")
        }
        return self.model_.classify(X, groups, **asked)

    def _verdicts(self, X: Data, groups: ArrayLike | None) -> tuple[Verdicts, NDArray[Any]]:
        """The verdicts, and the place among them of each entry of X."""
        self._check_fitted()
        if is_graph_object(X):
            raise TypeError("expected a list of graphs, not one graph")
        if groups is None and not is_groups(X):
            X = self._new_input(X) if hasattr(self, "n_features_in_") else X
        places = np.arange(length(X)) if groups is None else _inputs.numbered(groups, "groups")[1]
        return self.classify(X, places), places

    def predict(self, X: Data, groups: ArrayLike | None = None) -> NDArray[Any]:
        """The nearest class of each entry of X. Rows with one value in `groups` go together.

        Without `groups` each row stands alone, and only the centroid can classify it.
        """
        verdicts, places = self._verdicts(X, groups)
        return verdicts.labels.take(places)

    def predict_proba(self, X: Data, groups: ArrayLike | None = None) -> Reals:
        """As `predict`, but the probability of each class; NaN if training made no trial."""
        verdicts, places = self._verdicts(X, groups)
        return verdicts.probabilities.take(places, axis=0)
