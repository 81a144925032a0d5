"""Agreement with scikit-learn, beyond its own tests in scikit_learn/."""

import pickle

import libspectral as ls
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn import cluster, manifold
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("limits", [{}, {"tol": 0}, {"tol": 0.01}, {"tol": 3}, {"max_iter": 3}])
@pytest.mark.parametrize("seed", range(3))
def test_kmeans_from_given_centres_takes_the_same_steps(form, limits, seed):
    X = np.random.default_rng(seed).normal(5, 2, (600, 3))
    ours, theirs = (
        module.k_means(form(X), 6, init=X[-6:], return_n_iter=True, **limits)
        for module in (ls, cluster)
    )
    for found, expected in zip(ours, theirs, strict=True):
        assert_allclose(found, expected)


def test_limits_cut_a_seeded_run_short():
    X = np.random.default_rng(0).random((500, 2))
    inertias = [ls.KMeans(9, n_init=1, max_iter=most).fit(X).inertia_ for most in (1, 3, 50, 300)]
    assert inertias[0] > inertias[1] > inertias[2] >= inertias[3]
    loose = ls.KMeans(9, tol=100).fit(X)
    assert (loose.n_iter_, loose.inertia_) == (1, inertias[0])


def test_a_random_start_is_no_kmeans_plus_plus():
    """Five rows in a thousand lie far away. k-means++ always takes one, and chance seldom does."""
    X = np.random.default_rng(0).random((1000, 1))
    X[:5] += 1000
    for init, finds_them in [("k-means++", True), ("random", False)]:
        fitted = ls.KMeans(2, init=init, n_init=1, max_iter=1).fit(X)
        assert (fitted.cluster_centers_.max() > 1000) == finds_them


def test_rows_without_weight_keep_the_numbers_of_given_centres():
    fitted = ls.KMeans(2, init=[[9], [0]]).fit([[0], [1], [8], [9]], sample_weight=[0, 1, 1, 0])
    assert list(fitted.labels_) == [1, 1, 0, 0]
    assert_array_equal(fitted.cluster_centers_, [[8], [1]])


@pytest.mark.filterwarnings("ignore::libspectral.SpectralWarning")
@pytest.mark.parametrize("X", [[[0], [0], [1], [1]], ["red fox", "red fox", "old car", "old car"]])
def test_there_are_always_n_clusters_centres(X):
    with pytest.warns(ConvergenceWarning):
        fitted = ls.KMeans(3).fit(X)
    assert fitted.transform(X).shape == (4, 3)
    assert list(fitted.predict(X)) == [0, 0, 1, 1]


def test_a_table_of_float32_gives_float32(blobs):
    table = pd.DataFrame(blobs[0].astype(np.float32), columns=["a", "b", "c"])
    assert ls.KMeans(3).fit(table).cluster_centers_.dtype == np.float32
    assert ls.SpectralEmbedding().fit_transform(table).dtype == np.float32
    assert ls.SpectralClustering(3).fit_transform(table).dtype == np.float32
    assert ls.KMeans(3).fit(table.astype({"a": float})).cluster_centers_.dtype == np.float64


@pytest.mark.parametrize("norm_laplacian", [True, False])
@pytest.mark.parametrize("drop_first", [True, False])
@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_the_embedding_function_has_the_same_vectors_and_signs(norm_laplacian, drop_first, form):
    S = rbf_kernel(np.random.default_rng(0).random((60, 3)), gamma=8)
    parameters = {"n_components": 4, "norm_laplacian": norm_laplacian, "drop_first": drop_first}
    theirs = manifold.spectral_embedding(S, eigen_solver="lobpcg", eigen_tol=1e-9, **parameters)
    assert_allclose(ls.spectral_embedding(form(S), **parameters), theirs, atol=1e-5)


@pytest.mark.filterwarnings("ignore::libspectral.SpectralWarning")
@pytest.mark.parametrize("affinity", ["auto", "nearest_neighbors", "rbf", "cosine"])
def test_the_affinity_matrix_gives_the_embedding(affinity):
    X = np.random.default_rng(0).random((150, 3)) * [1, 2, 3]
    fitted = ls.SpectralEmbedding(affinity=affinity).fit(X)
    again = ls.SpectralEmbedding(affinity="precomputed").fit(fitted.affinity_matrix_)
    assert_allclose(again.embedding_, fitted.embedding_, atol=1e-4)
    assert hasattr(fitted, "gamma_") == (affinity == "rbf")
    assert hasattr(fitted, "n_neighbors_") == (affinity in ("auto", "nearest_neighbors"))


@pytest.mark.filterwarnings("ignore::libspectral.SpectralWarning")
def test_the_affinity_matrix_is_the_graph_that_was_clustered(moons, documents):
    X = np.vstack([moons[0], moons[0][:7]])
    with_gap = np.vstack([X, [0, np.nan]])
    distances = kneighbors_graph(moons[0], 15, mode="distance")
    for data, parameters in [
        (X, {}),
        (with_gap, {"gamma": 3}),
        (X, {"affinity": "nearest_neighbors", "n_neighbors": 6}),
        (distances, {"affinity": "precomputed_nearest_neighbors"}),
        (documents[0], {}),
    ]:
        deferred = ls.SpectralClustering(2, **parameters).fit(data).affinity_matrix_
        kept = ls.SpectralClustering(2, options={"keep_graph": True}, **parameters).fit(data)
        assert_allclose(deferred.toarray(), kept.affinity_matrix_.toarray(), atol=1e-6)


def test_a_pickle_has_no_training_rows(moons):
    fitted = ls.SpectralEmbedding(affinity="rbf", gamma=3).fit(moons[0])
    assert moons[0].tobytes() not in pickle.dumps(fitted)
    assert not hasattr(pickle.loads(pickle.dumps(fitted)), "affinity_matrix_")
    assert_allclose(fitted.affinity_matrix_, rbf_kernel(moons[0], gamma=3))
    assert pickle.loads(pickle.dumps(fitted)).affinity_matrix_.shape == (300, 300)
    assert fitted.fit(moons[0][:50]).affinity_matrix_.shape == (50, 50)


@pytest.mark.parametrize("method", ls.options()["method"].choices)
@pytest.mark.parametrize("count", [1, 3])
def test_transform_is_offered_just_where_it_works(blobs, method, count):
    fitted = ls.SpectralClustering(count, options={"method": method}).fit(blobs[0])
    works = fitted.result_.model.predict(blobs[0]).embedding is not None
    assert hasattr(fitted, "transform") == hasattr(fitted, "fit_transform") == works


def test_a_given_matrix_has_no_transform(moons):
    estimator = ls.SpectralClustering(2, affinity="precomputed")
    pipeline = make_pipeline(estimator).set_output(transform="pandas")
    assert not hasattr(pipeline, "transform")
    assert not hasattr(estimator, "fit_transform")
    assert len(pipeline.fit_predict(rbf_kernel(moons[0], gamma=60))) == 300
