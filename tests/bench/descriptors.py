"""Times the descriptors of many small graphs beside NumPy, from a list of edges to the vectors."""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import libspectral
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
BATCH = 256
DEGREE_BIN_ENDS = [1, 2, 3, 4, 5, 6, 8, 11, 16, 23, 32]


@dataclass
class Collection:
    sizes: Array
    owners: Array
    """Each vertex's graph."""
    edges: Array
    """Graph after graph, with the vertices numbered throughout."""


def random_graphs(count: int, extra_edges: float, seed: int) -> Collection:
    """Random trees of 10 to 30 vertices, with so many more edges for each vertex."""
    random = np.random.default_rng(seed)
    sizes = random.integers(10, 31, count)
    owners = np.arange(count, dtype=np.int32).repeat(sizes)
    first = (np.cumsum(sizes) - sizes)[owners]
    places = np.arange(len(owners)) - first
    counts = np.where(places > 0, 1 + random.poisson(extra_edges, len(owners)), 0)
    sources = np.arange(len(owners)).repeat(counts)
    targets = first[sources] + random.integers(places[sources])
    return Collection(sizes, owners, np.column_stack([sources, targets]).astype(np.int32))


def batches(graphs: Collection) -> Iterator[tuple[Array, Array]]:
    """The numbers of some graphs of one size, and their stacked adjacency matrices."""
    edge_counts = np.bincount(graphs.owners[graphs.edges[:, 0]], minlength=len(graphs.sizes))
    first_edge = np.cumsum(edge_counts) - edge_counts
    first_vertex = np.cumsum(graphs.sizes) - graphs.sizes
    for size in np.unique(graphs.sizes):
        alike = np.flatnonzero(graphs.sizes == size)
        for chosen in np.array_split(alike, -(-len(alike) // BATCH)):
            counts = edge_counts[chosen]
            slots = np.arange(len(chosen)).repeat(counts)
            shifts = first_edge[chosen] - np.cumsum(counts) + counts
            ends = graphs.edges[np.arange(len(slots)) + shifts[slots]]
            sources, targets = ends.T - first_vertex[chosen][slots]
            stack = np.zeros((len(chosen), size, size), np.float32)
            stack[slots, sources, targets] = stack[slots, targets, sources] = 1
            yield chosen, stack


def normalized(adjacency: Array) -> Array:
    scale = 1 / np.sqrt(adjacency.sum(2))
    return np.asarray(adjacency * scale[:, :, None] * scale[:, None, :])


def row_products(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("gij,gij->gi", a, b))


def tallies(bins: Array, width: int, weights: Array | None = None) -> Array:
    places = bins + width * np.arange(len(bins))[:, None]
    flat = None if weights is None else weights.ravel()
    return np.bincount(places.ravel(), flat, width * len(bins)).reshape(-1, width)


def hashed(colors: Array) -> Array:
    bits = colors.astype(np.uint64) + np.uint64(1)
    bits = (bits ^ bits >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> 27) * np.uint64(0x94D049BB133111EB)
    return np.asarray((bits ^ bits >> 31) >> 32, np.uint32)


def subtree_sketch(adjacency: Array, degrees: Array) -> Array:
    links, colors, rounds = adjacency.astype(np.uint32), hashed(degrees), []
    for _ in range(3):
        colors = hashed(colors * np.uint32(0x9E3779B1) + np.einsum("gij,gj->gi", links, colors))
        rounds.append(colors)
    colors = np.hstack(rounds)
    sketch = tallies(colors % 128, 128, 2.0 * (colors >> 31) - 1)
    return np.asarray(sketch / np.maximum(np.linalg.norm(sketch, axis=1, keepdims=True), 1))


def walk_features(adjacency: Array) -> list[Array]:
    identity = np.eye(adjacency.shape[1], dtype=np.float32)
    previous, current = identity, normalized(adjacency)
    twice, features = 2 * current, [2 * row_products(current, current) - 1]
    for _ in range(7):
        previous, current = current, twice @ current - previous
        features += [2 * row_products(current, previous), 2 * row_products(current, current) - 1]
    step = walks = adjacency + identity
    for _ in range(6):
        walks = np.minimum(walks @ step, 1)
        features.append(np.log(np.einsum("gij->gi", walks)))
    return features


def describe_stack(adjacency: Array) -> Array:
    """The library's descriptor, for connected graphs without weights."""
    size, degrees = adjacency.shape[1], adjacency.sum(2)
    logs = np.log1p(degrees)
    near, near_square = (np.einsum("gij,gj->gi", adjacency, x) / degrees for x in (logs, logs**2))
    closed = row_products(adjacency @ adjacency, adjacency)
    pairs = np.maximum(degrees * (degrees - 1), 1)
    local = [logs, near, np.sqrt(abs(near_square - near**2)), closed / pairs, 0 * logs]
    vertices = np.stack(local + walk_features(adjacency), 2)
    edges = degrees.sum(1) / 2
    counts = np.broadcast_arrays(size, edges, 2 * edges / size, 1, edges - size + 1)
    degree_bins = tallies(np.searchsorted(DEGREE_BIN_ENDS, degrees), 12)
    clustering_bins = tallies((closed > 0) + (5 * closed / pairs).astype(int), 7)
    pooled = vertices.mean(1), vertices.std(1), vertices.min(1), vertices.max(1)
    shares = np.sqrt(np.hstack([degree_bins, clustering_bins]) / size)
    return np.hstack([np.log1p(counts).T, *pooled, shares, subtree_sketch(adjacency, degrees)])


def numpy_descriptors(graphs: Collection) -> Array:
    rows = np.empty((len(graphs.sizes), 256), np.float32)
    for chosen, stack in batches(graphs):
        rows[chosen] = describe_stack(stack)
    return rows


def numpy_heat_traces(graphs: Collection) -> Array:
    """NetLSD at 50 times."""
    times = np.logspace(-2, 2, 50, dtype=np.float32)
    rows = np.empty((len(graphs.sizes), len(times)), np.float32)
    for chosen, stack in batches(graphs):
        values = 1 - np.linalg.eigvalsh(normalized(stack))
        rows[chosen] = np.exp(-values[:, :, None] * times).sum(1)
    return rows


def our_descriptors(graphs: Collection) -> Array:
    return libspectral.describe_graphs(libspectral.Graph.from_edges(graphs.edges), graphs.owners)


def timed(job: Callable[[Collection], Array], graphs: Collection, runs: int) -> tuple[float, Array]:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        rows = job(graphs)
        times.append(time.perf_counter() - start)
    return min(times), rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    print("| Edges a graph | Seconds | NumPy: the same | Ratio | NumPy: NetLSD | Ratio |")
    print("|---|---|---|---|---|---|")
    for extra_edges in 0.15, 2:
        graphs = random_graphs(args.graphs, extra_edges, args.seed)
        seconds, ours = timed(our_descriptors, graphs, 5)
        same, theirs = timed(numpy_descriptors, graphs, 2)
        heat = timed(numpy_heat_traces, graphs, 2)[0]
        np.testing.assert_allclose(ours, theirs, atol=5e-3)
        edges = np.expm1(ours[:, 1]).mean()
        peers = (f"{peer:.2f} | {peer / seconds:.0f}" for peer in (same, heat))
        print(f"| {edges:.0f} | {seconds:.3f} | {' | '.join(peers)} |", flush=True)


if __name__ == "__main__":
    main()
