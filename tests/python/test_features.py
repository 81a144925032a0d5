import libspectral as ls
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_moons


@pytest.fixture(scope="module")
def counts():
    """Cells of three types, whose depths vary more than their types do."""
    random = np.random.default_rng(0)
    types = np.arange(300) % 3
    rates = random.lognormal(-1, 1, 200) * random.lognormal(0, 0.7, (3, 200))
    return random.poisson(rates[types] * random.lognormal(0, 0.6, (300, 1))), types


def by_stages(data, count, **options):
    found = ls.features(data, **options)
    graph = ls.Graph.from_points(found.points, weights=found.weights)
    return ls.cluster(graph, count).labels[found.row_points]


def test_the_stages_give_the_labels_of_one_call(counts, documents):
    noisy = make_moons(500, noise=0.12, random_state=0)[0]
    repeated = noisy.repeat(np.arange(500) % 3 + 1, axis=0)
    for data, count in [(noisy, 2), (repeated, 2), (counts[0], 3), (documents[0], 3)]:
        assert_array_equal(by_stages(data, count), ls.cluster(data, count).labels)


def test_equal_rows_share_a_point_and_add_their_weights():
    found = ls.features([[4], [7], [4], [9]], weights=[1, 2, 3, 4])
    assert_array_equal(found.points, [[4], [7], [9]])
    assert_array_equal(found.row_points, [0, 1, 0, 2])
    assert_array_equal(found.weights, [4, 2, 4])
    assert ls.features([[4], [7]]).weights is None
    with pytest.raises(ValueError, match="only the rows of a matrix"):
        ls.features(["a", "b"], weights=[1, 2])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_counts_are_counts_in_any_storage(counts, form):
    X, types = counts
    fitted = ls.SpectralClustering(3).fit(form(X))
    assert fitted.notes_["scaling"] == "counts"
    assert ls.score(types, fitted.labels_) == 1
    assert_allclose(ls.features(form(X), scaling="counts").points, ls.features(X).points, atol=1e-3)


@pytest.mark.parametrize("scaling", ls.options()["scaling"].choices)
def test_each_scaling_can_be_chosen(counts, scaling):
    assert ls.features(counts[0], scaling=scaling).notes["scaling"] == scaling
    fitted = ls.SpectralClustering(3, options={"scaling": scaling}).fit(counts[0])
    assert fitted.notes_["scaling"] == scaling


def test_the_weighting_of_texts_can_be_chosen(documents):
    texts = documents[0]
    for weighting in ("inverse-root", "tf"):
        expected = ls.Vectorizer.fit_transform(texts, weighting=weighting)[1]
        found = ls.features(texts, weighting=weighting).points
        assert_allclose((found @ found.T).toarray(), (expected @ expected.T).toarray(), atol=1e-5)


def test_nearest_neighbors_are_the_default_graph(moons):
    def similarity(**options):
        estimator = ls.SpectralClustering(2, affinity="nearest_neighbors", options=options)
        return estimator.fit(moons[0]).notes_["similarity"]

    assert similarity() == "adaptive"
    assert similarity(similarity="local") == similarity(graph="mutual") == "local"
