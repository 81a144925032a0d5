"""Measures clustering models, and prints Markdown tables."""

import argparse
import os
import re
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import inputs
import numpy as np
import pandas as pd
from inputs import Array, Data, Maker
from numpy.random import Generator
from scipy import sparse
from scipy.io import mmread
from timing import BUILD, WORK, load_package

Settings = argparse.Namespace
Rows = Iterator[list[str]]

NEW_ROWS = 10_000
VOTERS = 10
SECONDS_IN_C: list[float] = []
ls = load_package(SECONDS_IN_C)


def moons(rng: Generator, n: int) -> Data:
    truth, angle = rng.integers(2, size=n), rng.uniform(0, np.pi, n)
    arc = np.column_stack([np.cos(angle), np.sin(angle)])
    return Data("points", rng.normal(np.where(truth[:, None], [1, 0.5] - arc, arc), 0.1), truth)


def rings(rng: Generator, n: int) -> Data:
    truth, angle = rng.integers(3, size=n), rng.uniform(0, 2 * np.pi, n)
    circle = np.column_stack([np.cos(angle), np.sin(angle)])
    return Data("points", rng.normal((1 + truth[:, None]) * circle, 0.15), truth)


def counts(rng: Generator, n: int) -> Data:
    """Poisson counts of 1,000 genes in 12 kinds of cell, at depths that differ."""
    truth = rng.integers(12, size=n)
    rates = np.exp(rng.normal(-3, 1.2, 1000) + rng.normal(0, 0.6, (12, 1000)))
    blocks = (
        sparse.csr_array(rng.poisson(rates[part] * rng.lognormal(0, 0.4, (len(part), 1))))
        for part in np.array_split(truth, 20)
    )
    return Data("points", sparse.vstack(list(blocks)).tocsr(), truth)


def with_gaps(rng: Generator, n: int) -> Data:
    data = inputs.blobs(16, 10)(rng, n)
    data.x[rng.random(data.x.shape) < 0.02] = np.nan
    return data


def labelled_file(path: Path) -> Maker:
    """A CSV table with a column label, or a sparse matrix beside a file NAME.labels."""

    def make(rng: Generator, n: int) -> Data:
        if path.suffix == ".csv":
            table = pd.read_csv(path)
            labels, x = table.pop("label"), table.to_numpy()
        else:
            names = path.with_name(path.name.split(".")[0] + ".labels").read_text()
            labels, x = pd.Series(names.splitlines()), sparse.csr_array(mmread(path))
        order = rng.permutation(len(labels))
        return Data("points", x[order], pd.factorize(labels)[0][order])

    return inputs.corpus_file(path) if path.suffix == ".tsv" else make


