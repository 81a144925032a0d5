"""The layer between Python and the shared object."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from pathlib import Path

import headers
import libspectral
import numpy as np
import pytest
from libspectral import _inputs, _native
from libspectral._context import Context
from scipy import sparse


def run_python(code):
    settings = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    return subprocess.check_output([sys.executable, "-c", code], env=settings, text=True)


def test_signatures_agree_with_the_headers():
    declared = headers.FUNCTIONS | {"texts_at": headers.FUNCTIONS["texts_at"].replace("S", "P")}
    assert {name: declared[name] for name in _native.SIGNATURES} == _native.SIGNATURES
    assert {name: headers.CALLBACKS[name] for name in _native.CALLBACKS} == _native.CALLBACKS


def test_constants_agree_with_the_headers():
    for family, values in _native.CONSTANTS.items():
        for name, value in values.items():
            assert headers.CONSTANTS[f"{family}_{name}".lstrip("_")] == value


def test_only_the_wheels_copy_is_loaded():
    maps = run_python("import libspectral; print(open('/proc/self/maps').read())")
    loaded = {line.split()[-1] for line in maps.splitlines() if "/libspectral.so" in line}
    assert loaded == {str(Path(libspectral.__file__).resolve().with_name("libspectral.so.1"))}


def test_functions_need_only_numpy():
    code = "import sys, libspectral; libspectral.cluster([[0], [1], [9]], 2); print(*sys.modules)"
    assert not {"scipy", "sklearn", "pandas"} & set(run_python(code).split())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("form", [np.asarray, lambda array: array[::2, :3], sparse.csr_array])
def test_the_library_reads_the_callers_memory(dtype, form):
    data = form(np.ones((6, 4), dtype))
    matrix = _inputs.matrix(Context(), data)
    data[1, 2] = 7
    prototype = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)
    assert prototype(("spectral_matrix_at", ctypes.CDLL(_native.PATH)))(matrix, 1, 2) == 7


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    "name", ["KMeans", "SpectralClustering", "SpectralEmbedding", "classifier"]
)
def test_estimators_copy_no_input(dtype, form, name):
    values = np.random.default_rng(0).random((200, 1000)).astype(dtype)
    data, labels = form(values), np.arange(200) % 2
    is_classifier = name == "classifier"
    estimator = (
        libspectral.SpectrumClassifier("centroid")
        if is_classifier
        else getattr(libspectral, name)(2)
    )
    tracemalloc.start()
    estimator.fit(data, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 5


def test_any_layout_gives_the_same_labels(blobs):
    X = blobs[0].round()
    unaligned = np.frombuffer(b" " + X.tobytes(), offset=1).reshape(X.shape)
    backwards = X[::-1, ::-1].copy()[::-1, ::-1]
    expected = libspectral.cluster(X, 3).labels
    for data in np.asfortranarray(X), backwards, unaligned, X.astype(">f8"), X.astype(int), list(X):
        np.testing.assert_array_equal(libspectral.cluster(data, 3).labels, expected)


def long_job(rows):
    libspectral.linkage(np.random.default_rng(0).random((rows, 64), np.float32), threads=1)


def test_calls_release_the_gil():
    """Off the main thread no callback runs Python, so a held GIL would be one long pause."""
    worker = threading.Thread(target=long_job, args=[15_000])
    worker.start()
    clock = time.pthread_getcpuclockid(worker.ident)
    worked = [0]
    with contextlib.suppress(OSError):  # the clock ends with its thread
        while worker.is_alive():
            worked.append(time.clock_gettime(clock))
            time.sleep(0.001)
    worker.join()
    assert np.diff(worked).max() < worked[-1] / 2


def test_ctrl_c_stops_a_call(blobs):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    start = time.thread_time()
    clock = time.pthread_getcpuclockid(threading.get_ident())

    def interrupt():
        while time.clock_gettime(clock) < start + 0.4:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        long_job(150_000)
    signal.signal(signal.SIGINT, previous)
    assert caught.traceback[-1].name == "_watch_signals"
    assert libspectral.cluster(blobs[0]).n_clusters == 3


def test_threads_share_a_model(blobs):
    from concurrent.futures import ThreadPoolExecutor

    fitted = libspectral.cluster(blobs[0], 3, keep_model=True)
    with ThreadPoolExecutor(4) as pool:
        for prediction in pool.map(fitted.model.predict, [blobs[0]] * 16):
            np.testing.assert_array_equal(prediction.labels, fitted.labels)


def test_every_option_has_a_route():
    from libspectral._options import Job, key_of

    table = libspectral.options()
    assert len(table) == sum(name.startswith("opt_") for name in headers.CONSTANTS)
    for name, option in table.items():
        number = _native.lib.option_default(key_of(name))
        values = {
            "flag": [True, False],
            "matrix": [[[1]]],
            "texts": [["a"]],
            "choice": option.choices,
        }
        for value in values.get(option.kind, ["auto" if np.isnan(number) else number]):
            Job({name: value})
    with pytest.raises(TypeError, match="did you mean 'neighbors'"):
        libspectral.cluster([[1]], neighbours=3)


def test_warnings_point_at_the_caller(blobs):
    with pytest.warns(libspectral.SpectralWarning, match="damping") as caught:
        notes = libspectral.cluster(blobs[0], 3, damping=0.5).notes
    assert caught[0].filename == __file__
    assert notes["warnings"] == [str(caught[0].message)]


def test_statuses_become_exceptions(moons, tmp_path):
    X = moons[0]
    with pytest.raises(ValueError, match="row 1, column 0 is infinite"):
        libspectral.cluster([[0], [np.inf]], 2)
    with pytest.raises(ValueError, match="n_clusters"):
        libspectral.cluster(X, 2**64 + 2)
    with pytest.raises(MemoryError):
        libspectral.cluster(X, 2, memory_limit=1000)
    with pytest.raises(libspectral.ConvergenceError):
        libspectral.Graph.from_points(X).eigenpairs(6, solver="lobpcg", solver_iterations=1)
    with pytest.raises(OSError, match="absent"):
        libspectral.ClusterModel.load(tmp_path / "absent")
    with pytest.raises(libspectral.ModelFormatError):
        libspectral.ClusterModel.load(__file__)
