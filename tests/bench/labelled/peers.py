"""How other libraries cluster each kind of data, with one setting for all the sets of a panel.

The command decides whether to scale a table's columns, so Genie and HDBSCAN are tried both ways.
EVōC and UMAP are slow to import, and are imported only when they run."""

import random
from collections.abc import Callable

import genieclust
import igraph
import numpy as np
from layout import Array, Labelled
from sklearn import cluster
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize, scale

Method = Callable[[Labelled], Array]
NEIGHBORS = 15


def k_means(x: Array, k: int) -> Array:
    return cluster.KMeans(k, n_init=10, random_state=0).fit_predict(x)


def genie(x: Array, k: int) -> Array:
    return genieclust.Genie(n_clusters=k).fit_predict(x)


def mixture(x: Array, k: int) -> Array:
    return GaussianMixture(k, random_state=0).fit_predict(x)


def hdbscan(x: Array) -> Array:
    return cluster.HDBSCAN(min_cluster_size=NEIGHBORS, copy=True).fit_predict(x)


def leiden(edges: Array, nodes: int) -> Array:
    """Maximizes modularity, until no move improves it."""
    igraph.set_random_number_generator(random.Random(0))
    graph = igraph.Graph(nodes, edges.tolist()).simplify()
    return graph.community_leiden("modularity", n_iterations=-1).membership


def leiden_of_neighbors(x: Array) -> Array:
    edges = np.column_stack(kneighbors_graph(x, min(NEIGHBORS, len(x) - 1)).nonzero())
    return leiden(edges, len(x))


def evoc(x: Array) -> Array:
    from evoc import EVoC

    return EVoC(random_state=0).fit_predict(x)


def umap(x: Array) -> Array:
    """Five dimensions and no least distance, as is usual before HDBSCAN."""
    from umap import UMAP

    reducer = UMAP(n_components=5, min_dist=0, metric="cosine", random_state=0, n_jobs=1)
    return reducer.fit_transform(x)


def lsa(texts: Array) -> Array:
    weights = TfidfVectorizer(sublinear_tf=True, min_df=2, stop_words="english")
    terms = weights.fit_transform(texts)
    return normalize(TruncatedSVD(min(100, *terms.shape), random_state=0).fit_transform(terms))


def log_pca(counts: Array) -> Array:
    """The single-cell recipe: equal totals, logarithms, 2,000 varying columns, 50 components."""
    totals = counts.sum(axis=1)
    logs = (normalize(counts.astype(float), "l1") * np.median(totals)).log1p()
    variances = logs.power(2).mean(axis=0) - logs.mean(axis=0) ** 2
    varying = logs[:, np.argsort(variances)[-2000:]].toarray()
    return PCA(min(50, *varying.shape), random_state=0).fit_transform(varying)


# For each panel, the methods that are told k, and those that choose it.
GIVEN_K: dict[str, dict[str, Method]] = {
    "points": {
        "Genie": lambda data: genie(data.x, data.k),
        "scaled Genie": lambda data: genie(scale(data.x), data.k),
        "Gaussian mixture": lambda data: mixture(data.x, data.k),
    },
    "graphs": {},
    "text": {"LSA + k-means": lambda data: k_means(lsa(data.x), data.k)},
    "counts": {"log PCA + k-means": lambda data: k_means(log_pca(data.x), data.k)},
    "embeddings": {"k-means": lambda data: k_means(data.x, data.k)},
}
CHOOSING_K: dict[str, dict[str, Method]] = {
    "points": {
        "HDBSCAN": lambda data: hdbscan(data.x),
        "scaled HDBSCAN": lambda data: hdbscan(scale(data.x)),
    },
    "graphs": {"Leiden": lambda data: leiden(data.x, len(data.labels))},
    "text": {"LSA + Leiden": lambda data: leiden_of_neighbors(lsa(data.x))},
    "counts": {"log PCA + Leiden": lambda data: leiden_of_neighbors(log_pca(data.x))},
    "embeddings": {
        "EVōC": lambda data: evoc(data.x),
        "UMAP + HDBSCAN": lambda data: hdbscan(umap(data.x)),
    },
}
