"""Clustering and embedding in one call."""

import ctypes
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _inputs, _outputs, _tables
from ._context import Context, Handle, Notes, count_or_auto, whole
from ._graph import Eigenpairs, Graph, read_eigenpairs
from ._hierarchy import Hierarchy
from ._inputs import Data, address
from ._model import Model
from ._native import lib
from ._options import Job
from ._outputs import Flags, Labels, Reals


def _subject(
    ctx: Context, data: Data | Graph, weights: ArrayLike | None = None
) -> tuple[str, Handle]:
    """The word that ends the names of the functions for such data, and its handle."""
    if _tables.is_table(data) and weights is None:
        return "table", _tables.table(ctx, data)
    if _tables.is_table(data):
        points = _tables.points(ctx, data, ctx.options if isinstance(ctx, Job) else None)
        return "points", _inputs.weighted(ctx, points, weights)
    if not isinstance(data, Graph) and not _inputs.is_texts(data):
        return "points", _inputs.matrix(ctx, data, weights, gaps=True)
    if weights is not None:
        raise ValueError("only the rows of a matrix can have weights")
    return (
        ("graph", data._handle) if isinstance(data, Graph) else ("texts", _inputs.texts(ctx, data))
    )


@dataclass(frozen=True, eq=False)
class Prediction:
    """A model's answers, one a row.

    A confidence runs from 0, a tie between two clusters, to 1, and is not a probability. An
    outlier is unlike the training data. `embedding` is None if the method has none.
    """

    labels: Labels
    confidences: Reals
    outliers: Flags
    embedding: Reals | None


class ClusterModel(Model):
    """Labels and embeds rows that a clustering has not seen."""

    _kind = "cluster_model"

    def predict(self, data: Data, *, threads: int | None = None) -> Prediction:
        """Columns are matched by name if both the training data and `data` have names."""
        with Context(threads) as ctx:
            kind, subject = _subject(ctx, data)
            if kind == "graph":
                raise TypeError("a model labels points or texts, not a graph")
            found = ctx.make("prediction", getattr(lib, f"predict_{kind}"), self._handle, subject)
            rows = lib.prediction_rows(found)
            return Prediction(
                labels=_outputs.array(lib.prediction_labels(found), np.int32, rows),
                confidences=_outputs.array(lib.prediction_confidences(found), np.float64, rows),
                outliers=_outputs.array(lib.prediction_outliers(found), bool, rows),
                embedding=_outputs.dense_or_none(ctx, lib.prediction_embedding(found)),
            )


@dataclass(frozen=True, eq=False)
class Clustering:
    """A label for each row, and how the labels came about."""

    labels: Labels
    sizes: NDArray[np.int64]
    """The rows in each cluster."""
    strays: Flags
    """The rows that are outliers, or barely joined to the rest; they have the nearest label."""
    eigenvalues: Reals
    """Those of the contracted graph if the note "eigenvalues_of" is "cells"."""
    candidates: dict[int, float]
    """If the library chose the count: the evidence for each, from the best down."""
    notes: Notes
    """Each choice by name, the "seconds" of each stage, and the "warnings"."""
    labels_for: dict[int, Labels]
    """With `each_count=True`, the labels for each count that was tried."""
    merges: Reals | None
    """For a linkage, the dendrogram in SciPy's layout."""
    model: ClusterModel | None
    """With `keep_model=True`."""
    embedding: Reals | None
    """With `keep_embedding=True`."""
    graph: Graph | None
    """With `keep_graph=True`."""
    vertices: Labels | None
    """Each row's vertex in that graph; equal rows share one."""
    confidences: Reals | None = None
    """How sure each label is, from 0 to 1. None for k-means, the linkages and chunks."""
    hierarchy: Hierarchy | None = None
    """With `keep_hierarchy=True`."""
    layout: Reals | None = None
    """With `keep_layout=True`, two coordinates for a plot of each of `layout_rows`."""
    layout_rows: Labels | None = None
    """All rows, or a sample of as many as the option `layout_rows` allows."""
    stabilities: Reals | None = None
    """With `stability=True`, each cluster's mean Jaccard index with its match in a refit."""
    recurrences: Reals | None = None
    """The share of those refits in which that index is at least 0.75."""

    @property
    def n_clusters(self) -> int:
        return len(self.sizes)


def _candidates(result: Handle) -> Iterator[tuple[int, float]]:
    for rank in itertools.count():
        if not (count := lib.clustering_candidate(result, rank)):
            return
        yield count, lib.clustering_evidence(result, rank)


def _labels_for(result: Handle, rows: int, least: int) -> Iterator[tuple[int, Labels]]:
    for count in itertools.count(least):
        if not (labels := lib.clustering_labels_for(result, count)):
            return
        yield count, _outputs.array(labels, np.int32, rows)


