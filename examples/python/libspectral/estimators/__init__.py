"""Estimators for scikit-learn."""

from ._classifier import SpectrumClassifier
from ._kmeans import KMeans
from ._spectral import SpectralClustering, SpectralEmbedding

__all__ = ["KMeans", "SpectralClustering", "SpectralEmbedding", "SpectrumClassifier"]
