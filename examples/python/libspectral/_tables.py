"""Data frames as the library's tables."""

import ctypes
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _inputs, _outputs
from ._context import Context, Handle
from ._inputs import Data, address
from ._native import CONSTANTS, lib
from ._options import Job

_ROLE, _COLUMN = CONSTANTS["role"], CONSTANTS["column"]
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
Columns = Hashable | Iterable[Hashable]


def _is_pandas(data: Data) -> bool:
    return hasattr(type(data), "iloc") and data.ndim == 2


def _is_lazy(data: Data) -> bool:
    """Polars' LazyFrame is a query, which must run before it has columns to export."""
    return hasattr(type(data), "collect") and hasattr(type(data), "collect_schema")


def is_table(data: Data) -> bool:
    """Whether the data has columns with a meaning. A pandas frame of nameless numbers does not."""
    if _is_pandas(data):
        return bool(_inputs.column_names(data)) or any(t.kind not in "biuf" for t in data.dtypes)
    # Only the class is asked, since DuckDB takes any other attribute for a column.
    kind = type(data)
    exports = hasattr(kind, "__arrow_c_stream__") or hasattr(kind, "__arrow_c_array__")
    return isinstance(data, Table) or _is_lazy(data) or (exports and not hasattr(kind, "dtype"))


def _from_arrow(ctx: Context, frame: Any) -> Handle:
    """Each capsule releases its struct when it is collected."""
    if hasattr(type(frame), "__arrow_c_stream__"):
        capsule = frame.__arrow_c_stream__()
        stream = _capsule_pointer(capsule, b"arrow_array_stream")
        return ctx.make("table", lib.table_from_arrow_stream, stream)
    schema, array = frame.__arrow_c_array__()
    structs = _capsule_pointer(schema, b"arrow_schema"), _capsule_pointer(array, b"arrow_array")
    return ctx.make("table", lib.table_from_arrow, *structs, keeps=array)


def _name(label: Hashable) -> bytes | None:
    return label.encode() if isinstance(label, str) else None


def _add_numbers(ctx: Context, table: Handle, labels: Iterable[Any], values: NDArray[Any]) -> Any:
    """Adds each column of a matrix, and returns what the table borrows."""
    values = _inputs.reals(values)
    start, kind = values.ctypes.data, _inputs.type_of(values)
    stride = values.strides[0] // values.itemsize
    for index, label in enumerate(labels):
        first = start + index * values.strides[1]
        ctx.run(lib.table_add_column, table, _name(label), kind, first, stride, None)
    return values


def _add_strings(ctx: Context, table: Handle, label: Hashable, column: Any) -> Any:
    """Other objects go as their text, which the library reads as it would in a file."""
    try:
        codes, distinct = column.factorize()
    except TypeError:  # such as lists, which have no hash
        codes, distinct = column.astype(str).factorize()
    words = [word if isinstance(word, str | bytes) else str(word) for word in distinct.tolist()]
    codes = _inputs.packed(codes, np.int32)
    ctx.run(lib.table_add_texts, table, _name(label), _inputs.texts(ctx, words), address(codes))
    return codes


def _add_series(ctx: Context, table: Handle, label: Hashable, column: Any) -> Any:
    kind = column.dtype.kind
    if kind == "m":
        column, kind = column.dt.total_seconds(), "f"
    if kind in "iufc":
        is_plain = isinstance(column.dtype, np.dtype)
        values = column.to_numpy() if is_plain else column.to_numpy(np.float64, na_value=np.nan)
        return _add_numbers(ctx, table, [label], values[:, None])
    if kind == "b":
        values, form = column.to_numpy(bool, na_value=False), _COLUMN["boolean"]
    elif kind == "M":
        values = column.to_numpy("datetime64[us]", na_value=np.datetime64(0, "us"))
        form = _COLUMN["timestamp"]
    else:
        return _add_strings(ctx, table, label, column)
    values, nulls = _inputs.packed(values, values.dtype), _inputs.packed(column.isna(), bool)
    ctx.run(lib.table_add_column, table, _name(label), form, address(values), 1, address(nulls))
    return values, nulls


