"""The benchmark's inputs. Each maker takes a random generator and a number of rows."""

import gzip
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import sparse
from scipy.io import mmwrite
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

Array = Any
FASHION = Path("/usr/share/datasets/fashion-mnist")


@dataclass
class Data:
    kind: str  # points, text, edges, matrix or ratings
    x: Array
    truth: Array = None
    group: Array = None  # for a classifier: each row's test group, or -1 for a training row

    @property
    def k(self) -> int:
        return 0 if self.truth is None else int(self.truth.max()) + 1

    def part(self, training: bool) -> tuple[Array, Array]:
        """The training rows with their classes, or the others with their groups."""
        rows = (self.group < 0) == training
        keys = self.truth if training else self.group
        return self.x[rows], None if self.truth is None else keys[rows]

    def write(self, path: Path) -> None:
        """The file's name gives the format, and for train.* and test.* the rows."""
        x, keys = self.x, None
        if path.stem in ("train", "test"):
            x, keys = self.part(path.stem == "train")
        if path.suffix == ".npy":
            np.save(path, x)
        elif path.suffix == ".mtx":
            mmwrite(path, adjacency(self.x, len(self.truth)), symmetry="symmetric")
        elif path.suffix == ".libsvm":
            dump_svmlight_file(x, self.truth, str(path), zero_based=False)
        else:
            names = {"text": ["text"], "edges": ["source", "target"]}.get(self.kind)
            table = pd.DataFrame(x, columns=names).rename(columns=column_name)
            table = table if keys is None else table.assign(key=keys)
            table.to_csv(path, index=False, float_format="%.7g")


Maker = Callable[[Generator, int], Data]


def column_name(column: int | str) -> str:
    return column if isinstance(column, str) else f"x{column}"


def adjacency(edges: Array, n: int) -> Array:
    one_way = sparse.csr_array((np.ones(len(edges), np.float32), edges.T), shape=(n, n))
    both_ways = one_way + one_way.T
    both_ways.data.fill(1)
    return both_ways


def skewed(rng: Generator, limit: int, count: int, power: float) -> Array:
    """Numbers below the limit, of which the low ones are the more frequent."""
    return (limit * rng.random(count) ** power).astype(np.int64)


def plane(k: int) -> Maker:
    """Round clouds on a hexagonal lattice, close enough to touch."""

    def make(rng: Generator, n: int) -> Data:
        row, place = np.divmod(np.arange(k), int(np.sqrt(k)) + 1)
        centers = 6.2 * np.column_stack([place + row % 2 / 2, row * np.sqrt(0.75)])
        truth = rng.integers(k, size=n)
        return Data("points", rng.normal(centers[truth]), truth)

    return make


def blobs(dimensions: int, k: int, apart: float = 8, dtype: type = np.float32) -> Maker:
    """Clouds of unit variance whose centres are typically `apart` from each other."""

    def make(rng: Generator, n: int) -> Data:
        centers = rng.normal(0, apart / np.sqrt(2 * dimensions), (k, dimensions))
        truth = rng.integers(k, size=n)
        noise = rng.standard_normal((n, dimensions), np.float32)
        return Data("points", centers.astype(dtype)[truth] + noise, truth)

    return make


def manifold(dimensions: int, k: int, intrinsic: int, unit: bool = False) -> Maker:
    """Clouds of unequal size in `intrinsic` dimensions, which a random network of one hidden layer
    bends into more. Noise is added in all of those."""

    def make(rng: Generator, n: int) -> Data:
        truth = skewed(rng, k, n, 1.8)
        centers = rng.normal(0, 1.5, (k, intrinsic)).astype(np.float32)
        hidden = rng.normal(0, 0.5 / np.sqrt(intrinsic), (intrinsic, 96)).astype(np.float32)
        output = rng.normal(0, 0.1, (96, dimensions)).astype(np.float32)
        x = np.empty((n, dimensions), np.float32)
        for first in range(0, n, 100_000):
            places = centers[truth[first : first + 100_000]]
            places += rng.standard_normal(places.shape, np.float32)
            part = np.tanh(places @ hidden) @ output
            part += rng.standard_normal(part.shape, np.float32) / 8
            x[first : first + 100_000] = normalize(part) if unit else part
        return Data("points", x, truth)

    return make


def stored_as(dtype: type, maker: Maker) -> Maker:
    """The same points in a compact type, on the scale of int8."""

    def make(rng: Generator, n: int) -> Data:
        data = maker(rng, n)
        return Data("points", (data.x * (127 / np.abs(data.x).max())).astype(dtype), data.truth)

    return make


