import pickle

import libspectral
import numpy as np
import pytest
import scipy.sparse as sp
from libspectral import Graph, GroupClassifier, SpectrumClassifier, describe_graphs
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer


def random_graph(random, size, density):
    upper = np.triu(random.random((size, size)) < density, 1)
    return upper | upper.T


@pytest.fixture(scope="module")
def collection():
    random = np.random.default_rng(0)
    densities = np.tile([0.15, 0.6], 20)
    matrices = [random_graph(random, random.integers(12, 25), each) for each in densities]
    return matrices, np.where(densities > 0.5, "dense", "sparse")


class LikeNetworkX:
    """What the package reads of a NetworkX graph."""

    adjacency = is_multigraph = None

    def __init__(self, matrix):
        self.matrix = matrix

    def __iter__(self):
        return (f"v{index}" for index in range(len(self.matrix)))

    def edges(self, data, default):
        return [(f"v{a}", f"v{b}", default) for a, b in np.argwhere(np.triu(self.matrix))]


FORMS = [np.asarray, sp.csr_array, sp.coo_matrix, Graph.from_matrix, LikeNetworkX]


@pytest.mark.parametrize("form", FORMS)
def test_graphs_in_any_form(collection, form):
    matrices, labels = collection
    graphs = [form(matrix) for matrix in matrices]
    assert_allclose(describe_graphs(graphs), describe_graphs(matrices), atol=1e-6)
    assert cross_val_score(SpectrumClassifier(), graphs, labels, cv=2).min() == 1
    fitted = pickle.loads(pickle.dumps(SpectrumClassifier().fit(graphs, labels)))
    assert_array_equal(fitted.predict(matrices[:1]), labels[:1])
    assert_allclose(fitted.predict_proba(graphs).sum(axis=1), 1)


def test_descriptors_hold_the_spectrum(collection):
    matrix = collection[0][1]
    row = dict(zip(libspectral.descriptor_names(), describe_graphs(matrix)[0], strict=True))
    degrees = matrix.sum(axis=1)
    angles = np.arccos(np.linalg.eigvalsh(matrix / np.sqrt(np.outer(degrees, degrees))).clip(-1, 1))
    for order in range(2, 17):
        assert row[f"moment{order}_mean"] == pytest.approx(np.cos(order * angles).mean(), abs=1e-5)


def test_one_graph_can_hold_them_all(collection):
    matrices = collection[0]
    owners = np.repeat(np.arange(40), list(map(len, matrices)))
    whole = sp.block_diag(list(map(sp.csr_array, matrices)), format="csr")
    assert_array_equal(describe_graphs(whole, -owners), describe_graphs(matrices)[::-1])


def test_descriptors_feed_other_learners(collection):
    pipeline = make_pipeline(FunctionTransformer(describe_graphs), LogisticRegression())
    assert cross_val_score(pipeline, *collection, cv=2).min() >= 0.9


def test_a_stack_of_matrices_and_an_array_of_objects(collection):
    matrices, labels = collection
    stack = np.array([matrix[:12, :12] for matrix in matrices])
    objects = np.array([Graph.from_matrix(matrix) for matrix in stack])
    for graphs in stack, objects:
        assert SpectrumClassifier().fit(graphs, labels).score(graphs, labels) == 1


def test_evaluation_and_added_classes(collection):
    matrices, labels = collection
    table = libspectral.evaluate(matrices, labels, folds=4)
    assert table["error"][table["method"] == "auto"] == 0
    lone = [np.zeros((1, 1)), np.zeros((3, 3))]
    grown = GroupClassifier.train(matrices, labels).with_classes(lone, ["dots", "dots"])
    assert grown.classify([*lone, matrices[0]]).labels.tolist() == ["dots", "dots", "sparse"]


def test_faults_name_the_graph(collection):
    matrices, labels = collection
    with pytest.raises(ValueError, match="graph 1 has no vertex"):
        describe_graphs([matrices[0], np.zeros((0, 0))])
    with pytest.raises(ValueError, match="graph 1 has the weight -1"):
        describe_graphs([matrices[0], -np.ones((2, 2))])
    fitted = SpectrumClassifier().fit(matrices, labels)
    with pytest.raises(ValueError, match=r"graph 0 must be .* the shape \(3, 2\)"):
        fitted.predict([np.ones((3, 2))])
    with pytest.raises(ValueError, match="each needs its own key"):
        fitted.predict(matrices[:2], groups=[0, 0])
