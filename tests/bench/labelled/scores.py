"""Runs the command and its peers on one set, and scores their clusters against its labels."""

import hashlib
import io
import subprocess
import sys
from pathlib import Path

import layout
import numpy as np
import pandas as pd
import peers
from layout import Array, Labelled
from packages import CACHE
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

MEASURES = {"points": "ARI", "graphs": "AMI", "text": "AMI", "counts": "ARI", "embeddings": "AMI"}
# These say what the file holds. Every setting of the method stays at its default.
INPUT_FLAGS = {
    "points": ["--as", "points", "--ignore", "label"],
    "graphs": ["--as", "edges", "--header", "no"],
    "text": ["--as", "text", "--ignore", "label"],
    "counts": ["--as", "points"],
    "embeddings": ["--as", "points"],
}
PEER_FILES = [Path(__file__).with_name(n) for n in ("peers.py", "scores.py", "requirements.txt")]


def score(panel: str, data: Labelled, clusters: Array) -> float:
    """The rows that a peer calls noise count as one more cluster."""
    measure = adjusted_rand_score if MEASURES[panel] == "ARI" else adjusted_mutual_info_score
    known = data.labels != layout.NOISE
    return float(measure(data.labels[known], np.asarray(clusters)[known]))


def command_clusters(program: Path, path: Path, data: Labelled, k: int | None) -> Array | None:
    """None where the command fails."""
    flags = INPUT_FLAGS[path.parent.name] + (["-k", str(k)] if k else [])
    run = subprocess.run([program, "cluster", path, "--quiet", *flags], capture_output=True)
    if run.returncode:
        print(f"{path}: status {run.returncode}: {run.stderr.decode().strip()}", file=sys.stderr)
        return None
    clusters = pd.read_csv(io.BytesIO(run.stdout), converters={"id": str}).set_index("id")[
        "cluster"
    ]
    return (clusters if data.nodes is None else clusters.loc[data.nodes]).to_numpy()


def peer_score(path: Path, data: Labelled, name: str, method: peers.Method) -> float:
    """Stored until the set, the peers or the scoring change."""
    key = hashlib.sha256(name.encode())
    for file in (path, layout.labels_path(path), *PEER_FILES):
        key.update(file.read_bytes() if file.exists() else b"")
    stored = CACHE / "scores" / key.hexdigest()
    if not stored.exists():
        value = score(path.parent.name, data, method(data))
        stored.parent.mkdir(parents=True, exist_ok=True)
        stored.write_text(repr(value))
    return float(stored.read_text())
