"""Classifying whole groups of texts, points or vertices."""

import functools
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _inputs, _outputs, _tables
from ._collections import graph_groups, is_graph_object, is_graphs, is_list
from ._context import Context, Handle, Notes
from ._inputs import Data, address
from ._model import Model
from ._native import CONSTANTS, lib
from ._options import Job, choices_of, key_of
from ._outputs import Flags, Labels, Reals

_VERDICT = CONSTANTS["verdict"]
_CERTAINTIES = np.array(
    ["", *sorted(("exact", "certified", "estimated"), key=_VERDICT.__getitem__)]
)


@functools.cache
def _methods() -> NDArray[np.str_]:
    return np.array(["auto", *choices_of(key_of("classifier"))])


def is_groups(data: Data) -> bool:
    """Whether the data is a list of groups, and not of rows."""
    if not is_list(data):
        return False
    first = next(iter(data))
    if isinstance(first, str | bytes):
        return False
    return is_graph_object(first) or _inputs.is_texts(first) or np.ndim(first) == 2


def joined(groups: Any) -> Data:
    """The rows of a list of groups, one group after another."""
    if _inputs.is_texts(groups[0]):
        return [text for group in groups for text in group]
    if _inputs.is_sparse(groups[0]):
        from scipy.sparse import vstack

        return vstack(groups, format="csr")
    if hasattr(groups[0], "iloc"):
        from pandas import concat

        return concat(groups)
    return np.concatenate(groups)


def length(data: Data) -> int:
    return int(data.shape[0] if hasattr(data, "shape") else len(data))


def _holds_graphs(data: Data, model: Handle | None) -> bool:
    if model is None or not is_groups(data) or is_graph_object(data[0]):
        return is_graphs(data)
    expects_graphs: bool = lib.classifier_input(model) == CONSTANTS["groups"]["graphs"]
    return expects_graphs and not _inputs.is_texts(data[0])


def _groups(
    ctx: Context, data: Data, keys: ArrayLike | None, model: Handle | None = None
) -> tuple[NDArray[Any], Handle]:
    """The groups' keys in order, and the groups. Each row, or each group of a list, has a key.

    Graphs that share keys stay apart, with the keys as their labels. A `model` settles whether
    matrices are graphs.
    """
    data = [data] if is_graph_object(data) else list(data) if is_groups(data) else data
    if _tables.is_table(data) and not isinstance(data, _tables.Table):
        data = _tables.Table(data)
    if keys is None:
        keys = np.arange(len(data)) if is_groups(data) else np.zeros(length(data), int)
    distinct, codes = _inputs.numbered(keys, "the labels")
    codes = _inputs.vector(codes, np.int32, length(data), "the labels")
    names = _inputs.texts(ctx, map(str, distinct.tolist()))

    if _holds_graphs(data, model):
        if len(distinct) == len(data):
            return distinct, graph_groups(ctx, [data[place] for place in np.argsort(codes)], names)
        graphs = graph_groups(ctx, data, None)
        arguments = graphs, address(codes), names
        return distinct, ctx.make("groups", lib.groups_with_labels, *arguments, keeps=graphs)
    if is_groups(data):
        data, codes = joined(data), np.repeat(codes, [length(group) for group in data])
    if _tables.is_table(data):
        table = _tables.table(ctx, data)
        parts = table, model, address(codes), names
        return distinct, ctx.make("groups", lib.groups_from_table, *parts, keeps=table)
    if _inputs.is_texts(data):
        function, rows = lib.groups_from_texts, _inputs.texts(ctx, data)
    else:
        function, rows = lib.groups_from_points, _inputs.matrix(ctx, data)
    return distinct, ctx.make("groups", function, rows, address(codes), names, keeps=(rows, codes))


def _kept(labels: NDArray[Any], names: int) -> NDArray[Any]:
    """The labels that have these names. The library may leave small classes out."""
    place_of = {str(label): place for place, label in enumerate(labels.tolist())}
    return labels[[place_of[name] for name in _outputs.strings(names)]]


