"""Times libspectral beside its peers, and prints Markdown tables."""

import argparse
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import cases
import inputs
from cases import Case
from timing import BUILD, Timing, Trial, with_blas_settings

Settings = argparse.Namespace
Rows = Iterator[list[str]]


def seconds(value: float) -> str:
    return f"{value:.3g}" if value >= 0.001 else f"{value:.5f}"


def shown(timing: Timing | None) -> str:
    if not timing or timing.fault == "failed":
        return timing.fault if timing else ""
    return f"{'> ' if timing.fault else ''}{seconds(timing.seconds)}"


def ratio(slow: Timing | None, fast: Timing | None) -> str:
    if not slow or not fast or not slow.seconds or fast.fault:
        return ""
    times = slow.seconds / fast.seconds
    return f"{'> ' if slow.fault else ''}{times:.{1 if times < 20 else 0}f}"


def time_and_memory(timing: Timing | None) -> list[str]:
    assert timing
    return [shown(timing), f"{timing.megabytes:.0f}"]


def chosen(listed: Iterable[Case], settings: Settings) -> Iterator[Case]:
    return (case for case in listed if re.search(settings.only, case.name))


def trial_of(case: Case, settings: Settings, times: float = 1) -> Trial:
    return Trial(case, max(int(case.rows * settings.scale * times), 200), settings.seed)


def beside_peers(listed: Iterable[Case], settings: Settings) -> Rows:
    yield [
        "Workload",
        "Rows",
        "Seconds",
        "Peak MB",
        "Quality",
        "Peer",
        "Seconds",
        "Quality",
        "Ratio",
    ]
    for case in chosen(listed, settings):
        trial = trial_of(case, settings)
        ours, peer = trial.command(), trial.peer(settings.limit, settings.fresh)
        assert ours
        own = [shown(ours), f"{ours.megabytes:.0f}", ours.score]
        other = [f"`{case.peer.__name__}`", shown(peer), peer.score if peer else ""]
        yield [case.name, f"{trial.rows:,}", *own, *other, ratio(peer, ours)]


def headline(settings: Settings) -> Rows:
    return beside_peers(cases.HEADLINE, settings)


def sentences(settings: Settings) -> Rows:
    if not settings.text:
        raise SystemExit("the table sentences needs a corpus: add --text")
    return beside_peers(cases.SENTENCES, settings)


def clusters(settings: Settings) -> Rows:
    yield ["Input", "k = 10: seconds", "Peak MB", "k = 1,000: seconds", "Peak MB", "Ratio"]
    for name, sources in cases.MANY_CLUSTERS.items():
        if re.search(settings.only, name):
            trials = (trial_of(cases.cluster(name, each, 1_000_000), settings) for each in sources)
            few, many = (trial.command() for trial in trials)
            yield [name, *time_and_memory(few), *time_and_memory(many), ratio(many, few)]


def leiden(settings: Settings) -> Rows:
    headings = "k given: seconds", "k chosen: seconds", "Leiden: seconds"
    yield ["Graph", *(cell for heading in headings for cell in (heading, "Quality"))]
    for case in chosen(cases.COMMUNITIES, settings):
        trial = trial_of(case, settings)
        told = trial_of(cases.cluster(case.name, case.source, case.rows), settings)
        runs = told.command(), trial.command(), trial.peer(settings.limit, settings.fresh)
        yield [
            case.name,
            *(cell for run in runs for cell in (shown(run), run.score if run else "")),
        ]


def growth(settings: Settings) -> Rows:
    yield ["Workload", "Rows", "Seconds", "Peak MB", "Ten times: seconds", "Peak MB", "Ratio"]
    for case in chosen(cases.HEADLINE, settings):
        if case.name in ("cells", "plane", "network", "kmeans"):
            trial = trial_of(case, settings)
            usual, large = trial.command(), trial_of(case, settings, 10).command()
            cells = *time_and_memory(usual), *time_and_memory(large)
            yield [case.name, f"{trial.rows:,}", *cells, ratio(large, usual)]


def threads(settings: Settings) -> Rows:
    yield ["Workload", "One thread: seconds", "Two threads: seconds", "Ratio", "Serial", "Results"]
    for case in chosen(cases.HEADLINE, settings):
        trial = trial_of(case, settings)
        one, two = trial.command("--threads 1"), trial.command("--threads 2")
        assert one and two
        same = "identical" if one.digest == two.digest else "DIFFERENT"
        gain = one.seconds / two.seconds
        serial = min(max(2 / gain - 1, 0), 1)  # by Amdahl's law
        yield [case.name, shown(one), shown(two), f"{gain:.2f}", f"{serial:.0%}", same]


