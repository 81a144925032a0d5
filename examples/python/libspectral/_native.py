"""The shared object, and every signature and constant that the package takes from its headers."""

import ctypes
import os
from collections.abc import Callable
from typing import Any

PATH = os.path.join(os.path.dirname(__file__), "libspectral.so.1")

# The result, then the arguments. A capital is a pointer: to anything (P), to a string (S), or to
# a Python object that a callback gets back (O). "s" is a status, and "C" the context.
TYPES: dict[str, Any] = {
    "v": None,
    "s": ctypes.c_int32,
    "i": ctypes.c_int32,
    "l": ctypes.c_int64,
    "d": ctypes.c_double,
    "C": ctypes.c_void_p,
    "P": ctypes.c_void_p,
    "S": ctypes.c_char_p,
    "O": ctypes.py_object,
}

SIGNATURES = {
    "bytes_data": "P:P",
    "bytes_free": "v:P",
    "bytes_read": "s:CSP",
    "bytes_size": "l:P",
    "bytes_view": "s:CPlP",
    "bytes_write": "s:CPS",
    "chunked_count": "l:P",
    "chunked_create": "s:ClPP",
    "chunked_feed_points": "s:CPPPP",
    "chunked_feed_texts": "s:CPPPP",
    "chunked_flush": "s:CP",
    "chunked_free": "v:P",
    "chunked_is_stale": "i:P",
    "chunked_load": "s:CPP",
    "chunked_model": "P:P",
    "chunked_rows": "l:P",
    "chunked_save": "s:CPP",
    "classifier_add": "s:CPPPP",
    "classifier_class_names": "P:P",
    "classifier_evaluate": "s:CPPP",
    "classifier_free": "v:P",
    "classifier_load": "s:CPP",
    "classifier_save": "s:CPP",
    "classifier_train": "s:CPPP",
    "classify": "s:CPPPP",
    "cluster_distances": "s:CPlPP",
    "cluster_graph": "s:CPlPP",
    "cluster_model_free": "v:P",
    "cluster_model_load": "s:CPP",
    "cluster_model_save": "s:CPP",
    "cluster_points": "s:CPlPP",
    "cluster_texts": "s:CPlPP",
    "clustering_candidate": "l:Pl",
    "clustering_confidences": "P:P",
    "clustering_count": "l:P",
    "clustering_cut": "s:CPlP",
    "clustering_dendrogram": "P:P",
    "clustering_eigenvalue_count": "l:P",
    "clustering_eigenvalues": "P:P",
    "clustering_embedding": "P:P",
    "clustering_evidence": "d:Pl",
    "clustering_free": "v:P",
    "clustering_graph": "P:P",
    "clustering_labels": "P:P",
    "clustering_labels_for": "P:Pl",
    "clustering_layout": "P:P",
    "clustering_layout_rows": "P:P",
    "clustering_level": "l:Pl",
    "clustering_level_evidence": "d:Pl",
    "clustering_model": "P:P",
    "clustering_recurrences": "P:P",
    "clustering_rows": "l:P",
    "clustering_sizes": "P:P",
    "clustering_stabilities": "P:P",
    "clustering_strays": "P:P",
    "clustering_row_vertices": "P:P",
    "completion_factors": "P:Pi",
    "completion_fit": "s:CPPP",
    "completion_free": "v:P",
    "completion_load": "s:CPP",
    "completion_predict": "s:CPlPPP",
    "completion_ratings": "P:P",
    "completion_recommend": "s:CPlPlPP",
    "completion_save": "s:CPP",
    "context_create": "s:P",
    "context_error": "S:P",
    "context_free": "v:C",
    "context_notes": "P:P",
    "context_set_cancel": "v:CPO",
    "context_set_memory_limit": "s:Cl",
    "context_set_threads": "s:Ci",
    "context_set_warning": "v:CPO",
    "dendrogram_create": "s:CPiPP",
    "dendrogram_free": "v:P",
    "dendrogram_merges": "P:P",
    "eigenpairs_converged": "i:P",
    "eigenpairs_count": "l:P",
    "eigenpairs_free": "v:P",
    "eigenpairs_residuals": "P:P",
    "eigenpairs_solve": "s:CPlPP",
    "eigenpairs_values": "P:P",
    "eigenpairs_vectors": "P:P",
    "eigenvalues": "s:CPlPP",
    "embed_graph": "s:CPlPP",
    "embed_points": "s:CPlPP",
    "embed_texts": "s:CPlPP",
    "evaluation_calibration": "P:P",
    "evaluation_count": "l:P",
    "evaluation_errors": "P:P",
    "evaluation_f1": "P:P",
    "evaluation_false_alarms": "P:P",
    "evaluation_free": "v:P",
    "evaluation_methods": "P:P",
    "evaluation_sizes": "P:P",
    "features_free": "v:P",
    "features_from_points": "s:CPPP",
    "features_from_texts": "s:CPPP",
    "features_points": "P:P",
    "features_row_points": "P:P",
    "graph_components": "P:P",
    "graph_degrees": "P:P",
    "graph_free": "v:P",
    "graph_from_edges": "s:ClliPPlPPP",
    "graph_from_matrix": "s:CPPP",
    "graph_from_points": "s:CPPP",
    "graph_score": "s:CPPiP",
    "graph_to_matrix": "s:CPP",
    "graph_vertex_ids": "P:P",
    "graph_vertices": "l:P",
    "groups_free": "v:P",
    "groups_from_graphs": "s:ClPPP",
    "groups_from_points": "s:CPPPP",
    "groups_from_texts": "s:CPPPP",
    "items_cluster": "s:CPPlPOPP",
    "items_count": "l:P",
    "items_error": "d:PiiP",
    "items_free": "v:P",
    "items_labels": "P:P",
    "items_reversed": "P:P",
    "items_similarities": "P:P",
    "items_verdict": "S:P",
    "kmeans_assign": "s:CPPPPP",
    "kmeans_centers": "P:P",
    "kmeans_fit": "s:CPlPP",
    "kmeans_free": "v:P",
    "kmeans_from_centers": "s:CPPP",
    "kmeans_inertia": "d:P",
    "kmeans_labels": "P:P",
    "labels_score": "s:ClPPiP",
    "labels_silhouette": "s:CPiPPP",
    "laplacian_create": "s:CPPP",
    "laplacian_free": "v:P",
    "laplacian_operator": "P:P",
    "laplacian_to_matrix": "s:CPP",
    "layout_graph": "s:CPPP",
    "layout_points": "s:CPPP",
    "layout_texts": "s:CPPP",
    "matrix_at": "d:Pll",
    "matrix_column_names": "P:P",
    "matrix_columns": "l:P",
    "matrix_create_csc": "s:ClliPPiPP",
    "matrix_entries": "l:P",
    "matrix_free": "v:P",
    "matrix_is_sparse": "i:P",
    "matrix_read": "s:CPiP",
    "matrix_read_csr": "s:CPPPP",
    "matrix_rows": "l:P",
    "matrix_type": "i:P",
    "matrix_view": "s:ClliPllP",
    "matrix_view_csr": "s:ClliPPiPP",
    "matrix_view_with_gaps": "s:ClliPllP",
    "matrix_with_column_names": "s:CPPP",
    "matrix_with_weights": "s:CPPP",
    "neighbors_count": "l:Pl",
    "neighbors_distances": "P:Pl",
    "neighbors_find": "s:CPPiPP",
    "neighbors_free": "v:P",
    "neighbors_indices": "P:Pl",
    "neighbors_rows": "l:P",
    "notes_count": "l:P",
    "notes_kind": "i:Pl",
    "notes_name": "S:Pl",
    "notes_number": "d:Pl",
    "notes_text": "S:Pl",
    "option_at": "i:l",
    "option_choice": "S:il",
    "option_default": "d:i",
    "option_find": "i:S",
    "option_help": "S:i",
    "option_name": "S:i",
    "option_topic": "S:i",
    "option_type": "i:i",
    "options_create": "s:CP",
    "options_free": "v:P",
    "options_parse": "s:CPSS",
    "options_set_matrix": "s:CPiP",
    "options_set_texts": "s:CPiP",
    "predict_points": "s:CPPP",
    "predict_texts": "s:CPPP",
    "prediction_confidences": "P:P",
    "prediction_embedding": "P:P",
    "prediction_free": "v:P",
    "prediction_labels": "P:P",
    "prediction_outliers": "P:P",
    "prediction_rows": "l:P",
    "profile_centers": "P:P",
    "profile_column": "l:Pll",
    "profile_contrast": "d:Pll",
    "profile_free": "v:P",
    "profile_graph": "s:CPPlPP",
    "profile_overall": "d:Pl",
    "profile_points": "s:CPPlPP",
    "profile_row": "l:Pll",
    "profile_size": "l:Pl",
    "profile_texts": "s:CPPlPP",
    "ratings_create": "s:ClPPPPPP",
    "ratings_find": "s:CPiPP",
    "ratings_free": "v:P",
    "ratings_ids": "P:Pi",
    "ratings_size": "l:Pi",
    "texts_at": "P:Pl",  # a text may hold NUL
    "texts_count": "l:P",
    "texts_create": "s:ClSPP",
    "texts_free": "v:P",
    "texts_length": "l:Pl",
    "vectorizer_fit": "s:CPPPP",
    "vectorizer_free": "v:P",
    "vectorizer_load": "s:CPP",
    "vectorizer_save": "s:CPP",
    "vectorizer_terms": "P:P",
    "vectorizer_transform": "s:CPPP",
    "verdicts_certainties": "P:P",
    "verdicts_distances": "P:P",
    "verdicts_flags": "P:P",
    "verdicts_free": "v:P",
    "verdicts_margins": "P:P",
    "verdicts_methods": "P:P",
    "verdicts_nearest": "P:P",
    "verdicts_probabilities": "P:P",
    "version": "S:",
}

