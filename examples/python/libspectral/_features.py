"""The first stage of clustering: rows or texts to the points that a graph is made of."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _inputs, _outputs, _tables
from ._context import Notes
from ._inputs import Data
from ._native import lib
from ._options import Job
from ._outputs import Labels, Reals, Sparse


@dataclass(frozen=True, eq=False)
class Features:
    """What `Graph.from_points(points, weights=weights)` takes next."""

    points: Reals | Sparse
    """One row a point. Documents are sparse, and are meant to be compared by their cosine."""
    weights: Reals | None
    """The weight of the rows that each point stands for; None if every one is 1."""
    row_points: Labels
    """Each row's point; equal rows share one."""
    notes: Notes


def features(data: Data, *, weights: ArrayLike | None = None, **options: Any) -> Features:
    """Fills gaps, scales or weighs the values as their kind needs, and merges equal rows."""
    with Job(options) as job:
        if _tables.is_table(data):
            subject = _inputs.weighted(job, _tables.points(job, data, job.options), weights)
            function, rows = lib.features_from_points, lib.matrix_rows(subject)
        elif not _inputs.is_texts(data):
            subject = _inputs.matrix(job, data, weights, gaps=True)
            function, rows = lib.features_from_points, lib.matrix_rows(subject)
        elif weights is None:
            subject = _inputs.texts(job, data)
            function, rows = lib.features_from_texts, lib.texts_count(subject)
        else:
            raise ValueError("only the rows of a matrix can have weights")
        found = job.make("features", function, subject, job.options)
        notes, points = job.notes(), lib.features_points(found)
        row_points = _outputs.array(lib.features_row_points(found), np.int32, rows)
        totals = np.bincount(row_points, None if weights is None else np.asarray(weights, float))
        return Features(
            points=_outputs.matrix(job, points),
            weights=None if (totals == 1).all() else totals.astype(float),
            row_points=row_points,
            notes=notes,
        )
