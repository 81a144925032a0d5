"""Estimators for scikit-learn."""

from ._classifier import SpectrumClassifier
from ._functions import k_means, spectral_clustering, spectral_embedding
from ._kmeans import KMeans
from ._spectral import SpectralClustering, SpectralEmbedding

__all__ = [
    "KMeans",
    "SpectralClustering",
    "SpectralEmbedding",
    "SpectrumClassifier",
    "k_means",
    "spectral_clustering",
    "spectral_embedding",
]
