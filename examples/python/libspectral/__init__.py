"""Spectral clustering, and classifiers of eigenvalue spectra.

The functions take every option of the library as a keyword (see `options()`), and also `threads`
and `memory_limit`, in bytes. The estimators follow scikit-learn, which is loaded only for them.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._cluster import Clustering, ClusterModel, Prediction, Profile, cluster, embed, layout, profile
from ._collections import describe_graphs, descriptor_names
from ._errors import ConvergenceError, ModelFormatError, SpectralWarning
from ._features import Features, features
from ._graph import Eigenpairs, Graph
from ._groups import GroupClassifier, Verdicts, evaluate
from ._hierarchy import Hierarchy
from ._items import ItemClustering, cluster_items
from ._native import lib as _lib
from ._options import Option, options
from ._ratings import RatingsModel
from ._stream import Stream
from ._tables import Table
from ._text import Vectorizer
from ._tools import linkage, nearest_neighbors, score, silhouette

__version__: str = _lib.version().decode()

__all__ = [
    "ClusterModel",
    "Clustering",
    "ConvergenceError",
    "Eigenpairs",
    "Features",
    "Graph",
    "GroupClassifier",
    "Hierarchy",
    "ItemClustering",
    "KMeans",
    "ModelFormatError",
    "Option",
    "Prediction",
    "Profile",
    "RatingsModel",
    "SpectralClustering",
    "SpectralEmbedding",
    "SpectralWarning",
    "SpectrumClassifier",
    "Stream",
    "Table",
    "Vectorizer",
    "Verdicts",
    "cluster",
    "cluster_items",
    "describe_graphs",
    "descriptor_names",
    "embed",
    "evaluate",
    "features",
    "k_means",
    "layout",
    "linkage",
    "nearest_neighbors",
    "options",
    "profile",
    "score",
    "silhouette",
    "spectral_clustering",
    "spectral_embedding",
]

if TYPE_CHECKING:
    from .estimators import (
        KMeans,
        SpectralClustering,
        SpectralEmbedding,
        SpectrumClassifier,
        k_means,
        spectral_clustering,
        spectral_embedding,
    )
else:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(".estimators", __name__), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
