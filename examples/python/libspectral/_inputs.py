"""Python's arrays, tables and texts as the library's handles."""

import ctypes
import datetime
import sys
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._context import Context, Handle
from ._native import CONSTANTS, lib

Data: TypeAlias = Any
"""An array, a SciPy sparse array or a DataFrame, with one row a point; or a list of texts."""

REALS = (np.dtype(np.float64), np.dtype(np.float32))
# By name, since NumPy has bfloat16 only through ml_dtypes.
_VALUE_TYPES = ("float64", "float32", "float16", "bfloat16", "int8", "uint8")
_TIMES = (np.datetime64, np.timedelta64, datetime.date, datetime.time, datetime.timedelta)


def type_of(array: NDArray[Any]) -> int:
    return CONSTANTS[""][array.dtype.name]


def is_value_type(dtype: np.dtype[Any]) -> bool:
    """Whether the library reads such values as they are."""
    return dtype.name in _VALUE_TYPES and dtype.isnative


def address(array: NDArray[Any] | None) -> int | None:
    """The caller keeps the array alive."""
    return None if array is None else array.ctypes.data


def _holds_times(values: Any) -> bool:
    """For an array or a column. A polars column says so in its type."""
    dtype = values.dtype
    if hasattr(dtype, "is_temporal"):
        return bool(dtype.is_temporal())
    kind = getattr(dtype, "kind", None)
    if kind != "O":
        return kind in ("m", "M")
    return any(
        issubclass(found, _TIMES) for found in set(map(type, np.asarray(values, object).flat))
    )


def refuse_times(data: Data, name: str = "the data") -> None:
    """NumPy would cast them to counts of an arbitrary unit, and NaT to -9.2e18."""
    if hasattr(data, "iloc") and data.ndim == 2:
        parts = [(f"the column {heading!r}", column) for heading, column in data.items()]
    elif hasattr(data, "get_columns"):
        parts = [(f"the column {column.name!r}", column) for column in data.get_columns()]
    else:
        parts = [(name, data if hasattr(data, "dtype") else np.asarray(data))]
    for place, values in parts:
        if _holds_times(values):
            raise ValueError(
                f"{place} holds dates or durations: drop them, or convert them to numbers, "
                'such as (dates - start) / np.timedelta64(1, "D")'
            )


def packed(values: ArrayLike, dtype: Any) -> NDArray[Any]:
    """The values as a C array, which is no copy if they are one already."""
    array = np.asarray(values, dtype, order="C")
    return array if array.flags.aligned else array.copy()


def vector(values: ArrayLike, dtype: Any, length: int, name: str) -> NDArray[Any]:
    if dtype is not object:
        refuse_times(values, name)
    array = packed(values, dtype)
    if array.shape != (length,):
        raise ValueError(f"{name} must have the shape ({length},), not {array.shape}")
    return array


def is_sparse(data: Data) -> bool:
    # Nothing is sparse until SciPy is loaded, and loading it is slow.
    sparse = sys.modules.get("scipy.sparse")
    return bool(sparse and sparse.issparse(data))


def _refuse_one_text(data: object) -> None:
    if isinstance(data, str | bytes):
        raise TypeError("expected a list of texts, not one text")


def is_texts(data: Data) -> bool:
    _refuse_one_text(data)
    if not isinstance(data, list | tuple) and getattr(data, "ndim", None) != 1:
        return False
    return isinstance(next(iter(data), None), str | bytes)


def column_names(data: Data) -> list[str] | None:
    names = list(getattr(data, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def _encoded(text: object, index: int) -> bytes:
    if isinstance(text, str):
        return text.encode()
    if isinstance(text, bytes):
        return text
    raise TypeError(f"text {index} is not a string, but {text!r}")


def texts(ctx: Context, data: Iterable[Any]) -> Handle:
    _refuse_one_text(data)
    strings = data.tolist() if hasattr(data, "tolist") else list(data)
    try:
        encoded = list(map(str.encode, strings))
    except TypeError:
        encoded = [_encoded(text, index) for index, text in enumerate(strings)]
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
    return ctx.make("texts", lib.texts_create, len(encoded), b"".join(encoded), address(offsets))


def _table_values(table: Any) -> NDArray[Any]:
    """A DataFrame whose columns NumPy finds no number type for: nullable, mixed, or not numbers."""
    columns = []
    for name, column in table.items():
        try:
            columns.append(column.to_numpy(np.float64, na_value=np.nan))
        except (TypeError, ValueError) as error:
            raise ValueError(f"the column {name!r} is not numeric: drop or encode it") from error
    return np.column_stack(columns)


def _values(data: Data) -> NDArray[Any]:
    """The values in a type that the library reads, in any layout that whole strides describe."""
    refuse_times(data)
    array = np.asarray(data)
    if array.dtype == object and hasattr(data, "iloc") and array.ndim == 2:
        array = _table_values(data)
    if array.dtype.kind == "c":
        raise ValueError("complex numbers are not supported")
    if isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), np.nan, array)
    if not is_value_type(array.dtype):
        return array.astype(np.float64, order="C")
    return array if array.flags.aligned else array.copy()