CALLBACKS = {"cancel_fn": "i:O", "warning_fn": "v:OS"}

# Each family of SPECTRAL_ constants that no option names.
CONSTANTS = {
    "": {
        "auto": -1,
        "float32": 1,
        "float64": 2,
        "int32": 3,
        "int64": 4,
        "float16": 5,
        "bfloat16": 6,
        "int8": 7,
        "uint8": 8,
        "vertices_by_id": -1,
    },
    "side": {"users": 0, "items": 1},
    "err": {
        "argument": 1,
        "data": 2,
        "memory": 3,
        "limit": 4,
        "convergence": 5,
        "io": 7,
        "format": 8,
    },
    "note": {"text": 1, "number": 2, "seconds": 3, "warning": 4},
    "option": {"int": 1, "flag": 2, "choice": 3, "real": 4, "matrix": 5, "texts": 6},
    "metric": {"euclidean": 1, "cosine": 2, "given": 3, "dot": 4},
    "linkage": {"single": 1, "complete": 2, "average": 3, "ward": 4},
    "score": {"ari": 1, "nmi": 2, "matched_accuracy": 3, "error_rate": 4, "macro_f1": 5},
    "cut": {"weight": 1, "ratio": 2, "normalized": 3, "modularity": 4, "conductance": 5},
    "verdict": {"exact": 1, "certified": 2, "estimated": 3, "too_close": 1, "none": 2, "mixed": 4},
    "grouping": {"clusters": 1, "topics": 2, "single": 3},
}


