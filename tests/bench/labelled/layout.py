"""How a folder holds labelled sets, with one subfolder for each panel.

points/NAME.csv        a header x1,...,xd,label
graphs/NAME.edges      lines of `node node`; NAME.labels has lines of `node label`
text/NAME.tsv          a header and lines of `label<TAB>text`, without quoting
counts/NAME.mtx.gz     a row for each sample; NAME.labels has one label a line
embeddings/NAME.npy    a row for each text; NAME.labels likewise

Rows labelled `noise` are clustered, but not scored."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import mmread, mmwrite

Array = Any
NOISE = "noise"
SUFFIXES = {
    "points": ".csv",
    "graphs": ".edges",
    "text": ".tsv",
    "counts": ".mtx.gz",
    "embeddings": ".npy",
}


@dataclass
class Labelled:
    x: Array  # a matrix, texts, or a graph's edges as pairs of positions in `labels`
    labels: Array
    nodes: Array = None  # the names that a graph's file gives its nodes

    @property
    def k(self) -> int:
        return len(set(self.labels) - {NOISE})

    def sample(self, most: int) -> "Labelled":
        rows = np.sort(np.random.RandomState(0).permutation(len(self.labels))[:most])
        return Labelled(np.asarray(self.x)[rows], np.asarray(self.labels)[rows])


def name_of(path: Path) -> str:
    return path.name.removesuffix(SUFFIXES[path.parent.name])


def labels_path(path: Path) -> Path:
    return path.with_name(f"{name_of(path)}.labels")


def lines_of(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write(path: Path, data: Labelled) -> None:
    """The set's own file appears last and whole, so that an interrupted run leaves no half set."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name("draft")
    labels = ["_".join(str(label).split()) for label in np.asarray(data.labels)]
    match path.parent.name:
        case "points":
            table = pd.DataFrame(np.asarray(data.x, float)).rename(columns=lambda j: f"x{j + 1}")
            table.assign(label=labels).to_csv(draft, index=False, float_format="%.8g")
        case "graphs":
            edges = np.unique(np.sort(data.x, axis=1), axis=0)
            edges = edges[edges[:, 0] != edges[:, 1]]
            write_lines(labels_path(path), [f"{node} {labels[node]}" for node in np.unique(edges)])
            np.savetxt(draft, edges, fmt="%d")
        case "text":
            texts = [" ".join(text.split()) for text in data.x]
            rows = ["\t".join(row) for row in zip(labels, texts, strict=True)]
            write_lines(draft, ["label\ttext", *rows])
        case "counts":
            write_lines(labels_path(path), labels)
            with gzip.open(draft, "wb", compresslevel=6) as file:
                mmwrite(file, sparse.coo_array(np.asarray(data.x, np.int64)))
        case "embeddings":
            write_lines(labels_path(path), labels)
            with draft.open("wb") as file:
                np.save(file, data.x)
    draft.rename(path)


def read(path: Path) -> Labelled:
    match path.parent.name:
        case "points":
            table = pd.read_csv(path, converters={"label": str})
            labels = table.pop("label").to_numpy(str)
            return Labelled(table.to_numpy(float), labels)
        case "graphs":
            ends = np.loadtxt(path, str, usecols=(0, 1), ndmin=2)
            nodes, positions = np.unique(ends, return_inverse=True)
            known = dict(line.split(maxsplit=1) for line in lines_of(labels_path(path)))
            labels = np.array([known.get(node, NOISE) for node in nodes])
            return Labelled(positions.reshape(-1, 2), labels, nodes)
        case "text":
            rows = np.array([line.split("\t", 1) for line in lines_of(path)[1:]], object)
            return Labelled(rows[:, 1], rows[:, 0].astype(str))
        case "counts":
            return Labelled(sparse.csr_array(mmread(path)), np.array(lines_of(labels_path(path))))
        case _:
            return Labelled(np.load(path), np.array(lines_of(labels_path(path))))
