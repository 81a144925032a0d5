"""What is timed: each case is an input, its commands, the same job in Python, and a peer."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import inputs
import numpy as np
import pandas as pd
import peers
from inputs import Array, Data, Maker, blobs, documents, grouped, manifold, plane, planted
from scipy.io import mmread
from scipy.sparse.csgraph import connected_components
from sklearn.datasets import load_svmlight_file
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

Peer = Callable[[Data], Any]
Score = Callable[[Data, Array], str]

MAKERS: dict[str, Maker] = {
    "plane": plane(10),
    "plane-1000": plane(1000),
    "embeddings": manifold(384, 300, 24, unit=True),
    "cells": manifold(50, 40, 16),
    "cells-10": manifold(50, 10, 16),
    "cells-1000": manifold(50, 1000, 16),
    "descriptors": manifold(128, 1024, 24),
    "float16": inputs.stored_as(np.float16, manifold(384, 30, 24)),
    "int8": inputs.stored_as(np.int8, manifold(384, 30, 24)),
    "near-groups": blobs(50, 4, 12),
    "far-groups": blobs(50, 4, 10_000),
    "images": inputs.images,
    "network": planted(10),
    "network-100": planted(100),
    "network-1000": planted(1000),
    "communities": planted(1000, 0.3, 2),
    "power-law": planted(8, power=3),
    "components": planted(None, mixing=0),
    "titles": documents(9),
    "text": documents(9),  # these two give way to a corpus that the user names
    "topics": grouped(documents(12, 8)),
    "long": documents(2000, own=0.1),
    "terms": inputs.term_vectors,
    "blobs-3": blobs(3, 6, 12),
    "blobs-8": blobs(8, 6, 7),
    "blobs-16": blobs(16, 10),
    "blobs-30": blobs(30, 12),
    "blobs-10000": blobs(10_000, 5, 30),
    "clouds-20": blobs(16, 20, 11, np.float64),
    "clouds-100": blobs(16, 100),
    "clouds-200": blobs(10, 200, 12),
    "duplicates": inputs.duplicates,
    "matrix": inputs.similarities,
    "new-points": grouped(blobs(8, 6, 7)),
    "point-groups": grouped(blobs(8, 6, 7), 50),
    "text-groups": grouped(documents(12, 8), 100),
    "tiny-groups": grouped(documents(8, 8), 3, 8000),
    "answers": inputs.answers,
    "ratings": inputs.ratings,
}


def nmi(data: Data, labels: Array) -> str:
    truth = data.truth if data.group is None else data.truth[data.group >= 0]
    return f"NMI {normalized_mutual_info_score(truth, labels):.3f}"


def inertia(data: Data, labels: Array) -> str:
    offsets = data.x - pd.DataFrame(data.x).groupby(labels).transform("mean").to_numpy()
    return f"inertia {np.square(offsets).sum(dtype=float) / len(labels):.3f}"


def last_value(data: Data, values: Array) -> str:
    return f"λ {values.max():.11g}"


def right(data: Data, classes: Array) -> str:
    held = data.group >= 0
    return f"{np.mean(classes[data.group[held]] == data.truth[held]):.0%} right"


def rmse(data: Data, predicted: Array) -> str:
    return f"RMSE {np.sqrt(np.mean((data.part(False)[0].rating - predicted) ** 2)):.3f}"


@dataclass(frozen=True)
class Case:
    name: str
    source: str  # in MAKERS
    rows: int  # the usual size
    commands: tuple[str, ...]  # the input is in.*, or train.* and test.*; the result is out.*
    python: Callable[[Any, Data], Any] | None  # is given the package; may prepare, as peers do
    peer: Peer
    score: Score | None = None
    untimed: int = 0  # how many of the commands only prepare
    growth: int = 10  # the large size over the usual one; less where memory goes as the square


def flags(options: dict[str, Any]) -> str:
    words = (f"--{key.replace('_', '-')} {value}" for key, value in options.items())
    return " ".join(words).replace(" True", "")


def subject(package: Any, data: Data) -> Any:
    if data.kind == "edges":
        return package.Graph.from_edges(data.x)
    return package.Graph.from_matrix(data.x) if data.kind == "matrix" else data.x


def file_of(source: str) -> str:
    texts = source in ("titles", "text", "long")
    return "in.csv" if texts else "in.libsvm" if source == "terms" else "in.npy"


def cluster(
    name: str,
    source: str,
    rows: int,
    peer: Peer = peers.arpack,
    *,
    k: str = "{k}",
    also: str = "",
    score: Score = nmi,
    growth: int = 10,
    **options: Any,
) -> Case:
    """`also` holds flags that only the command has."""

    def python(package: Any, data: Data) -> Array:
        count = k if k == "auto" else data.k
        if options.get("similarity") == "correlation":  # its vertices are the columns
            return package.cluster(package.Graph.from_points(data.x, **options), count).labels
        return package.cluster(subject(package, data), count, **options).labels

    line = f"cluster {file_of(source)} --as {{kind}} -k {k} {flags(options)} {also} -o out.npy"
    return Case(name, source, rows, (line,), None if also else python, peer, score, growth=growth)


def spectrum(name: str, source: str, rows: int, peer: Peer, growth: int = 10, **given: Any) -> Case:
    def python(package: Any, data: Data) -> Array:
        graph = subject(package, data)
        graph = package.Graph.from_points(graph) if data.kind == "points" else graph
        return graph.eigenvalues(**given)

    line = f"spectrum in.npy --as {{kind}} {flags(given)} -o out.npy"
    return Case(name, source, rows, (line,), python, peer, last_value, growth=growth)


def embed(name: str, source: str, rows: int, peer: Peer, dimensions: int) -> Case:
    def python(package: Any, data: Data) -> Any:
        return package.embed(subject(package, data), dimensions).values

    line = f"embed {file_of(source)} --as {{kind}} -d {dimensions} -o out.npy"
    return Case(name, source, rows, (line,), python, peer)


def classify(name: str, source: str, rows: int, peer: Peer, method: str | None = None) -> Case:
    def python(package: Any, data: Data) -> Array:
        model = package.GroupClassifier.train(*data.part(True), classifier=method)
        return model.classify(*data.part(False)).labels

    train = "train train.csv --as {kind} --label key -o model"
    train += f" --method {method}" if method else ""
    commands = train, "classify model test.csv --group key -o out.csv"
    return Case(name, source, rows, commands, python, peer, right)


def predict(name: str, source: str, rows: int, peer: Peer) -> Case:
    def python(package: Any, data: Data) -> peers.Timed:
        model = package.cluster(data.part(True)[0], data.k, keep_model=True).model
        asked = data.part(False)[0]
        return lambda: model.predict(asked).labels

    fit = "cluster train.csv --as {kind} --ignore key -k {k} --save model -o fitted.npy"
    commands = fit, "predict model test.csv --ignore key -o out.npy"
    return Case(name, source, rows, commands, python, peer, nmi, untimed=1)


def complete(name: str, peer: Peer, growth: int = 10, **options: Any) -> Case:
    def python(package: Any, data: Data) -> Array:
        known, asked = data.part(True)[0], data.part(False)[0]
        model = package.RatingsModel.fit(known.user, known.item, known.rating, **options)
        return model.predict(asked.user, asked.item)

    line = f"complete train.csv {flags(options)} --pairs test.csv -o out.csv"
    line = line.replace("--completion", "--method")
    return Case(f"ratings: {name}", "ratings", 300_000, (line,), python, peer, rmse, growth=growth)


def reader(file: str, source: str, rows: int, load: Callable[[str], Any]) -> Case:
    """The command must do something with what it reads, so it finds a single cluster. For a graph
    that takes its components, and so the peer finds those too."""

    def peer(data: Data) -> None:
        read = load(file)
        if data.kind == "edges":
            graph = (
                read if file.endswith(".mtx") else inputs.adjacency(read.values, len(data.truth))
            )
            connected_components(graph, directed=False)

    kind = "matrix" if file.endswith(".mtx") else "{kind}"
    method = "spectral" if source == "network" else "kmeans"
    line = f"cluster {file} --as {kind} --method {method} -k 1 -o out.npy"
    name = f"read: {source} from {file.removeprefix('in')}"
    return Case(name, source, rows, (line,), None, named(load.__name__, peer))


def named(name: str, function: Peer) -> Peer:
    function.__name__ = name
    return function


def linkage(name: str, method: str, rows: int) -> Case:
    peer = named("fastcluster", partial(peers.fastcluster_linkage, method))
    return cluster(name, "clouds-20", rows, peer, method=method, growth=3)


def round_trip(package: Any, data: Data) -> peers.Timed:
    model = package.cluster(data.x, data.k, keep_model=True).model
    return lambda: pickle.loads(pickle.dumps(model))


def pandas_read_and_write(data: Data) -> None:
    pd.read_csv("in.csv").assign(cluster=0).to_csv("peer.csv")


def in_python(name: str, source: str, rows: int, ours: Callable[..., Any], peer: Peer) -> Case:
    return Case(name, source, rows, (), ours, peer)


CURVES = named("numpy_eigvalsh", partial(peers.numpy_curves, False))
NORMALIZED_CURVES = named("numpy_eigvalsh", partial(peers.numpy_curves, True))
TEN_VALUES = named("arpack_in_double", partial(peers.arpack_in_double, 10))
TEN_BY_SHIFT = named("arpack_shift_invert", partial(peers.arpack_shift_invert, 10))
FULL_GAUSSIAN: dict[str, Any] = {"graph": "full", "similarity": "gaussian", "sigma": 3}
ONE_KMEANS: dict[str, Any] = {"peer": peers.sklearn_kmeans, "method": "kmeans", "restarts": 1}
BESIDE_FAISS = ONE_KMEANS | {"peer": peers.faiss_kmeans}
PRESETS = "csc.b csc.ur csc.urdp csc.ka csc.kadp nsc.b nsc.ur nsc.urdp"

HEADLINE = [
    cluster("embeddings", "embeddings", 500_000, peers.faiss_and_networkit),
    cluster("cells", "cells", 1_000_000, peers.faiss_and_networkit, k="auto"),
    cluster("communities", "communities", 1_000_000, peers.networkit_louvain, k="auto"),
    cluster("codebook", "descriptors", 1_000_000, score=inertia, **BESIDE_FAISS),
    cluster("plane", "plane", 1_000_000, peers.sklearn_with_pyamg),
    cluster("images", "images", 70_000, peers.pynndescent_and_arpack),
    cluster("network", "network", 1_000_000),
    cluster("dense", "blobs-16", 20_000, peers.arpack_on_rbf_kernel, **FULL_GAUSSIAN),
    cluster("text", "text", 35_311),
    cluster("kmeans", "clouds-100", 1_000_000, score=inertia, **BESIDE_FAISS),
    spectrum("spectrum", "matrix", 4000, peers.numpy_eigvalsh),
    classify("classify", "topics", 50_000, CURVES, "clssal"),
    linkage("linkage", "average", 20_000),
]

# Each name with its inputs of 10 and of 1,000 clusters.
MANY_CLUSTERS = {
    "plane": ("plane", "plane-1000"),
    "cells": ("cells-10", "cells-1000"),
    "network": ("network", "network-1000"),
}

# Their input is "sentences", which the user's corpus gives.
SENTENCES = [
    cluster("k given", "sentences", 50_000, peers.genie),
    cluster("k chosen", "sentences", 50_000, peers.evoc, k="auto"),
    cluster("k chosen, as a graph", "sentences", 50_000, peers.faiss_and_networkit, k="auto"),
]

COMMUNITIES = [
    cluster("planted", "network", 200_000, peers.igraph_leiden, k="auto"),
    cluster("planted, k = 100", "network-100", 200_000, peers.igraph_leiden, k="auto"),
    cluster("planted, with hubs", "power-law", 200_000, peers.igraph_leiden, k="auto"),
]

# fmt: off
FEATURES = [
    *(cluster(f"similarity: {name}", "blobs-8", 20_000, similarity=name)
      for name in ("local", "gaussian", "constant")),
    *(cluster(f"similarity: {name}", "blobs-30", 10_000, peers.arpack_by_cosine, similarity=name,
              graph="knn") for name in ("cosine", "dot")),
    cluster("similarity: correlation", "answers", 100_000, peers.pandas_correlation_and_arpack,
            similarity="correlation"),
    cluster("graph: mutual", "blobs-8", 20_000, graph="mutual"),
    cluster("graph: connected", "blobs-3", 20_000, connect=True),
    cluster("graph: epsilon", "blobs-8", 10_000, peers.arpack_within_radius, graph="epsilon",
            epsilon=2.5, growth=3),
    *(cluster(f"graph: full, {form}", "blobs-16", 5000, peers.arpack_on_rbf_kernel,
              graph_form=form, growth=3, **FULL_GAUSSIAN) for form in ("dense", "implicit")),
    cluster("graph: knn of texts", "titles", 10_000, peers.arpack_by_cosine, graph="knn"),
    cluster("graph: given matrix", "matrix", 3000, growth=3),
    *(cluster(f"laplacian: {name}", "network", 50_000, laplacian=name)
      for name in ("combinatorial", "normalized", "random-walk", "regularized", "kamvar")),
    *(cluster(f"kernel: {name}", "network", 50_000, kernel=name)
      for name in ("laplacian", "pagerank")),
    *(spectrum(f"solver: {name}", "network", 2000, peers.scipy_eigh, 3, count=10, solver=name)
      for name in ("dense", "lapack")),
    *(spectrum(f"solver: {name}", "network", 50_000, TEN_VALUES, count=10, solver=name)
      for name in ("filtered", "lobpcg")),
    spectrum("solver: multilevel", "plane", 50_000, TEN_BY_SHIFT, count=10),
    spectrum("spectrum: lowest of 8 dimensions", "blobs-8", 20_000, TEN_VALUES, count=10),
    spectrum("spectrum: lowest, in the crowded bulk", "power-law", 50_000, TEN_VALUES, 3, count=10),
    spectrum("spectrum: all", "network", 2000, peers.numpy_eigvalsh, 3),
    embed("embed: plane", "plane", 50_000, TEN_BY_SHIFT, 9),
    embed("embed: network", "network", 50_000, TEN_VALUES, 9),
    embed("embed: texts", "titles", 30_000, TEN_VALUES, 9),
    *(cluster(f"preset: {name}", "titles", 10_000, preset=name) for name in PRESETS.split()),
    *(cluster(f"preset: {name}", "titles", 10_000, peers.sklearn_svd_and_arpack, growth=3,
              preset=name) for name in ("nsc.ursvd", "nsc.ursvddp")),
    cluster("method: kmeans", "blobs-30", 100_000, score=inertia, **ONE_KMEANS),
    cluster("method: kmeans, k = 200", "clouds-200", 100_000, score=inertia, **ONE_KMEANS),
    cluster("method: kmeans, 10,000 dimensions", "blobs-10000", 2000, score=inertia, **ONE_KMEANS),
    cluster("method: kmeans, sparse", "terms", 30_000, **ONE_KMEANS),
    cluster("method: kasp", "blobs-8", 100_000, peers.kmeans_then_arpack, method="kasp"),
    cluster("method: nystrom", "blobs-8", 50_000, peers.sklearn_nystroem, method="nystrom"),
    *(linkage(f"method: {name}", name, 8000) for name in ("single", "complete", "average", "ward")),
    cluster("assign: qr", "network", 50_000, assign="qr"),
    *(cluster(f"automatic k: {source}", source, 30_000, peers.arpack_with_eigengap, k="auto")
      for source in ("blobs-8", "network", "titles")),
    *(cluster(f"automatic k: {source}", source, 30_000, peer, k="auto") for source, peer in (
        ("plane", peers.faiss_and_networkit), ("cells", peers.faiss_and_networkit),
        ("network-100", peers.networkit_louvain))),
    cluster("levels", "cells", 30_000, peers.faiss_and_networkit, k="auto", also="--levels",
            score=lambda data, levels: nmi(data, levels.reshape(len(data.truth), -1)[:, 0])),
    cluster("stability", "cells", 30_000, peers.faiss_and_networkit_on_subsamples, k="auto",
            also="--stability"),
    *(cluster(f"rows: {name}", name, 30_000, peers.faiss_and_networkit)
      for name in ("float16", "int8")),
    *(cluster(f"shape: {name} groups", f"{name}-groups", 100_000, peers.faiss_and_networkit)
      for name in ("near", "far")),
    cluster("shape: k = 200", "clouds-200", 20_000),
    cluster("shape: 30 dimensions", "blobs-30", 30_000),
    cluster("shape: 10,000 dimensions", "blobs-10000", 2000),
    cluster("shape: long documents", "long", 2000),
    cluster("shape: sparse rows", "terms", 30_000),
    cluster("shape: power-law degrees", "power-law", 50_000),
    cluster("shape: heavy duplicates", "duplicates", 200_000, peers.arpack_on_distinct_rows),
    cluster("shape: thousands of components", "components", 100_000, peers.scipy_components),
    predict("predict: points", "new-points", 60_000, peers.sklearn_nearest_neighbors),
    predict("predict: texts", "topics", 60_000, peers.sklearn_kmeans_predict),
    cluster("scores: cuts and silhouette", "blobs-8", 20_000, peers.arpack_and_silhouette,
            scores=True),
    in_python("scores: ARI", "blobs-3", 1_000_000,
              lambda package, d: package.score(d.truth, d.truth[::-1]),
              named("sklearn", lambda d: adjusted_rand_score(d.truth, d.truth[::-1]))),
    cluster("report and profile", "blobs-8", 20_000, peers.arpack_and_silhouette,
            also="--report report.html --profile profile.csv"),
    in_python("neighbours: exact", "blobs-30", 20_000,
              lambda package, d: package.nearest_neighbors(d.x, search="exact"),
              named("sklearn", lambda d: peers.nearest(d.x))),
    in_python("vectorizer", "titles", 100_000,
              lambda package, d: package.Vectorizer.fit_transform(d.x),
              named("sklearn", lambda d: peers.vectors(d.x))),
    in_python("save and load", "blobs-8", 50_000, round_trip, peers.pickled_neighbors),
    reader("in.csv", "blobs-16", 100_000, pd.read_csv),
    reader("in.csv.gz", "blobs-16", 100_000, pd.read_csv),
    reader("in.csv", "network", 100_000, pd.read_csv),
    reader("in.mtx", "network", 100_000, mmread),
    reader("in.libsvm", "terms", 30_000, load_svmlight_file),
    Case("write: .csv", "blobs-16", 100_000,
         ("cluster in.csv --as points --method kmeans -k 1 --keep all -o kept.csv",), None,
         pandas_read_and_write),
    *(classify(f"classifier: {name}", "text-groups", 16_000, CURVES, name)
      for name in ("clrl", "clssal", "clmxl", "calibrated")),
    classify("classifier: nll", "text-groups", 16_000, NORMALIZED_CURVES, "nll"),
    classify("classifier: centroid", "text-groups", 16_000, peers.sklearn_centroids,
             "centroid"),
    classify("classifier: automatic", "text-groups", 16_000, CURVES),
    classify("classifier: points", "point-groups", 12_000, NORMALIZED_CURVES, "nll"),
    classify("classifier: groups of 3", "tiny-groups", 308_000, peers.sklearn_centroids,
             "centroid"),
    classify("classifier: groups of 3, clssal", "tiny-groups", 308_000, CURVES, "clssal"),
    Case("items", "answers", 5000, ("items in.csv -k {k} -o out.csv",),
         lambda package, d: package.cluster_items(d.x, d.k).labels,
         peers.pandas_correlation_and_sklearn, nmi),
    complete("settings chosen", peers.numpy_grid_search),
    complete("settings given", peers.numpy_least_squares, rank=8, sweeps=10, bias_penalty=5,
             **{"lambda": 3}),
    *(complete(name, peers.numpy_similar_users, 3, completion=name)
      for name in ("neighbors", "textbook")),
    complete("biases", peers.numpy_biases, completion="biases"),
]
# fmt: on
