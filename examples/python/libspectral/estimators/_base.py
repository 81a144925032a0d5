"""What the estimators share: scikit-learn's conventions for input and for common parameters."""

import numbers
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_random_state, validate_data

from .. import _inputs, _tables
from .._context import Notes
from .._inputs import Data

RandomState = int | np.random.RandomState | np.random.Generator | None


def seed_of(random_state: RandomState) -> Any:
    if random_state is None or isinstance(random_state, numbers.Integral):
        return random_state
    if isinstance(random_state, np.random.Generator):
        return random_state.integers(2**31)
    return check_random_state(random_state).randint(2**31)


def threads_of(n_jobs: int | None) -> int | None:
    if n_jobs is None or n_jobs == -1:
        return None
    return n_jobs if n_jobs >= 0 else max(len(os.sched_getaffinity(0)) + 1 + n_jobs, 1)


def translated(name: str, value: Any, meanings: Mapping[Any, Any]) -> Any:
    if value not in meanings:
        choices = ", ".join(map(repr, meanings))
        raise ValueError(f"{name} cannot be {value!r}; it is one of: {choices}")
    return meanings[value]


def precision_of(X: Data) -> type[np.floating[Any]]:
    """The type of the results for X: float32 if all its columns are, and otherwise float64."""
    types = getattr(X, "dtypes", None) if hasattr(X, "columns") else [getattr(X, "dtype", None)]
    is_single = types is not None and all(str(kind).lower() == "float32" for kind in types)
    return np.float32 if is_single else np.float64


def _is_ready(X: Data, least_rows: int) -> bool:
    """Whether the library can take X as it is. It checks the values itself, in one fast pass."""
    is_array = type(X) is np.ndarray or _inputs.is_sparse(X)
    if not is_array or X.ndim != 2 or not _inputs.is_value_type(X.dtype):
        return False
    return bool(X.shape[0] >= least_rows and X.shape[1] >= 1)


class Estimator(BaseEstimator):  # type: ignore[misc]
    random_state: RandomState
    n_jobs: int | None
    options: Mapping[str, Any] | None
    notes_: Notes

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "notes_")

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")

    def _keywords(self, **implied: Any) -> dict[str, Any]:
        """The options that the parameters imply, and over them the parameter `options`."""
        common = {"seed": seed_of(self.random_state), "threads": threads_of(self.n_jobs)}
        given = {name.replace("-", "_"): value for name, value in (self.options or {}).items()}
        return common | implied | given

    def _validated(self, X: Data, reset: bool, least_rows: int) -> Data:
        # scikit-learn knows the frames of pandas and Polars. Others may be read only once.
        if (
            _tables.is_table(X)
            and not hasattr(type(X), "get_columns")
            and not hasattr(type(X), "iloc")
        ):
            X = X if isinstance(X, _tables.Table) else _tables.Table(X)
            if reset:
                self.n_features_in_ = len(X.columns)
            return X
        # A table stays one, so that the library learns its names and no column is copied twice.
        if hasattr(X, "columns") and len(X) >= least_rows:
            return validate_data(self, X, reset=reset, skip_check_array=True)
        if isinstance(X, np.ma.MaskedArray):
            X = _inputs.reals(X)
        if not _inputs.is_sparse(X):
            _inputs.refuse_times(X, "X")
        return validate_data(
            self,
            X,
            reset=reset,
            accept_sparse="csr",
            dtype=_inputs.REALS,
            ensure_all_finite=False,
            ensure_min_samples=least_rows,
        )

    def _forget(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)

    def _fit_input(self, X: Data, least_rows: int = 1) -> Data:
        """Forgets an earlier fit, and notes the columns."""
        self._forget()
        if _is_ready(X, least_rows):
            self.n_features_in_ = X.shape[1]
            return X
        return X if _inputs.is_texts(X) else self._validated(X, True, least_rows)

    def _new_input(self, X: Data) -> Data:
        """Checks that X is like the training data."""
        self._check_fitted()
        columns = getattr(self, "n_features_in_", None)
        if _is_ready(X, 1) and X.shape[1] == columns and not hasattr(self, "feature_names_in_"):
            return X
        if _inputs.is_texts(X) != (columns is None):
            fitted_on = "texts" if columns is None else "numbers"
            raise ValueError(f"{type(self).__name__} was fitted on {fitted_on}, and X is not")
        return X if columns is None else self._validated(X, False, 1)

    def _print_notes(self) -> None:
        for name, value in self.notes_.items():
            print(f"[{type(self).__name__}] {name}: {value}")
