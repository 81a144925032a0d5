"""The fastest ways that we know to do each job with other libraries.

A peer that returns a function has only prepared, and that function is what is timed."""

import itertools
import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

import fastcluster
import igraph
import numpy as np
import pandas as pd
from inputs import Array, Data, adjacency
from scipy import sparse
from scipy.cluster.hierarchy import fcluster
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components, laplacian
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics import silhouette_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier, kneighbors_graph, radius_neighbors_graph
from sklearn.preprocessing import normalize

Timed = Callable[[], Any]


def k_means(x: Array, k: int, restarts: int = 1) -> Array:
    return KMeans(k, n_init=restarts, random_state=1).fit(x).labels_


def top_pairs(weights: Array, count: int, tolerance: float) -> tuple[Array, Array]:
    """ARPACK on D^-1/2 W D^-1/2, which needs products alone."""
    n = weights.shape[0]
    root = np.sqrt(np.maximum(weights @ np.ones(n, weights.dtype), 1e-9))
    scaled = LinearOperator((n, n), lambda v: weights @ (v / root) / root, dtype=weights.dtype)
    start = np.random.default_rng(1).normal(size=n).astype(weights.dtype)
    values, vectors = eigsh(scaled, count, which="LA", tol=tolerance, v0=start)
    return 1 - values[::-1], vectors[:, ::-1]


def partition(weights: Array, k: int) -> Array:
    return k_means(normalize(top_pairs(weights, k, 1e-4)[1]), k, 3)


def cosines(x: Array) -> Array:
    """The cosine graph of unit rows, as a product of its factors."""
    columns, diagonal = sparse.csr_array(x.T), (x.getnnz(axis=1) > 0).astype(x.dtype)
    shape = len(diagonal), len(diagonal)
    return LinearOperator(shape, lambda v: x @ (columns @ v) - diagonal * v, dtype=x.dtype)


def vectors(texts: Array) -> Array:
    return TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(texts)


def nearest(x: Array, metric: str = "euclidean") -> Array:
    lists = kneighbors_graph(x, 10, metric=metric, n_jobs=-1).astype(np.float32)
    return lists + lists.T


def graph_of(data: Data) -> Array:
    if data.kind == "edges":
        return adjacency(data.x, len(data.truth))
    if data.kind == "text":
        return cosines(vectors(data.x))
    if sparse.issparse(data.x):
        return cosines(data.x)
    return data.x if data.kind == "matrix" else nearest(data.x)


def arpack(data: Data) -> Array:
    return partition(graph_of(data), data.k)


def arpack_on_distinct_rows(data: Data) -> Array:
    distinct, place = np.unique(data.x, axis=0, return_inverse=True)
    return partition(nearest(distinct), data.k)[place]


def arpack_by_cosine(data: Data) -> Array:
    rows = vectors(data.x) if data.kind == "text" else data.x
    return partition(nearest(rows, "cosine"), data.k)


def arpack_within_radius(data: Data) -> Array:
    graph = radius_neighbors_graph(data.x, 2.5, n_jobs=-1)
    return partition(graph.astype(np.float32), data.k)


def arpack_on_rbf_kernel(data: Data) -> Array:
    return partition(rbf_kernel(data.x, gamma=1 / (2 * 3**2)), data.k)


def arpack_with_eigengap(data: Data) -> Array:
    values, coordinates = top_pairs(graph_of(data), 21, 1e-4)
    k = 2 + int(np.diff(values[1:]).argmax())
    return k_means(normalize(coordinates[:, :k]), k, 3)


def pynndescent_and_arpack(data: Data) -> Timed:
    from pynndescent import NNDescent  # its import alone takes seconds

    def run(x: Array) -> Array:
        lists = NNDescent(x, n_neighbors=11, n_jobs=-1).neighbor_graph[0].astype(np.int32)
        edges = np.column_stack([lists[:, :1].repeat(10), lists[:, 1:].ravel()])
        return partition(adjacency(edges, len(x)), data.k)

    run(data.x[:5000].copy())  # compiles it
    return partial(run, data.x)


def sklearn_with_pyamg(data: Data) -> Array:
    settings = {"affinity": "nearest_neighbors", "eigen_solver": "amg", "n_jobs": -1}
    return SpectralClustering(data.k, random_state=1, **settings).fit(data.x).labels_


def sklearn_kmeans(data: Data) -> Array:
    return k_means(vectors(data.x) if data.kind == "text" else data.x, data.k)


def sklearn_svd_and_arpack(data: Data) -> Array:
    rows = normalize(TruncatedSVD(250).fit_transform(vectors(data.x).astype(np.float32)))
    return partition(np.maximum(rows @ rows.T, 0), data.k)


def sklearn_nystroem(data: Data) -> Array:
    features = Nystroem(n_components=min(500, len(data.x))).fit_transform(data.x)
    features /= np.sqrt(np.maximum(features @ features.sum(0), 1e-9))[:, None]
    return k_means(normalize(TruncatedSVD(data.k).fit_transform(features)), data.k)


