"""The table of docs/measurements/mpi.md: spectral-mpi beside spectral, as whole commands."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/bench"))
from inputs import Data, blobs, plane, planted  # noqa: E402

# Each has a maker, its rows at scale 1, and whether k is given.
WORKLOADS = {
    "plane": (plane(10), 2_000_000, True),
    "network": (planted(10, mixing=0.4), 1_000_000, True),
    "cells": (blobs(50, 40, apart=10), 400_000, False),
    "communities": (planted(500, mixing=0.3, power=2), 1_000_000, False),
}
# The child's own peak would count this process's memory too.
PEAK = ["/usr/bin/time", "--format", "peak kilobytes %M"]


@dataclass
class Run:
    seconds: float
    megabytes: float
    sent: float
    clusters: int
    score: float
    stages: str


def fact(summary: str, name: str) -> float:
    found = re.search(rf"^{name} +([0-9.e+]+)$", summary, re.MULTILINE)
    return float(found[1]) if found else 0


def run(ranks: int, arguments: list[str], data: Data, folder: Path) -> Run:
    """0 ranks is the core, on two threads."""
    programs = ROOT / "build/bin"
    across = [ROOT / "tests/mpi/launch", str(ranks), programs / "spectral-mpi"]
    command = across if ranks else [*PEAK, programs / "spectral"]
    output = folder / "labels.npy"
    flags = ["--threads", "1" if ranks else "2", "-o", output]
    start = time.perf_counter()
    done = subprocess.run([*command, "cluster", *arguments, *flags], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    summary = done.stderr
    if done.returncode:
        sys.exit(summary)
    labels = np.load(output).ravel()
    return Run(
        seconds,
        fact(summary, "peak rank megabytes") or fact(summary, "peak kilobytes") * 1024 / 1e6,
        fact(summary, "bytes exchanged") / 1e6,
        int(labels.max()) + 1,
        normalized_mutual_info_score(data.truth[: len(labels)], labels),
        "".join(re.findall(r"^seconds .*\((.*)\)$", summary, re.MULTILINE)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--ranks", type=int, nargs="+", default=[0, 2, 8], help="0 is the core")
    parser.add_argument("--scale", type=float, default=1, help="a factor on the rows")
    parser.add_argument("--stages", action="store_true", help="add each stage's seconds")
    asked = parser.parse_args()
    print("| Workload | Ranks | Seconds | MB a rank | MB exchanged | Clusters | NMI |")
    print("|---" * 7 + "|")
    for name in asked.workloads:
        make, rows, given = WORKLOADS[name]
        data = make(np.random.default_rng(0), int(rows * asked.scale))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "input.npy"
            data.write(path)
            arguments = [str(path), "--as", data.kind, "-k", str(data.k) if given else "auto"]
            for ranks in asked.ranks:
                r = run(ranks, arguments, data, Path(folder))
                print(
                    f"| {name} | {ranks or 'the core'} | {r.seconds:.2f} | {r.megabytes:,.0f} "
                    f"| {r.sent:,.0f} | {r.clusters} | {r.score:.4f} |",
                    r.stages if asked.stages else "",
                    flush=True,
                )


if __name__ == "__main__":
    main()
