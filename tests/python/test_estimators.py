import inspect
import pickle

import libspectral
import numpy as np
import pandas as pd
import pytest
from libspectral import KMeans, SpectralClustering, SpectralEmbedding, SpectrumClassifier
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster, manifold
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import kneighbors_graph
from sklearn.utils.estimator_checks import check_estimator

# The seeding draws rows by their place, so weights and repeats may end in different optima.
NOT_PROMISED_BY_KMEANS = {
    "check_sample_weight_equivalence_on_dense_data",
    "check_sample_weight_equivalence_on_sparse_data",
}


@pytest.mark.filterwarnings("ignore::libspectral.SpectralWarning")
@pytest.mark.parametrize(
    "kind", [SpectralClustering, SpectralEmbedding, KMeans, SpectrumClassifier]
)
def test_check_estimator(kind):
    results = check_estimator(kind(), on_fail=None)
    faults = {row["check_name"]: row["exception"] for row in results if row["status"] != "passed"}
    assert set(faults) <= (NOT_PROMISED_BY_KMEANS if kind is KMeans else set()), faults


@pytest.mark.parametrize(("n_init", "calls"), [(1, 1), (4, 4), ("auto", 10)])
def test_a_callable_init_is_tried_n_init_times(n_init, calls):
    X = np.random.default_rng(0).random((200, 2))
    starts = []

    def init(X, n_clusters, random_state):
        starts.append(X[random_state.choice(len(X), n_clusters, replace=False)])
        return starts[-1]

    model = KMeans(9, init=init, n_init=n_init).fit(X)
    inertias = [KMeans(9, init=start).fit(X).inertia_ for start in starts]
    assert len(set(inertias)) == calls
    assert model.inertia_ == min(inertias)
    assert_array_equal(model.labels_, model.predict(X))


DATES = pd.Series(pd.to_datetime(["2020-01-01", None, "2021-01-01", "2021-01-02"]))


@pytest.mark.parametrize(
    "times",
    [
        DATES,
        DATES - DATES[0],
        DATES.dt.tz_localize("UTC"),
        DATES.astype("category"),
        DATES.astype(object),
    ],
)
def test_dates_and_durations_are_refused_where_numbers_are_needed(times):
    mixed = pd.DataFrame({"x": [0.0, 1, 8, 9], "when": times})
    for table in (mixed, mixed[["when"]]):
        for fit in (KMeans(2).fit, SpectralClustering(2).fit, libspectral.cluster):
            with pytest.raises(ValueError, match="holds dates or durations"):
                fit(table.to_numpy())
        with pytest.raises(ValueError, match="the column 'when' holds dates or durations"):
            KMeans(2).fit(table)
    with pytest.raises(ValueError, match="sample_weight holds dates or durations"):
        KMeans(2).fit(mixed[["x"]], sample_weight=times)
    with pytest.raises(ValueError, match="ratings holds dates or durations"):
        libspectral.RatingsModel.fit([0, 0, 1, 1], [0, 1, 0, 1], times)


def test_a_missing_date_is_no_label():
    with pytest.raises(ValueError, match="NaT"):
        libspectral.score(DATES, [0, 0, 1, 1])


def test_distances_to_centres_do_not_cancel_far_from_the_origin(blobs):
    X = blobs[0] + 1e9
    model = KMeans(3).fit(X)
    direct = np.linalg.norm(X[:, np.newaxis] - model.cluster_centers_, axis=2)
    assert_allclose(model.transform(X), direct, atol=1e-5)


def test_weights_count_as_repeats(blobs):
    X, weights = blobs[0], np.arange(300) % 4
    weighted = KMeans(3).fit(X, sample_weight=weights)
    repeated = KMeans(3).fit(X.repeat(weights, axis=0))
    assert_allclose(
        weighted.cluster_centers_[weighted.labels_], repeated.cluster_centers_[repeated.predict(X)]
    )
    assert weighted.score(X, sample_weight=weights) == pytest.approx(-repeated.inertia_)
    assert weighted.score(X, sample_weight=2) == pytest.approx(2 * weighted.score(X))