def _read_clustering(ctx: Context, result: Handle, least: int) -> Clustering:
    def borrowed(pointer: int) -> Handle:
        return Handle(ctypes.c_void_p(pointer), None, keeps=result)

    def by_cluster(pointer: int | None) -> Reals | None:
        count = lib.clustering_count(result)
        return _outputs.array(pointer, np.float64, count) if pointer else None

    rows = lib.clustering_rows(result)
    places, placed = lib.clustering_layout(result), lib.clustering_layout_rows(result)
    values = lib.clustering_eigenvalues(result)
    model, graph = lib.clustering_model(result), lib.clustering_graph(result)
    vertices, dendrogram = lib.clustering_row_vertices(result), lib.clustering_dendrogram(result)
    confidences = lib.clustering_confidences(result)
    return Clustering(
        notes=ctx.notes(),
        labels=_outputs.array(lib.clustering_labels(result), np.int32, rows),
        sizes=_outputs.array(lib.clustering_sizes(result), np.int64, lib.clustering_count(result)),
        strays=_outputs.array(lib.clustering_strays(result), bool, rows),
        eigenvalues=_outputs.array(values, np.float64, lib.clustering_eigenvalue_count(result)),
        candidates=dict(_candidates(result)),
        labels_for=dict(_labels_for(result, rows, least)),
        merges=_outputs.dense(ctx, lib.dendrogram_merges(dendrogram)) if dendrogram else None,
        model=ClusterModel(borrowed(model)) if model else None,
        embedding=_outputs.dense_or_none(ctx, lib.clustering_embedding(result)),
        graph=Graph(borrowed(graph)) if graph else None,
        vertices=_outputs.array(vertices, np.int32, rows) if vertices else None,
        confidences=_outputs.array(confidences, np.float64, rows) if confidences else None,
        hierarchy=Hierarchy(result) if lib.clustering_level(result, 0) else None,
        layout=_outputs.dense_or_none(ctx, places),
        layout_rows=_outputs.array(placed, np.int32, lib.matrix_rows(places)) if places else None,
        stabilities=by_cluster(lib.clustering_stabilities(result)),
        recurrences=by_cluster(lib.clustering_recurrences(result)),
    )


def cluster(
    data: Data | Graph,
    n_clusters: int | Literal["auto"] = "auto",
    *,
    weights: ArrayLike | None = None,
    distances: bool = False,
    **options: Any,
) -> Clustering:
    """Clusters points, a table, texts or vertices; with `distances`, a square matrix of them.

    A row of weight 3 counts as three equal rows. NaN is filled from similar rows, with a warning.
    Without a count, `resolution=2` asks for about twice as many clusters as stand out.
    """
    with Job(options) as job:
        if distances and _tables.is_table(data):
            data = _inputs.reals(data)
        kind, subject = _subject(job, data, weights)
        if distances and kind != "points":
            raise ValueError("distances must be a square matrix")
        function = lib.cluster_distances if distances else getattr(lib, f"cluster_{kind}")
        count = count_or_auto(n_clusters, "n_clusters")
        # A graph that is kept may be the caller's own, with the array that it shares.
        keeps = subject if kind == "graph" else None
        result = job.make("clustering", function, subject, count, job.options, keeps=keeps)
        least: Any = options.get("min_clusters")
        return _read_clustering(job, result, 1 if least in (None, "auto") else int(least))


def embed(data: Data | Graph, dimensions: int = 2, **options: Any) -> Eigenpairs:
    """The lowest eigenpairs after the trivial one, of the graph that clustering would use."""
    with Job(options) as job:
        kind, subject = _subject(job, data)
        arguments = subject, whole(dimensions, "dimensions"), job.options
        return read_eigenpairs(
            job, job.make("eigenpairs", getattr(lib, f"embed_{kind}"), *arguments)
        )


def layout(data: Data | Graph, **options: Any) -> Reals:
    """Two coordinates for each row, for a plot in which similar rows lie together.

    It serves as t-SNE and UMAP do: long distances and the axes mean little.
    """
    with Job(options) as job:
        kind, subject = _subject(job, data)
        places = job.make("matrix", getattr(lib, f"layout_{kind}"), subject, job.options)
        return _outputs.dense(job, places)


@dataclass(frozen=True)
class Profile:
    """A cluster, described for people."""

    size: int
    telling: dict[str | int, float]
    """The terms or columns that set it apart, best first, and how far it is above the mean."""
    typical: list[int]
    """Its most typical rows."""
    means: dict[str | int, tuple[float, float]] = field(default_factory=dict)
    """For each telling column, in its own units: the cluster's mean, and that of all rows."""


def _read_profile(found: Handle, index: int) -> Profile:
    def ranked(function: Any) -> list[int]:
        numbers = (function(found, index, rank) for rank in itertools.count())
        return list(itertools.takewhile(lambda number: number >= 0, numbers))

    centers = lib.profile_centers(found)
    names = centers and lib.matrix_column_names(centers)
    telling: dict[str | int, float] = {}
    means: dict[str | int, tuple[float, float]] = {}
    for rank, column in enumerate(ranked(lib.profile_column)):
        name = _outputs.text(names, column) if names else column
        telling[name] = lib.profile_contrast(found, index, rank)
        means[name] = lib.matrix_at(centers, index, column), lib.profile_overall(found, column)
    return Profile(lib.profile_size(found, index), telling, ranked(lib.profile_row), means)


def profile(data: Data | Graph, labels: ArrayLike, **options: Any) -> dict[Any, Profile]:
    """Describes the rows of each label."""
    distinct, codes = _inputs.numbered(labels, "the labels")
    with Job(options) as job:
        kind, subject = _subject(job, data)
        counters = {"points": lib.matrix_rows, "table": lib.table_rows}
        rows = counters[kind](subject) if kind in counters else len(data)
        codes = _inputs.vector(codes, np.int32, rows, "the labels")
        arguments = subject, address(codes), len(distinct), job.options
        found = job.make("profile", getattr(lib, f"profile_{kind}"), *arguments)
    return {label: _read_profile(found, index) for index, label in enumerate(distinct.tolist())}
