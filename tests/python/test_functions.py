import pickle

import libspectral as ls
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial import KDTree, distance
from sklearn import metrics


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
def test_linkage(moons, method):
    expected = hierarchy.linkage(moons[0], method)
    assert_allclose(ls.linkage(moons[0], method), expected)
    assert_allclose(ls.linkage(distance.pdist(moons[0]), method), expected)


def test_nearest_neighbors(moons):
    X = moons[0]
    distances, rows = KDTree(X).query(X, 6)
    assert_allclose(ls.nearest_neighbors(X, 5), (distances[:, 1:], rows[:, 1:]))
    assert_allclose(ls.nearest_neighbors(X, 6, queries=X[:9]), (distances[:9], rows[:9]))


def test_scores(blobs):
    X, truth = blobs
    labels = np.where(np.arange(300) % 7, truth, 3)
    assert ls.score(truth, labels) == pytest.approx(metrics.adjusted_rand_score(truth, labels))
    assert ls.silhouette(X, labels) == pytest.approx(metrics.silhouette_score(X, labels))
    assert ls.score(["b", "c"], ["a", "c"], "error_rate") == 0.5
    assert ls.score([2**32, 1], [0, 1], "error_rate") == 0.5


def test_the_spectrum_of_a_ring():
    ring = ls.Graph.from_edges([(i, (i + 1) % 12) for i in range(12)])
    ring = pickle.loads(pickle.dumps(ring))
    expected = np.sort(1 - np.cos(np.arange(12) * np.pi / 6))
    assert_allclose(ring.eigenvalues(), expected, atol=1e-12)
    pairs = ring.eigenpairs(3, laplacian="combinatorial")
    product = ring.laplacian(laplacian="combinatorial") @ pairs.vectors
    assert_allclose(product, pairs.vectors * 2 * expected[:3], atol=1e-9)
    assert ring.cut([0] * 6 + [1] * 6, "weight") == 2
    assert_array_equal(ring.degrees, 2)
    assert_array_equal(ring.components, 0)


def test_a_clustering_and_its_model(blobs, tmp_path):
    X, truth = blobs
    found = ls.cluster(X, keep_model=True, each_count=True, min_clusters=2, max_clusters=4)
    assert ls.score(truth, found.labels) == 1
    assert list(found.labels_for) == [2, 3, 4]
    found.model.save(tmp_path / "model")
    assert_array_equal(ls.ClusterModel.load(tmp_path / "model").predict(X).labels, found.labels)
    assert_allclose(ls.cluster(X, 3, method="ward").merges, hierarchy.ward(X))


def test_auto_unsets_any_option(blobs):
    assert (
        ls.cluster(
            blobs[0], **dict.fromkeys(ls.options().keys() - {"distances"}, "auto")
        ).n_clusters
        == 3
    )


def test_one_text_is_no_list():
    with pytest.raises(TypeError, match="not one text"):
        ls.Vectorizer.fit_transform("abc")
    with pytest.raises(TypeError, match="not one text"):
        ls.cluster(["a", "b"], stop_words="english")


def test_gaps_are_filled(blobs):
    gappy = np.ma.masked_array(blobs[0], np.arange(900) == 2)
    with pytest.warns(ls.SpectralWarning, match="filled"):
        assert ls.score(blobs[1], ls.cluster(gappy, 3).labels) == 1


def test_profiles_and_evaluation(documents):
    texts, topics = documents
    for topic, described in ls.profile(texts, topics).items():
        assert described.size == 60
        assert all(term.startswith(topic) for term in described.telling)
    table = ls.evaluate(texts, topics, classifier="centroid", draws=5)
    assert set(table["method"]) == {"centroid"}
    assert not table["error"].any()


def test_more_classes(documents):
    texts, topics = documents
    first = ls.GroupClassifier.train(texts[:120], topics[:120])
    assert list(first.with_classes(texts[120:], topics[120:]).classify(texts[150:]).labels) == [
        "star"
    ]


def test_ratings(tmp_path):
    random = np.random.default_rng(0)
    full = random.normal(size=(60, 2)) @ random.normal(size=(2, 40))
    users, items = np.indices(full.shape).reshape(2, -1)
    known = random.random(users.size) < 0.6
    names = np.char.add("film", items.astype(str))
    model = ls.RatingsModel.fit(users[known] * 1000, names[known], full.ravel()[known], rank=2)
    predicted = model.predict(users[~known] * 1000.0, names[~known])
    assert np.std(predicted - full.ravel()[~known]) < 0.2
    assert set(model.recommend([0], 99)[0]) == set(names[~known & (users == 0)])
    assert len(model.factors("items")) == len(model.ids("items")) == 40
    model.save(tmp_path / "model")
    assert ls.RatingsModel.load(tmp_path / "model").recommend([0]) == model.recommend([0])


def test_exam_items():
    random = np.random.default_rng(0)
    topics = np.arange(18) % 3
    answers = random.normal(size=(300, 3))[:, topics] + random.normal(size=(300, 18)) / 2
    answers[random.random(answers.shape) < 0.1] = np.nan
    found = ls.cluster_items(answers, 3, topics=[None, *topics[1:]])
    assert ls.score(topics, found.labels) == 1
    assert found.errors["clusters"][0] < found.errors["single"][0]
