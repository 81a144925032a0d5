"""The library's results as arrays and lists that own their memory."""

import ctypes
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._context import Context, Handle
from ._inputs import address, type_of
from ._native import CONSTANTS, lib

Labels: TypeAlias = NDArray[np.int32]
Reals: TypeAlias = NDArray[np.floating[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = Any
"""A scipy.sparse.csr_array."""


def array(pointer: int | None, dtype: Any, *shape: int) -> NDArray[Any]:
    values = np.empty(shape, dtype)
    if values.size:
        assert pointer
        ctypes.memmove(values.ctypes.data, pointer, values.nbytes)
    return values


def dense(ctx: Context, matrix: Handle | int) -> Reals:
    is_single = lib.matrix_type(matrix) != CONSTANTS[""]["float64"]
    shape = lib.matrix_rows(matrix), lib.matrix_columns(matrix)
    values: Reals = np.empty(shape, np.float32 if is_single else np.float64)
    ctx.run(lib.matrix_read, matrix, type_of(values), address(values))
    return values


def dense_or_none(ctx: Context, matrix: int | None) -> Reals | None:
    return dense(ctx, matrix) if matrix else None


def sparse(ctx: Context, matrix: Handle | int) -> Sparse:
    from scipy.sparse import csr_array

    rows, entries = lib.matrix_rows(matrix), lib.matrix_entries(matrix)
    starts: NDArray[Any] = np.empty(rows + 1, np.int64)
    columns, values = np.empty(entries, np.int32), np.empty(entries)
    ctx.run(lib.matrix_read_csr, matrix, address(starts), address(columns), address(values))
    if entries < 2**31:
        starts = starts.astype(np.int32)  # or SciPy widens the columns
    return csr_array((values, columns, starts), shape=(rows, lib.matrix_columns(matrix)))


def matrix(ctx: Context, handle: Handle | int) -> Reals | Sparse:
    return (sparse if lib.matrix_is_sparse(handle) else dense)(ctx, handle)


def text(texts: int | Handle, index: int) -> str:
    start, length = lib.texts_at(texts, index), lib.texts_length(texts, index)
    return ctypes.string_at(start, length).decode()


def strings(texts: int | Handle) -> list[str]:
    return [text(texts, index) for index in range(lib.texts_count(texts))]