def constant(family: str, name: str) -> int:
    """The value of a constant whose name comes from the user."""
    try:
        return CONSTANTS[family][name]
    except KeyError:
        choices = ", ".join(CONSTANTS[family])
        raise ValueError(f"the {family} cannot be {name!r}; it is one of: {choices}") from None


def _types(signature: str) -> list[Any]:
    return [TYPES[letter] for letter in signature.replace(":", "")]


def callback(name: str, function: Callable[..., object]) -> Any:
    return ctypes.CFUNCTYPE(*_types(CALLBACKS[name]))(function)


class _Library:
    """Gives spectral_NAME() as the attribute NAME, which is bound on first use."""

    def __init__(self) -> None:
        self._shared_object = ctypes.CDLL(PATH)

    def __getattr__(self, name: str) -> Any:
        if name not in SIGNATURES:
            raise AttributeError(name)
        signature = SIGNATURES[name]
        # To win the GIL back can take milliseconds, so only calls that may be long release it.
        is_long = signature.startswith("s:C") and not name.startswith(("options_", "context_"))
        prototype = (ctypes.CFUNCTYPE if is_long else ctypes.PYFUNCTYPE)(*_types(signature))
        function = prototype((f"spectral_{name}", self._shared_object))
        setattr(self, name, function)
        return function


lib = _Library()