def kmeans_then_arpack(data: Data) -> Array:
    centers = KMeans(min(500, len(data.x) // 4), n_init=1, max_iter=20).fit(data.x)
    return partition(nearest(centers.cluster_centers_), data.k)[centers.labels_]


def igraph_leiden(data: Data) -> Array:
    graph = igraph.Graph(len(data.truth), data.x)
    return np.array(graph.community_leiden("modularity").membership)


def networkit_louvain(data: Data) -> Timed:
    import networkit

    def run() -> Array:
        ends = tuple(np.ascontiguousarray(data.x.T, np.uint64))
        graph = networkit.GraphFromCoo(ends, len(data.truth))
        return np.array(networkit.community.PLM(graph).run().getPartition().getVector())

    return run


def faiss_and_networkit(data: Data) -> Timed:
    """The Louvain method on ten neighbours a row, from 3 of 2√n briefly trained lists."""
    import faiss
    import networkit  # noqa: F401, so that its import is not timed

    def run() -> Array:
        x = np.asarray(data.x, np.float32)
        n, columns = x.shape
        index = faiss.index_factory(columns, f"IVF{2 * int(np.sqrt(n))},Flat")
        index.cp.niter, index.cp.max_points_per_centroid = 4, 32
        index.cp.min_points_per_centroid, index.nprobe = 1, 3
        index.train(x)
        index.add(x)
        lists = index.invlists
        sizes = ((c, lists.list_size(c)) for c in range(index.nlist))
        by_list = np.concatenate([faiss.rev_swig_ptr(lists.get_ids(c), m) for c, m in sizes if m])
        found = index.search(x[by_list], 11)[1]
        edges = np.column_stack([by_list.repeat(11), found.ravel()])
        once = sparse.triu(adjacency(edges[edges[:, 1] >= 0], n), 1, "coo")
        return networkit_louvain(Data("edges", np.column_stack(once.coords), data.truth))()

    return run


def faiss_and_networkit_on_subsamples(data: Data) -> Timed:
    """The fit, and as many more on four fifths of the rows as --stability makes."""
    rng, n = np.random.default_rng(1), len(data.x)
    samples = [np.arange(n), *(rng.permutation(n)[: 4 * n // 5] for _ in range(20))]
    fits = [faiss_and_networkit(Data("points", data.x[rows], data.truth[rows])) for rows in samples]

    def fit_all() -> Array:
        results = [fit() for fit in fits]
        return results[0]

    return fit_all


def faiss_kmeans(data: Data) -> Timed:
    import faiss

    def run() -> Array:
        model = faiss.Kmeans(data.x.shape[1], data.k)
        model.train(data.x)
        return model.assign(data.x)[1]

    return run


def evoc(data: Data) -> Timed:
    """The rows that it calls noise count as one more cluster."""
    from evoc import EVoC

    EVoC().fit_predict(data.x[:5000].copy())  # compiles it
    return partial(EVoC().fit_predict, data.x)


def genie(data: Data) -> Timed:
    from genieclust import Genie

    return partial(Genie(n_clusters=data.k).fit_predict, data.x)


def scipy_components(data: Data) -> Array:
    return connected_components(graph_of(data), directed=False)[1]


def fastcluster_linkage(method: str, data: Data) -> Array:
    link = fastcluster.linkage_vector if method in ("single", "ward") else fastcluster.linkage
    return fcluster(link(data.x.astype(float), method), data.k, "maxclust")


def numpy_eigvalsh(data: Data) -> Array:
    weights = data.x if data.kind == "matrix" else graph_of(data).toarray().astype(float)
    return np.linalg.eigvalsh(laplacian(weights, normed=True))


def arpack_in_double(count: int, data: Data) -> Array:
    graph = graph_of(data)
    return top_pairs(graph if data.kind == "text" else graph.astype(float), count, 1e-8)[0]


def scipy_eigh(data: Data) -> Array:
    matrix = laplacian(graph_of(data).toarray().astype(float), normed=True)
    return eigh(matrix, subset_by_index=(0, 9), eigvals_only=True)


def arpack_shift_invert(count: int, data: Data) -> Array:
    matrix = laplacian(graph_of(data).astype(float), normed=True).tocsc()
    return eigsh(matrix, count, sigma=-1e-6, tol=1e-8)[0]


def arpack_and_silhouette(data: Data) -> Array:
    labels = arpack(data)
    silhouette_score(data.x, labels, sample_size=10_000)
    return labels


def sklearn_nearest_neighbors(data: Data) -> Timed:
    rows, labels = data.part(True)
    model = KNeighborsClassifier(10, n_jobs=-1).fit(rows, labels)
    return partial(model.predict, data.part(False)[0])


def sklearn_kmeans_predict(data: Data) -> Timed:
    vectorizer = TfidfVectorizer()
    model = KMeans(data.k, n_init=1).fit(vectorizer.fit_transform(data.part(True)[0]))
    return lambda: model.predict(vectorizer.transform(data.part(False)[0]))


def pickled_neighbors(data: Data) -> Timed:
    model = KNeighborsClassifier(algorithm="kd_tree").fit(data.x, data.truth)
    return lambda: pickle.loads(pickle.dumps(model))


def members(keys: Array) -> list[Array]:
    return np.split(np.argsort(keys, kind="stable"), np.bincount(keys).cumsum()[:-1])


def numpy_curves(normed: bool, data: Data) -> Array:
    """Each group goes to the class whose curve of eigenvalues is nearest."""

    def curve(rows: Array) -> Array:
        weights = (rows @ rows.T).toarray() if data.kind == "text" else rbf_kernel(rows)
        values = np.linalg.eigvalsh(laplacian(weights, normed=normed))
        places = np.linspace(0, len(values) - 1, 512)
        return np.interp(places, range(len(values)), values / (1 if normed else len(values)))

    def curves(rows: Array, keys: Array) -> Array:
        if data.kind == "text":
            rows = normalize(CountVectorizer().fit_transform(rows))
        return np.array([curve(rows[chosen]) for chosen in members(keys)])

    classes, groups = curves(*data.part(True)), curves(*data.part(False))
    return np.argmin([np.abs(groups - known).sum(1) for known in classes], axis=0)


def sklearn_centroids(data: Data) -> Array:
    def means(rows: Array, keys: Array) -> Array:
        return normalize(sparse.csr_array((np.ones(len(keys)), (keys, range(len(keys))))) @ rows)

    (known, classes), (asked, groups) = data.part(True), data.part(False)
    vectorizer = TfidfVectorizer()
    centroids = means(vectorizer.fit_transform(known), classes).toarray()
    return (means(vectorizer.transform(asked), groups) @ centroids.T).argmax(1)


def pandas_correlation_and_arpack(data: Data) -> Array:
    return partition(pd.DataFrame(data.x).corr().abs().to_numpy(), data.k)


def pandas_correlation_and_sklearn(data: Data) -> Array:
    """One clustering for each of the 60 trials with which the library scores its clusters."""
    model = SpectralClustering(data.k, affinity="precomputed", n_init=3)
    for fold in range(10):
        kept = pd.DataFrame(data.x[np.arange(len(data.x)) % 10 != fold]).corr().abs()
        for _ in range(6):
            model.fit(kept)
    return model.labels_


def ratings_table(known: Array, data: Data, values: Array) -> Array:
    shape = data.x.user.max() + 1, data.x.item.max() + 1
    return sparse.csr_array((values, (known.user, known.item)), shape)


def least_squares(data: Data, known: Array, asked: Array, rank: int, penalty: float) -> Array:
    """Ten alternating sweeps, with all rows of a side solved in one batch."""
    mean = known.rating.mean()
    table = ratings_table(known, data, known.rating - mean)
    rated = ratings_table(known, data, np.ones(len(known)))

    def solve(values: Array, pattern: Array, other: Array) -> Array:
        squares = (other[:, :, None] * other[:, None]).reshape(len(other), -1)
        grams = (pattern @ squares).reshape(-1, rank, rank) + penalty * np.eye(rank)
        return np.linalg.solve(grams, (values @ other)[..., None])[..., 0]

    items = np.random.default_rng(1).normal(size=(table.shape[1], rank))
    for _ in range(10):
        users = solve(table, rated, items)
        items = solve(table.T, rated.T, users)
    return mean + (users[asked.user] * items[asked.item]).sum(1)


def numpy_least_squares(data: Data) -> Array:
    return least_squares(data, data.part(True)[0], data.part(False)[0], 8, 3)


def numpy_grid_search(data: Data) -> Array:
    known = data.part(True)[0]
    fitted, held = known[len(known) // 10 :], known[: len(known) // 10]
    best = min(
        itertools.product((4, 8, 16), (1, 3, 10)),
        key=lambda pair: np.var(least_squares(data, fitted, held, *pair) - held.rating),
    )
    return least_squares(data, known, data.part(False)[0], *best)


def numpy_biases(data: Data) -> Array:
    known, asked = data.part(True)[0], data.part(False)[0]
    mean, bias = known.rating.mean(), {side: np.zeros(len(data.x)) for side in ("user", "item")}
    for side, other in [("user", "item"), ("item", "user")] * 10:
        rest = known.rating - mean - bias[other][known[other]]
        counts = np.bincount(known[side], minlength=len(data.x))
        bias[side] = np.bincount(known[side], rest, len(data.x)) / (counts + 5)
    return mean + bias["user"][asked.user] + bias["item"][asked.item]


def numpy_similar_users(data: Data) -> Array:
    """Each rating from those of all users, weighted by their positive cosines."""
    known, asked = data.part(True)[0], data.part(False)[0]
    mean = known.rating.mean()
    table = ratings_table(known, data, known.rating - mean).astype(np.float32).toarray()
    unit = normalize(table)
    weights = np.maximum(unit @ unit.T, 0)
    sums, masses = weights @ table, weights @ (table != 0).astype(np.float32)
    return mean + (sums / np.maximum(masses, 1e-9))[asked.user, asked.item]
