"""Times a table's way to points from each kind of frame, beside scikit-learn's encoders.

Usage: frames.py FILE, where `bench_table FILE` wrote the file.
"""

import sys
import timeit
from collections.abc import Callable

import libspectral
import pandas as pd
import polars as pl
import pyarrow.csv
from sklearn.compose import make_column_transformer
from sklearn.preprocessing import OneHotEncoder


def show(name: str, job: Callable[[], object]) -> None:
    print(f"{name}\t{min(timeit.repeat(job, number=1, repeat=3)):.3f}")


def main(path: str) -> None:
    readers = {"PyArrow": pyarrow.csv.read_csv, "Polars": pl.read_csv, "pandas": pd.read_csv}
    for name, read in readers.items():
        frame = read(path)
        show(name, lambda frame=frame: libspectral.Table(frame).report())
    peer = make_column_transformer(
        (OneHotEncoder(sparse_output=False, drop="if_binary"), ["w0", "w1", "w2", "w3"]),
        ("passthrough", [f"n{j}" for j in range(8)]),
    )
    show("scikit-learn, without the dates", lambda: peer.fit_transform(frame))


if __name__ == "__main__":
    main(sys.argv[1])
