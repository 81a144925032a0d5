import copy
import itertools
import pickle

import libspectral as ls
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs


@pytest.fixture(scope="module")
def pairs():
    """Six blobs in three distant pairs."""
    centers = [[100 * pair + 10 * side, 0] for pair in range(3) for side in range(2)]
    return make_blobs(600, centers=centers, random_state=0)


def test_cuts_are_nested_and_have_the_count(pairs):
    X, truth = pairs
    found = ls.cluster(X, keep_hierarchy=True)
    assert_array_equal(found.labels, ls.cluster(X).labels)
    assert_array_equal(found.hierarchy.cut(6), found.labels)
    assert ls.score(truth // 2, found.hierarchy.cut(3)) == 1
    cuts = {count: found.hierarchy.cut(count) for count in (1, 2, 5, 6, 17, 300, 600)}
    for coarse, fine in itertools.pairwise(cuts):
        assert len(set(cuts[fine])) == len(set(zip(cuts[coarse], cuts[fine], strict=True))) == fine
    with pytest.raises(ValueError, match="distinct rows"):
        found.hierarchy.cut(601)


def test_levels_have_evidence(pairs):
    levels = ls.cluster(pairs[0], keep_hierarchy=True).hierarchy.levels
    assert list(levels) == sorted(levels)
    assert levels[6] > 1 > levels[max(levels)]
    assert ls.cluster(pairs[0]).hierarchy is None


def test_a_pickle_keeps_the_levels(pairs):
    hierarchy = ls.cluster(pairs[0], keep_hierarchy=True).hierarchy
    loaded = pickle.loads(pickle.dumps(hierarchy))
    assert loaded.levels == hierarchy.levels
    for count in hierarchy.levels:
        assert_array_equal(loaded.cut(count), hierarchy.cut(count))
    with pytest.raises(ValueError, match="only the counts"):
        loaded.cut(599)
    assert_array_equal(copy.deepcopy(hierarchy).cut(599), hierarchy.cut(599))


def test_the_resolution_moves_the_count(pairs):
    X, truth = pairs
    assert ls.score(truth // 2, ls.cluster(X, resolution=0.5).labels) == 1
    assert ls.SpectralClustering(resolution=3).fit(X).n_clusters_ > 12


def test_the_estimator_cuts(pairs):
    X, truth = pairs
    fitted = ls.SpectralClustering(keep_hierarchy=True).fit(X)
    assert fitted.n_clusters_ in fitted.levels_
    assert ls.score(truth // 2, fitted.cut(3)) == 1
    assert_array_equal(pickle.loads(pickle.dumps(fitted)).cut(6), fitted.labels_)
    fitted.set_params(keep_hierarchy=False).fit(X)
    assert not hasattr(fitted, "levels_")
    with pytest.raises(ValueError, match="keep_hierarchy=True"):
        fitted.cut(3)


def test_a_confidence_is_the_share_of_weight_in_the_cluster():
    X = make_blobs(400, centers=[[0, 0], [4, 0]], random_state=0)[0]
    fitted = ls.SpectralClustering(2, options={"keep_graph": True}).fit(X)
    weights = fitted.affinity_matrix_.toarray()
    inside = (weights * np.equal.outer(fitted.labels_, fitted.labels_)).sum(axis=1)
    placed = ~fitted.strays_
    assert_allclose(fitted.confidences_[placed], (inside / weights.sum(axis=1))[placed], atol=0.02)
    assert fitted.confidences_[placed].min() < 0.8
    assert ls.cluster(X, 2, method="kmeans").confidences is None