@dataclass(frozen=True, eq=False)
class Verdicts:
    """What a classifier says, with one row a group and one column a class."""

    groups: NDArray[Any]
    """The groups' keys, sorted."""
    labels: NDArray[Any]
    """The nearest class."""
    distances: Reals
    probabilities: Reals
    margins: Reals
    """How much farther the second class is."""
    unknown: Flags
    """The group is unlike every class."""
    too_close: Flags
    """The runner-up is about as likely."""
    mixed: Flags
    """The group's rows come from several classes."""
    methods: NDArray[np.str_]
    certainties: NDArray[np.str_]
    """One of "exact", "certified" and "estimated"."""


class GroupClassifier(Model):
    """Assigns a whole group of texts, points or vertices to a class.

    Data is either rows with a label or key each, or a list of groups with one each. A group is a
    list of texts, a matrix of points, or a graph as `describe_graphs` takes it. Square matrices
    are graphs if their sizes differ or all are symmetric. Many graphs may have the same label.
    """

    _kind = "classifier"

    def __init__(self, handle: Handle, labels: NDArray[Any] | None = None) -> None:
        super().__init__(handle)
        names = lib.classifier_class_names(handle)
        self.classes = np.array(_outputs.strings(names)) if labels is None else _kept(labels, names)
        """The classes' labels. A model from a file has them as strings."""
        self.notes: Notes = {}
        """What training chose."""

    @classmethod
    def train(cls, data: Data, labels: ArrayLike, **options: Any) -> Self:
        with Job(options) as job:
            distinct, classes = _groups(job, data, labels)
            trained = cls(job.make(cls._kind, lib.classifier_train, classes, job.options), distinct)
            trained.notes = job.notes()
        return trained

    def with_classes(self, data: Data, labels: ArrayLike, **options: Any) -> Self:
        """A classifier with more classes after the old ones, which are not trained again."""
        with Job(options) as job:
            distinct, classes = _groups(job, data, labels, self._handle)
            handle = job.make(self._kind, lib.classifier_add, self._handle, classes, job.options)
            return type(self)(handle, np.concatenate([self.classes, distinct]))

    def classify(self, data: Data, groups: ArrayLike | None = None, **options: Any) -> Verdicts:
        """A verdict for each group. Rows without `groups` are all one group."""
        with Job(options) as job:
            keys, asked = _groups(job, data, groups, self._handle)
            if lib.groups_count(asked) > len(keys):
                raise ValueError("graphs cannot be classified together: each needs its own key")
            found = job.make("verdicts", lib.classify, self._handle, asked, job.options)

        def codes(getter: Any) -> Labels:
            return _outputs.array(getter(found), np.int32, len(keys))

        shape, flags = (len(keys), len(self.classes)), codes(lib.verdicts_flags)
        return Verdicts(
            groups=keys,
            labels=self.classes[codes(lib.verdicts_nearest)],
            distances=_outputs.array(lib.verdicts_distances(found), np.float64, *shape),
            probabilities=_outputs.array(lib.verdicts_probabilities(found), np.float64, *shape),
            margins=_outputs.array(lib.verdicts_margins(found), np.float64, len(keys)),
            unknown=flags & _VERDICT["none"] != 0,
            too_close=flags & _VERDICT["too_close"] != 0,
            mixed=flags & _VERDICT["mixed"] != 0,
            methods=_methods()[codes(lib.verdicts_methods)],
            certainties=_CERTAINTIES[codes(lib.verdicts_certainties)],
        )


def evaluate(data: Data, labels: ArrayLike, **options: Any) -> dict[str, NDArray[Any]]:
    """Scores each method of GroupClassifier on groups drawn from held-out rows.

    Graphs that share labels are cross-validated instead, in `folds` folds.
    The result is the columns of a table, with a row for each method and group size.
    """
    with Job(options) as job:
        classes = _groups(job, data, labels)[1]
        found = job.make("evaluation", lib.classifier_evaluate, classes, job.options)
    rows = lib.evaluation_count(found)
    getters = {
        "group_size": lib.evaluation_sizes,
        "error": lib.evaluation_errors,
        "macro_f1": lib.evaluation_f1,
        "calibration_error": lib.evaluation_calibration,
        "false_alarms": lib.evaluation_false_alarms,
    }
    table = {"method": _methods()[_outputs.array(lib.evaluation_methods(found), np.int32, rows)]}
    return table | {name: _outputs.array(get(found), float, rows) for name, get in getters.items()}