def features(settings: Settings) -> Rows:
    heading = ["Feature", "Rows", "Command", "Python", "In C", "Quality", "Peer", "Seconds"]
    yield [*heading, "Quality", "Ratio", *("Small", "Large")[: settings.ends], "Peak MB"]
    for case in chosen(cases.FEATURES, settings):
        trial = trial_of(case, settings)
        command, python = trial.command(), trial.python()
        peer = trial.peer(settings.limit, settings.fresh)
        sized = [
            trial_of(case, settings, times) for times in (1 / 30, case.growth)[: settings.ends]
        ]
        small, large, *_ = [*(other.command() or other.python() for other in sized), None, None]
        own = [shown(command), shown(python), seconds(python.in_c) if python else ""]
        ours = command or python
        assert ours
        other = [f"`{case.peer.__name__}`", shown(peer), peer.score if peer else ""]
        note = f" ({case.growth}x)" if large and case.growth != 10 else ""
        peaks = " → ".join(f"{t.megabytes:.0f}" for t in (command, large) if t and t.megabytes)
        ends = [*(shown(small), shown(large) + note)[: settings.ends], peaks]
        yield [case.name, f"{trial.rows:,}", *own, ours.score, *other, ratio(peer, ours), *ends]


def program(name: str) -> Callable[[Settings], Rows]:
    """A table that a C program prints, with tabs between its cells."""

    def rows(_: Settings) -> Rows:
        words = with_blas_settings("OPENBLAS_NUM_THREADS=1", BUILD / f"tests/bench/bench_{name}")
        return (line.split("\t") for line in subprocess.check_output(words, text=True).splitlines())

    return rows


TABLES: dict[str, Callable[[Settings], Rows]] = {
    **{table.__name__: table for table in (headline, sentences, leiden, features)},
    **{table.__name__: table for table in (clusters, growth, threads)},
    **{name: program(name) for name in ("loop", "kernels", "ratings")},
}


def parse_settings() -> Settings:
    parser = argparse.ArgumentParser("tests/bench/run", description=__doc__)
    add = parser.add_argument
    add("tables", nargs="*", metavar="TABLE", help=f"{', '.join(TABLES)}; headline by default")
    add("--only", default="", metavar="REGEX", help="the rows whose names match")
    add("--scale", type=float, default=1, help="multiplies the inputs' rows")
    add("--seed", type=int, default=0, help="of the inputs")
    add("--limit", type=float, default=60, help="the seconds that a peer may take; 0 runs none")
    add("--fresh", action="store_true", help="run peers again, though their timings are stored")
    add(
        "--ends",
        type=int,
        default=2,
        help="features: 0 skips the small and large sizes, 1 the large",
    )
    add("--text", type=Path, metavar="TSV", help="a corpus for text, with columns label and text")
    add("--topics", type=Path, metavar="TSV", help="the same for classify")
    add("--graph", type=Path, nargs=2, action="append", default=[], metavar=("EDGES", "LABELS"),
        help="a real graph for leiden: two columns in each file")  # fmt: skip
    add("--write", type=Path, metavar="PAGE", help="also replace the tables in this page")
    settings = parser.parse_args()
    if unknown := set(settings.tables) - set(TABLES):
        parser.error(f"there is no table {unknown.pop()}")
    return settings


def use_files(settings: Settings) -> None:
    """Puts the user's data into the cases, under new names, since runs are stored by name."""
    for place, case in enumerate(cases.HEADLINE):
        if case.source in ("text", "topics") and (path := getattr(settings, case.source)):
            maker = inputs.corpus_file(path.resolve())
            source = f"{case.source}-{path.stem}"
            cases.MAKERS[source] = maker if case.source == "text" else inputs.grouped(maker)
            rows = min(case.rows, len(path.read_bytes().splitlines()) - 1)
            cases.HEADLINE[place] = replace(case, source=source, rows=rows)
    if settings.text:
        source = f"sentences-{settings.text.stem}"
        cases.MAKERS[source] = inputs.sentence_vectors(settings.text.resolve())
        rows = len(settings.text.read_bytes().splitlines()) - 1
        cases.SENTENCES[:] = (
            replace(case, source=source, rows=min(case.rows, rows)) for case in cases.SENTENCES
        )
    for edges, labels in settings.graph:
        cases.MAKERS[edges.name] = inputs.network_file(edges.resolve(), labels.resolve())
        cases.COMMUNITIES.append(replace(cases.COMMUNITIES[0], name=edges.stem, source=edges.name))


def main() -> None:
    settings = parse_settings()
    use_files(settings)
    for name in settings.tables or ["headline"]:
        table = f"<!-- {name} -->\n"
        print(table, end="")
        for number, cells in enumerate(TABLES[name](settings)):
            lines = f"| {' | '.join(cells)} |\n" + ("" if number else "|---" * len(cells) + "|\n")
            print(lines, end="", flush=True)
            table += lines
        print()
        if settings.write:
            before, *after = re.split(rf"<!-- {name} -->\n(?:\|.*\n)*", settings.write.read_text())
            settings.write.write_text(table.join([before, *after]))


if __name__ == "__main__":
    main()
