"""Grouping the questions of an exam."""

import ctypes
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _inputs, _outputs
from ._context import Handle, Notes, count_or_auto
from ._inputs import Data, address
from ._native import CONSTANTS, lib
from ._options import Job
from ._outputs import Flags, Labels, Reals


@dataclass(frozen=True, eq=False)
class ItemClustering:
    """A cluster for each question, and how well the clusters predict held-out answers."""

    labels: Labels
    """-1 for a question whose answers do not vary."""
    n_clusters: int
    reversed: Flags
    """The questions that run against those that they are most like."""
    similarities: Reals
    errors: dict[str, tuple[float, float]]
    """For "clusters", "topics" and a "single" cluster: the mean squared error, and its margin."""
    verdict: str
    """Which differences between the errors are real, in plain English."""
    notes: Notes


def _error(result: Handle, grouping: int) -> tuple[float, float]:
    margin = ctypes.c_double()
    return lib.items_error(result, grouping, 0, ctypes.byref(margin)), margin.value


def _topic_codes(topics: ArrayLike, questions: int) -> Labels:
    listed = _inputs.vector(topics, object, questions, "topics")
    has_topic = np.array([topic is not None and topic == topic for topic in listed], bool)
    codes = np.full(questions, -1, np.int32)
    codes[has_topic] = _inputs.numbered(listed[has_topic], "topics")[1]
    return codes


def cluster_items(
    answers: Data,
    n_clusters: int | Literal["auto"] = "auto",
    *,
    topics: ArrayLike | None = None,
    **options: Any,
) -> ItemClustering:
    """Clusters the columns of `answers`, which has a row for each student and NaN for no answer.

    `topics` is a grouping to compare with: a topic for each question, or None or NaN for none.
    """
    with Job(options) as job:
        matrix = _inputs.matrix(job, answers, gaps=True)
        size = lib.matrix_columns(matrix)
        codes = None if topics is None else _topic_codes(topics, size)
        count = count_or_auto(n_clusters, "n_clusters")
        arguments = matrix, address(codes), count, None, None, job.options
        result = job.make("items", lib.items_cluster, *arguments)
        return ItemClustering(
            labels=_outputs.array(lib.items_labels(result), np.int32, size),
            n_clusters=lib.items_count(result),
            reversed=_outputs.array(lib.items_reversed(result), bool, size),
            similarities=_outputs.array(lib.items_similarities(result), np.float64, size, size),
            errors={name: _error(result, kind) for name, kind in CONSTANTS["grouping"].items()},
            verdict=lib.items_verdict(result).decode(),
            notes=job.notes(),
        )
