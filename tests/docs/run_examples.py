"""Runs the manual: each page's code blocks, in order, in an empty folder. Checks its links too."""

import argparse
import sys
import tempfile
from pathlib import Path

from links import broken_links
from pages import all_pages, environment, line_of, run_blocks


def failed_blocks(page, settings):
    with tempfile.TemporaryDirectory() as folder:
        for run in run_blocks(page.read_text(), folder, settings):
            place, shown = f"{page}:{line_of(run.block)}", run.block["shown"]
            if run.status:
                yield f"{place}: exit {run.status}\n{run.messages}"
            # Figures may differ between CPUs, but a line more or less is another result.
            elif shown is not None and shown.count("\n") != run.printed.count("\n"):
                yield f"{place}: the page shows\n{shown}but the block printed\n{run.printed}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where the library and the command are installed")
    parser.add_argument("pages", type=Path, nargs="*", help="all by default")
    args = parser.parse_args()
    settings = environment(args.prefix.resolve())
    pages = args.pages or all_pages()
    failed = 0
    for page in pages:
        faults = [*broken_links(page), *failed_blocks(page, settings)]
        failed += bool(faults)
        print(*faults, sep="\n", end="\n" * bool(faults))
    print(f"docs: {len(pages) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