@pytest.mark.parametrize(
    "theirs", [cluster.SpectralClustering, manifold.SpectralEmbedding, cluster.KMeans]
)
def test_every_parameter_of_scikit_learn_is_taken(theirs):
    ours = getattr(libspectral, theirs.__name__)
    assert set(inspect.signature(theirs).parameters) <= set(inspect.signature(ours).parameters)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"gamma": 60},
        {"affinity": "nearest_neighbors", "n_neighbors": 12, "n_jobs": -2, "n_init": 3},
        {"affinity": "laplacian", "gamma": 25},
        {"affinity": lambda x, y: np.exp(-60 * (x - y) @ (x - y))},
        {"assign_labels": "discretize", "eigen_solver": "arpack", "eigen_tol": 0.0},
        {"assign_labels": "cluster_qr", "eigen_solver": "lobpcg", "n_components": 2},
        {"random_state": np.random.RandomState(1), "options": {"graph": "mutual", "neighbors": 20}},
    ],
)
def test_parameters_of_scikit_learn(moons, parameters):
    X, truth = moons
    assert adjusted_rand_score(truth, SpectralClustering(2, **parameters).fit_predict(X)) == 1


def test_precomputed(moons):
    X, truth = moons
    for affinity, matrix in [
        ("precomputed", rbf_kernel(X, gamma=60)),
        ("precomputed", kneighbors_graph(X, 10)),
        ("precomputed_nearest_neighbors", pairwise_distances(X)),
        ("precomputed_nearest_neighbors", kneighbors_graph(X, 15, mode="distance")),
    ]:
        fitted = SpectralClustering(2, affinity=affinity).fit(matrix)
        assert adjusted_rand_score(truth, fitted.labels_) == 1
        assert not hasattr(fitted, "predict")
        assert SpectralEmbedding(affinity=affinity).fit_transform(matrix).shape == (300, 2)


def test_gamma_means_what_it_does_in_scikit_learn(moons):
    X = moons[0]
    fitted = SpectralClustering(2, gamma=3, options={"keep_graph": True}).fit(X)
    assert_allclose(
        fitted.affinity_matrix_.toarray(), rbf_kernel(X, gamma=3) - np.eye(300), atol=1e-5
    )
    ours = SpectralEmbedding(affinity="rbf", gamma=3).fit_transform(X)
    theirs = manifold.SpectralEmbedding(affinity="rbf", gamma=3, random_state=0).fit_transform(X)
    assert_allclose(abs(ours), abs(theirs), atol=1e-5)


def test_a_table_keeps_its_names(blobs):
    table = pd.DataFrame(blobs[0], columns=["a", "b", "c"])
    fitted = pickle.loads(
        pickle.dumps(SpectralClustering().set_output(transform="pandas").fit(table))
    )
    assert fitted.n_clusters_ == 3
    assert list(fitted.feature_names_in_) == ["a", "b", "c"]
    assert list(fitted.transform(table).columns) == list(fitted.get_feature_names_out())
    assert_array_equal(fitted.result_.model.predict(table[["c", "a", "b"]]).labels, fitted.labels_)
    with pytest.raises(ValueError, match="feature names"):
        fitted.predict(table[["c", "a", "b"]])
    with pytest.raises(ValueError, match="'city' is not numeric"):
        KMeans(3).fit(table.assign(city="Oslo"))


@pytest.mark.parametrize("kind", [SpectralClustering, KMeans])
@pytest.mark.parametrize("form", [list, np.array, pd.Series])
def test_texts(documents, kind, form):
    texts, topics = documents
    fitted = pickle.loads(pickle.dumps(kind(3).fit(form(texts))))
    assert adjusted_rand_score(topics, fitted.labels_) == 1
    assert_array_equal(fitted.predict(form(texts)), fitted.labels_)
    assert len(fitted.transform(texts)) == len(texts)
    with pytest.raises(ValueError, match="fitted on texts"):
        fitted.predict([[1.0]])


def test_classifier(documents, blobs):
    texts, topics = documents
    fitted = pickle.loads(pickle.dumps(SpectrumClassifier().fit(texts, topics)))
    assert list(fitted.predict([texts[:20], texts[60:80]])) == ["fruit", "café"]
    assert_array_equal(fitted.predict(texts, groups=np.arange(180) // 20), topics)
    assert_allclose(fitted.predict_proba(texts).sum(axis=1), 1)
    with pytest.warns(libspectral.SpectralWarning):
        assert fitted.classify(["quite other words", "none is known"]).unknown.all()
    assert cross_val_score(SpectrumClassifier(), *blobs, cv=2).min() == 1


def test_classifier_of_graphs():
    def ring(size):
        return libspectral.Graph.from_edges([(i, (i + 1) % size) for i in range(size)])

    def clique(size):
        return libspectral.Graph.from_matrix(np.ones((size, size)))

    fitted = SpectrumClassifier("nll").fit([ring(40), clique(40)], ["ring", "clique"])
    assert list(fitted.predict([clique(25), ring(30)])) == ["clique", "ring"]