def _from_pandas(ctx: Context, frame: Any) -> Handle:
    """Column by column: pandas' own export needs PyArrow, and refuses a column of mixed types."""
    borrowed: list[Any] = []
    table = ctx.make("table", lib.table_create, len(frame), keeps=borrowed)
    types = set(frame.dtypes)
    if len(types) == 1 and all(isinstance(t, np.dtype) and t.kind in "iuf" for t in types):
        borrowed.append(_add_numbers(ctx, table, frame.columns, frame.to_numpy()))
    else:
        borrowed += [_add_series(ctx, table, label, column) for label, column in frame.items()]
    return table


def table(ctx: Context, data: Data) -> Handle:
    if isinstance(data, Table):
        return data._handle
    if _is_pandas(data):
        return _from_pandas(ctx, data)
    return _from_arrow(ctx, data.collect() if _is_lazy(data) else data)


def points(ctx: Context, data: Data, options: Handle | None = None, like: Any = None) -> Handle:
    """A table's features as a matrix. `like` is NULL, or the names of earlier features."""
    handle = table(ctx, data)
    encoding = ctx.make("encoding", lib.table_encode, handle, like, 0, options, keeps=handle)
    return Handle(ctypes.c_void_p(lib.encoding_points(encoding)), None, keeps=encoding)


class Table:
    """A data frame, with the roles of those columns that the library is not to decide on.

    The frame is from pandas, or has Arrow's PyCapsule interface, as those of Polars, PyArrow and
    DuckDB do. Each keyword takes a column's name, or several. `text` is for free text, which then
    counts as much as the other columns together. A stream is read once, here.
    """

    def __init__(
        self,
        frame: Data,
        *,
        ignore: Columns = (),
        numbers: Columns = (),
        dates: Columns = (),
        categories: Columns = (),
        text: Columns = (),
    ) -> None:
        if isinstance(frame, Table) or not (_is_pandas(frame) or is_table(frame)):
            raise TypeError(f"expected a data frame, not {type(frame).__name__}")
        roles = {
            "ignored": ignore,
            "numbers": numbers,
            "dates": dates,
            "categories": categories,
            "text": text,
        }
        with Context() as ctx:
            self._handle = table(ctx, frame)
            self.columns: list[Any] = list(frame.columns) if _is_pandas(frame) else self._names()
            for role, given in roles.items():
                is_one = isinstance(given, str) or not isinstance(given, Iterable)
                labels: Any = [given] if is_one else given
                for label in labels:
                    ctx.run(lib.table_set_role, self._handle, self._find(label), _ROLE[role])

    def _names(self) -> list[str]:
        count = lib.table_columns(self._handle)
        return [lib.table_column_name(self._handle, index).decode() for index in range(count)]

    def _find(self, label: Hashable) -> int:
        if label in self.columns:
            return self.columns.index(label)
        index: int = lib.table_find(self._handle, _name(label))
        if index < 0:
            raise ValueError(f"the table has no column {label!r}")
        return index

    def __len__(self) -> int:
        return int(lib.table_rows(self._handle))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.columns)

    def report(self, **options: Any) -> dict[Any, str]:
        """What becomes of each column, such as "3 categories" or "left out: ids"."""
        with Job(options) as job:
            found = job.make("encoding", lib.table_encode, self._handle, None, 0, job.options)
        reports = (lib.encoding_report(found, index) for index in range(len(self.columns)))
        return dict(zip(self.columns, map(bytes.decode, reports), strict=True))

    def encode(self, **options: Any) -> tuple[list[str], _outputs.Reals]:
        """The features' names and values, before gaps are filled and columns are scaled."""
        with Job(options) as job:
            matrix = points(job, self, job.options)
            names = lib.matrix_column_names(matrix)
            return _outputs.strings(names) if names else [], _outputs.dense(job, matrix)