@dataclass(frozen=True)
class Case:
    name: str
    maker: Maker
    rows: int

    def split(self, seed: int) -> tuple[Array, Array, int]:
        """The training rows, new ones, and the count of clusters."""
        data = self.maker(np.random.default_rng(seed), self.rows + NEW_ROWS)
        x = data.x if data.kind == "text" else data.x.astype(np.float32)
        held = min(NEW_ROWS, x.shape[0] // 4) if x.shape[0] < self.rows + NEW_ROWS else NEW_ROWS
        parts = (part.tolist() if data.kind == "text" else part for part in (x[held:], x[:held]))
        return next(parts), next(parts), data.k


PLANE, COMPONENTS = inputs.plane(10), inputs.blobs(50, 20, 9)
EMBEDDINGS = Case("384 dimensions", inputs.blobs(384, 50, 14), 50_000)
TITLES = Case("titles", inputs.documents(9), 200_000)
SUMMARIES = [
    Case("moons", moons, 1_000_000),
    Case("rings", rings, 1_000_000),
    Case("plane", PLANE, 1_000_000),
    Case("50 dimensions", COMPONENTS, 200_000),
    EMBEDDINGS,
    Case("16 dimensions, 2% gaps", with_gaps, 100_000),
    Case("counts", counts, 50_000),
    Case("images", inputs.images, 60_000),
    Case("titles", TITLES.maker, 1_000_000),
]
LATENCIES = [
    Case("plane", PLANE, 10_000),
    Case("plane", PLANE, 1_000_000),
    Case("50 dimensions", COMPONENTS, 10_000),
    Case("50 dimensions", COMPONENTS, 1_000_000),
    EMBEDDINGS,
    TITLES,
]


def bytes_of(rows: Array) -> int:
    if isinstance(rows, list):
        return sum(len(text.encode()) + 1 for text in rows)
    return int(8 * rows.nnz if sparse.issparse(rows) else rows.nbytes)


def count_of(rows: Array) -> str:
    return f"{len(rows) if isinstance(rows, list) else rows.shape[0]:,}"


def saved(model: Any) -> Path:
    model.save(WORK / "measured.model")
    return WORK / "measured.model"


def chosen(cases: list[Case], settings: Settings) -> list[Case]:
    own = [Case(path.name.split(".")[0], labelled_file(path), 10**7) for path in settings.data]
    return [case for case in cases + own if re.search(settings.only, f"{case.name} {case.rows}")]


def timed_fit(rows: Array, k: int, **options: Any) -> tuple[Any, float]:
    """A clustering, and its seconds in C."""
    SECONDS_IN_C.clear()
    return ls.cluster(rows, k, **options), max(SECONDS_IN_C)


def summaries(settings: Settings) -> Rows:
    yield ["Data", "Rows", "Input MB", "Summary MB", "Share", "With rows: MB", "Agreement",
           "Outliers", "Fit: seconds", "With a summary"]  # fmt: skip
    for case in chosen(SUMMARIES, settings):
        old, new, k = case.split(settings.seed)
        full = ls.cluster(old, k, keep_model=True, keep_training_rows=True).model
        full_size = saved(full).stat().st_size
        _, plain_seconds = timed_fit(old, k)
        fit, seconds = timed_fit(old, k, keep_model=True)
        size, answers = saved(fit.model).stat().st_size, fit.model.predict(new)
        agreement = np.mean(answers.labels == full.predict(new).labels)
        sizes = f"{bytes_of(old) / 1e6:.1f}", f"{size / 1e6:.2f}", f"{size / bytes_of(old):.1%}"
        shares = f"{agreement:.2%}", f"{answers.outliers.mean():.2%}"
        times = f"{plain_seconds:.3f}", f"{seconds:.3f}"
        yield [case.name, count_of(old), *sizes, f"{full_size / 1e6:.1f}", *shares, *times]


def time_in_c(model: Path, new: Array, library: Path = BUILD / "lib") -> list[float]:
    """The microseconds for a lone row, and for each row of a batch."""
    queries, is_text = WORK / "queries", isinstance(new, list)
    queries.write_bytes(("\n".join(new) + "\n").encode() if is_text else new.tobytes())
    words = [BUILD / "tests/bench/bench_prediction", model, queries, 0 if is_text else new.shape[1]]
    environment = os.environ | {"LD_LIBRARY_PATH": str(library)}
    time.sleep(0.2)  # The threads of the last fit spin for a while.
    output = subprocess.check_output([str(word) for word in words], env=environment)
    return [float(cell) for cell in output.split()]


def time_hnsw(old: Array, new: Array) -> list[float]:
    """The same for FAISS's search alone. A lone row's time is that of one thread in a batch, so
    that it has none of Python's."""
    import faiss

    index = faiss.IndexHNSWFlat(old.shape[1], 16)
    threads = faiss.omp_get_max_threads()
    index.add(old)

    def once(count: int) -> float:
        faiss.omp_set_num_threads(count)
        start = time.perf_counter()
        index.search(new, VOTERS)
        return 1e6 * (time.perf_counter() - start) / len(new)

    return [min(once(count) for _ in range(2)) for count in (1, threads)]


def time_earlier(old: Array, new: Array, k: int, build: Path) -> list[float]:
    is_text = isinstance(old, list)
    data, model = WORK / ("training.txt" if is_text else "training.npy"), WORK / "earlier.model"
    if is_text:
        data.write_text("\n".join(old) + "\n")
    else:
        np.save(data, old)
    kind = "text" if is_text else "points"
    words = [build / "bin/spectral", "cluster", data, "--as", kind, "-k", str(k), "--save", model]
    subprocess.run(words, check=True, capture_output=True)
    return time_in_c(model, new, build / "lib")


def latency(settings: Settings) -> Rows:
    yield ["Data", "Rows", "Model", "Lone row: µs", "In a batch: µs", "Ratio"]
    for case in chosen(LATENCIES, settings):
        old, new, k = case.split(settings.seed)
        if sparse.issparse(old):
            continue
        kinds: dict[str, dict[str, Any]] = {"summary": {}}
        if not isinstance(old, list):
            kinds |= {"rows": {"keep_training_rows": True}}
        if case is EMBEDDINGS or (case.maker is PLANE and case.rows < 10**6):
            kinds |= {"k-means": {"method": "kmeans"}}
        times = {
            name: time_in_c(saved(ls.cluster(old, k, keep_model=True, **options).model), new)
            for name, options in kinds.items()
        }
        if settings.earlier and case.maker is not COMPONENTS:
            times["earlier"] = time_earlier(old, new, k, settings.earlier)
        if case is EMBEDDINGS and not settings.no_peer:
            times["FAISS HNSW"] = time_hnsw(old, new)
        for name, (lone, share) in times.items():
            figures = (f"{x:.3g}" if x < 100 else f"{x:,.0f}" for x in (lone, share, lone / share))
            yield [case.name, count_of(old), name, *figures]


def main() -> None:
    tables = {table.__name__: table for table in (summaries, latency)}
    parser = argparse.ArgumentParser("tests/bench/models", description=__doc__)
    add = parser.add_argument
    add("table", choices=tables)
    add("--only", default="", metavar="REGEX", help="the inputs whose 'NAME ROWS' match")
    add("--seed", type=int, default=0, help="of the inputs")
    add("--data", type=Path, action="append", default=[], metavar="FILE",
        help="adds a labelled .csv, .tsv of texts, or .mtx beside its .labels")  # fmt: skip
    add("--earlier", type=Path, metavar="BUILD", help="latency: also times this build's models")
    add("--no-peer", action="store_true", help="latency: leaves FAISS out")
    settings = parser.parse_args()
    for number, cells in enumerate(tables[settings.table](settings)):
        print(f"| {' | '.join(cells)} |", flush=True)
        if number == 0:
            print("|---" * len(cells) + "|")


if __name__ == "__main__":
    main()
