import pickle

import libspectral as ls
import pytest
from numpy.testing import assert_array_equal


def test_a_stream_goes_on_from_a_file_or_a_pickle(blobs, tmp_path):
    X, truth = blobs
    stream = ls.Stream(3, kept_rows=100)
    assert stream.model() is None
    first = stream.feed(X[::2])
    stream.save(tmp_path / "stream")
    copies = ls.Stream.load(tmp_path / "stream"), pickle.loads(pickle.dumps(stream))
    second = stream.feed(X[1::2])
    assert ls.score([*truth[::2], *truth[1::2]], [*first, *second]) == 1
    for copy in copies:
        assert_array_equal(copy.feed(X[1::2]), second)
        copy.flush()
        assert (copy.rows, copy.n_clusters, copy.is_stale) == (len(X), 3, False)
    model = stream.model()
    stream.feed(X)
    assert_array_equal(model.predict(X[::2]).labels, first)


def test_a_stream_refuses_what_is_not_its_own(blobs, tmp_path):
    stream = ls.Stream(2)
    stream.feed(["red apple", "fast car", "green apple", "old car"])
    with pytest.raises(ValueError, match="began with texts"):
        stream.feed(blobs[0])
    stream.model().save(tmp_path / "model")
    with pytest.raises(ls.ModelFormatError, match="not a stream"):
        ls.Stream.load(tmp_path / "model")
