import os

import pytest

# Before SciPy loads; without it scikit-learn skips its array API check.
os.environ["SCIPY_ARRAY_API"] = "1"


@pytest.fixture(scope="session")
def moons():
    from sklearn.datasets import make_moons

    return make_moons(300, noise=0.05, random_state=0)


@pytest.fixture(scope="session")
def blobs():
    from sklearn.datasets import make_blobs

    return make_blobs(300, centers=[[0, 0, 1], [9, 0, 1], [0, 9, 1]], random_state=0)


@pytest.fixture(scope="session")
def documents():
    import numpy as np

    random = np.random.default_rng(0)
    topics = np.repeat(["fruit", "café", "star"], 60)
    texts = [
        " ".join(f"{topic}{word}" for word in random.integers(25, size=12)) for topic in topics
    ]
    return [f"the {text}" for text in texts], topics