def duplicates(rng: Generator, n: int) -> Data:
    """A twentieth of the rows are distinct, and a few of those make up most of the rest."""
    distinct = blobs(8, 6)(rng, n // 20)
    rows = skewed(rng, n // 20, n, 4)
    return Data("points", distinct.x[rows], distinct.truth[rows])


def images(rng: Generator, n: int) -> Data:
    def load(name: str, skip: int) -> Array:
        files = (FASHION / f"{part}-{name}-ubyte.gz" for part in ("train", "t10k"))
        return np.frombuffer(b"".join(gzip.decompress(f.read_bytes())[skip:] for f in files), "u1")

    rows = rng.choice(70_000, n, replace=False)
    pixels = load("images-idx3", 16).reshape(70_000, -1)[rows]
    return Data("points", pixels / np.float32(255), load("labels-idx1", 8)[rows].astype(int))


def planted(k: int | None, mixing: float = 0.35, power: float = 1) -> Maker:
    """Ten edges a vertex; `mixing` of them may leave its community. A power above 1 makes hubs.

    Without k, each community has 20 vertices."""

    def make(rng: Generator, n: int) -> Data:
        count = k or n // 20
        source = np.tile(np.arange(n), 10)
        community = np.where(rng.random(10 * n) < mixing, rng.integers(count, size=10 * n), source)
        target = skewed(rng, n // count, 10 * n, power) * count + community % count
        order = rng.permutation(n).astype(np.int32)
        edges = order[np.column_stack([source, target])[source != target]]
        return Data("edges", rng.permutation(edges), np.argsort(order) % count)

    return make


def network_file(edges: Path, labels: Path) -> Maker:
    """Two files of two columns: the ends of each edge, and each vertex with its class."""

    def pairs(path: Path) -> Array:
        return pd.read_csv(path, sep=r"[\s,]+", header=None, dtype=str, engine="python").values

    def make(rng: Generator, n: int) -> Data:
        classes = dict(pairs(labels)[:, :2])
        known = [(u, v) for u, v, *_ in pairs(edges) if u != v and u in classes and v in classes]
        names, ends = np.unique(known, return_inverse=True)
        truth = np.unique([classes[name] for name in names], return_inverse=True)[1]
        return Data("edges", ends.reshape(-1, 2).astype(np.int32), truth)

    return make


def similarities(rng: Generator, n: int) -> Data:
    points = blobs(12, 8, dtype=np.float64)(rng, n)
    weights = np.exp(points.x @ points.x.T / 40)
    np.fill_diagonal(weights, 0)
    return Data("matrix", weights, points.truth)


def documents(words: int, k: int = 10, own: float = 0.45) -> Maker:
    """Words of Zipf's frequencies; each topic ranks a share `own` of them in its own way.

    Topics also differ in their mean length, which gives each a spectrum of its own."""

    def make(rng: Generator, n: int) -> Data:
        size = 40_000
        letters = rng.integers(ord("a"), ord("z") + 1, (size, 7), np.uint8)
        spelled = letters.view("S7").ravel().astype(str).astype(object)
        truth = rng.integers(k, size=n)
        lengths = 2 + rng.poisson((words - 2) * (0.5 + truth / k))
        rank = (size ** rng.random(lengths.sum())).astype(int)
        shift = (1 + np.repeat(truth, lengths)) * (size // (k + 1))
        stream = spelled[(rank + shift * (rng.random(len(rank)) < own)) % size]
        texts = [" ".join(text) for text in np.split(stream, lengths.cumsum()[:-1])]
        return Data("text", np.array(texts, object), truth)

    return make


def corpus_file(path: Path) -> Maker:
    """A file with tabs and the columns label and text. It gives at most the rows that it has."""

    def make(rng: Generator, n: int) -> Data:
        table = pd.read_csv(path, sep="\t", quoting=3, dtype=str, keep_default_na=False)
        table = table.iloc[rng.permutation(len(table))[:n]]
        return Data("text", table["text"].to_numpy(object), pd.factorize(table["label"])[0])

    return make


def sentence_vectors(path: Path) -> Maker:
    """The texts of such a file as a language model embeds them."""

    def make(rng: Generator, n: int) -> Data:
        from labelled.encoder import encode  # only this input needs a model

        texts = corpus_file(path)(rng, n)
        return Data("points", encode(texts.x), texts.truth)

    return make


def term_vectors(rng: Generator, n: int) -> Data:
    texts = documents(20)(rng, n)
    return Data("points", TfidfVectorizer().fit_transform(texts.x), texts.truth)


def grouped(maker: Maker, size: int | None = None, training: int | None = None) -> Maker:
    """Holds out half of the rows, or all but `training`: in groups of `size`, or one a class."""

    def make(rng: Generator, n: int) -> Data:
        data = maker(rng, n)
        first = min(training or n, len(data.x) // 2)
        held = pd.Series(data.truth[first:])
        by_class, length = held.groupby(held), size or n
        last = np.maximum(by_class.transform("size") // length - 1, 0)  # it takes the remainder
        batch = np.minimum(by_class.cumcount() // length, last)
        numbers = np.unique(batch * data.k + held, return_inverse=True)[1]
        data.group = np.concatenate([np.full(first, -1), numbers])
        return data

    return make


def answers(rng: Generator, n: int) -> Data:
    """Right and wrong answers to 60 questions on 5 skills, with gaps."""
    truth = np.arange(60) % 5
    ability = rng.normal(size=(n, 5)) + rng.normal(size=(n, 1))
    right = (rng.logistic(ability[:, truth]) > rng.normal(size=60)).astype(float)
    return Data("points", np.where(rng.random(right.shape) < 0.1, np.nan, right), truth)


def ratings(rng: Generator, n: int) -> Data:
    """Tastes of rank 6, with noise; a tenth of the ratings are held out."""
    users, items = max(n // 60, 20), max(int(2 * np.sqrt(n)), 20)
    cells = np.unique(skewed(rng, users, n, 1.5) * items + skewed(rng, items, n, 2))
    user, item = np.divmod(rng.permutation(cells), items)
    taste = rng.normal(size=(users, 6))[user] * rng.normal(size=(items, 6))[item]
    stars = np.clip(np.round(rng.normal(3.3 + taste.sum(1) / 3, 0.5)), 1, 5)
    table = pd.DataFrame({"user": user, "item": item, "rating": stars})
    return Data("ratings", table, group=np.where(np.arange(len(table)) % 10, -1, 0))
