"""Times the command, the Python package and the peers, each in a process of its own."""

import importlib
import json
import multiprocessing
import os
import pickle
import resource
import shutil
import subprocess
import sys
import time
import warnings
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from cases import MAKERS, Case
from inputs import Array, Data

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
WORK = BUILD / "bench"
# Short jobs are repeated, since the first run pays for fresh memory and cold caches.
MOST_RUNS, ENOUGH_SECONDS, LONG_SECONDS = 3, 1, 10


@dataclass
class Timing:
    seconds: float
    cpu: float = 0
    in_c: float = 0
    megabytes: float = 0
    score: str = ""
    digest: int = 0  # of the result
    fault: str = ""  # why there is no result; after a time limit, `seconds` is a lower bound


def apart(job: Callable[[], Timing | None], limit: float | None = None) -> Timing:
    """Does the job in a child. This process does no arithmetic, so that it stays safe to fork."""
    with_fork = multiprocessing.get_context("fork")
    receiver, sender = with_fork.Pipe(duplex=False)
    child = with_fork.Process(target=lambda: sender.send(job()))
    child.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(limit) else Timing(limit or 0, fault="stopped")
    except EOFError:
        return Timing(0, fault="failed")
    finally:
        child.kill()
        child.join()


def best_of(once: Callable[[], Timing]) -> Timing:
    runs = [once()]
    if runs[0].seconds < LONG_SECONDS:
        runs.append(once())
    while len(runs) < MOST_RUNS and sum(run.seconds for run in runs) < ENOUGH_SECONDS:
        runs.append(once())
    return min(runs, key=lambda run: run.seconds)


def cpu_seconds(whose: int) -> float:
    usage = resource.getrusage(whose)
    return usage.ru_utime + usage.ru_stime


def with_blas_settings(*words: str | Path) -> list[str]:
    return ["env", *os.environ.get("BENCH_BLAS_SETTINGS", "").split(), *map(str, words)]


def run_commands(lines: list[str]) -> Timing:
    total = Timing(0, cpu=-cpu_seconds(resource.RUSAGE_CHILDREN))
    for line in lines:
        # A direct child would count this process's memory in its peak.
        words = with_blas_settings("time", "-f", "%M", BUILD / "bin/spectral", *line.split(), "-q")
        start = time.perf_counter()
        done = subprocess.run(words, capture_output=True, text=True)
        total.seconds += time.perf_counter() - start
        if done.returncode:
            sys.exit(f"spectral {line}: {done.stderr}")
        total.megabytes = max(total.megabytes, int(done.stderr.split()[-1]) * 1024 / 1e6)
    total.cpu += cpu_seconds(resource.RUSAGE_CHILDREN)
    return total


def read_result(name: str) -> Array:
    if name.endswith(".npy"):
        return np.load(name).ravel()
    table = pd.read_csv(name)
    if "class" in table:
        return table.sort_values("group")["nearest"].to_numpy()
    return table["rating" if "rating" in table else "cluster"].to_numpy()


def load_package(in_c: list[float]) -> Any:
    """The Python package on the library just built. Each C call adds its time to the list."""

    def timed(function: Any, *arguments: Any) -> Any:
        start = time.perf_counter()
        result = function(*arguments)
        in_c.append(time.perf_counter() - start)
        return result

    folder = WORK / "python/libspectral"
    shutil.copytree(ROOT / "examples/python/libspectral", folder, dirs_exist_ok=True)
    shutil.copy(BUILD / "lib/libspectral.so.1", folder)
    sys.path.insert(0, str(folder.parent))
    package = importlib.import_module("libspectral")
    native = importlib.import_module("libspectral._native")
    for name, signature in native.SIGNATURES.items():
        if signature.startswith("s:"):
            setattr(native.lib, name, partial(timed, getattr(native.lib, name)))
    return package


class Trial:
    """A case at one size, with its input in a folder that later runs use again."""

    def __init__(self, case: Case, rows: int, seed: int) -> None:
        self.case, self.rows, self.seed = case, rows, seed
        self.folder = WORK / f"{case.source}-{rows}-{seed}"
        self.folder.mkdir(parents=True, exist_ok=True)
        words = {word for line in case.commands for word in line.split()}
        files = [word for word in words if word.startswith(("in.", "train.", "test."))]
        if missing := [name for name in ("data", *files) if not (self.folder / name).exists()]:
            apart(partial(self._write, missing))

    def _write(self, names: list[str]) -> None:
        data = MAKERS[self.case.source](np.random.default_rng(self.seed), self.rows)
        drafts = self.folder / "drafts"
        drafts.mkdir(exist_ok=True)
        for name in names:
            if name == "data":
                (drafts / name).write_bytes(pickle.dumps(data))
            else:
                data.write(drafts / name)
            (drafts / name).rename(self.folder / name)

    def _enter(self) -> Data:
        os.chdir(self.folder)
        warnings.simplefilter("ignore")
        data: Data = pickle.loads(Path("data").read_bytes())
        return data

    def _command(self, more: str) -> Timing:
        data, case = self._enter(), self.case
        lines = [f"{line.format(k=data.k, kind=data.kind)} {more}" for line in case.commands]
        run_commands(lines[: case.untimed])
        best = best_of(partial(run_commands, lines[case.untimed :]))
        output = case.commands[-1].split()[-1]
        best.digest = zlib.crc32(Path(output).read_bytes())
        best.score = case.score(data, read_result(output)) if case.score else ""
        return best

    def _function(self, function: Callable[[Data], Any], in_c: list[float]) -> Timing:
        data = self._enter()
        job, result = partial(function, data), None

        def once() -> Timing:
            nonlocal job, result
            in_c.clear()
            start, cpu = time.perf_counter(), time.process_time()
            result = job()
            if callable(result):
                job = result
                return once()
            return Timing(time.perf_counter() - start, time.process_time() - cpu, sum(in_c))

        best = best_of(once)
        best.score = self.case.score(data, result) if self.case.score else ""
        return best

    def command(self, more: str = "") -> Timing | None:
        return apart(partial(self._command, more)) if self.case.commands else None

    def python(self) -> Timing | None:
        in_c: list[float] = []
        if not (ours := self.case.python):
            return None
        return apart(lambda: self._function(partial(ours, load_package(in_c)), in_c))

    def peer(self, limit: float, fresh: bool) -> Timing | None:
        """The stored timing if there is one. A limit of 0 runs no peer."""
        stored = self.folder / f"{self.case.name}.json"
        if stored.exists() and not fresh:
            timing = Timing(**json.loads(stored.read_text()))
            if not timing.fault or timing.seconds >= limit:
                return timing
        if not limit:
            return None
        timing = apart(partial(self._function, self.case.peer, []), limit + LONG_SECONDS)
        timing.seconds = min(timing.seconds, limit) if timing.fault else timing.seconds
        stored.write_text(json.dumps(asdict(timing)))
        return timing
