"""A pytest plugin that runs scikit-learn's own tests, from its installed package, on our classes.

Tests of its other classes and of its private helpers are deselected.
"""

import libspectral
import pytest
import sklearn.cluster
import sklearn.manifold

REPLACED = {
    sklearn.cluster: ("KMeans", "SpectralClustering", "k_means", "spectral_clustering"),
    sklearn.manifold: ("SpectralEmbedding", "spectral_embedding"),
}
NAMES = {name for names in REPLACED.values() for name in names}

# docs/python.md lists these.
EXPECTED_TO_FAIL = {
    "test_kmeans_init_auto_with_initial_centroids": "reads the private _n_init",
    "test_n_init_auto": "reads the private _n_init",
    "test_sample_weight_init": "calls the private _init_centroids",
    "test_sample_weight_zero": "calls the private _init_centroids",
    "test_spectral_eigen_tol_auto": "expects a call of SciPy's solvers",
    "test_fallback_amg": "expects a warning that ARPACK replaces PyAMG; neither is used",
    "test_n_components": 'expects 8 clusters by default, where ours is "auto"',
    "test_verbose": "expects the log of a k-means run, which most fits do not make",
}


def pytest_configure():
    for module, names in REPLACED.items():
        for name in names:
            setattr(module, name, getattr(libspectral, name))


def uses_ours(item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    if classes := [value for value in parameters if hasattr(value, "fit")]:
        return classes[0].__name__ in NAMES
    return not NAMES.isdisjoint(item.function.__code__.co_names)


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not uses_ours(item)])
    items[:] = filter(uses_ours, items)
    for item in items:
        if reason := EXPECTED_TO_FAIL.get(item.originalname):
            item.add_marker(pytest.mark.xfail(reason=reason, strict=True))
