"""Scores libspectral's defaults beside its peers on labelled data, and prints Markdown tables.

Their means belong in docs/measurements/quality.md."""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import layout
import numpy as np
import peers
import scores
import sets
from packages import CACHE

ROOT = Path(__file__).resolve().parents[3]
PANELS = list(layout.SUFFIXES)


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_head(name: str, *titles: str) -> None:
    print(f"<!-- quality-{name} -->")
    print_row(*titles)
    print("|---" * len(titles) + "|")


def shown(values: Iterable[float], digits: int) -> list[str]:
    return ["failed" if np.isnan(value) else f"{value:z.{digits}f}" for value in values]


def print_panel(panel: str, paths: list[Path], program: Path) -> bool:
    """Returns whether every run of the command succeeded. A failed one adds 0 to the mean."""
    given, choosing = peers.GIVEN_K[panel], peers.CHOOSING_K[panel]
    titles = [f"{name}, k given" for name in ("libspectral", *given)]
    titles += [f"{name}, k chosen" for name in ("libspectral", *choosing)]
    print_head(panel, "Set", "Rows", "Classes", *titles, "libspectral's k")
    rows = []
    for path in paths:
        data = layout.read(path)
        row = []
        for k, methods in ((data.k, given), (None, choosing)):
            clusters = scores.command_clusters(program, path, data, k)
            row.append(np.nan if clusters is None else scores.score(panel, data, clusters))
            row += [scores.peer_score(path, data, *peer) for peer in methods.items()]
        chosen_k = "" if clusters is None else len(set(clusters))
        print_row(layout.name_of(path), f"{len(data.labels):,}", data.k, *shown(row, 2), chosen_k)
        rows.append(row)
    means = shown(np.nan_to_num(rows).mean(axis=0), 3)
    print_row(f"**Mean {scores.MEASURES[panel]}**", "", "", *means, "")
    print()
    return not np.isnan(rows).any()


def print_credits(panels: list[str]) -> None:
    print_head("credits", "Panel", "Set", "Package", "Credit")
    for panel in panels:
        for source in sets.SOURCES[panel]:
            print_row(panel, source.name, source.package, source.credit)


def files_of(panel: str, own_folder: Path | None) -> list[Path]:
    if own_folder:
        return sorted(own_folder.glob(f"{panel}/*{layout.SUFFIXES[panel]}"))
    return [sets.converted(CACHE / "sets", panel, source) for source in sets.SOURCES[panel]]


def parse_settings() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/bench/quality",
        description=__doc__,
        epilog=f"{layout.__doc__}\n\nThe public sets and the peers' scores are kept in {CACHE}.\n"
        "Delete a set there to have it converted again.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("panels", nargs="*", metavar="PANEL", help=f"{', '.join(PANELS)}; all by default")
    add("--program", type=Path, metavar="PATH", help="the command; by default this tree's is built")
    add("--data", type=Path, metavar="FOLDER", help="your own sets, in place of the public ones")
    add("--credits", action="store_true", help="list the public sets' origins, and run nothing")
    settings = parser.parse_args()
    if unknown := set(settings.panels) - set(PANELS):
        parser.error(f"there is no panel {unknown.pop()}")
    if settings.program and not settings.program.is_file():
        parser.error(f"there is no program {settings.program}")
    if settings.data and not any(files_of(p, settings.data) for p in settings.panels or PANELS):
        parser.error(f"{settings.data} has no set for these panels; --help gives the layout")
    return settings


def built_program() -> Path:
    build = ROOT / "build"
    run = partial(subprocess.run, stdout=subprocess.DEVNULL, check=True)
    run(["cmake", "-S", ROOT, "-B", build])
    run(["cmake", "--build", build, "-j", str(os.cpu_count()), "--target", "spectral_command"])
    return build / "bin" / "spectral"


def main() -> int:
    settings = parse_settings()
    panels = settings.panels or PANELS
    if settings.credits:
        print_credits(panels)
        return 0
    program = settings.program.resolve() if settings.program else built_program()
    succeeded = True
    for panel in panels:
        if paths := files_of(panel, settings.data):
            succeeded &= print_panel(panel, paths, program)
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
