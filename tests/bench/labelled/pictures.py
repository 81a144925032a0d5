"""Compares `spectral embed --layout` with UMAP: the time, and what the picture keeps."""

import argparse
import gzip
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

Array = Any
BUILD = Path(__file__).resolve().parents[3] / "build"
WORK = BUILD / "bench" / "layout"
FASHION = Path("/usr/share/datasets/fashion-mnist")
NEIGHBORS, FOLDS, QUERIES, RUNS = 15, 10, 1000, 3
# From 4,096 rows on, UMAP searches approximately, and has more to compile.
WARM_UP_ROWS = 4200


def fashion(name: str, header: int) -> Array:
    files = (FASHION / f"{part}-{name}-ubyte.gz" for part in ("train", "t10k"))
    return np.frombuffer(b"".join(gzip.decompress(f.read_bytes())[header:] for f in files), "u1")


def labelled_sets(paths: list[Path], with_fashion: bool) -> Iterator[tuple[str, Array, Array]]:
    for path in paths:
        cells = np.loadtxt(path, str, delimiter=",", skiprows=1)
        yield path.stem, cells[:, :-1].astype(np.float32), cells[:, -1]
    if with_fashion:
        pixels = fashion("images-idx3", 16).reshape(70_000, -1)
        yield "Fashion-MNIST", pixels / np.float32(255), fashion("labels-idx1", 8)


def by_umap(name: str, points: Array, fresh: bool) -> tuple[Array, float]:
    stored = WORK / f"{name}.umap.npz"
    if fresh or not stored.exists():
        from umap import UMAP

        UMAP(n_epochs=11).fit(points[:WARM_UP_ROWS])
        start = time.perf_counter()
        places = UMAP().fit_transform(points)
        np.savez(stored, places=places, seconds=time.perf_counter() - start)
    run = np.load(stored)
    return run["places"], float(run["seconds"])


def by_command(name: str, points: Array) -> tuple[Array, float]:
    source, result = WORK / f"{name}.npy", WORK / f"{name}.layout.npy"
    np.save(source, points)
    seconds = []
    for _ in range(RUNS):
        start = time.perf_counter()
        words = [BUILD / "bin/spectral", "embed", source, "--layout", "-q", "-o", result]
        subprocess.run(words, check=True)
        seconds.append(time.perf_counter() - start)
    return np.load(result), min(seconds)


def accuracy(places: Array, labels: Array) -> float:
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    return float(cross_val_score(KNeighborsClassifier(NEIGHBORS), places, labels, cv=folds).mean())


def nearest(points: Array) -> Array:
    """The neighbours of evenly spaced rows."""
    queries = points[:: max(len(points) // QUERIES, 1)]
    return NearestNeighbors().fit(points).kneighbors(queries, NEIGHBORS + 1)[1][:, 1:]


def kept(places: Array, true_lists: Array) -> float:
    return float((nearest(places)[:, :, None] == true_lists[:, None, :]).any(axis=2).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path, help="CSV files; the label comes last")
    parser.add_argument("--no-fashion", action="store_true", help="leave out Fashion-MNIST")
    parser.add_argument("--fresh", action="store_true", help="run UMAP again")
    arguments = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    print("| Set | Rows | Seconds | Accuracy | Kept | UMAP: seconds | Accuracy | Kept | Ratio |")
    print("|---" * 9 + "|")
    for name, points, labels in labelled_sets(arguments.tables, not arguments.no_fashion):
        runs = by_command(name, points), by_umap(name, points, arguments.fresh)
        true_lists = nearest(points)
        cells = [name, f"{len(points):,}"]
        for places, seconds in runs:
            scores = accuracy(places, labels), kept(places, true_lists)
            cells += [f"{seconds:.3g}", *(f"{score:.3f}" for score in scores)]
        print("|", " | ".join(cells), f"| {runs[1][1] / runs[0][1]:.0f} |", flush=True)


if __name__ == "__main__":
    main()
