import libspectral as ls
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_digits, make_blobs
from sklearn.manifold import trustworthiness


def test_a_layout_keeps_neighbours_on_any_thread_count():
    X = load_digits().data[:800]
    places = ls.layout(X, threads=1)
    assert (places.shape, places.dtype) == ((800, 2), np.float32)
    assert trustworthiness(X, places) > 0.98
    assert_array_equal(places, ls.layout(X, threads=3))
    assert ls.layout(ls.Graph.from_points(X)).shape == (800, 2)
    assert ls.layout(["red apple", "green apple", "fast car", "old car"]).shape == (4, 2)


def test_a_clustering_has_its_layout_and_stability():
    X, _ = make_blobs(300, centers=[[0, 0, 0], [20, 0, 0], [0, 20, 0]], random_state=0)
    plain = ls.cluster(X)
    assert plain.layout is plain.layout_rows is plain.stabilities is plain.recurrences is None
    found = ls.cluster(X, keep_layout=True, layout_rows=100, stability=True, refits=3)
    assert_array_equal(found.labels, plain.labels)
    assert ls.silhouette(found.layout, found.labels[found.layout_rows]) > 0.5
    assert found.stabilities.tolist() == found.recurrences.tolist() == [1, 1, 1]


def test_a_profile_is_in_real_units():
    first = ls.profile([[70, 5], [74, 5], [30, 5], [34, 5]], list("aabb"))["a"]
    assert first.means == {0: pytest.approx((72, 52))}
