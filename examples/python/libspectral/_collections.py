"""Collections of graphs, and their descriptors."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _inputs, _outputs
from ._context import Context, Handle
from ._graph import Graph
from ._inputs import Data, address
from ._native import CONSTANTS, lib
from ._options import Job
from ._outputs import Reals

Edges = tuple[int, NDArray[Any], NDArray[Any], NDArray[Any]]
"""A graph's number of vertices, and its edges' sources, targets and weights."""


def _is_networkx(graph: Any) -> bool:
    return hasattr(graph, "adjacency") and hasattr(graph, "is_multigraph")


def _is_square(matrix: Any) -> bool:
    shape: tuple[int, ...] = getattr(matrix, "shape", ())
    return len(shape) == 2 and shape[0] == shape[1]


def _is_symmetric(matrix: Any) -> bool:
    if _inputs.is_sparse(matrix):
        return bool((matrix != matrix.T).nnz == 0)
    return np.array_equal(matrix, matrix.T)


def is_list(data: Data) -> bool:
    """Whether the data is a sequence of whole things: a list, a stack or an array of objects."""
    dimensions = getattr(data, "ndim", None)
    holds_objects = dimensions == 1 and data.dtype == object
    return (isinstance(data, list | tuple) or dimensions == 3 or holds_objects) and len(data) > 0


def is_graph_object(item: Any) -> bool:
    return isinstance(item, Graph) or _is_networkx(item)


def is_graphs(data: Data) -> bool:
    """Whether a list holds graphs, and not groups of points.

    Square matrices are graphs if their sizes differ, or if all are symmetric.
    """
    if not is_list(data):
        return False
    if is_graph_object(next(iter(data))):
        return True
    if not all(map(_is_square, data)):
        return False
    return len({matrix.shape for matrix in data}) > 1 or all(map(_is_symmetric, data))


def _edges(graph: Any, place: int) -> Edges:
    if _is_networkx(graph):
        number = {vertex: index for index, vertex in enumerate(graph)}
        listed = [(number[u], number[v], w) for u, v, w in graph.edges(data="weight", default=1)]
        sources, targets, weights = np.array(listed, float).reshape(-1, 3).T
        return len(number), sources.astype(int), targets.astype(int), weights
    matrix = graph.to_sparse() if isinstance(graph, Graph) else graph
    matrix = matrix if _inputs.is_sparse(matrix) else np.asarray(matrix)
    if not _is_square(matrix):
        raise ValueError(
            f"graph {place} must be a Graph, a NetworkX graph or a square matrix, but it has the "
            f"shape {matrix.shape}; Graph.from_edges takes a list of edges"
        )
    if isinstance(matrix, np.ndarray):
        sources, targets = matrix.nonzero()
        return len(matrix), sources, targets, matrix[sources, targets]
    rows = matrix.tocsr()
    sources = np.arange(rows.shape[0]).repeat(rows.indptr[1:] - rows.indptr[:-1])
    return rows.shape[0], sources, rows.indices[: len(sources)], rows.data[: len(sources)]


def _joined(graphs: list[Any]) -> tuple[Graph, NDArray[np.int32]]:
    """All graphs as one, and the graph that each of its vertices came from."""
    sizes, sources, targets, weights = zip(*map(_edges, graphs, range(len(graphs))), strict=True)
    if 0 in sizes:
        raise ValueError(f"graph {sizes.index(0)} has no vertex")
    owners = np.arange(len(graphs), dtype=np.int32)
    owner_of_edge = owners.repeat(list(map(len, sources)))
    values = _inputs.reals(np.concatenate(weights))
    if (faulty := np.flatnonzero(~np.isfinite(values) | (values < 0))).size:
        raise ValueError(f"graph {owner_of_edge[faulty[0]]} has the weight {values[faulty[0]]}")
    edges = np.column_stack([np.concatenate(sources), np.concatenate(targets)])
    edges += (np.cumsum(sizes) - sizes)[owner_of_edge, None]
    return Graph.from_edges(edges, values, sum(sizes)), owners.repeat(sizes)


def _cut(ctx: Context, whole: Graph, owners: NDArray[np.int32], names: Handle | None) -> Handle:
    arguments = whole._handle, address(owners), names
    return ctx.make("groups", lib.groups_from_vertices, *arguments, keeps=whole)


def graph_groups(ctx: Context, graphs: list[Any], names: Handle | None) -> Handle:
    """One group a graph."""
    if not all(isinstance(graph, Graph) for graph in graphs):
        return _cut(ctx, *_joined(graphs), names)
    handles = [graph._handle for graph in graphs]
    arguments = len(handles), _inputs.handles(handles), names
    return ctx.make("groups", lib.groups_from_graphs, *arguments, keeps=handles)


def _parts(ctx: Context, graphs: Data, groups: ArrayLike | None) -> Handle:
    alone = is_graph_object(graphs) or _is_square(graphs)
    if groups is None:
        return graph_groups(ctx, [graphs] if alone else list(graphs), None)
    if not alone:
        raise TypeError("groups cuts up one graph, but a list of graphs was given")
    whole = graphs if isinstance(graphs, Graph) else _joined([graphs])[0]
    owners = _inputs.numbered(groups, "groups")[1]
    return _cut(ctx, whole, _inputs.vector(owners, np.int32, len(whole), "groups"), None)


def describe_graphs(graphs: Data, groups: ArrayLike | None = None, **options: Any) -> Reals:
    """A row of 256 numbers for each graph, which depends on no other graph.

    A graph is a Graph, a NetworkX graph, or a dense or sparse matrix of weights. `graphs` is a list
    of them. Or it is one that holds them all, which is fastest: `groups` then has a key for each
    vertex, and the rows follow the sorted keys. The options are `threads` and `memory_limit`.
    """
    with Job(options) as job:
        parts = _parts(job, graphs, groups)
        rows = np.empty((lib.groups_count(parts), CONSTANTS["descriptor"]["length"]), np.float32)
        job.run(lib.groups_describe, parts, address(rows))
    return rows


def descriptor_names() -> list[str]:
    """The names of the columns of `describe_graphs`."""
    with Context() as ctx:
        names = ctx.make("texts", lib.descriptor_names)
        return _outputs.strings(names)