def reals(data: Data) -> NDArray[Any]:
    """The values as floats or doubles, for NumPy to compute with."""
    array = _values(data)
    return array if array.dtype in REALS else array.astype(np.float32)


def _dense(ctx: Context, array: NDArray[Any], gaps: bool) -> Handle:
    view = lib.matrix_view_with_gaps if gaps else lib.matrix_view
    strides = [stride // array.itemsize for stride in array.strides]
    arguments = *array.shape, type_of(array), address(array), *strides
    return ctx.make("matrix", view, *arguments, keeps=array)


def _sparse(ctx: Context, data: Any) -> Handle:
    by_column = data.format == "csc"
    lines = data if by_column else data.tocsr()
    index_type = np.promote_types(lines.indptr.dtype, lines.indices.dtype)
    starts = vector(lines.indptr, index_type, lines.shape[by_column] + 1, "indptr")
    places = packed(lines.indices, index_type)
    values = np.ascontiguousarray(_values(lines.data))
    if starts[-1] > min(len(places), len(values)):
        raise ValueError("the sparse matrix's indptr reaches past its entries")
    indices = type_of(starts), address(starts), address(places)
    arguments = *lines.shape, *indices, type_of(values), address(values)
    if by_column:
        return ctx.make("matrix", lib.matrix_create_csc, *arguments)
    return ctx.make("matrix", lib.matrix_view_csr, *arguments, keeps=(starts, places, values))


def weighted(ctx: Context, handle: Handle, weights: ArrayLike | None) -> Handle:
    if weights is None:
        return handle
    masses = vector(weights, np.float64, lib.matrix_rows(handle), "the weights")
    return ctx.make("matrix", lib.matrix_with_weights, handle, address(masses), keeps=handle)


def matrix(
    ctx: Context, data: Data, weights: ArrayLike | None = None, gaps: bool = False
) -> Handle:
    """A view of the data. With `gaps`, NaN marks a missing value."""
    values = data if is_sparse(data) else _values(data)
    if values.ndim != 2:
        raise ValueError(f"expected a 2D array with one row a point, not the shape {values.shape}")
    handle = _dense(ctx, values, gaps) if isinstance(values, np.ndarray) else _sparse(ctx, values)
    if names := column_names(data):
        handle = ctx.make(
            "matrix", lib.matrix_with_column_names, handle, texts(ctx, names), keeps=handle
        )
    return weighted(ctx, handle, weights)


def handles(parts: list[Handle]) -> Any:
    return (ctypes.c_void_p * len(parts))(*(part._as_parameter_ for part in parts))


def numbered(values: ArrayLike, name: str) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The distinct values of a list in order, and each value's place among them."""
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"{name} must be a flat list, not of the shape {array.shape}")
    # Both shortcuts spare np.unique's sort of every value.
    if array.dtype.kind in "iu" and array.size and 0 <= array.min() <= array.max() < 4 * array.size:
        occurs = np.zeros(int(array.max()) + 1, bool)
        occurs[array] = True
        places = np.cumsum(occurs, dtype=np.int32) - 1
        return np.flatnonzero(occurs).astype(array.dtype), places[array]
    if array.dtype.kind in "OUT":
        items = array.tolist()
        try:
            distinct = sorted(set(items))
        except TypeError:
            raise TypeError(f"{name} must be all of one type, with none missing") from None
        place_of = {item: place for place, item in enumerate(distinct)}
        codes = np.fromiter(map(place_of.__getitem__, items), np.int32, len(items))
        return np.array(distinct, array.dtype), codes
    if array.dtype.kind in "fmM" and np.isnan(array).any():
        raise ValueError(f"{name} must not hold {'NaN' if array.dtype.kind == 'f' else 'NaT'}")
    unique, inverse = np.unique(array, return_inverse=True)
    return unique, inverse.astype(np.int32)


def label_codes(labels: ArrayLike, length: int) -> NDArray[np.int32]:
    return vector(numbered(labels, "the labels")[1], np.int32, length, "the labels")
