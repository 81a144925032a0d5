"""Types and layouts that reach the library as they are."""

import pickle
import tracemalloc

import libspectral as ls
import numpy as np
import pytest
from scipy import sparse


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "int8", "uint8"])
@pytest.mark.parametrize("order", "CF")
def test_compact_rows_give_the_labels_of_floats_without_a_copy(dtype, order):
    if dtype == "bfloat16":
        dtype = pytest.importorskip("ml_dtypes").bfloat16
    random = np.random.default_rng(0)
    values = random.uniform(1, 100, (400, 600)) + 8 * (np.arange(400)[:, None] % 3)
    rows = values.astype(dtype, order=order)
    floats = rows.astype(np.float32)
    for estimator in ls.SpectralClustering(3, random_state=0), ls.KMeans(7, random_state=0):
        wanted = estimator.fit(floats).labels_
        tracemalloc.start()
        found = estimator.fit(rows).labels_
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert np.array_equal(found, wanted)
        assert peak < rows.nbytes
    assert np.allclose(estimator.transform(rows), estimator.transform(floats), rtol=1e-4)
    assert np.array_equal(ls.features(rows).points, ls.features(floats).points)


def test_columns_and_gaps_are_taken(blobs):
    points = blobs[0].copy()
    wanted = ls.cluster(points, 3).labels
    assert np.array_equal(ls.cluster(sparse.csc_array(points), 3).labels, wanted)
    assert np.array_equal(ls.cluster(points.astype(">f8"), 3).labels, wanted)
    points[5, 2] = np.nan
    with pytest.warns(UserWarning, match="1 missing"):
        assert np.array_equal(ls.cluster(np.asfortranarray(points), 3).labels, wanted)


def test_edges_may_name_vertices_by_ids():
    low, high = 10**15, 2**64 - 1
    graph = ls.Graph.from_edges(np.array([(low, 7), (7, high)], np.uint64), vertices="ids")
    for found in graph, pickle.loads(pickle.dumps(graph)):
        assert dict(zip(found.ids.tolist(), found.degrees, strict=True)) == {low: 1, 7: 2, high: 1}
    with pytest.raises(ValueError, match="vertices cannot be -1"):
        ls.Graph.from_edges([(0, 1)], vertices=-1)
