"""Checks an installed manylinux wheel beside NumPy's and scikit-learn's own BLAS and OpenMP."""

import importlib.metadata
import multiprocessing
import os
from pathlib import Path

import numpy as np
import threadpoolctl
from sklearn import cluster, datasets, metrics


def threads():
    return len(os.listdir("/proc/self/task"))


def mapped():
    words = Path("/proc/self/maps").read_text().split()
    return {Path(word) for word in words if ".so" in word}


def labels_of(X):
    return ls.SpectralClustering(2).fit_predict(X)


X, truth = datasets.make_moons(50_000, noise=0.05, random_state=0)
theirs = cluster.KMeans(2, random_state=0).fit(X).inertia_
libraries, idle = mapped(), threads()

import libspectral as ls  # noqa: E402

assert threads() == idle, "the import started threads"
package = Path(ls.__file__).parent
carried = set(package.with_suffix(".libs").iterdir())
foreign = mapped() - libraries - carried - {package / "libspectral.so.1"}
assert all(path.parent.name in ("lib64", "lib-dynload") for path in foreign), foreign

files = importlib.metadata.files("libspectral")
licensed = {file.parent.name for file in files if file.name == "ORIGIN"}
assert {path.name.split("-")[0] for path in carried} == licensed

with threadpoolctl.threadpool_limits(1):
    alone = labels_of(X)
assert threads() == idle, "threadpoolctl's limit was ignored"
assert metrics.adjusted_rand_score(truth, alone) > 0.999
assert (ls.SpectralClustering(2, n_jobs=2).fit_predict(X) == alone).all()
assert threads() > idle, "the wheel uses no threads"
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert (pool.apply_async(labels_of, [X]).get(timeout=120) == alone).all()

graph = ls.Graph.from_matrix(metrics.pairwise.rbf_kernel(X[:300]))
expected = np.linalg.eigvalsh(graph.laplacian())
np.testing.assert_allclose(graph.eigenvalues(solver="lapack"), expected, atol=1e-10)
np.testing.assert_allclose(cluster.KMeans(2, random_state=0).fit(X).inertia_, theirs)
print(os.confstr("CS_GNU_LIBC_VERSION"), "with", *sorted(licensed))
